// Runs the compiled parts of a `test` block on a model's main graph.
#pragma once

#include "match/engine.h"
#include "match/rules.h"

// Builds the graph from `inputs`, and makes what the routine returns its outputs.
bool routine_build_graph(Engine *engine, const Routine *routine, Value *const *inputs, Error *error);
// Matches the graph's outputs; the error says what differs.
bool routine_match_outputs(Engine *engine, const Routine *routine, Value *const *inputs, Error *error);
