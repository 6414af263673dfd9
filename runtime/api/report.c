// Measures a run, and puts what it did into the public header's structures.
#include <stdlib.h>
#include <time.h>

#include "api/run.h"
#include "support/text.h"

typedef struct Tally {
    const Operator *kind;
    fusec_operator_count count;
} Tally;

// A zeroed list with room for `count` items and the NULL that ends it.
#define NEW_LIST(arena, T, count) NEW_ARRAY(arena, const T *, (count) + 1)

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

void measure_start(Run *run) {
    run->started = run->lap_started = now();
    run->tally_by_operator.arena = run->arena;
}

void measure_lap(Run *run, const char *name) {
    double ended = now(), seconds = ended - run->lap_started;
    run->lap_started = ended;
    vec_each(timing, &run->timings)
        if (text_equal(timing->name, name)) {
            timing->seconds += seconds;
            return;
        }
    vec_push(run->arena, &run->timings, (fusec_timing){name, seconds});
}

static Tally *tally_of(Run *run, const Operator *kind) {
    Tally *tally = map_get(&run->tally_by_operator, &kind, sizeof(const Operator *));
    if (tally)
        return tally;
    tally = NEW(run->arena, Tally);
    tally->kind = kind;
    const char *name = arena_printf(run->arena, "%s%s%s%s%s", kind->domain, *kind->domain ? "." : "",
                                    kind->name, *kind->overload ? ":" : "", kind->overload);
    tally->count.name = text_printable(run->arena, name);
    *map_put(&run->tally_by_operator, &tally->kind, sizeof(const Operator *)) = tally;
    vec_push(run->arena, &run->tallies, tally);
    return tally;
}

static void count_graph(Run *run, const Graph *graph, bool after) {
    for_each_node(node, graph) {
        fusec_operator_count *count = &tally_of(run, node->kind)->count;
        ++*(after ? &count->after : &count->before);
        const Graph *subgraph;
        for (int i = 0; (subgraph = node_subgraph(node, i)); i++)
            count_graph(run, subgraph, after);
    }
}

static void count_model(Run *run, bool after) {
    count_graph(run, run->model->graph, after);
    vec_each(function, &run->model->functions)
        count_graph(run, (*function)->body, after);
}

void measure_input(Run *run) {
    count_model(run, false);
}

static const char *const *list_names(Arena *arena, const char *const *names, size_t count) {
    const char **list = NEW_LIST(arena, char, count);
    for (size_t i = 0; i < count; i++)
        list[i] = names[i] ? names[i] : "";
    return list;
}

static const fusec_site *const *list_sites(Arena *arena, const RuleRecord *record) {
    const fusec_site **list = NEW_LIST(arena, fusec_site, record->sites.count), **next = list;
    vec_each(site, &record->sites) {
        fusec_site copy = {list_names(arena, site->replaced.items, site->replaced.count),
                           list_names(arena, site->created.items, site->created.count)};
        *next++ = arena_copy(arena, &copy, 1, sizeof copy);
    }
    return list;
}

static const char *printable(Arena *arena, const char *text) {
    return text ? text_printable(arena, text) : "";
}

static const fusec_near_miss *const *list_misses(Arena *arena, const RuleRecord *record) {
    const fusec_near_miss **list = NEW_LIST(arena, fusec_near_miss, record->misses.count), **next = list;
    vec_each(miss, &record->misses) {
        fusec_near_miss copy = {.node = printable(arena, miss->node),
                                .matched = miss->matched,
                                .total = miss->total,
                                .file = printable(arena, miss->file),
                                .line = miss->line,
                                .column = miss->column,
                                .source = miss->source ? miss->source : "",
                                .reason = miss->reason,
                                .detail = printable(arena, miss->detail),
                                .remedy = miss->remedy ? printable(arena, miss->remedy) : NULL};
        *next++ = arena_copy(arena, &copy, 1, sizeof copy);
    }
    return list;
}

static const char *const *list_answers(Arena *arena, const RuleRecord *record) {
    const char **list = NEW_LIST(arena, char, record->answers.count), **next = list;
    vec_each(answer, &record->answers)
        *next++ = printable(arena, *answer);
    return list;
}

static const fusec_step *describe_step(Arena *arena, const Settings *settings, const Step *step,
                                       const RuleRecord *record) {
    fusec_step described = {.name = step->name,
                            .summary = step->summary,
                            .stage = step->stage,
                            .enabled = step_is_enabled(settings, step),
                            .explained = step->why_not,
                            .fired = record->fired,
                            .near_miss_count = record->miss_count,
                            .needs_ort = record->wants_ort,
                            .needs_opset = record->wants_opset,
                            .sites = list_sites(arena, record),
                            .near_misses = list_misses(arena, record),
                            .why_not = list_answers(arena, record)};
    return arena_copy(arena, &described, 1, sizeof described);
}

static void add_assumptions(Arena *arena, const Settings *settings, const Run *run, fusec_report *report) {
    size_t count = (size_t)settings->rules->assumption_count;
    const char **names = NEW_LIST(arena, char, count);
    const fusec_assumption **details = NEW_LIST(arena, fusec_assumption, count);
    for (size_t i = 0; i < count; i++) {
        const Assumption *declared = &settings->rules->assumptions[i];
        fusec_assumption detail = {declared->name, printable(arena, declared->summary),
                                   assumption_is_granted(settings, (int)i),
                                   run && run->model->premises.items[i].used};
        names[i] = declared->name;
        details[i] = arena_copy(arena, &detail, 1, sizeof detail);
    }
    report->assumptions = names;
    report->assumption_details = details;
}

static int by_target_name(const void *a, const void *b) {
    return strverscmp((*(const fusec_target *const *)a)->name, (*(const fusec_target *const *)b)->name);
}

static void add_targets(Arena *arena, const Settings *settings, Run *run, fusec_report *report) {
    const RuleSet *rules = settings->rules;
    Fitness fitness = run ? engine_fitness(run->engine) : (Fitness){0};
    const fusec_target **list = NEW_LIST(arena, fusec_target, (size_t)rules->target_count);
    size_t count = 0;
    for (int i = 0; i < rules->target_count; i++) {
        const Target *target = &rules->targets[i];
        fusec_target described = {printable(arena, target->name), printable(arena, target->summary),
                                  target == settings->target, run && fitness.runs[i]};
        if (!target->hidden)
            list[count++] = arena_copy(arena, &described, 1, sizeof described);
    }
    qsort(list, count, sizeof(const fusec_target *), by_target_name);
    report->targets = list;
    report->runs_on = run ? runs_on_text(arena, rules, fitness) : "";
}

// `run` is NULL for the catalogue.
static fusec_report *new_report(Arena *arena, const Settings *settings, Run *run) {
    size_t rule_count = settings->steps.count - PASS_COUNT;
    const RuleRecord *records = run ? engine_rules(run->engine, &rule_count) : NULL, idle = {0};
    const fusec_step **passes = NEW_LIST(arena, fusec_step, PASS_COUNT);
    const fusec_step **rules = NEW_LIST(arena, fusec_step, rule_count);
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        passes[pass] = describe_step(arena, settings, &settings->steps.items[pass],
                                     &(RuleRecord){.fired = run ? run->pass_changes[pass] : 0});
    for (size_t i = 0; i < rule_count; i++)
        rules[i] =
            describe_step(arena, settings, &settings->steps.items[PASS_COUNT + i], run ? &records[i] : &idle);
    fusec_report report = {.passes = passes,
                           .rules = rules,
                           .operators = NEW_LIST(arena, fusec_operator_count, 0),
                           .timings = NEW_LIST(arena, fusec_timing, 0),
                           .models = NEW_LIST(arena, fusec_report, 0),
                           .notes = NEW_LIST(arena, char, 0)};
    add_assumptions(arena, settings, run, &report);
    add_targets(arena, settings, run, &report);
    return arena_copy(arena, &report, 1, sizeof report);
}

const fusec_report *report_catalogue(Arena *arena, const Settings *settings) {
    return new_report(arena, settings, NULL);
}

static int by_name(const void *a, const void *b) {
    return strcmp((*(const fusec_operator_count *const *)a)->name,
                  (*(const fusec_operator_count *const *)b)->name);
}

static void add_operators(Run *run, fusec_report *report) {
    count_model(run, true);
    const fusec_operator_count **list = NEW_LIST(run->arena, fusec_operator_count, run->tallies.count);
    for (size_t i = 0; i < run->tallies.count; i++) {
        list[i] = &run->tallies.items[i]->count;
        report->nodes_before += list[i]->before;
        report->nodes_after += list[i]->after;
    }
    qsort(list, run->tallies.count, sizeof(const fusec_operator_count *), by_name);
    report->operators = list;
}

fusec_report *report_run(Run *run, uint64_t bytes_written) {
    fusec_report *report = new_report(run->arena, run->settings, run);
    add_operators(run, report);
    report->opset_before = run->engine_options.input_opset;
    report->opset_after = imports_version(&run->model->imports, "");
    report->bytes_before = model_input_size(run->model);
    report->bytes_after = bytes_written;
    report->notes = list_names(run->arena, run->model->notes.items, run->model->notes.count);
    const fusec_timing **timings = NEW_LIST(run->arena, fusec_timing, run->timings.count);
    for (size_t i = 0; i < run->timings.count; i++)
        timings[i] = &run->timings.items[i];
    report->timings = timings;
    report->listing = run->listing;
    report->seconds = now() - run->started;
    return report;
}

const fusec_report *report_folder(Arena *arena, const Settings *settings, const fusec_report *const *models,
                                  size_t count) {
    fusec_report *report = new_report(arena, settings, NULL);
    const fusec_report **list = NEW_LIST(arena, fusec_report, count);
    for (size_t i = 0; i < count; i++) {
        list[i] = models[i];
        report->nodes_before += models[i]->nodes_before;
        report->nodes_after += models[i]->nodes_after;
        report->bytes_before += models[i]->bytes_before;
        report->bytes_after += models[i]->bytes_after;
        report->seconds += models[i]->seconds;
    }
    report->models = list;
    return report;
}
