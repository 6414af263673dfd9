// The parts of fuseopt. They know the optimizer only through its public header.
#pragma once

#include <stdio.h>

#include "fusec.h"

enum { EXIT_BAD_INPUT = 1, EXIT_BAD_USAGE = 2 };

// What the command line says beyond the optimizer's own options.
typedef struct {
    const char *program, *input, *output, *report;
    bool help, version, list, quiet, dry_run, profile, why_not;
    bool views; // it asks for .fuse text
} Command;

// Prints one line to stderr and returns false when the usage is bad.
bool parse_command(int argc, char **argv, Command *command, fusec_optimizer *optimizer);
void print_help(const char *program);
// Whether two paths lead to one file, other than /dev/null. Either may be NULL.
bool paths_meet(const char *a, const char *b);
// "PROGRAM: message" on stderr. Always returns false.
bool complain(const Command *command, const char *format, ...) __attribute__((format(printf, 2, 3)));

void print_list(const fusec_report *report);
void print_summary(const Command *command, const fusec_report *report);
void print_near_misses(const fusec_report *report);
void print_profile(const fusec_report *report);
// Sets errno on failure.
bool write_json(int descriptor, const fusec_report *report);

// `item` is each element in turn of one of the report's lists.
#define for_each_item(item, list)                                                                            \
    for (__typeof__(**(list)) *const *item##_at = (list), *item; (item = *item##_at); item##_at++)
