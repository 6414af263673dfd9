#include "compiler/ir/arm.h"

#include "support/map.h"

// `lets` holds those that were looked into.
static bool uses_tensor(const Term *value, const Variable *tensor, Map *lets) {
    const Variable *variable = value->kind == TERM_VARIABLE ? value->variable : NULL;
    if (variable && variable->is_let && map_add(lets, &variable->id, sizeof variable->id))
        return uses_tensor(variable->definition->value, tensor, lets);
    if (value->kind == TERM_BUILTIN && value->sort != SORT_TENSOR && value->sort != SORT_ANY)
        return false;
    vec_each(arg, &value->args)
        if (uses_tensor(*arg, tensor, lets))
            return true;
    return variable == tensor;
}

bool arm_uses(Arena *arena, const Arm *arm, const Variable *tensor) {
    Map lets = {.arena = arena};
    vec_each(value, &arm->values)
        if (uses_tensor(*value, tensor, &lets))
            return true;
    return false;
}
