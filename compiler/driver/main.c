// fusec's command line.
#include <getopt.h>

#include "compiler/driver/fmt.h"
#include "compiler/driver/output.h"
#include "compiler/driver/refute.h"
#include "compiler/explain/explain.h"
#include "compiler/load/compile.h"
#include "compiler/lsp/lsp.h"

static const char HELP[] =
    "usage: fusec FILE... -o DIR          write the rules as C\n"
    "       fusec build FILE... -o PROG   build an optimizer from them and the standard rules\n"
    "       fusec test FILE...            run their test blocks\n"
    "       fusec refute FILE...          search for graphs on which their rules are wrong\n"
    "       fusec check FILE...           only look for mistakes\n"
    "       fusec fmt [--check] FILE...   put them in the one layout, or only say which are not\n"
    "       fusec --explain FILE...       say what their rules match, need and give\n"
    "       fusec lsp                     serve an editor, on standard input and output\n"
    "A FILE may be a folder, which stands for the .fuse files below it.\n"
    "\n"
    "  -o, --output PATH   the folder or program to write\n"
    "  -I DIR              also look for imports in DIR\n"
    "  -Werror             treat warnings as errors\n"
    "      --no-stdlib     leave out the standard rules\n"
    "      --rule NAME     explain, test or refute only this rule\n"
    "      --target NAME   with --explain: print this target and all that it inherits; FILE is optional\n"
    "      --dot           with --explain: draw the rules and decision trees for Graphviz\n"
    "      --c             with --explain: print the rules' generated C\n"
    "      --save DIR      with test: keep each graph, before and after, as ONNX files;\n"
    "                      with refute: keep each counterexample\n"
    "      --depfile FILE  with -o DIR: list the files read, as a make rule\n"
    "  -h, --help          print this\n"
    "      --version       print the version\n"
    "\n"
    "With refute:\n"
    "      --seed N           another number gives another search\n"
    "      --budget N         try this many graphs for each rule\n"
    "      --jobs N           search this many rules at once\n"
    "      --assume LIST      grant these assumptions\n"
    "      --no-assume LIST   withdraw them\n"
    "      --strict           withdraw all that are not granted, and feed infinities and NaN too\n"
    "      --sample DIR       keep a few of the graphs on which each rule fired, as ONNX files\n"
    "It exits with 0 if nothing is found, 1 for a counterexample, and 3 if something is unchecked.\n";

typedef enum { EMIT, BUILD, TEST, REFUTE, CHECK, FORMAT, SERVE, EXPLAIN } Command;
enum { EXIT_BAD_INPUT = 1, EXIT_BAD_USAGE = 2, GO_ON = -1 };

typedef struct {
    Command command;
    Strings files, folders;
    const char *output, *rule, *target, *save, *depfile;
    bool explain, dot, as_c, only_checks, no_stdlib, warnings_fail;
    SearchOptions search;
} Options;

static int bad_usage(const char *problem) {
    fprintf(stderr, "%s%s%sTry 'fusec --help'.\n", *problem ? "fusec: " : "", problem, *problem ? "\n" : "");
    return EXIT_BAD_USAGE;
}

static int check_usage(Arena *arena, const Options *options) {
    Command command = options->command;
    if (options->target && (command != EXPLAIN || options->rule || options->dot || options->as_c))
        return bad_usage("--target goes with --explain, and without --rule, --dot or --c");
    bool needs_file = command != SERVE && !(command == EXPLAIN && (options->target || options->rule));
    if (options->files.count ? command == SERVE : needs_file)
        return bad_usage(needs_file ? "no .fuse file is given" : "lsp takes no file");
    if (options->only_checks && command != FORMAT)
        return bad_usage("--check goes with fmt");
    if (options->as_c && (command != EXPLAIN || options->dot))
        return bad_usage("--c goes with --explain, and without --dot");
    if ((command == EMIT || command == BUILD) != (options->output != NULL))
        return bad_usage(options->output ? "this command writes no file, so it takes no -o"
                                         : "-o must say where the output goes");
    if ((options->explain || options->dot) && command != EXPLAIN)
        return bad_usage("--dot goes with --explain, and --explain with no other command");
    if (options->rule && command != EXPLAIN && command != TEST && command != REFUTE)
        return bad_usage("--rule goes with --explain or test, or with refute");
    if ((options->save && command != TEST && command != REFUTE) || (options->depfile && command != EMIT))
        return bad_usage("--save goes with test or refute, and --depfile with -o DIR");
    vec_each(option, &options->search) {
        const char *problem = command == REFUTE ? search_option_problem(arena, *option)
                                                : arena_printf(arena, "--%s goes with refute", option->name);
        if (problem)
            return bad_usage(problem);
    }
    return GO_ON;
}

static void read_operands(Arena *arena, Options *options, char **words) {
    static const char *const COMMANDS[] = {[BUILD] = "build", [TEST] = "test",  [REFUTE] = "refute",
                                           [CHECK] = "check", [FORMAT] = "fmt", [SERVE] = "lsp"};
    options->command = options->explain ? EXPLAIN : EMIT;
    for (Command command = BUILD; command <= SERVE; command++)
        if (*words && text_equal(*words, COMMANDS[command])) {
            options->command = command;
            words++;
            break;
        }
    for (; *words; words++)
        vec_push(arena, &options->files, *words);
}

static void take_option(Arena *arena, Options *options, int option) {
    if (option == 'I')
        vec_push(arena, &options->folders, optarg);
    options->output = option == 'o' ? optarg : options->output;
    options->rule = option == 'r' ? optarg : options->rule;
    options->target = option == 't' ? optarg : options->target;
    options->save = option == 's' ? optarg : options->save;
    options->depfile = option == 'f' ? optarg : options->depfile;
    options->warnings_fail |= option == 'W';
    options->explain |= option == 'e';
    options->dot |= option == 'd';
    options->as_c |= option == 'c';
    options->only_checks |= option == 'k';
    options->no_stdlib |= option == 'n';
}

static int read_options(Arena *arena, Options *options, int argc, char **argv) {
    static const struct option KNOWN[] = {
        {"output", required_argument, NULL, 'o'},    {"rule", required_argument, NULL, 'r'},
        {"save", required_argument, NULL, 's'},      {"depfile", required_argument, NULL, 'f'},
        {"explain", no_argument, NULL, 'e'},         {"dot", no_argument, NULL, 'd'},
        {"no-stdlib", no_argument, NULL, 'n'},       {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},         {"target", required_argument, NULL, 't'},
        {"seed", required_argument, NULL, 'S'},      {"budget", required_argument, NULL, 'S'},
        {"jobs", required_argument, NULL, 'S'},      {"assume", required_argument, NULL, 'S'},
        {"no-assume", required_argument, NULL, 'S'}, {"sample", required_argument, NULL, 'S'},
        {"strict", no_argument, NULL, 'S'},          {"c", no_argument, NULL, 'c'},
        {"check", no_argument, NULL, 'k'},           {0}};
    for (int option, index; (option = getopt_long(argc, argv, "o:I:W:h", KNOWN, &index)) != -1;) {
        if (option == 'h' || option == 'v')
            return fputs(option == 'h' ? HELP : "fusec " FUSEC_VERSION "\n", stdout) < 0;
        if (option == '?' || (option == 'W' && !text_equal(optarg, "error")))
            return bad_usage(option == '?' ? "" : "the only option for warnings is -Werror");
        if (option == 'S')
            vec_push(arena, &options->search, (SearchOption){KNOWN[index].name, optarg ? optarg : "on"});
        take_option(arena, options, option);
    }
    read_operands(arena, options, argv + optind);
    if (options->save && options->command == REFUTE)
        vec_push(arena, &options->search, (SearchOption){"save", options->save});
    return check_usage(arena, options);
}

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

// Such is what `fuseopt --suggest` prints when it finds nothing.
static bool holds_only_comments(const Program *program) {
    vec_each(file, &program->files)
        if ((*file)->is_input && ((*file)->decls.count || !strchr((*file)->source->text, '/')))
            return false;
    return true;
}

// Only the search has exit statuses of its own.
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
