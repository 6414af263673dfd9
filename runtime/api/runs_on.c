// Words the list of targets that a model runs on: "ONNX Runtime 1.23 or newer, OpenVINO".
#include <stdlib.h>

#include "api/run.h"
#include "support/text.h"

typedef struct {
    const char *runtime, *release; // "" for no release
    bool runs;
} Entry;

// Runtimes with releases come first, since they say most.
static int by_runtime_and_release(const void *a, const void *b) {
    const Entry *x = a, *y = b;
    if (!*x->release != !*y->release)
        return *x->release ? -1 : 1;
    int order = strcmp(x->runtime, y->runtime);
    return order ? order : strverscmp(x->release, y->release);
}

static bool same_runtime(const Entry *a, const Entry *b) {
    return *a->release && *b->release && text_equal(a->runtime, b->runtime);
}

static void add_range(Text *text, const Entry *first, const Entry *last, bool is_newest) {
    text_add(text, "%s%s%s%s", text->length ? ", " : "", first->runtime, *first->release ? " " : "",
             first->release);
    if (*first->release && is_newest)
        text_add(text, " or newer");
    else if (last > first)
        text_add(text, " to %s", last->release);
}

const char *runs_on_text(Arena *arena, const RuleSet *rules, Fitness fitness) {
    Entry *entries = NEW_ARRAY(arena, Entry, (size_t)rules->target_count), *end = entries;
    for (const Target *target = rules->targets; target < rules->targets + rules->target_count; target++)
        if (!target->hidden && target->lowers)
            *end++ = (Entry){target->runtime ? target->runtime : target->name,
                             target->release ? target->release : "", fitness.runs[target - rules->targets]};
    qsort(entries, (size_t)(end - entries), sizeof *entries, by_runtime_and_release);
    Text text = {.arena = arena};
    for (const Entry *first = entries, *last; first < end; first = last + 1) {
        for (last = first; last + 1 < end && same_runtime(last, last + 1) && last[1].runs == first->runs;)
            last++;
        if (first->runs)
            add_range(&text, first, last, last + 1 == end || !same_runtime(last, last + 1));
    }
    for (size_t i = 0; text.length && i < fitness.foreign.count; i++)
        text_add(&text, "%s%s.%s", i ? ", " : "; given a kernel for ", fitness.foreign.items[i]->domain,
                 fitness.foreign.items[i]->name);
    return text_printable(arena, text_string(&text));
}
