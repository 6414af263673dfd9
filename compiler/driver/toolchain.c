#include "compiler/driver/toolchain.h"

#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "compiler/driver/output.h"

static const char *const SOURCES[] = {MATCHERS_FILE, RULES_FILE};

const char *installation_root(Error *error) {
    char path[PATH_MAX];
    if (!realpath("/proc/self/exe", path)) {
        fail(error, "cannot find where fusec is installed: %s", strerror(errno));
        return NULL;
    }
    for (int up = 0; up < 2 && strrchr(path, '/'); up++)
        *strrchr(path, '/') = '\0';
    return arena_strdup(error->arena, path);
}

static void add_words(Arena *arena, Strings *command, const char *words) {
    char *rest = arena_strdup(arena, words);
    for (char *word; (word = strtok_r(rest, " \t", &rest));)
        vec_push(arena, command, word);
}

// 0 when the program cannot be started.
static pid_t start(Strings command, Error *error) {
    vec_push(error->arena, &command, NULL);
    pid_t child;
    int problem = posix_spawnp(&child, command.items[0], NULL, NULL, (char *const *)command.items, environ);
    if (problem)
        fail(error, "cannot run %s: %s", command.items[0], strerror(problem));
    return problem ? 0 : child;
}

// -1 when the program did not exit by itself.
static int exit_status(pid_t child, Error *error) {
    int status;
    if (!child || waitpid(child, &status, 0) != child)
        return -1;
    if (!WIFEXITED(status))
        fail(error, "a program that fusec ran was stopped: %s", strsignal(WTERMSIG(status)));
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static bool succeeds(pid_t child, Error *error) {
    return !exit_status(child, error);
}

// CC may carry arguments, as in "ccache gcc"; they are split at spaces, and no shell sees them.
static Strings compiler(Arena *arena) {
    Strings command = {0};
    const char *given = getenv("CC");
    add_words(arena, &command, given && given[strspn(given, " \t")] ? given : "cc");
    return command;
}

typedef struct {
    Program *program;
    EmitOptions options;
    const char *root, *folder;
    Strings temporaries;
    Error *error;
} Build;

static const char *temporary(Build *build, const char *name, const char *extension) {
    vec_push(build->program->arena, &build->temporaries,
             arena_printf(build->program->arena, "%s/%s%s", build->folder, name, extension));
    return vec_last(&build->temporaries);
}

// Nearly all of a matcher's time is spent in the runtime, so optimizing it would only slow the build.
static pid_t start_compiling(Build *build, const char *name) {
    Arena *arena = build->program->arena;
    Strings command = compiler(arena);
    const char *words[] = {"-std=c11",
                           "-O0",
                           arena_printf(arena, "-I%s/include/fusec", build->root),
                           "-c",
                           temporary(build, name, ""),
                           "-o",
                           temporary(build, name, ".o")};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        vec_push(arena, &command, words[i]);
    return start(command, build->error);
}

static bool link_program(Build *build, const char *main_library, const char *output) {
    Arena *arena = build->program->arena;
    Strings command = compiler(arena);
    add_words(arena, &command, FUSEC_RUNTIME_FLAGS);
    for (size_t i = 0; i < COUNT_OF(SOURCES); i++)
        vec_push(arena, &command, arena_printf(arena, "%s/%s.o", build->folder, SOURCES[i]));
    const char *libraries[] = {main_library, build->options.outlines ? "fusec_tester" : NULL,
                               build->options.link_library ? "fusec_library" : NULL, "fusec_runtime"};
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (libraries[i])
            vec_push(arena, &command, arena_printf(arena, "%s/lib/fusec/lib%s.a", build->root, libraries[i]));
    add_words(arena, &command, "-lm -o");
    vec_push(arena, &command, output);
    return succeeds(start(command, build->error), build->error) ||
           fail(build->error, "linking %s failed", output);
}

static bool build_program(Build *build, const char *main_library, const char *output) {
    bool written = write_sources(build->program, build->options, build->folder, build->error);
    pid_t compilers[COUNT_OF(SOURCES)];
    for (size_t i = 0; i < COUNT_OF(SOURCES); i++)
        compilers[i] = written ? start_compiling(build, SOURCES[i]) : 0;
    bool compiled = true;
    for (size_t i = 0; i < COUNT_OF(SOURCES); i++)
        compiled &= succeeds(compilers[i], build->error);
    return compiled ? link_program(build, main_library, output)
                    : fail(build->error, "the C compiler failed; CC chooses another");
}

static bool begin(Build *build) {
    const char *parent = getenv("TMPDIR");
    char *pattern =
        arena_printf(build->program->arena, "%s/fusec-XXXXXX", parent && *parent ? parent : P_tmpdir);
    build->root = installation_root(build->error);
    build->folder = build->root ? mkdtemp(pattern) : NULL;
    return build->folder || fail(build->error, "cannot make the folder %s: %s", pattern, strerror(errno));
}

static void clean_up(const Build *build) {
    vec_each(path, &build->temporaries)
        unlink(*path);
    if (!build->folder)
        return;
    remove_parts(build->program->arena, build->folder);
    rmdir(build->folder);
}

// The linker would write over a source without a word.
static bool spares_sources(Program *program, const char *output, Error *error) {
    struct stat target, source;
    vec_each(file, &program->files)
        if (!stat(output, &target) && !stat((*file)->source->path, &source) &&
            target.st_ino == source.st_ino && target.st_dev == source.st_dev)
            return fail(error, "%s: the output would replace one of the .fuse files", output);
    return true;
}

bool build_optimizer(Program *program, EmitOptions options, const char *output, Error *error) {
    Build build = {.program = program, .options = options, .error = error};
    bool built = spares_sources(program, output, error) && begin(&build) &&
                 build_program(&build, "fuseopt_main", output);
    clean_up(&build);
    return built;
}

static int build_and_run(Program *program, EmitOptions options, const char *main_library, Strings arguments,
                         Error *error) {
    Build build = {.program = program, .options = options, .error = error};
    if (!begin(&build))
        return -1;
    Strings command = {0};
    vec_push(program->arena, &command, temporary(&build, main_library, ""));
    vec_each(argument, &arguments)
        vec_push(program->arena, &command, *argument);
    int status = build_program(&build, main_library, command.items[0])
                     ? exit_status(start(command, error), error)
                     : -1;
    clean_up(&build);
    return status;
}

bool run_tests(Program *program, EmitOptions options, Strings arguments, Error *error) {
    return !build_and_run(program, options, "fusec_tester", arguments, error);
}

int run_search(Program *program, EmitOptions options, Strings arguments, Error *error) {
    return build_and_run(program, options, "fusec_refute", arguments, error);
}
