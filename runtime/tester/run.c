// Runs every test linked into the program. Its one optional argument is a folder to save the graphs in.
#include <stdio.h>
#include <sys/stat.h>

#include "fusec.h"
#include "support/text.h"
#include "tester/tester.h"

// Between these, attributes become inputs and fused operators appear.
static const int OPSETS[] = {13, 18, HIGHEST_TEST_OPSET};

// The name of a case stands for its whole rule.
static bool is_called(const RuleRecord *rule, const char *name) {
    return strlen(rule->name) == strcspn(name, ".") && !strncmp(rule->name, name, strlen(rule->name));
}

static bool is_under_test(const RuleTest *test, const RuleRecord *rule) {
    return test->rule ? is_called(rule, test->rule) : rule->enabled;
}

static bool is_also_run(const RuleTest *test, const RuleRecord *rule) {
    for (const char *const *name = test->also; *name; name++)
        if (is_called(rule, *name))
            return true;
    return false;
}

static bool rewrite(Subject *subject, const RuleTest *test, size_t *fired, Error *error) {
    size_t count, stages;
    RuleRecord *rules = engine_rules(subject->engine, &count);
    for (size_t i = 0; i < count; i++) {
        rules[i].traced = test->rule && is_under_test(test, &rules[i]);
        rules[i].enabled = is_under_test(test, &rules[i]) || is_also_run(test, &rules[i]) ||
                           (rules[i].always && !rules[i].lowers);
    }
    if (test->rule)
        engine_lower(subject->engine, subject->model->graph, true);
    engine_stages(subject->engine, &stages);
    for (size_t stage = 0; stage < stages; stage++)
        if (!engine_run_stage(subject->engine, subject->model->graph, stage, &(size_t){0}, error))
            return false;
    engine_find_misses(subject->engine, subject->model->graph);
    for (size_t i = 0; i < count; i++)
        *fired += is_under_test(test, &rules[i]) ? rules[i].fired : 0;
    return true;
}

// What `--why-not` would say, a line for each place; only those that hold `words`.
static const char *refusals(Subject *subject, const char *words, Arena *arena) {
    size_t count;
    Text text = {.arena = arena};
    const RuleRecord *rules = engine_rules(subject->engine, &count);
    for (size_t i = 0; i < count; i++)
        vec_each(miss, &rules[i].misses) {
            const char *why = arena_printf(arena, "%s%s%s", miss->detail, miss->remedy ? "; " : "",
                                           miss->remedy ? miss->remedy : "");
            if (strstr(why, words))
                text_add(&text, "%s%s:%d: %s", text.length ? "; elsewhere, " : "", miss->file, miss->line,
                         why);
        }
    return text.length ? text.chars : NULL;
}

static bool meets_expectation(Subject *subject, const RuleTest *test, size_t fired, Error *error) {
    if (fired && !test->changes)
        return fail(error, "the rule fires, but the graph should stay unchanged");
    if (!test->changes && (!test->reason || refusals(subject, test->reason, error->arena)))
        return true;
    const char *why = fired ? NULL : refusals(subject, "", error->arena);
    if (why)
        return fail(error, "the rule does not fire%s: %s", test->changes ? "" : ", but for another reason",
                    why);
    if (!fired)
        return fail(error, "the rule does not fire, and nothing in the graph comes near it");
    return !test->expect.run || routine_match_outputs(subject->engine, &test->expect, subject->inputs, error);
}

// A graph need not suit every size, but it must run on the first feed.
static bool keeps_numbers(Subject *before, Subject *after, const RuleTest *test, Error *error) {
    if (!engine_expand_all(before->engine, before->model->graph, error) ||
        !engine_expand_all(after->engine, after->model->graph, error))
        return false;
    for (int feed = 0; feed < FEED_COUNT; feed++) {
        Results wanted, found;
        bool runs =
            subject_evaluate(before, test, feed, &wanted, feed ? &(Error){.arena = error->arena} : error);
        if (!runs && feed)
            continue;
        if (!runs || !subject_evaluate(after, test, feed, &found, error) ||
            !outputs_agree(&wanted, &found, before->model->graph->sink->input_count, error))
            return false;
    }
    return true;
}

static bool save(Subject *subject, const char *stem, const char *part, Error *error) {
    return !stem || subject_save(subject, arena_printf(error->arena, "%s.%s.onnx", stem, part), error);
}

// The expectation is for the test's own target. Under the others, whatever fires must still keep the numbers.
static bool run_setting(Setting setting, bool is_newest, const char *stem, Error *error) {
    const RuleTest *test = setting.test;
    Subject *before = subject_build(error->arena, setting, error),
            *after = subject_build(error->arena, setting, error);
    if (!before || !after)
        return false;
    if (!is_newest && subject_outgrows_opset(before, setting))
        return true;
    size_t fired = 0;
    if (!rewrite(after, test, &fired, error))
        return false;
    Error unmet = {.arena = error->arena};
    bool expected =
        !text_equal(setting.target->name, test->target) || meets_expectation(after, test, fired, &unmet);
    stem = fired ? stem : NULL;
    bool same =
        save(before, stem, "before", error) && save(after, stem, "after", error) &&
        (!stem || save_feed(error->arena, test, arena_printf(error->arena, "%s.feed.onnx", stem), error)) &&
        keeps_numbers(before, after, test, error) && save(after, stem, "expanded", error);
    return same && (expected || fail(error, "%s", unmet.message));
}

static void print_failure(Setting setting, Error *error) {
    const RuleTest *test = setting.test;
    printf("%s:%d: FAILED \"%s\" (%s%s, opset %d, target %s)\n  %s\n",
           text_printable(error->arena, test->file), test->line, text_printable(error->arena, test->name),
           test->rule ? "rule " : "all rules", test->rule ? test->rule : "", setting.opset,
           text_printable(error->arena, setting.target->name), error->message);
}

static const char *stem_of(Arena *arena, Setting setting, int index, const char *folder) {
    const char *rule = setting.test->rule ? setting.test->rule : "all";
    return folder ? saved_stem(arena, folder, rule, index + 1, setting.target, setting.opset) : NULL;
}

// Opsets that the target does not take are left out, unless the test asks for one.
static bool run_for_target(Arena *arena, Setting setting, int index, const char *folder) {
    const RuleTest *test = setting.test;
    int limit = hard_opset_limit(setting.rules, setting.target);
    size_t opsets = test->opset ? 1 : COUNT_OF(OPSETS);
    while (limit && opsets > 1 && OPSETS[opsets - 1] > limit)
        opsets--;
    for (size_t i = 0; i < opsets; i++) {
        setting.opset = test->opset ? test->opset : OPSETS[i];
        Error error = {.arena = arena};
        if (!run_setting(setting, i == opsets - 1, stem_of(arena, setting, index, folder), &error)) {
            print_failure(setting, &error);
            return false;
        }
    }
    return true;
}

static bool run_test(Arena *arena, const RuleSet *rules, int index, const char *folder) {
    const RuleTest *test = rules->tests[index];
    const char *targets[] = {test->target, "ort", "onnx"};
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if ((!i || !text_equal(targets[i], test->target)) &&
            !run_for_target(arena, (Setting){rules, test, 0, target_named(rules, targets[i])}, index, folder))
            return false;
    return true;
}

static int run_all(Arena *arena, const char *folder) {
    const RuleSet *rules = fusec_linked_rules();
    int failed = 0;
    if (folder)
        mkdir(folder, 0777); // a failure shows when a file is written
    for (int i = 0; i < rules->test_count; i++) {
        failed += !run_test(arena, rules, i, folder);
        arena_reset(arena);
    }
    printf("%d passed, %d failed\n", rules->test_count - failed, failed);
    return failed > 0;
}

int main(int argc, char **argv) {
    Arena *const arena = arena_new(NULL);
    jmp_buf exhausted;
    if (!arena || setjmp(exhausted)) {
        fputs("fusec: out of memory\n", stderr);
        arena_free(arena);
        return 1;
    }
    arena_on_exhaustion(arena, &exhausted);
    int status = run_all(arena, argc > 1 ? argv[1] : NULL);
    arena_free(arena);
    return status;
}
