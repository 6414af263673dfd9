// fuseopt's command line.
#include <getopt.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>

#include "cli.h"

static const char help[] =
    "Fuses and simplifies an ONNX model. Given a folder, it makes a new one with all models optimized.\n"
    "\n"
    "Output:\n"
    "  -o, --output FILE        where to write; may be the input\n"
    "      --target NAME        where the model will run: onnx (default), ort, openvino, or see --list\n"
    "      --opset N|keep       the highest opset that a fusion may raise the model to (23)\n"
    "      --lower              make --opset a hard limit, and lower all that the target lacks\n"
    "      --functions          write the bodies of non-standard operators as local functions\n"
    "      --keep-functions     optimize local functions in place instead of inlining them\n"
    "      --external-data      put the weights in a side file (the default above 2 GB)\n"
    "      --inline-data        put the weights in the model file\n"
    "      --quantizable        make only what ONNX Runtime's quantize_dynamic handles\n"
    "      --no-value-info      leave out the types and shapes of inner values\n"
    "      --dry-run            write no model\n"
    "\n"
    "What you need of the model:\n"
    "      --outputs NAMES      keep only these outputs\n"
    "      --slice-output 'NAME[:,-1:]'\n"
    "                           keep only this part of an output, in NumPy's notation\n"
    "\n"
    "What you know about the model:\n"
    "      --input-shape NAME:1,3,224,224\n"
    "                           fix the shape of an input\n"
    "      --dim NAME=N|OTHER   fix a named dimension, or declare two equal\n"
    "      --assume NAMES       allow the rules that need these facts about the data\n"
    "      --no-assume NAMES    withdraw assumptions that are granted by default\n"
    "      --strict             withdraw all of those\n"
    "\n"
    "What runs (NAMES are separated by commas; stage:NAME stands for a stage's rules):\n"
    "      --list               show every pass, rule, assumption and target\n"
    "      --disable NAMES      leave these passes and rules out\n"
    "      --enable NAMES       add rules that are off by default\n"
    "      --only NAMES         run nothing else\n"
    "      --fold-limit BYTES   the most that one constant fold may grow the model (256K)\n"
    "\n"
    "Writing rules (each prints .fuse text, and needs no -o):\n"
    "      --show[=STAGE]       the graph as the rules of a stage see it (custom)\n"
    "      --around NAMES       with --show: only what is near these values or nodes, as a test\n"
    "      --radius N           with --around: how many nodes up and down (3)\n"
    "      --draft[=STAGE] --from NAMES --to NAMES\n"
    "                           an operator, a rule and a test for the nodes between these values\n"
    "      --suggest            drafts for the subgraphs that repeat and that no rule fuses\n"
    "\n"
    "What happened:\n"
    "      --why-not RULE       show where the rule nearly matched; needs no -o\n"
    "      --require RULE=N     fail, and write no model, if the rule fires fewer than N times\n"
    "      --report FILE.json   write the sites, near misses, counts and times\n"
    "      --profile            show the time of each pass and stage\n"
    "  -q, --quiet              print no summary\n"
    "  -h, --help, --version\n"
    "\n"
    "Exit status: 0 on success; 1 for bad input, a failed write, an unmet --require or a model that the\n"
    "target cannot run; 2 for bad usage.\n";

void print_help(const char *program) {
    printf("Usage: %s IN.onnx -o OUT.onnx [OPTION...]\n%s", program, help);
}

bool complain(const Command *command, const char *format, ...) {
    va_list args;
    va_start(args, format);
    fflush(stdout);
    fprintf(stderr, "%s: ", command->program);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    va_end(args);
    return false;
}

// That of --show and --draft.
static const char default_stage[] = "custom";

// FORWARD options go to fusec_set under their own names.
enum { OPERAND = 1, FORWARD = 256, ASSUME, TARGET, VIEW, WHY_NOT, REPORT, DRY_RUN, PROFILE, LIST, VERSION };

static const struct option options[] = {
    {"output", required_argument, NULL, 'o'},
    // Abbreviations that later options would make ambiguous.
    {"a", required_argument, NULL, ASSUME},
    {"t", required_argument, NULL, TARGET},
    {"dr", no_argument, NULL, DRY_RUN},
    {"q", no_argument, NULL, 'q'},
    {"qu", no_argument, NULL, 'q'},
    {"ou", required_argument, NULL, 'o'},
    {"out", required_argument, NULL, 'o'},
    {"outp", required_argument, NULL, 'o'},
    {"outpu", required_argument, NULL, 'o'},
    {"target", required_argument, NULL, FORWARD},
    {"opset", required_argument, NULL, FORWARD},
    {"functions", no_argument, NULL, FORWARD},
    {"keep-functions", no_argument, NULL, FORWARD},
    {"external-data", no_argument, NULL, FORWARD},
    {"inline-data", no_argument, NULL, FORWARD},
    {"quantizable", no_argument, NULL, FORWARD},
    {"no-value-info", no_argument, NULL, FORWARD},
    {"outputs", required_argument, NULL, FORWARD},
    {"slice-output", required_argument, NULL, FORWARD},
    {"dry-run", no_argument, NULL, DRY_RUN},
    {"input-shape", required_argument, NULL, FORWARD},
    {"dim", required_argument, NULL, FORWARD},
    {"assume", required_argument, NULL, FORWARD},
    {"no-assume", required_argument, NULL, FORWARD},
    {"strict", no_argument, NULL, FORWARD},
    {"lower", no_argument, NULL, FORWARD},
    {"list", no_argument, NULL, LIST},
    {"disable", required_argument, NULL, FORWARD},
    {"enable", required_argument, NULL, FORWARD},
    {"only", required_argument, NULL, FORWARD},
    {"fold-limit", required_argument, NULL, FORWARD},
    {"show", optional_argument, NULL, VIEW},
    {"around", required_argument, NULL, FORWARD},
    {"radius", required_argument, NULL, FORWARD},
    {"draft", optional_argument, NULL, VIEW},
    {"from", required_argument, NULL, FORWARD},
    {"to", required_argument, NULL, FORWARD},
    {"suggest", no_argument, NULL, VIEW},
    {"why-not", required_argument, NULL, WHY_NOT},
    {"require", required_argument, NULL, FORWARD},
    {"report", required_argument, NULL, REPORT},
    {"profile", no_argument, NULL, PROFILE},
    {"quiet", no_argument, NULL, 'q'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, VERSION},
    {0},
};

static bool forward(const Command *command, fusec_optimizer *optimizer, const char *name, const char *value) {
    return fusec_set(optimizer, name, value) == FUSEC_OK || complain(command, "%s", fusec_error(optimizer));
}

static bool set_input(Command *command, const char *path) {
    if (command->input)
        return complain(command, "one model at a time: got '%s' and '%s' (the output follows -o)",
                        command->input, path);
    command->input = path;
    return true;
}

// The optimizer knows its options, and so which one an unknown word is close to.
static bool refuse(const Command *command, fusec_optimizer *optimizer, char *word) {
    if (strncmp(word, "--", 2) != 0 || (optopt && optopt < FORWARD))
        return complain(command, "unknown option in '%s'; see --help", word);
    word[strcspn(word, "=")] = '\0';
    if (optopt)
        return complain(command, "%s takes no value", word);
    if (fusec_set(optimizer, word + 2, NULL) != FUSEC_OK)
        return complain(command, "%s", fusec_error(optimizer));
    return complain(command, "unknown option %s", word);
}

static bool take(Command *command, fusec_optimizer *optimizer, int code, const char *name) {
    command->help |= code == 'h';
    command->quiet |= code == 'q';
    command->version |= code == VERSION;
    command->list |= code == LIST;
    command->dry_run |= code == DRY_RUN;
    command->profile |= code == PROFILE;
    command->why_not |= code == WHY_NOT;
    switch (code) {
    case OPERAND:
        return set_input(command, optarg);
    case 'o':
        command->output = optarg;
        return true;
    case REPORT:
        command->report = optarg;
        return forward(command, optimizer, "details", NULL);
    case ASSUME:
    case TARGET:
        return forward(command, optimizer, code == ASSUME ? "assume" : "target", optarg);
    case VIEW:
        command->views = true;
        return forward(command, optimizer, name, optarg || !strcmp(name, "suggest") ? optarg : default_stage);
    case FORWARD:
    case WHY_NOT:
        return forward(command, optimizer, name, optarg);
    default:
        return true;
    }
}

static bool lead_to_one_file(const char *a, const char *b) {
    struct stat first, second;
    return strcmp(a, b) == 0 || (stat(a, &first) == 0 && stat(b, &second) == 0 &&
                                 first.st_dev == second.st_dev && first.st_ino == second.st_ino);
}

bool paths_meet(const char *a, const char *b) {
    return a && b && lead_to_one_file(a, b) && !lead_to_one_file(a, "/dev/null");
}

// What the words alone show is bad usage. The optimizer refuses the other collisions, once it knows its
// files.
static bool report_spares_models(const Command *command) {
    if (paths_meet(command->report, command->input) || paths_meet(command->report, command->output))
        return complain(command, "--report would overwrite the model '%s'", command->report);
    return true;
}

static bool is_complete(const Command *command) {
    if (command->help || command->version || command->list)
        return true;
    if (!command->input)
        return complain(command, "no model given; usage: %s IN.onnx -o OUT.onnx, or see --help",
                        command->program);
    if (!command->output && !command->dry_run && !command->why_not && !command->views)
        return complain(command, "no output given; add -o OUT.onnx, or --dry-run");
    return report_spares_models(command);
}

bool parse_command(int argc, char **argv, Command *command, fusec_optimizer *optimizer) {
    for (;;) {
        char *word = argv[optind];
        int index = 0, code = getopt_long(argc, argv, "-:o:qh", options, &index);
        if (code == -1)
            break;
        if (code == ':')
            return complain(command, "%s needs a value", word);
        if (code == '?')
            return refuse(command, optimizer, word);
        if (!take(command, optimizer, code, options[index].name))
            return false;
    }
    for (; optind < argc; optind++)
        if (!set_input(command, argv[optind]))
            return false;
    return is_complete(command);
}
