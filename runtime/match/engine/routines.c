#include "match/routines.h"

#include "match/state.h"

static State *enter_at_outputs(Engine *engine, const Routine *routine, Value *const *inputs) {
    State *state = state_enter(engine, routine, engine->model->graph->sink);
    state->tracing = true;
    for (int slot = 1; slot < routine->variable_count; slot++)
        state->head.slots[slot] = item_of_value(inputs[slot - 1]);
    return state;
}

static bool set_outputs(State *state, Item values) {
    Graph *graph = state->model->graph;
    for (int i = 0; i < values.count; i++)
        if (values.items[i].kind != ITEM_VALUE)
            return false;
    graph_set_output_count(graph, values.count);
    for (int i = 0; i < values.count; i++) {
        node_set_input(graph->sink, i, values.items[i].value);
        graph->ports[i].name = model_fresh_name(state->model, "output");
    }
    return true;
}

bool routine_build_graph(Engine *engine, const Routine *routine, Value *const *inputs, Error *error) {
    State *state = enter_at_outputs(engine, routine, inputs);
    bool built = routine->run(&state->head) && evaluate_folds(state) && set_outputs(state, state->returned);
    if (!built)
        fail(error, "the graph cannot be built: %s", failure_text(state));
    state_leave(engine, state);
    return built;
}

bool routine_match_outputs(Engine *engine, const Routine *routine, Value *const *inputs, Error *error) {
    State *state = enter_at_outputs(engine, routine, inputs);
    bool matched = routine->run(&state->head);
    if (!matched)
        fail(error, "the result is not as expected: %s", failure_text(state));
    state_leave(engine, state);
    return matched;
}
