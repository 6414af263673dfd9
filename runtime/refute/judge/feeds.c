// Feeds both graphs of a trial with data of many styles.
#include "refute/judge/judge.h"

// Data beyond this is not put around a constant.
static const double FARTHEST_MARK = 1e15;

static Finding prepare(Trial *trial) {
    Error error = {.arena = trial->example->arena};
    trial->before = build_subject(trial);
    if (!trial->before || !engine_expand_all(trial->before->engine, trial->before->model->graph, &error))
        return (Finding){.kind = FINDING_NONE};
    if (engine_expand_all(trial->after->engine, trial->after->model->graph, &error))
        return (Finding){.kind = FINDING_SAME};
    return (Finding){.kind = FINDING_UNEVALUATED, .text = error.message};
}

static Finding compare_as_fed(Trial *trial) {
    const Example *example = trial->example;
    const Tensor **feed = NEW_ARRAY(example->arena, const Tensor *, example->sources.count);
    size_t count = 0;
    vec_each(wire, &example->sources)
        if (!(*wire)->constant)
            feed[count++] = (*wire)->data;
    return compare_on_feed(trial, feed);
}

Finding judge_as_fed(Trial *trial) {
    Finding finding = prepare(trial);
    return finding.kind == FINDING_SAME ? compare_as_fed(trial) : finding;
}

static Numbers find_marks(const Trial *trial) {
    Arena *arena = trial->example->arena;
    Numbers all = {0}, marks = {0};
    collect_numbers(arena, trial->before->model->graph, 4, &all);
    collect_numbers(arena, trial->after->model->graph, 4, &all);
    vec_each(number, &all)
        if (fabs(*number) < FARTHEST_MARK)
            vec_push(arena, &marks, *number);
    return marks;
}

static void spoil(Tensor *tensor, Random *random) {
    static const double ODD[] = {INFINITY, -INFINITY, NAN};
    for (size_t i = 0; elem_is_float(tensor->elem) && i < tensor->count; i++)
        if (!random_below(random, 4))
            tensor_set_float(tensor, i, RANDOM_FROM(random, ODD));
}

// The first feed is tame. In the others, all inputs have one style, or each has its own.
static void draw_feed(const Trial *trial, int number, const Numbers *marks, Random *random) {
    int shared = number ? random_below(random, STYLE_COUNT) : STYLE_COUNT - 1;
    bool each_its_own = number && !random_below(random, 3);
    bool spoiled = number && trial->trust->strict && !random_below(random, 3);
    vec_each(each, &trial->example->sources) {
        Wire *wire = *each;
        if (wire->constant || wire->contents == CONTENTS_GIVEN)
            continue;
        Tensor *data =
            draw_contents(trial->example->arena, wire,
                          each_its_own ? random_below(random, STYLE_COUNT) : shared, marks, random);
        if (spoiled)
            spoil(data, random);
        wire->data = data;
    }
    suit_assumptions(trial, random);
}

Finding judge_trial(Trial *trial, int feeds, uint64_t seed) {
    Finding best = prepare(trial);
    if (best.kind != FINDING_SAME)
        return best;
    Numbers marks = find_marks(trial);
    best.kind = FINDING_NONE;
    for (int i = 0; i < feeds && best.kind != FINDING_WRONG; i++) {
        // An original that two feeds could not run is unlikely to run on a third.
        if (i >= 2 && best.kind < FINDING_SAME && trial->invalid)
            break;
        draw_feed(trial, i, &marks, &(Random){mix(seed, (uint64_t)i)});
        Finding finding = compare_as_fed(trial);
        best = finding.kind > best.kind ? finding : best;
    }
    return best;
}
