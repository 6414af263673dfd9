// What a user could pass on the command line to turn a near miss into a match.
#include "match/state.h"

typedef Vec(Dim) Dims;

static Dims named_sizes(State *state) {
    Dims sizes = {0};
    vec_each(input, &state->model->graph->inputs) {
        const Type *type = type_of(*input);
        for (int i = 0; i < type->rank; i++)
            if (dim_name(state->model, type->dims[i]))
                vec_push(state->scratch, &sizes, type->dims[i]);
    }
    return sizes;
}

// The --dim that would close the gap between two sizes, if one would.
static const char *dim_remedy(State *state, Dim a, Dim b) {
    Model *model = state->model;
    Dims sizes = named_sizes(state);
    Dim gaps[] = {dim_sub(model, a, b), dim_sub(model, b, a)};
    for (size_t i = 0; i < COUNT_OF(gaps); i++)
        vec_each(size, &sizes) {
            Dim other = dim_sub(model, *size, gaps[i]);
            int64_t fixed;
            if (dim_name(model, other) || (dim_static(model, other, &fixed) && fixed > 0))
                return arena_printf(state->scratch, "would match with --dim %s=%s", dim_name(model, *size),
                                    dim_text(model, state->scratch, other));
        }
    return NULL;
}

const char *miss_remedy(State *state) {
    if (state->miss.wants_ort)
        return "needs --target ort";
    if (state->miss.wants_opset)
        return arena_printf(state->scratch, "needs --opset %d", state->miss.wants_opset);
    bool unproved = text_equal(state->miss.reason, "unknown") || text_equal(state->miss.reason, "arm");
    if (unproved && state->unproved[0])
        return dim_remedy(state, state->unproved[0], state->unproved[1]);
    bool wants_constant = text_equal(state->miss.reason, "constant") ||
                          (state->plan.failure && strstr(state->plan.failure, "fold()"));
    return wants_constant ? folding_remedy(state) : NULL;
}
