#include "compiler/ir/demand.h"

#include "compiler/ir/describe.h"

static bool examines(const Step *step, int slot) {
    bool names_it = step->kind == STEP_PRODUCER || step->kind == STEP_CHAIN || step->kind == STEP_BIND ||
                    step->kind == STEP_SAME;
    return names_it && step->from.kind == PLACE_SLOT && step->from.slot == slot;
}

// A node without a name is known by its operator, and a value by the pattern that it must match.
static const char *subject_text(Arena *arena, const Routine *routine, int slot) {
    if (routine->slots.items[slot])
        return routine->slots.items[slot];
    vec_each(step, &routine->steps) {
        if (step->kind == STEP_PRODUCER && step->slot == slot)
            return step->term->ops.count == 1 ? step->term->ops.items[0]->name : "the node";
        if (examines(step, slot))
            return step->variable ? step->variable->name : span_summary(arena, step->span);
    }
    return "the value";
}

static const char *type_demand(Arena *arena, const Routine *routine, const Step *step) {
    return arena_printf(arena, "%s must be %s", subject_text(arena, routine, step->subject),
                        span_summary(arena, step->type->span));
}

const char *step_demand(Arena *arena, const Routine *routine, const Step *step) {
    const char *source = span_summary(arena, step->span);
    switch (step->kind) {
    case STEP_CHAIN:
        return arena_printf(arena, "the %s %s", step->term->product ? "product" : "sum", source);
    case STEP_GIVEN:
    case STEP_MATCHED:
        return arena_printf(arena, "the pattern needs %s", source);
    case STEP_MIN_ARITY:
        return arena_printf(arena, "the pattern needs an operand for the '...' in %s", source);
    case STEP_ARGUMENT_PARTS:
        return arena_printf(arena, "%s must have %s=%s", subject_text(arena, routine, step->subject),
                            step->term->label, source);
    case STEP_PART:
        return step->type ? type_demand(arena, routine, step) : source;
    case STEP_TYPE_PARTS:
    case STEP_CONSTANT:
        return type_demand(arena, routine, step);
    case STEP_HAS_OUTPUT:
        return arena_printf(arena, "has(%s)", step->variable->name);
    default:
        return source;
    }
}
