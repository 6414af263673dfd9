// Makes one example from its origin, and puts it on trial.
#include "refute/search.h"
#include "refute/sketch/sketch.h"

enum { MAX_LACKING = 4 };
// An attempt scores by how far it got, and within a stage by the steps of the sketch or of the matcher.
enum { FOR_BUILT = 10, FOR_FIRED = 1 << 20 };

static void add_target(Search *search, const Target *target, int times) {
    while (target && times--)
        vec_push(search->arena, &search->targets, target);
}

// Half of the examples go to the targets that are not one release of many.
void choose_targets(Search *search) {
    const RuleSet *rules = search->brief.rules;
    add_target(search, target_named(rules, "ort"), 12);
    add_target(search, target_named(rules, "onnx"), 6);
    for (const Target *target = rules->targets; target < rules->targets + rules->target_count; target++)
        if (!target->hidden)
            add_target(search, target, !target->in_library ? 12 : target->release ? 1 : 3);
}

// A test that names no opset is built at three, and may be raised.
static void choose_setting(const Search *search, const Seed *seed, Example *example, Chooser *chooser) {
    choose_at(chooser, AT_SETTING, 0);
    example->target = seed && choose(chooser, 3) < 2
                          ? target_named(search->brief.rules, seed->test->target)
                          : search->targets.items[choose(chooser, (int)search->targets.count)];
    choose_at(chooser, AT_SETTING, 1);
    bool raises = (example->opset == 13 || example->opset == 18) && choose(chooser, 2);
    example->max_opset = raises ? HIGHEST_TEST_OPSET : example->opset;
    example->trusting = (seed && *seed->test->assumptions) != choose_rarely(chooser, 4);
}

static Example *make_example(Arena *arena, const Search *search, const Origin *origin, Attempt *attempt) {
    static const int FROM_PATTERN[] = {0, 0, 0, 0, 0, 1, 1, 2}, FROM_SEED[] = {0, 1, 1, 1, 2, 2, 3, 4};
    const Brief *brief = &search->brief;
    const Seed *seed = origin->seed < 0 ? NULL : &search->seeds.items[origin->seed];
    Chooser *chooser = attempt->chooser;
    Example *example = seed ? example_of_seed(arena, seed, chooser)
                            : example_of_pattern(arena, brief, chooser, origin->arm, &attempt->score);
    if (!example)
        return NULL;
    if (!seed)
        choose_symbols(example, chooser);
    choose_at(chooser, AT_SETTING, 2);
    mutate_example(example, brief, chooser,
                   seed ? CHOOSE_FROM(chooser, FROM_SEED) : CHOOSE_FROM(chooser, FROM_PATTERN));
    vec_each(wire, &example->sources)
        if (wire_count(*wire) > MAX_ELEMENTS || !elem_is_plain((*wire)->elem))
            return NULL;
    choose_setting(search, seed, example, chooser);
    example->target = origin->target ? origin->target : example->target;
    fill_constants(example, brief, chooser);
    name_wires(example);
    return example;
}

static bool lacks(const Example *example, OpId op) {
    vec_each(each, &example->lacking)
        if (*each == op)
            return true;
    return false;
}

// While an earlier arm fires, the target loses one of the operators that it made.
static void force_arm(Attempt *attempt, int arm) {
    Trial *trial = &attempt->trial;
    Example *example = trial->example;
    uint64_t earlier = arm_bit(arm) - 1;
    while (trial->arms && !(trial->arms & ~earlier) && trial->made.count &&
           example->lacking.count < MAX_LACKING) {
        choose_at(attempt->chooser, AT_LACKING, example->lacking.count);
        size_t from_end = (size_t)choose(attempt->chooser, (int)trial->made.count);
        OpId op = trial->made.items[trial->made.count - 1 - from_end];
        if (lacks(example, op)) // the arm gets by all the same
            return;
        vec_push(example->arena, &example->lacking, op);
        apply_rule(trial, NULL);
    }
}

// Another arm that fires is one step short. On a graph that does not run, firing counts for little.
static int score_of(const Attempt *attempt, int arm) {
    const Trial *trial = &attempt->trial;
    int goal = trial->brief->outline->arms[arm].step;
    if (!trial->arms)
        return FOR_BUILT + (trial->reach < goal ? trial->reach : goal - 1);
    if (attempt->finding.kind == FINDING_NONE)
        return FOR_BUILT + trial->brief->outline->arms[0].step - 1;
    return trial->arms & arm_bit(arm) ? FOR_FIRED : FOR_BUILT + goal - 1;
}

Attempt make_attempt(Arena *arena, const Search *search, const Origin *origin, int feeds, Error *why_not) {
    Attempt attempt = {.chooser = chooser_new(arena, &origin->recipe, origin->salt)};
    Trial *trial = &attempt.trial;
    *trial = (Trial){make_example(arena, search, origin, &attempt), &search->brief,
                     .trust = &search->options->trust};
    if (!trial->example)
        return attempt;
    apply_rule(trial, why_not);
    if (origin->forced)
        force_arm(&attempt, origin->arm);
    if (trial->arms)
        attempt.finding = judge_trial(trial, feeds, origin->feeds);
    attempt.score = trial->after ? score_of(&attempt, origin->arm) : attempt.score;
    return attempt;
}
