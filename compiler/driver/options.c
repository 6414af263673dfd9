#include "compiler/driver/options.h"

#include <getopt.h>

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

int read_options(Arena *arena, Options *options, int argc, char **argv) {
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
