// A list of roots. The rule's matcher has matched one item, at its root. It now runs again at each node that
// may be another, as far as this step, and those that agree with the first on all that is shared join it.
#include <stdlib.h>

#include "match/rewrite/ancestry.h"

// What one sweep may spend on such lists, in nodes looked at.
enum { WORK_AT_LEAST = 1 << 20, WORK_PER_NODE = 64 };

typedef struct Gatherings {
    Arena *arena;
    Map tried; // the items that were in a list already, and would only lead to it again
    size_t work, nodes;
} Gatherings;

typedef struct {
    const void *rule, *anchor, *item;
} ItemKey;

typedef struct {
    Value *value;
    size_t rank; // among nodes of equal order
    Item *row;   // its part of each list
    MatchedNodes matched;
} Member;

typedef struct {
    State *state;
    const Gathering *plan;
    Gatherings *memory;
    Vec(Member) members;  // until they are sorted, the root's is first
    const char *left_out; // why one was, when tracing
} Gather;

// The probes of --why-not have their own, so that asking changes no result.
static Gatherings *memory_of(Engine *engine, bool probing) {
    if (!engine->gatherings)
        engine->gatherings = NEW_ARRAY(engine->model->arena, Gatherings, 2);
    Gatherings *memory = &engine->gatherings[probing];
    if (!memory->arena)
        memory->tried.arena = memory->arena = arena_new(engine->model->arena);
    return memory;
}

void forget_gatherings(Engine *engine, size_t nodes) {
    for (int probing = 0; probing < 2; probing++) {
        Gatherings *memory = memory_of(engine, probing);
        arena_reset(memory->arena);
        *memory = (Gatherings){memory->arena, {.arena = memory->arena}, .nodes = nodes};
    }
}

static ItemKey key_of(const Gather *gather, const Value *item) {
    return (ItemKey){gather->state->rule, gather->state->head.slots[gather->plan->anchor].value, item};
}

static void note_tried(Gather *gather, const Member *member) {
    ItemKey key = key_of(gather, member->value);
    if (member != gather->members.items)
        *map_put(&gather->memory->tried, arena_copy(gather->memory->arena, &key, 1, sizeof key), sizeof key) =
            gather->memory;
}

static bool agrees_with_first(State *state, const Gathering *plan) {
    Match *m = &state->head;
    for (const int *slot = plan->shared; *slot; slot++) {
        Item own = or_else(m->slots[*slot], ABSENT);
        match_set(m, *slot, or_else(state->first_item->head.slots[*slot], ABSENT));
        if (!(own.kind == ITEM_NODE ? match_alike(m, *slot, own, NULL) : match_same(m, *slot, own)))
            return false;
    }
    return true;
}

static void add_member(Gather *gather, const State *matcher, size_t rank) {
    Arena *scratch = gather->state->scratch;
    Vec(Item) row = {0};
    for (const int *slot = gather->plan->lists; *slot; slot++)
        vec_push(scratch, &row, or_else(matcher->head.slots[*slot], ABSENT));
    size_t count = matcher->matched.count;
    MatchedNodes matched = {arena_copy(scratch, matcher->matched.items, count, sizeof(Matched)), count,
                            count};
    vec_push(scratch, &gather->members, (Member){matcher->root->outputs[0], rank, row.items, matched});
}

#define LEAVE_OUT(gather, node, ...)                                                                         \
    do {                                                                                                     \
        if ((gather)->state->tracing && !(gather)->left_out)                                                 \
            (gather)->left_out = arena_printf((gather)->state->scratch, "%s is left out: %s",                \
                                              item_text((gather)->state, item_of_node(node)),                \
                                              arena_printf((gather)->state->scratch, __VA_ARGS__));          \
    } while (0)

static void try_item(Gather *gather, Node *node, size_t rank) {
    State *state = gather->state;
    Engine *engine = state->engine;
    size_t assumed = engine->assumed.count;
    State *item = state_enter(engine, state->routine, node);
    item->rule = state->rule;
    item->first_item = state;
    item->tracing &= !gather->left_out;
    if (state->routine->run(&item->head)) {
        add_member(gather, item, rank);
    } else {
        engine->assumed.count = assumed;
        LEAVE_OUT(gather, node, "%s", failure_text(item));
    }
    state_leave(engine, item);
}

static void find_members(Gather *gather) {
    State *state = gather->state;
    const Gathering *plan = gather->plan;
    size_t visits = 0;
    Nodes nodes =
        nodes_below(state, state->head.slots[plan->anchor], plan->ops, plan->depth, SIZE_MAX, &visits);
    gather->memory->work += visits;
    add_member(gather, state, 0);
    // A value lists its newest reader first.
    for (size_t rank = 0; rank < nodes.count; rank++) {
        Node *node = nodes.items[nodes.count - 1 - rank];
        if (node == state->root)
            gather->members.items[0].rank = rank;
        else if (node->outputs[0] && node->outputs[0]->uses && !is_done_with(state, node))
            try_item(gather, node, rank);
    }
}

// A use, from outside the match, of a node that only this member matched; or NULL. The nodes that one member
// matched have the mark `once`, and those that several did have `often`.
static const Use *outside_use(const Member *member, uint32_t once, uint32_t often) {
    vec_each(matched, &member->matched) {
        const Node *node = matched->node;
        if (matched->shared || node->mark != once || node == member->value->producer)
            continue;
        for (int i = 0; i < node->output_count; i++)
            for (const Use *use = node_output_uses(node, i); use; use = use->next)
                if (use->node->mark != once && use->node->mark != often)
                    return use;
    }
    return NULL;
}

// One item whose nodes must stay would have the whole rewrite refused. False if it is the root's.
static bool drop_those_read_outside(Gather *gather) {
    State *state = gather->state;
    uint32_t once = model_new_mark(state->model), often = model_new_mark(state->model);
    vec_each(member, &gather->members)
        vec_each(matched, &member->matched)
            matched->node->mark = matched->node->mark == once || matched->node->mark == often ? often : once;
    const Use *of_root = outside_use(gather->members.items, once, often);
    size_t kept = 1;
    for (const Member *member = gather->members.items + 1; member <= &vec_last(&gather->members); member++) {
        const Use *use = outside_use(member, once, often);
        if (use) {
            note_tried(gather, member);
            LEAVE_OUT(gather, member->value->producer, "%s", outside_use_text(state, use));
        } else {
            gather->members.items[kept++] = *member;
        }
    }
    gather->members.count = kept;
    return !of_root || MISS(state, "reader", "%s", outside_use_text(state, of_root));
}

static void drop_marked(Gather *gather, uint32_t mark) {
    size_t kept = 1;
    for (const Member *member = gather->members.items + 1; member <= &vec_last(&gather->members); member++)
        if (member->value->producer->mark == mark)
            LEAVE_OUT(gather, member->value->producer, "one item would depend on another");
        else
            gather->members.items[kept++] = *member;
    gather->members.count = kept;
}

static void drop_ancestors_of_root(Gather *gather) {
    uint32_t earliest = UINT32_MAX;
    vec_each(member, &gather->members)
        earliest = member->value->producer->order < earliest ? member->value->producer->order : earliest;
    Ancestry search = ancestry_start(gather->state, earliest);
    ancestry_add_inputs(&search, gather->state->root);
    ancestry_finds(&search);
    gather->memory->work += search.visits;
    drop_marked(gather, search.seen);
}

static void drop_descendants(Gather *gather) {
    State *state = gather->state;
    uint32_t latest = 0, reached = model_new_mark(state->model);
    Nodes pending = {0};
    vec_each(member, &gather->members) {
        latest = member->value->producer->order > latest ? member->value->producer->order : latest;
        vec_push(state->scratch, &pending, member->value->producer);
    }
    while (pending.count) {
        const Node *node = vec_pop(&pending);
        for (int i = 0; i < node->output_count; i++)
            for (const Use *use = node_output_uses(node, i); use; use = use->next) {
                Node *reader = node_in_graph(use->node, node->graph);
                gather->memory->work++;
                if (reader->order > latest || reader->mark == reached)
                    continue;
                reader->mark = reached;
                vec_push(state->scratch, &pending, reader);
            }
    }
    drop_marked(gather, reached);
}

static int compare_members(const void *a, const void *b) {
    const Member *x = a, *y = b;
    uint32_t first = x->value->producer->order, second = y->value->producer->order;
    return first != second ? (first > second) - (first < second) : (x->rank > y->rank) - (x->rank < y->rank);
}

static void join_match(Gather *gather) {
    State *state = gather->state;
    uint32_t known = model_new_mark(state->model);
    vec_each(member, &gather->members) {
        note_tried(gather, member);
        vec_each(matched, &member->matched) {
            if (member != gather->members.items && matched->node->mark != known)
                vec_push(state->model->arena, &state->matched, *matched);
            matched->node->mark = known;
        }
    }
    qsort(gather->members.items, gather->members.count, sizeof(Member), compare_members);
    for (size_t column = 0; gather->plan->lists[column]; column++) {
        Item *items, list = item_new_list(state, (int)gather->members.count, &items);
        for (int i = 0; i < list.count; i++)
            items[i] = gather->members.items[i].row[column];
        match_set(&state->head, gather->plan->lists[column], list);
    }
}

bool match_gather(Match *m, const Gathering *plan) {
    State *state = state_of(m);
    if (state->first_item)
        return agrees_with_first(state, plan);
    Gather gather = {.state = state, .plan = plan, .memory = memory_of(state->engine, m->probing)};
    ItemKey own = key_of(&gather, state->root->outputs[0]);
    // A node on trial is not part of the graph yet.
    if ((state->manner.trial && !m->probing) || map_get(&gather.memory->tried, &own, sizeof own))
        return false;
    int limit = (int)fmin(WORK_AT_LEAST + WORK_PER_NODE * (double)gather.memory->nodes, INT32_MAX);
    if (gather.memory->work > (size_t)limit)
        return miss_limit(state, "nodes looked at for lists of roots", limit);
    find_members(&gather);
    drop_ancestors_of_root(&gather);
    if (!plan->keeps && !drop_those_read_outside(&gather))
        return false;
    drop_descendants(&gather);
    if (gather.members.count < 2)
        return MISS(state, "structure", "a list of roots needs a second item that shares %s%s%s",
                    item_text(state, m->slots[plan->anchor]), gather.left_out ? "; " : "",
                    gather.left_out ? gather.left_out : "");
    join_match(&gather);
    return true;
}

bool match_is_item(Match *m) {
    return state_of(m)->first_item;
}
