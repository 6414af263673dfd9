// Says why a value that is computed from constants alone did not become a constant.
#include "eval/constants.h"
#include "eval/eval.h"
#include "match/state.h"
#include "ops/traits.h"

enum { MOST_VISITED = 64 };

typedef struct {
    int visits;
    const Node *first; // the one whose operands are all constants
    double largest;    // result, in bytes
} Computation;

double static_bytes(Value *value) {
    const Type *type = type_of(value);
    double bytes = type->rank >= 0 && elem_is_plain(type->elem) ? elem_bits(type->elem) / 8.0 : 0;
    for (int i = 0; i < type->rank; i++) {
        int64_t size;
        bytes *= dim_static(value->graph->model, type->dims[i], &size) ? (double)size : 0;
    }
    return bytes;
}

static bool is_computable(Computation *computation, Value *value) {
    if (!value || value->constant)
        return true;
    const Node *node = value->producer;
    if (!node || ++computation->visits > MOST_VISITED || !eval_has_kernel(node) ||
        op_has(node->op, TRAIT_QUANTIZED))
        return false;
    for (int i = 0; i < node->input_count; i++)
        if (!is_computable(computation, node_input(node, i)))
            return false;
    computation->first = computation->first ? computation->first : node;
    computation->largest = fmax(computation->largest, static_bytes(value));
    return true;
}

const char *unfolded_remedy(State *state, const char *name, Value *value) {
    const EngineOptions *options = state->engine->options;
    Computation computation = {0};
    if (!is_computable(&computation, value) || !computation.first)
        return NULL;
    const char *cause = NULL;
    if (!options->folds)
        cause = "the pass fold is switched off";
    else if (!eval_is_affordable(computation.first))
        cause = "folds have read them too often";
    else if (computation.largest > (double)options->fold_limit)
        cause = arena_printf(state->scratch, "is too large to fold; needs --fold-limit %.0fK",
                             ceil(computation.largest / 1024));
    return cause ? arena_printf(state->scratch, "%s is computed from constants, but %s", name, cause) : NULL;
}
