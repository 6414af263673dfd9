// Builds an example's model with the builder that tests use, and runs the real matcher and arms on it.
#include "match/state.h"
#include "refute/judge/judge.h"

typedef struct {
    Routine routine;
    const Example *example;
} Builder;

static bool build_operation(State *state, const Example *example, const Operation *operation) {
    size_t count = operation->operands.count;
    Argument *arguments = NEW_ARRAY(state->scratch, Argument, count);
    for (size_t i = 0; i < count; i++) {
        const Operand *operand = &operation->operands.items[i];
        arguments[i] = (Argument){
            operand->label, operand->wire ? item_of_value(operand->wire->built) : operand->literal, false};
    }
    Outputs outputs = {(int)operation->outputs.count, 0};
    for (int i = 0; i < outputs.count; i++)
        outputs.wanted |= (uint64_t)(operation->outputs.items[i] != NULL) << i;
    Item result = build_op(&state->head, operation->op, outputs, arguments, (int)count);
    for (int i = 0; i < outputs.count; i++) {
        Item item = result.kind == ITEM_LIST ? result.items[i] : result;
        Wire *wire = operation->outputs.items[i];
        if (!wire)
            continue;
        if (item.kind != ITEM_VALUE ||
            (operation->op < OP_STANDARD_COUNT && item.value->producer->opset > example->opset))
            return false;
        wire->built = item.value;
    }
    return true;
}

static bool build_graph(Match *m) {
    State *state = state_of(m);
    const Example *example = ((const Builder *)state->routine)->example;
    state->tracing = false;
    vec_each(operation, &example->operations)
        if (!build_operation(state, example, *operation))
            return false;
    Item *items, outputs = item_new_list(state, (int)example->outputs.count, &items);
    for (int i = 0; i < outputs.count; i++)
        items[i] = item_of_value(example->outputs.items[i]->built);
    return match_return(m, outputs);
}

static Value *add_value(Model *model, const Example *example, const Wire *wire) {
    model_reserve_name(model, wire->name);
    Value *value =
        wire->constant ? graph_constant(model->graph, wire->data) : graph_add_input(model->graph, wire->name);
    value->name = wire->name;
    if (wire->constant)
        return value;
    DeclaredDim *dims = NEW_ARRAY(model->arena, DeclaredDim, (size_t)wire->rank);
    for (int i = 0; i < wire->rank; i++) {
        const char *name = size_name(example, wire, i);
        dims[i] = (DeclaredDim){name ? -1 : wire->dims[i], name};
    }
    value->declared = NEW(model->arena, Declared);
    *value->declared = (Declared){.elem = wire->elem, .rank = wire->rank, .dims = dims, .edited = true};
    return value;
}

// The rule set with one more target, which extends the example's and is without some operators.
static const RuleSet *with_lacking_target(const Example *example, const RuleSet *rules) {
    Arena *arena = example->arena;
    RuleSet *more = arena_copy(arena, rules, 1, sizeof *rules);
    Target *targets = NEW_ARRAY(arena, Target, (size_t)rules->target_count + 1);
    Clause *clauses = NEW_ARRAY(arena, Clause, example->lacking.count);
    const int *places =
        arena_copy(arena, (int[]){(int)(example->target - rules->targets), -1}, 2, sizeof(int));
    for (size_t i = 0; i < example->lacking.count; i++) {
        const OpSchema *schema = schema_at(rules, example->lacking.items[i], NEWEST_OPSET);
        clauses[i] = (Clause){.kind = CLAUSE_WITHOUT,
                              .op = schema->op < OP_STANDARD_COUNT ? schema->op : OP_OTHER,
                              .domain = schema->domain,
                              .name = schema->name,
                              .file = "",
                              .source = ""};
    }
    memcpy(targets, rules->targets, (size_t)rules->target_count * sizeof *targets);
    targets[more->target_count++] = (Target){.name = "lacking",
                                             .lowers = true,
                                             .bases = places,
                                             .portable = places + 1,
                                             .clauses = clauses,
                                             .clause_count = (int)example->lacking.count};
    more->targets = targets;
    return more;
}

Subject *build_subject(const Trial *trial) {
    const Example *example = trial->example;
    const RuleSet *rules =
        example->lacking.count ? with_lacking_target(example, trial->brief->rules) : trial->brief->rules;
    const Target *target =
        example->lacking.count ? &rules->targets[rules->target_count - 1] : example->target;
    int limit = hard_opset_limit(rules, target);
    if (limit && example->opset > limit)
        return NULL;
    Subject *subject = subject_new(example->arena, rules, target, example->opset, example->max_opset);
    Model *model = subject->model;
    model->strict = trial->trust->strict;
    for (int i = 0; i < rules->assumption_count; i++)
        model_premise(model, rules->assumptions[i].name)->granted =
            trial->trust->granted[i] || (example->trusting && !trial->trust->withdrawn[i]);
    vec_each(wire, &example->sources)
        (*wire)->built = add_value(model, example, *wire);
    Builder builder = {{.run = build_graph}, example};
    if (!routine_build_graph(subject->engine, &builder.routine, NULL, &(Error){.arena = example->arena}))
        return NULL;
    infer_graph(model->graph);
    return subject;
}

// As in a test, a lowering rule fires whether the node is legal or not, and prefers an arm that is.
static bool fire_at(Trial *trial, Node *node) {
    Engine *engine = trial->after->engine;
    int rule = trial->brief->outline->rule;
    if (!record_of(engine, rule)->lowers)
        return attempt_rule(engine, rule, node, (Manner){0}, NULL);
    return (engine->options->lowers &&
            attempt_rule(engine, rule, node, (Manner){.lowering = true, .tolerant = true}, NULL)) ||
           attempt_rule(engine, rule, node, (Manner){.lowering = true, .unchecked = true}, NULL);
}

static void note_attempt(Trial *trial, bool fired, Error *why_not) {
    const State *state = trial->after->engine->state;
    const Outline *outline = trial->brief->outline;
    for (int i = 0; fired && i < outline->arm_count; i++)
        if (outline->arms[i].step == state->head.step)
            trial->arms |= arm_bit(i);
    if (fired || !state->miss.structure_done || state->miss.step < trial->reach)
        return;
    trial->reach = state->miss.step;
    if (why_not && state->miss.detail)
        why_not->message =
            arena_printf(why_not->arena, "line %d: %s", state->routine->steps[state->miss.step].line,
                         text_printable(why_not->arena, state->miss.detail));
}

bool apply_rule(Trial *trial, Error *why_not) {
    Arena *arena = trial->example->arena;
    *trial = (Trial){trial->example, trial->brief, trial->trust, .after = build_subject(trial),
                     .work = trial->work};
    if (!trial->after)
        return false;
    Engine *engine = trial->after->engine;
    Graph *graph = trial->after->model->graph;
    Nodes nodes = {0};
    record_of(engine, trial->brief->outline->rule)->traced = why_not;
    collect_nodes(arena, graph, &nodes);
    while (nodes.count) {
        Node *node = vec_pop(&nodes);
        if (node->graph && node_is_used(node))
            note_attempt(trial, fire_at(trial, node), why_not);
    }
    settle_worklist(engine, graph);
    for_each_node(node, graph) {
        if (node->fused)
            collect_attributes(arena, node, &trial->attributes);
        if (node->fused && !is_internal(engine, node))
            vec_push(arena, &trial->made, node->op);
    }
    return trial->arms;
}
