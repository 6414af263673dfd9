// What a step demands of a graph, in the rule's own words. An optimizer quotes it when the step fails, so it
// never mentions a slot.
#pragma once

#include "compiler/ir/routine.h"

const char *step_demand(Arena *arena, const Routine *routine, const Step *step);
