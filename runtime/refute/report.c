// Puts the outcome of one rule's search into words.
#include "refute/search.h"

static Names unusual_assumptions(const Trial *trial) {
    const RuleSet *rules = trial->brief->rules;
    Names names = {0};
    for (const Assumption *each = rules->assumptions; each < rules->assumptions + rules->assumption_count;
         each++)
        if (!each->granted && relied_on(trial, each->name))
            vec_push(trial->example->arena, &names, each->name);
    return names;
}

static Names withdrawn_defaults(const Trial *trial) {
    const RuleSet *rules = trial->brief->rules;
    Names names = {0};
    for (int i = 0; i < rules->assumption_count; i++)
        if (rules->assumptions[i].granted && trial->trust->withdrawn[i])
            vec_push(trial->example->arena, &names, rules->assumptions[i].name);
    return names;
}

static void report_counterexample(const Search *search, Origin origin, Text *report, Error *error) {
    Attempt attempt = shrink(search, origin);
    const Example *example = attempt.trial.example;
    const Outline *outline = search->brief.outline;
    Names assumed = unusual_assumptions(&attempt.trial), withdrawn = withdrawn_defaults(&attempt.trial);
    text_add(report, "REFUTED, by the arm on line %d (opset %d, target %s)\n  %s\n\n%s\n",
             outline->arms[__builtin_ctzll(attempt.trial.arms)].line, example->opset,
             text_printable(search->arena, example->target->name), attempt.finding.text,
             example_as_test(example, search->brief.rules, &assumed, &withdrawn));
    if (search->options->save)
        save_example(&attempt.trial, search->options->save, 0, error);
}

// NULL if the arm was checked.
static const char *why_unchecked(const Search *search, const Tally *tally) {
    Arena *arena = search->arena;
    if (tally->doubt.kind == FINDING_UNSURE)
        return arena_printf(arena,
                            "changes results, but relies on %s, and the search cannot tell where that holds",
                            tally->doubt.text);
    if (tally->compared)
        return NULL;
    if (tally->doubt.kind == FINDING_UNEVALUATED)
        return arena_printf(arena, "cannot be evaluated: %s", text_printable(arena, tally->doubt.text));
    if (tally->fired)
        return "fired only on graphs that do not run, or that give no number";
    Error why_not = {.arena = arena};
    const Trial trial = make_attempt(arena, search, &tally->nearest, 1, &why_not).trial;
    if (trial.arms)
        return "never fired; another arm did";
    return why_not.message
               ? arena_printf(arena, "never fired; the nearest graph failed at %s", why_not.message)
               : "never fired; no graph was found that matches";
}

// Only those that are tame: ordinary numbers, on which the two graphs agree.
static void save_samples(const Search *search, const Outcome *outcome, Error *error) {
    int number = 0;
    for (int arm = 0; arm < search->brief.outline->arm_count; arm++)
        for (const Sample *sample = outcome->samples[arm]; sample < outcome->samples[arm] + SAMPLES_FOR_ARM;
             sample++) {
            Attempt attempt =
                sample->rank ? make_attempt(search->arena, search, &sample->origin, 1, NULL) : (Attempt){0};
            if (attempt.finding.kind == FINDING_SAME && !attempt.finding.disputed)
                save_example(&attempt.trial, search->options->sample, ++number, error);
        }
}

static Verdict report_arms(const Search *search, const Outcome *outcome, Text *report) {
    const Outline *outline = search->brief.outline;
    Text doubts = {.arena = search->arena};
    for (int i = 0; i < outline->arm_count; i++) {
        const char *reason = why_unchecked(search, &outcome->arms[i]);
        if (reason)
            text_add(&doubts, "  the arm on line %d %s\n", outline->arms[i].line, reason);
    }
    text_add(report, "%s; it fired on %zu graph%s of %zu tried\n%s",
             doubts.length ? "UNCHECKED" : "none found", outcome->fired, outcome->fired == 1 ? "" : "s",
             outcome->tried, text_string(&doubts));
    return doubts.length ? VERDICT_UNCHECKED : VERDICT_NONE_FOUND;
}

Verdict report_on_rule(Search *search, Text *report) {
    Error error = {.arena = search->arena};
    search->seeds = find_seeds(search->arena, &search->brief);
    choose_targets(search);
    Outcome outcome = search_rule(search);
    Verdict verdict = outcome.refuted ? VERDICT_REFUTED : report_arms(search, &outcome, report);
    if (outcome.refuted)
        report_counterexample(search, outcome.counterexample, report, &error);
    if (search->options->sample)
        save_samples(search, &outcome, &error);
    if (!error.message)
        return verdict;
    text_add(report, "  error: a graph cannot be saved: %s\n", error.message);
    return verdict == VERDICT_REFUTED ? verdict : VERDICT_UNCHECKED;
}
