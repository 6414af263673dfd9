// Puts an inquiry into sentences. A rule that did not fire gets a near miss or at least one of these.
#include "match/why_not/inquiry.h"

enum { MOST_ROOTS_NAMED = 8 };

typedef struct {
    Engine *engine;
    Arena *arena;
    const Inquiry *inquiry;
    const RuleEntry *entry;
    RuleRecord *record;
} Answering;

#define ANSWER(...)                                                                                          \
    vec_push(answering->arena, &answering->record->answers, arena_printf(answering->arena, __VA_ARGS__))

static const char *roots_text(const Answering *answering) {
    Text text = {.arena = answering->arena};
    const OpId *roots = answering->entry->rule->roots;
    for (int i = 0; roots[i]; i++) {
        if (i == MOST_ROOTS_NAMED && roots[i + 1])
            return arena_printf(answering->arena, "%s or the like", text.chars);
        const Operator *kind = model_operator_by_id(answering->engine->model, roots[i]);
        text_add(&text, "%s%s%s%s",
                 !i             ? ""
                 : roots[i + 1] ? ", "
                                : " or ",
                 kind->domain, *kind->domain ? "." : "", kind->name);
    }
    return text_string(&text);
}

static const char *taker_at(const Engine *engine, const Prospect *prospect) {
    const char *taker = taker_of(engine, prospect->root);
    for (size_t i = 0; !taker && i < prospect->nodes.count; i++)
        taker = taker_of(engine, prospect->nodes.items[i].node);
    return taker;
}

// What kept the rule from a place; NULL if that is said elsewhere, or if it took the place itself.
static const char *obstacle_at(const Answering *answering, const Prospect *prospect) {
    const char *taker = taker_at(answering->engine, prospect);
    bool own =
        taker && text_equal(taker, arena_printf(answering->arena, "the rule %s", answering->record->name));
    if (prospect->answered || own)
        return NULL;
    if (prospect->late && prospect->likeness == HAS_ALL)
        return arena_printf(answering->arena, "only after its stage, %s, had run", answering->record->stage);
    if (prospect->late)
        return NULL;
    if (taker)
        return arena_printf(answering->arena, "%s came first", taker);
    if (!node_is_used(prospect->root))
        return "nothing reads the result";
    return answering->record->lowers ? "only what the target cannot run is lowered" : NULL;
}

typedef struct {
    const char *obstacle, *first;
    size_t count;
} Group;

// One sentence for each obstacle. False if there is none.
static bool tell_obstacles(const Answering *answering, Likeness likeness, const char *opening) {
    Vec(Group) groups = {0};
    vec_each(each, &answering->inquiry->prospects) {
        const char *obstacle = (*each)->likeness == likeness ? obstacle_at(answering, *each) : NULL;
        size_t i = 0;
        while (obstacle && i < groups.count && !text_equal(groups.items[i].obstacle, obstacle))
            i++;
        if (obstacle && i == groups.count)
            vec_push(answering->arena, &groups, (Group){obstacle, (*each)->name, 0});
        if (obstacle)
            groups.items[i].count++;
    }
    vec_each(group, &groups)
        if (group->count == 1)
            ANSWER("%s at node '%s', but %s", opening, group->first, group->obstacle);
        else
            ANSWER("%s at node '%s' and %zu more, but %s", opening, group->first, group->count - 1,
                   group->obstacle);
    return groups.count;
}

// The weaker signs are worth telling only where nothing else is.
static void tell_what_is_left(const Answering *answering) {
    const Inquiry *inquiry = answering->inquiry;
    const char *roots = roots_text(answering);
    if (!inquiry->prospects.count) {
        ANSWER("its match ends in %s, and the model has no such node", roots);
        return;
    }
    if (tell_obstacles(answering, HAS_STRUCTURE, "its operators were there"))
        return;
    const char *opening = arena_printf(answering->arena, "there was %s", roots);
    bool told = tell_obstacles(answering, UNEXAMINED, opening);
    if (inquiry->nearest)
        ANSWER("%s", inquiry->nearest);
    else if (!tell_obstacles(answering, HAS_ROOT, opening) && !told)
        ANSWER("its match ends in %s, and no such node has the rest of its pattern", roots);
}

void answer_inquiry(Engine *engine, const Inquiry *inquiry) {
    const Answering *answering =
        &(Answering){engine, engine->model->arena, inquiry, &engine->rules->rules[inquiry->rule],
                     record_of(engine, inquiry->rule)};
    const RuleRecord *record = answering->record;
    if (record->lowers && !engine->options->lowers) {
        ANSWER("its stage, lower, did not run: the target %s lowers only with --lower",
               engine->options->target->name);
        return;
    }
    if (inquiry->limit)
        ANSWER("%s", inquiry->limit);
    if (!tell_obstacles(answering, HAS_ALL, "it matched") && !record->fired && !record->misses.count)
        tell_what_is_left(answering);
}
