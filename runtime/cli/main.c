// fuseopt: optimizes a model, or a folder of them, with the rules that it was linked with.
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "cli.h"
#include "support/json_text.h"

// Smaller files are written before anyone could read the line.
enum { PROGRESS_FROM_BYTES = 256 << 20 };

typedef struct {
    const Command *command;
    int shown; // the percentage on the screen, or -1
    char objection[PATH_MAX + 128];
} Session;

static void show_progress(void *context, uint64_t written, uint64_t total) {
    Session *session = context;
    if (total < PROGRESS_FROM_BYTES)
        return;
    int percent = (int)(written * 100 / total);
    if (percent != session->shown)
        fprintf(stderr, "\rwriting %.1f GB: %3d%%", (double)total / 1e9, percent);
    session->shown = percent;
}

static void clear_progress(Session *session) {
    if (session->shown >= 0)
        fputs("\r\033[K", stderr);
    session->shown = -1;
}

static bool carries_a_file(const Command *command, const char *stream) {
    return paths_meet(stream, command->dry_run ? NULL : command->output) ||
           paths_meet(stream, command->report);
}

// A stream that carries the model or the report carries nothing else. False if that leaves none for text.
static bool find_stream_for_text(const Command *command) {
    if (!carries_a_file(command, "/dev/stdout"))
        return true;
    return (isatty(STDERR_FILENO) || !carries_a_file(command, "/dev/stderr")) &&
           dup2(STDERR_FILENO, STDOUT_FILENO) >= 0;
}

// A closed pipe is no failure: its reader, such as `head`, wanted no more.
static bool text_arrived(void) {
    return (fflush(stdout) == 0 && !ferror(stdout)) || errno == EPIPE;
}

static const char *cannot_write(Session *session, const char *what) {
    snprintf(session->objection, sizeof session->objection, "%s: cannot write: %s", what, strerror(errno));
    return session->objection;
}

// What follows goes to standard error, so that standard output holds a valid .fuse file.
static bool print_listing(const char *listing) {
    json_t *as_utf8 = json_text(listing);
    if (!as_utf8)
        return false;
    fputs(json_string_value(as_utf8), stdout);
    json_decref(as_utf8);
    return text_arrived() && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0;
}

static void describe(const Command *command, const fusec_report *report) {
    if (!command->quiet && (!command->views || (command->output && !command->dry_run)))
        print_summary(command, report);
    print_near_misses(report);
    if (command->profile)
        print_profile(report);
}

// The finish hook: writes the report and prints the summary. A failure keeps the model from being written.
static const char *tell(void *context, const fusec_report *report, int descriptor) {
    Session *session = context;
    const Command *command = session->command;
    clear_progress(session);
    if (command->report && !write_json(descriptor, report))
        return cannot_write(session, command->report);
    if (!find_stream_for_text(command))
        return NULL;
    if (report->listing && !print_listing(report->listing))
        return cannot_write(session, "standard output");
    if (!*report->models)
        describe(command, report);
    for_each_item(model, report->models) {
        if (!command->quiet && model != *report->models)
            putchar('\n');
        describe(command, model);
    }
    return text_arrived() ? NULL : cannot_write(session, "standard output");
}

static int run(const Command *command, fusec_optimizer *optimizer) {
    Session session = {.command = command, .shown = -1};
    if (!command->quiet && isatty(STDERR_FILENO))
        fusec_on_progress(optimizer, show_progress, &session);
    fusec_on_finish(optimizer, command->report, tell, &session);
    fusec_status status =
        fusec_optimize_file(optimizer, command->input, command->dry_run ? NULL : command->output);
    clear_progress(&session);
    if (status == FUSEC_OK)
        return 0;
    complain(command, "%s", fusec_error(optimizer));
    return status == FUSEC_BAD_OPTION ? EXIT_BAD_USAGE : EXIT_BAD_INPUT;
}

static int obey(int argc, char **argv, fusec_optimizer *optimizer) {
    Command command = {.program = program_invocation_short_name};
    if (!optimizer) {
        complain(&command, "%s", fusec_error(optimizer));
        return EXIT_BAD_INPUT;
    }
    if (!parse_command(argc, argv, &command, optimizer))
        return EXIT_BAD_USAGE;
    if (command.help)
        print_help(command.program);
    else if (command.version)
        printf("fuseopt %s\n", fusec_version());
    else if (command.list)
        print_list(fusec_get_report(optimizer));
    else
        return run(&command, optimizer);
    if (text_arrived())
        return 0;
    complain(&command, "standard output: cannot write: %s", strerror(errno));
    return EXIT_BAD_INPUT;
}

// A file opened in the place of a closed stream would receive what is printed.
static void occupy_standard_streams(void) {
    int descriptor;
    do
        descriptor = open("/dev/null", O_RDONLY);
    while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    if (descriptor >= 0)
        close(descriptor);
}

int main(int argc, char **argv) {
    // A limit on file size and a closed pipe become ordinary write errors.
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    occupy_standard_streams();
    fusec_optimizer *optimizer = fusec_new(fusec_linked_rules());
    int status = obey(argc, argv, optimizer);
    fusec_free(optimizer);
    return status;
}
