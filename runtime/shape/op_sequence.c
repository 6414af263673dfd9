// Tensors that come out of a sequence. A sequence has no type of its own, so each looks at how it was made.
#include "shape/infer.h"

// Bounds the work for each reader of a long sequence.
enum { MAX_ITEMS = 64 };

// What all items of a sequence have in common; a size in which they may differ is NULL.
typedef struct {
    ElemType elem;
    Shape shape;
    bool seen;
} Items;

static bool add_item(Model *model, Items *items, const Type *type) {
    if (!items->seen) {
        *items = (Items){.elem = type->elem, .seen = true};
        return infer_append(&items->shape, type->dims, type->rank);
    }
    for (int i = 0; i < type->rank && i < items->shape.rank; i++)
        if (!dim_equal(model, items->shape.dims[i], type->dims[i]))
            items->shape.dims[i] = NULL;
    return type->rank == items->shape.rank;
}

static bool add_pieces(Model *model, Items *items, const Node *split) {
    const Type *whole = type_of(node_input(split, 0));
    int axis =
        whole->rank > 0 && whole->rank <= MAX_RANK ? infer_axis(node_int(split, "axis", 0), whole->rank) : -1;
    bool keeps = node_int(split, "keepdims", 1);
    // Runtimes differ on whether keepdims counts when sizes are given.
    if (axis < 0 || (!keeps && node_input(split, 1)))
        return false;
    Shape piece = {0};
    for (int i = 0; i < whole->rank; i++)
        if (i != axis || keeps)
            piece.dims[piece.rank++] = i != axis              ? whole->dims[i]
                                       : node_input(split, 1) ? NULL
                                                              : dim_constant(model, 1);
    return add_item(model, items, &(Type){whole->elem, piece.rank, piece.dims, NULL});
}

// False unless the items are known to have one rank.
static bool items_of(const Inference *in, Items *items) {
    *items = (Items){0};
    const Node *maker = node_input(in->node, 0)->producer;
    for (int left = MAX_ITEMS; maker && (maker->op == OP_SequenceInsert || maker->op == OP_SequenceErase);
         left--) {
        if (!left ||
            (maker->op == OP_SequenceInsert && !add_item(in->model, items, type_of(node_input(maker, 1)))))
            return false;
        maker = node_input(maker, 0)->producer;
    }
    if (maker && maker->op == OP_SplitToSequence)
        return add_pieces(in->model, items, maker);
    if (!maker || (maker->op != OP_SequenceConstruct && maker->op != OP_SequenceEmpty) ||
        maker->input_count > MAX_ITEMS)
        return false;
    for (int i = 0; i < maker->input_count; i++)
        if (!add_item(in->model, items, type_of(node_input(maker, i))))
            return false;
    return items->seen;
}

static void sequence_at(Inference *in) {
    Items items;
    if (!items_of(in, &items))
        return;
    infer_set_elem(in, 0, items.elem);
    infer_set_shape(in, 0, &items.shape);
}

static void concat_from_sequence(Inference *in) {
    Items items;
    if (!items_of(in, &items))
        return;
    infer_set_elem(in, 0, items.elem);
    int stacks = node_int(in->node, "new_axis", 0) != 0;
    int axis = infer_axis(node_int(in->node, "axis", 0), items.shape.rank + stacks), rest = axis + !stacks;
    Shape shape = {0};
    if (axis >= 0 && infer_append(&shape, items.shape.dims, axis) && infer_append(&shape, &(Dim){NULL}, 1) &&
        infer_append(&shape, items.shape.dims + rest, items.shape.rank - rest))
        infer_set_shape(in, 0, &shape);
}

bool infer_sequence(Inference *in) {
    static const InferenceFunction FUNCTIONS[OP_STANDARD_COUNT] = {
        [OP_ConcatFromSequence] = concat_from_sequence, [OP_SequenceAt] = sequence_at};
    return infer_by_table(in, FUNCTIONS);
}
