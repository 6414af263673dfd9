// Runs the command that the command line names.
#include "compiler/driver/fmt.h"
#include "compiler/driver/options.h"
#include "compiler/driver/output.h"
#include "compiler/explain/explain.h"
#include "compiler/load/compile.h"
#include "compiler/lsp/lsp.h"

static bool load_all(Program *program, const Options *options, const char *library) {
    program->search_path = options->folders;
    program->diagnostics.strict = options->warnings_fail;
    if (!load_library(program, library, !options->no_stdlib))
        return false;
    vec_each(file, &options->files)
        load_path(program, *file);
    return compile(program);
}

static bool fail_unknown(Error *error, const char *what, const Suggestion *suggestion) {
    return fail(error, "no %s is named '%s'%s", what, suggestion->wanted,
                suggestion_text(error->arena, suggestion));
}

static const RuleDecl *named_rule(Program *program, const char *name, Error *error) {
    Suggestion suggestion = {.wanted = name};
    vec_each(known, &program->rules) {
        if (text_equal((*known)->name, name))
            return *known;
        suggestion_offer(&suggestion, (*known)->name);
    }
    fail_unknown(error, "rule", &suggestion);
    return NULL;
}

static bool print(const char *text, Error *error) {
    return (fputs(text, stdout) >= 0 && !fflush(stdout)) || fail(error, "cannot write to standard output");
}

static bool show_target(Program *program, const char *name, Error *error) {
    TargetDecl *target = map_get_text(&program->target_names, name);
    Suggestion suggestion = {.wanted = name};
    vec_each(known, &program->targets)
        suggestion_offer(&suggestion, (*known)->name);
    return target ? print(explain_target(program, target), error)
                  : fail_unknown(error, "target", &suggestion);
}

static bool test(Program *program, const Options *options, const RuleDecl *only, Error *error) {
    size_t kept = 0;
    vec_each(each, &program->tests)
        if (!only || rule_includes(only, (*each)->rule))
            program->tests.items[kept++] = *each;
    program->tests.count = kept;
    Strings arguments = {0};
    if (options->save)
        vec_push(program->arena, &arguments, options->save);
    return kept ? run_tests(program, (EmitOptions){.link_library = !options->no_stdlib, .tests = true},
                            arguments, error)
                : fail(error, "there is no test block to run");
}

static bool show(Program *program, const Options *options, const RuleDecl *only, Error *error) {
    bool any = false;
    vec_each(rule, &program->rules)
        any |= is_shown(*rule, only);
    if (!any)
        return fail(error, "there is no rule to explain");
    return print((options->dot    ? draw_rules
                  : options->as_c ? rules_as_c
                                  : explain_rules)(program, only),
                 error);
}

// `fuseopt --suggest` prints only a comment when it finds nothing. Without declarations, any `/` starts one.
static bool holds_only_comments(const Program *program) {
    vec_each(file, &program->files)
        if ((*file)->is_input && ((*file)->decls.count || !strchr((*file)->source->text, '/')))
            return false;
    return true;
}

// `status` is set only by refute, which has exit statuses of its own.
static bool run_compiled(Program *program, const Options *options, int *status, Error *error) {
    const RuleDecl *only = options->rule ? named_rule(program, options->rule, error) : NULL;
    if (error->message)
        return false;
    if ((options->command == TEST || options->command == REFUTE) && !only && holds_only_comments(program))
        return print("There is nothing to check: the files hold only comments.\n", error);
    EmitOptions emit = {.link_library = !options->no_stdlib};
    switch (options->command) {
    case EMIT:
        return write_sources(program, emit, options->output, error) &&
               (!options->depfile || write_dependencies(program, options->output, options->depfile, error));
    case BUILD:
        return build_optimizer(program, emit, options->output, error);
    case TEST:
        return test(program, options, only, error);
    case REFUTE:
        *status = refute(program, emit, only, &options->search, error);
        return *status >= 0;
    case EXPLAIN:
        return options->target ? show_target(program, options->target, error)
                               : show(program, options, only, error);
    default:
        return true;
    }
}

static bool run(Program *program, const Options *options, int *status, Error *error) {
    if (options->command == FORMAT)
        return format_files(program, &options->files, options->only_checks);
    const char *root = installation_root(error);
    if (!root)
        return false;
    const char *library = arena_printf(program->arena, "%s/share/fusec/patterns", root);
    if (options->command == SERVE)
        return serve(program->arena, &(Workspace){library, options->folders, options->no_stdlib}, stdin,
                     stdout);
    return load_all(program, options, library) && run_compiled(program, options, status, error);
}

static int run_command(Arena *arena, int argc, char **argv) {
    Options options = {0};
    int status = read_options(arena, &options, argc, argv);
    if (status != GO_ON)
        return status;
    Error error = {.arena = arena};
    status = 0;
    bool succeeded = run(program_new(arena, stderr), &options, &status, &error);
    if (error.message)
        fprintf(stderr, "fusec: %s\n", error.message);
    return succeeded ? status : EXIT_BAD_INPUT;
}

int main(int argc, char **argv) {
    Arena *const arena = arena_new(NULL);
    jmp_buf exhausted;
    if (!arena || setjmp(exhausted)) {
        fputs("fusec: out of memory\n", stderr);
        arena_free(arena);
        return EXIT_BAD_INPUT;
    }
    arena_on_exhaustion(arena, &exhausted);
    int status = run_command(arena, argc, argv);
    arena_free(arena);
    return status;
}
