// Lists what keeps a model from running on the chosen target.
#include "match/state.h"

// The nodes of one operator that break one demand.
typedef struct {
    struct {
        const Operator *kind;
        const Demand *demand; // NULL for nodes that are too new
    } key;
    Node *example;
    size_t count;
} Obstacle;

typedef Vec(Obstacle *) Obstacles;

Nodes nodes_to_run(Arena *arena, Model *model) {
    Nodes all = {0}, run = {0};
    Map functions = {.arena = arena};
    collect_nodes(arena, model->graph, &all);
    vec_each(function, &model->functions) {
        *map_put(&functions, &(*function)->kind, sizeof(const Operator *)) = *function;
        collect_nodes(arena, (*function)->body, &all);
    }
    if (!model->functions.count)
        return all;
    vec_each(node, &all)
        if (!map_get(&functions, &(*node)->kind, sizeof(const Operator *)))
            vec_push(arena, &run, *node);
    return run;
}

// Without `why_not`, every node that is too new counts.
static Obstacles find_obstacles(Engine *engine, Arena *arena, int opset, RestatingObstacle why_not) {
    Obstacles obstacles = {0};
    Map known = {.arena = arena};
    Nodes nodes = nodes_to_run(arena, engine->model);
    vec_each(node, &nodes) {
        bool too_new = opset && !*(*node)->kind->domain && (*node)->opset > opset;
        Obstacle found = {{(*node)->kind, hard_objection(engine, engine->options->target, *node)}, *node, 0};
        if (!found.key.demand && (!too_new || (why_not && !why_not(*node, opset))))
            continue;
        Obstacle *obstacle = map_get(&known, &found.key, sizeof found.key);
        if (!obstacle) {
            obstacle = arena_copy(arena, &found, 1, sizeof found);
            *map_put(&known, &obstacle->key, sizeof found.key) = obstacle;
            vec_push(arena, &obstacles, obstacle);
        }
        obstacle->count++;
    }
    return obstacles;
}

static void add_example(Text *text, Model *model, const Obstacle *obstacle) {
    const Node *node = obstacle->example;
    text_add(text, "%s%s%s, %zu node%s, such as \"%s\" (", node->kind->domain, *node->kind->domain ? "." : "",
             node->kind->name, obstacle->count, obstacle->count == 1 ? "" : "s", node_label(node));
    enum { MOST_OPERANDS = 4 };
    for (int i = 0; i < node->input_count && i < MOST_OPERANDS; i++)
        text_add(text, "%s%s", i ? ", " : "",
                 node_input(node, i) ? type_text(model, text->arena, type_of(node_input(node, i))) : "_");
    text_add(text, "%s)", node->input_count > MOST_OPERANDS ? ", ..." : "");
}

static void add_too_new(Text *text, const Node *node, int opset, const char *cause) {
    text_add(text, ": it is of opset %d, and the limit is %d", node->opset, opset);
    if (cause)
        text_add(text, " (%s)", cause);
}

// Lowering is tried once more, for the sake of its complaint.
static void add_failed_lowering(Text *text, Engine *engine, Node *node) {
    State *state = state_enter_bare(engine, node);
    state->tracing = true;
    engine->trials = 0;
    if (node->schema)
        lower_node(engine, node, (Manner){.trial = true, .lowering = true, .tolerant = true, .depth = 1},
                   state);
    text_add(text, "; %s", state->refusal.detail ? state->refusal.detail : "no rule lowers it");
    state_leave(engine, state);
}

Names engine_obstacles(Engine *engine, int opset, RestatingObstacle why_not, bool after_lowering) {
    Model *model = engine->model;
    Arena *arena = arena_new(model->arena);
    Obstacles obstacles = find_obstacles(engine, arena, opset, after_lowering ? NULL : why_not);
    Names lines = {0};
    vec_each(each, &obstacles) {
        const Obstacle *obstacle = *each;
        Text text = {.arena = arena};
        add_example(&text, model, obstacle);
        if (obstacle->key.demand)
            text_add(&text, ": %s", demand_text(arena, engine->options->target, obstacle->key.demand));
        else
            add_too_new(&text, obstacle->example, opset, why_not(obstacle->example, opset));
        if (after_lowering)
            add_failed_lowering(&text, engine, obstacle->example);
        vec_push(model->arena, &lines, arena_strdup(model->arena, text_printable(arena, text_string(&text))));
    }
    arena_free(arena);
    return lines;
}
