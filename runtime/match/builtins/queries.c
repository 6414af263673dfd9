// Built-in questions about tensors, types and options.
#include "graph/constant.h"
#include "match/functions/formulas.h"
#include "match/state.h"

Item fuse_has(Match *m, const Item *args) {
    (void)m;
    return args[0].kind == ITEM_UNKNOWN ? UNKNOWN : TRUTH(is_present(args[0]));
}

static const Type *type_in(Item item) {
    static const Type NO_TYPE = {.rank = RANK_UNKNOWN};
    return item.kind == ITEM_VALUE ? type_of(item.value) : &NO_TYPE;
}

static const Node *producer_in(Item item) {
    return item.kind == ITEM_VALUE ? item.value->producer : NULL;
}

// NULL unless it is a constant of a plain type with at least one element.
static const Tensor *plain_constant_in(Item item) {
    const Tensor *tensor = item.kind == ITEM_VALUE ? item.value->constant : NULL;
    return tensor && tensor->count && elem_is_plain(tensor->elem) ? tensor : NULL;
}

Item fuse_shape(Match *m, const Item *args) {
    const Type *type = type_in(args[0]);
    if (type->rank == RANK_UNKNOWN || type->rank > MAX_LIST)
        return UNKNOWN;
    // A type's sizes are never changed in place, so their address can be the key of a small cache.
    State *state = state_of(m);
    KeptShape *kept = &state->shapes[(uintptr_t)type->dims / 32 % KEPT_SHAPES];
    if (!type->rank || kept->dims != type->dims || kept->list.count != type->rank) {
        Item *items;
        kept->dims = type->dims;
        kept->list = item_new_list(state, type->rank, &items);
        for (int i = 0; i < type->rank; i++)
            items[i] = item_of_dim(state->model, type->dims[i]);
    }
    return trace_shape(state, args[0].value, kept->list);
}

Item fuse_stated_shape(Match *m, const Item *args) {
    if (args[0].kind != ITEM_VALUE || args[0].value->producer || args[0].value->constant)
        return fuse_shape(m, args);
    const Declared *declared = args[0].value->declared;
    if (!declared || declared->rank == RANK_UNKNOWN || declared->rank > MAX_LIST)
        return UNKNOWN;
    Item *items, list = item_new_list(state_of(m), declared->rank, &items);
    for (int i = 0; i < list.count; i++)
        items[i] = declared->dims[i].size < 0 ? UNKNOWN : INTEGER(declared->dims[i].size);
    return list;
}

Item fuse_rank(Match *m, const Item *args) {
    (void)m;
    int rank = type_in(args[0])->rank;
    return rank == RANK_UNKNOWN ? UNKNOWN : INTEGER(rank);
}

Item fuse_type(Match *m, const Item *args) {
    (void)m;
    ElemType elem = type_in(args[0])->elem;
    return elem ? ELEM(elem) : UNKNOWN;
}

Item fuse_outputs(Match *m, const Item *args) {
    (void)m;
    const Node *node = producer_in(args[0]);
    return node ? INTEGER(node->output_count) : UNKNOWN;
}

Item fuse_readers(Match *m, const Item *args) {
    (void)m;
    if (args[0].kind != ITEM_VALUE)
        return args[0].kind == ITEM_UNKNOWN ? UNKNOWN : INTEGER(0);
    int64_t count = 0;
    for_each_use(use, args[0].value)
        count += use->node->op != OP_Shape && use->node != args[0].value->graph->sink;
    return INTEGER(count);
}

Item fuse_static(Match *m, const Item *args) {
    Item item = args[0];
    for (int i = 0; item.kind == ITEM_LIST && i < item.count; i++)
        if (!is_true(CALL(static, item.items[i])))
            return TRUTH(false);
    return TRUTH(item.kind == ITEM_VALUE ? item.value->constant != NULL
                                         : item.kind != ITEM_DIM && item.kind != ITEM_UNKNOWN);
}

Item fuse_uniform(Match *m, const Item *args) {
    (void)m;
    const Tensor *tensor = plain_constant_in(args[0]);
    return tensor && constant_is_uniform(args[0].value) ? item_of_element(tensor, 0) : UNKNOWN;
}

Item fuse_size_in(Match *m, const Item *args) {
    Model *model = state_of(m)->model;
    const Type *type = type_in(args[0]);
    bool single = type->elements && type->rank <= 1 && (!type->rank || dim_is(model, type->dims[0], 1));
    return single ? item_of_dim(model, type->elements[0]) : UNKNOWN;
}

Item fuse_version(Match *m, const Item *args) {
    (void)m;
    const Node *node = producer_in(args[0]);
    return node && node->schema ? INTEGER(node->schema->since) : UNKNOWN;
}

Item fuse_halves_equal(Match *m, const Item *args) {
    (void)m;
    const Tensor *tensor = plain_constant_in(args[0]);
    return tensor && tensor->rank ? TRUTH(constant_halves_are_equal(args[0].value)) : UNKNOWN;
}

Item fuse_name(Match *m, const Item *args) {
    (void)m;
    const Node *node = args[0].kind == ITEM_NODE ? args[0].node : producer_in(args[0]);
    return node ? TEXT(node->kind->name) : args[0].kind == ITEM_UNKNOWN ? UNKNOWN : ABSENT;
}

Item fuse_finite(Match *m, const Item *args) {
    (void)m;
    if (item_is_number(args[0]))
        return TRUTH(isfinite(item_real(args[0])));
    return args[0].kind == ITEM_VALUE && value_is_finite(args[0].value) ? TRUTH(true) : UNKNOWN;
}

Item fuse_nonnegative(Match *m, const Item *args) {
    (void)m;
    return args[0].kind == ITEM_VALUE && value_is_nonnegative(args[0].value) ? TRUTH(true) : UNKNOWN;
}

Item fuse_elements(Match *m, const Item *args) {
    FewValues set;
    if (args[0].kind != ITEM_VALUE || !value_holds_few(args[0].value, &set))
        return UNKNOWN;
    Item *items, list = item_new_list(state_of(m), set.count, &items);
    for (int i = 0; i < set.count; i++)
        items[i] = REAL(set.items[i]);
    return list;
}

Item fuse_triangle(Match *m, const Item *args) {
    Triangle found;
    if (args[0].kind != ITEM_VALUE || !value_is_triangle(args[0].value, &found))
        return UNKNOWN;
    Item *items, list = item_new_list(state_of(m), 3, &items);
    items[0] = item_of_dim(state_of(m)->model, found.diagonal);
    items[1] = REAL(found.within);
    items[2] = REAL(found.beyond);
    return list;
}

// False if there is a second input, or too far to go. What is known of sizes does not count as read.
static bool find_input(Value *value, Value **input, int *visits_left) {
    if (!value || value->constant || type_of(value)->elements)
        return true;
    const Node *node = value->producer;
    if (!node && (!*input || *input == value)) {
        *input = value;
        return value->graph == value->graph->model->graph;
    }
    bool found = node && !node_subgraph(node, 0) && --*visits_left > 0;
    for (int i = 0; found && i < node->input_count; i++)
        found = find_input(node_input(node, i), input, visits_left);
    return found;
}

Item fuse_sole_input(Match *m, const Item *args) {
    (void)m;
    enum { MAX_VISITS = 512 };
    Value *input = NULL;
    bool found = args[0].kind == ITEM_VALUE && find_input(args[0].value, &input, &(int){MAX_VISITS});
    return found ? item_of_value(input) : UNKNOWN;
}

Item fuse_is_input(Match *m, const Item *args) {
    if (args[0].kind == ITEM_DIM)
        return TRUTH(dim_name(state_of(m)->model, args[0].dim) != NULL);
    const Value *value = args[0].kind == ITEM_VALUE ? args[0].value : NULL;
    return TRUTH(value && !value->producer && !value->constant && value->graph == state_of(m)->model->graph);
}

Item fuse_floating(Match *m, const Item *args) {
    (void)m;
    return item_elem(args[0]) ? TRUTH(elem_is_float(item_elem(args[0]))) : UNKNOWN;
}

Item fuse_fits(Match *m, const Item *args) {
    (void)m;
    ElemType from = item_elem(args[0]), to = item_elem(args[1]);
    return from && to ? TRUTH(elem_fits(from, to)) : UNKNOWN;
}

Item fuse_reshape_target(Match *m, const Item *args) {
    State *state = state_of(m);
    Item shape = args[1], *items;
    if (args[0].kind != ITEM_VALUE || shape.kind != ITEM_LIST)
        return UNKNOWN;
    Dim *dims = NEW_ARRAY(state->scratch, Dim, (size_t)shape.count);
    int64_t *target = NEW_ARRAY(state->scratch, int64_t, (size_t)shape.count);
    for (int i = 0; i < shape.count; i++)
        if (!(dims[i] = item_dim(state->model, shape.items[i])))
            return UNKNOWN;
    const Type *from = type_of(args[0].value);
    if (!shape_reshape_target(state->model, from, &(Type){from->elem, shape.count, dims, NULL}, target))
        return UNKNOWN;
    Item list = item_new_list(state, shape.count, &items);
    for (int i = 0; i < shape.count; i++)
        items[i] = INTEGER(target[i]);
    return list;
}

Item fuse_opset(Match *m, const Item *args) {
    (void)args;
    state_of(m)->engine->opset_was_read = true;
    return INTEGER(state_of(m)->stated_opset);
}

Item fuse_target(Match *m, const Item *args) {
    const Engine *engine = state_of(m)->engine;
    return TRUTH(target_is(engine->rules, engine->options->target, args[0].text));
}

Item fuse_assume(Match *m, const Item *args) {
    bool granted = model_grants(state_of(m)->model, args[0].text);
    if (granted)
        rely_on(state_of(m), args[0].text);
    return TRUTH(granted);
}
