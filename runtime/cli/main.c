// fuseopt: optimizes one model with the rules that it was linked with.
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "cli.h"

// Smaller files are written before anyone could read the line.
enum { PROGRESS_FROM_BYTES = 256 << 20 };

// `context` is the percentage on the screen, or -1.
static void show_progress(void *context, uint64_t written, uint64_t total) {
    int *shown = context;
    if (total < PROGRESS_FROM_BYTES)
        return;
    int percent = (int)(written * 100 / total);
    if (percent != *shown)
        fprintf(stderr, "\rwriting %.1f GB: %3d%%", (double)total / 1e9, percent);
    *shown = percent;
}

static fusec_status optimize(const Command *command, fusec_optimizer *optimizer) {
    int shown = -1;
    if (!command->quiet && isatty(STDERR_FILENO))
        fusec_on_progress(optimizer, show_progress, &shown);
    fusec_status status =
        fusec_optimize_file(optimizer, command->input, command->dry_run ? NULL : command->output);
    fusec_on_progress(optimizer, NULL, NULL);
    if (shown >= 0)
        fputs("\r\033[K", stderr);
    return status;
}

static bool tell(const Command *command, const fusec_report *report) {
    if (!command->quiet)
        print_summary(command, report);
    print_near_misses(report);
    if (command->profile)
        print_profile(report);
    if (!command->report)
        return true;
    // Checked again, since only now does a new output exist to be compared with.
    return report_spares_models(command) &&
           (write_json(command->report, report) ||
            complain(command, "cannot write %s: %s", command->report, strerror(errno)));
}

static int run(const Command *command, fusec_optimizer *optimizer) {
    fusec_status status = optimize(command, optimizer);
    bool told = (status == FUSEC_OK || status == FUSEC_UNMET) && tell(command, fusec_get_report(optimizer));
    if (status != FUSEC_OK)
        complain(command, "%s", fusec_error(optimizer));
    if (status == FUSEC_BAD_OPTION)
        return EXIT_BAD_USAGE;
    return status == FUSEC_OK && told ? 0 : EXIT_BAD_INPUT;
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
    return 0;
}

int main(int argc, char **argv) {
    signal(SIGXFSZ, SIG_IGN); // a limit on file size becomes an ordinary write error
    fusec_optimizer *optimizer = fusec_new(fusec_linked_rules());
    int status = obey(argc, argv, optimizer);
    fusec_free(optimizer);
    return status;
}
