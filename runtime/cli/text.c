// The report as text for people.
#include <string.h>

#include "cli.h"

enum { LINE_WIDTH = 100, LABEL_WIDTH = 12, MOST_OPERATORS = 12 };

// A labelled list, with commas, that wraps under its first item.
typedef struct {
    const char *label;
    int column; // 0 until the first item
} Row;

static void row_add(Row *row, const char *name, const char *figures) {
    int width = (int)(strlen(name) + 1 + strlen(figures));
    if (!row->column)
        row->column = printf("  %-*s", LABEL_WIDTH, row->label);
    else if (row->column + 2 + width < LINE_WIDTH)
        row->column += printf(", ");
    else
        row->column = printf(",\n  %*s", LABEL_WIDTH, "") - 2;
    row->column += printf("%s%s%s", name, *figures ? " " : "", figures);
}

static void row_add_count(Row *row, const char *name, size_t count) {
    char figures[24];
    snprintf(figures, sizeof figures, "%zu", count);
    if (count)
        row_add(row, name, figures);
}

static void row_end(const Row *row) {
    if (row->column)
        putchar('\n');
}

static void print_size(uint64_t bytes) {
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    double size = (double)bytes;
    size_t unit = 0;
    for (; size >= 999.5 && unit + 1 < sizeof units / sizeof *units; unit++)
        size /= 1000;
    printf("%.*f %s", unit && size < 99.95 ? 1 : 0, size, units[unit]);
}

// `name` is that of a model within the folder `path`, or NULL.
static void print_path(const char *path, const char *name) {
    printf("%s%s%s", path, name && path[strlen(path) - 1] != '/' ? "/" : "", name ? name : "");
}

static void print_totals(const Command *command, const fusec_report *report) {
    print_path(command->input, report->name);
    if (report->bytes_after) {
        printf(" -> ");
        print_path(command->output, report->name);
    }
    printf("%s\n  ", report->bytes_after ? "" : " (no model written)");
    printf("%zu -> %zu nodes, opset %d", report->nodes_before, report->nodes_after, report->opset_before);
    if (report->opset_after != report->opset_before)
        printf(" -> %d", report->opset_after);
    printf(", ");
    print_size(report->bytes_before);
    if (report->bytes_after) {
        printf(" -> ");
        print_size(report->bytes_after);
    }
    if (report->seconds < 1)
        printf(", %.1f ms\n\n", report->seconds * 1e3);
    else
        printf(", %.2f s\n\n", report->seconds);
}

static bool is_first_of_stage(const fusec_report *report, const fusec_step *rule) {
    const fusec_step *const *first = report->rules;
    while (strcmp((*first)->stage, rule->stage) != 0)
        first++;
    return *first == rule;
}

static void print_fired(const fusec_report *report) {
    Row row = {"passes", 0};
    for_each_item(pass, report->passes)
        row_add_count(&row, pass->name, pass->fired);
    row_end(&row);
    bool any = false;
    for_each_item(first, report->rules) {
        any |= first->fired > 0;
        if (!is_first_of_stage(report, first))
            continue;
        row = (Row){first->stage, 0};
        for_each_item(rule, report->rules)
            if (strcmp(rule->stage, first->stage) == 0)
                row_add_count(&row, rule->name, rule->fired);
        row_end(&row);
    }
    if (!any)
        printf("  no rule fired\n");
}

// Operators that became more numerous, or less: the largest changes first.
static void print_operators(const fusec_report *report, const char *label, bool more) {
    const fusec_operator_count *top[MOST_OPERATORS + 1];
    size_t changes[MOST_OPERATORS + 1], count = 0;
    for_each_item(op, report->operators) {
        if (op->after == op->before || (op->after > op->before) != more)
            continue;
        size_t change = more ? op->after - op->before : op->before - op->after;
        size_t place = count < MOST_OPERATORS ? count : MOST_OPERATORS;
        for (; place > 0 && changes[place - 1] < change; place--) {
            top[place] = top[place - 1];
            changes[place] = changes[place - 1];
        }
        top[place] = op;
        changes[place] = change;
        count++;
    }
    Row row = {label, 0};
    char figures[48];
    for (size_t i = 0; i < count && i < MOST_OPERATORS; i++) {
        snprintf(figures, sizeof figures, "%zu -> %zu", top[i]->before, top[i]->after);
        row_add(&row, top[i]->name, figures);
    }
    if (count > MOST_OPERATORS) {
        snprintf(figures, sizeof figures, "%zu more", count - MOST_OPERATORS);
        row_add(&row, "and", figures);
    }
    row_end(&row);
}

static size_t needs_ort(const fusec_step *rule) {
    return rule->needs_ort;
}

static size_t needs_opset(const fusec_step *rule) {
    return rule->needs_opset;
}

static size_t other_misses(const fusec_step *rule) {
    size_t hinted = rule->needs_ort + rule->needs_opset;
    return rule->explained || rule->near_miss_count < hinted ? 0 : rule->near_miss_count - hinted;
}

static void print_hint(const fusec_report *report, const char *hint, size_t (*count)(const fusec_step *)) {
    Row row = {"", 0};
    for_each_item(rule, report->rules) {
        if (count(rule) && !row.column)
            printf("  %-*s%s:\n", LABEL_WIDTH, "hint", hint);
        row_add_count(&row, rule->name, count(rule));
    }
    row_end(&row);
}

static void print_demands(const fusec_report *report) {
    Row row = {"assumes", 0};
    for_each_item(assumption, report->assumption_details)
        if (assumption->used)
            row_add(&row, assumption->name, "");
    row_end(&row);
    printf("  %-*s%s\n", LABEL_WIDTH, "runs on",
           *report->runs_on ? report->runs_on : "no runtime that a target describes");
}

void print_summary(const Command *command, const fusec_report *report) {
    print_totals(command, report);
    print_fired(report);
    print_operators(report, "more", true);
    print_operators(report, "fewer", false);
    print_demands(report);
    print_hint(report, "--target ort would fuse more", needs_ort);
    print_hint(report, "a higher --opset would fuse more", needs_opset);
    print_hint(report, "--why-not RULE explains these near misses", other_misses);
    for_each_item(note, report->notes)
        printf("  %-*s%s\n", LABEL_WIDTH, "note", note);
}

static void print_near_miss(const fusec_near_miss *miss) {
    printf("\n  at node '%s', %d of %d operators matched\n", miss->node, miss->matched, miss->total);
    printf("  %s:%d:%d: %s\n", miss->file, miss->line, miss->column, miss->detail);
    printf("  %5d | %s\n", miss->line, miss->source);
    if (miss->column > 0)
        printf("        | %*s\n", miss->column, "^");
    if (miss->remedy)
        printf("  remedy: %s\n", miss->remedy);
}

void print_near_misses(const fusec_report *report) {
    for_each_item(rule, report->rules) {
        if (!rule->explained)
            continue;
        printf("\n%s fired %zu time%s, and had %zu near miss%s\n", rule->name, rule->fired,
               rule->fired == 1 ? "" : "s", rule->near_miss_count, rule->near_miss_count == 1 ? "" : "es");
        for_each_item(answer, rule->why_not)
            printf("  %s\n", answer);
        for_each_item(miss, rule->near_misses)
            print_near_miss(miss);
    }
}

void print_profile(const fusec_report *report) {
    putchar('\n');
    for_each_item(timing, report->timings)
        printf("  %-24s %10.2f ms %5.1f%%\n", timing->name, timing->seconds * 1e3,
               100 * timing->seconds / report->seconds);
    printf("  %-24s %10.2f ms\n", "total", report->seconds * 1e3);
}

static void print_step(const fusec_step *step) {
    printf("  %-28s %s%s\n", step->name, step->enabled ? "" : "(off) ", step->summary);
}

void print_list(const fusec_report *report) {
    printf("passes\n");
    for_each_item(pass, report->passes)
        print_step(pass);
    for_each_item(first, report->rules) {
        if (!is_first_of_stage(report, first))
            continue;
        printf("\nstage:%s\n", first->stage);
        for_each_item(rule, report->rules)
            if (strcmp(rule->stage, first->stage) == 0)
                print_step(rule);
    }
    if (*report->assumptions)
        printf("\nassumptions\n");
    for_each_item(assumption, report->assumption_details)
        printf("  %-28s %s%s\n", assumption->name, assumption->granted ? "" : "(off) ", assumption->summary);
    printf("\ntargets\n");
    for_each_item(target, report->targets)
        printf("  %-28s %s\n", target->name, target->summary);
}
