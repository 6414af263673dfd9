// Random operators draw the same numbers every time, so that two graphs that use them alike can be compared.
#include "graph/attr.h"
#include "tester/interpret.h"

bool draws_by_chance(const Node *node) {
    return (node->op == OP_Bernoulli || node->op == OP_RandomUniformLike) &&
           elem_is_plain(node->outputs[0]->type.elem);
}

// Every float type holds a multiple of 1/256 exactly.
const Tensor *drawn_by_chance(Arena *arena, const Node *node, const Tensor *operand, Precision precision) {
    ElemType elem = node->outputs[0]->type.elem;
    Tensor *result =
        tensor_new(arena, elem_is_float(elem) && precision == PRECISION_WIDE ? ELEM_DOUBLE : elem,
                   operand->rank, operand->dims);
    double low = node_float(node, "low", 0), high = node_float(node, "high", 1);
    for (size_t i = 0; i < result->count; i++) {
        double unit = (double)(hash_bytes(&i, sizeof i, 0) >> 56) / 256;
        tensor_set_float(result, i,
                         node->op == OP_Bernoulli ? unit < tensor_float(operand, i)
                                                  : low + (high - low) * unit);
    }
    return result;
}
