// Sequences whose items are known. Whatever makes or edits one is first turned into a SequenceConstruct;
// its readers then take the items directly, and it dies.
#include "passes/fold.h"

#include "graph/attr.h"
#include "shape/shape.h"

enum {
    MAX_ITEMS = 1024, // keeps a chain of insertions, or a split of a long axis, from flooding the graph
    LISTS_BECAME_INPUTS = 13, // the opset at which `axes` and `split` stopped being attributes
};

// The node whose inputs are the items of the sequence that `reader` reads, or NULL.
static const Node *items_of(const Node *reader) {
    const Node *maker = node_input(reader, 0)->producer;
    return maker && (maker->op == OP_SequenceConstruct || maker->op == OP_SequenceEmpty) ? maker : NULL;
}

static bool constant_scalar(const Value *value, int64_t *number) {
    const Tensor *tensor = value->constant;
    if (!tensor || !elem_is_signed(tensor->elem) || tensor->count != 1)
        return false;
    *number = tensor_int(tensor, 0);
    return true;
}

// A position from 0 to `last` in a sequence of `count` items; `last` itself when omitted.
static bool constant_position(const Value *value, int count, int last, int *position) {
    int64_t number = last;
    if ((value && !constant_scalar(value, &number)) || last < 0 || number < -count || number > last)
        return false;
    *position = (int)(number < 0 ? number + count : number);
    return true;
}

static Value *constant_list(const Node *near, const int64_t *items, size_t count) {
    return graph_constant(near->graph, tensor_of_ints(near->graph->model->arena, items, count));
}

static Node *add_unbound(Node *before, OpId op, int inputs, int outputs) {
    const Operator *kind = model_operator_by_id(before->graph->model, op);
    return node_new(before->graph, before, kind, before->opset, inputs, outputs);
}

// Gives a node of one input its list, in the way of its opset.
static void set_list(Node *node, const char *name, const int64_t *items, size_t count) {
    if (node->opset < LISTS_BECAME_INPUTS) {
        node_set_attr(node, attr_of_ints(node->graph->model->arena, name, items, count));
    } else {
        node_resize_inputs(node, 2);
        node_set_input(node, 1, constant_list(node, items, count));
    }
}

static Value *add_axis_change(Node *before, OpId op, Value *input, int64_t axis) {
    Node *node = add_unbound(before, op, 1, 1);
    node_set_input(node, 0, input);
    set_list(node, "axes", &axis, 1);
    node_bind(node);
    return node->outputs[0];
}

static bool replace_by(Node *node, Node *replacement) {
    node_bind(replacement);
    return fold_into(node, replacement->outputs[0]);
}

// SequenceInsert or SequenceErase.
static bool fold_edit(Node *node, const Node *items) {
    bool inserts = node->op == OP_SequenceInsert;
    int count = items->input_count, edited = inserts ? count + 1 : count - 1, position;
    if (!constant_position(node_named_input(node, "position"), count, inserts ? count : edited, &position) ||
        edited == 0 || edited > MAX_ITEMS)
        return false;
    Node *list = add_unbound(node, OP_SequenceConstruct, edited, 1);
    for (int i = 0; i < edited; i++) {
        int source = i < position ? i : inserts ? i - 1 : i + 1;
        node_set_input(list, i, inserts && i == position ? node_input(node, 1) : node_input(items, source));
    }
    return replace_by(node, list);
}

static bool fold_concat(Node *node, const Node *items) {
    int64_t axis = node_int(node, "axis", 0), stacks = node_int(node, "new_axis", 0);
    if (!items->input_count || (stacks != 0 && stacks != 1))
        return false;
    Node *concat = add_unbound(node, OP_Concat, items->input_count, 1);
    node_set_attr(concat, attr_of_int("axis", axis));
    for (int i = 0; i < items->input_count; i++) {
        Value *item = node_input(items, i);
        node_set_input(concat, i, stacks ? add_axis_change(concat, OP_Unsqueeze, item, axis) : item);
    }
    return replace_by(node, concat);
}

static bool is_read_item_by_item(const Value *sequence) {
    for_each_use(use, sequence) {
        OpId op = use->node->op;
        bool takes_item = op == OP_SequenceAt && node_input(use->node, 1)->constant;
        if (!takes_item && op != OP_ConcatFromSequence && op != OP_SequenceLength)
            return false;
    }
    return true;
}

static bool static_size(Value *value, int64_t axis, int64_t *size) {
    const Type *type = type_of(value);
    return type->rank > 0 && axis >= -type->rank && axis < type->rank &&
           dim_static(value->graph->model, type->dims[axis < 0 ? axis + type->rank : axis], size);
}

// The size of all pieces but the last, when a SplitToSequence gives just one.
static bool uniform_size(const Node *node, int64_t *size) {
    const Value *split = node_input(node, 1);
    *size = 1;
    return !split || (constant_scalar(split, size) && split->constant->rank == 0 && *size > 0);
}

// How many pieces a SplitToSequence makes, and their sizes; 0 when that is not known.
static int piece_sizes(const Node *node, int64_t *sizes) {
    const Tensor *split = node_input(node, 1) ? node_input(node, 1)->constant : NULL;
    int count = 0;
    if (split && split->rank == 1 && elem_is_signed(split->elem) && split->count <= MAX_ITEMS) {
        for (; (size_t)count < split->count; count++)
            sizes[count] = tensor_int(split, (size_t)count);
        return count;
    }
    int64_t size, left;
    if (!uniform_size(node, &size) || !static_size(node_input(node, 0), node_int(node, "axis", 0), &left))
        return 0;
    for (; left > 0 && count < MAX_ITEMS; left -= size)
        sizes[count++] = size < left ? size : left;
    return left > 0 ? 0 : count;
}

// The length of a computed list of sizes that Split can take as it is, or 0.
static int computed_size_count(const Node *node) {
    Value *split = node_input(node, 1);
    int64_t count;
    bool fits = split && node->opset >= LISTS_BECAME_INPUTS && type_of(split)->elem == ELEM_INT64 &&
                type_of(split)->rank == 1 && static_size(split, 0, &count) && count > 0 && count <= MAX_ITEMS;
    return fits ? (int)count : 0;
}

// With sizes given, keepdims should be ignored, but runtimes do not agree on that.
static bool is_ambiguous(const Node *split) {
    return node_input(split, 1) && !node_int(split, "keepdims", 1);
}

static bool fold_split(Node *node) {
    int64_t sizes[MAX_ITEMS], axis = node_int(node, "axis", 0);
    int known = piece_sizes(node, sizes), count = known ? known : computed_size_count(node);
    if (!count || is_ambiguous(node) || !is_read_item_by_item(node->outputs[0]))
        return false;
    Node *split = add_unbound(node, OP_Split, known ? 1 : 2, count);
    node_set_input(split, 0, node_input(node, 0));
    node_set_attr(split, attr_of_int("axis", axis));
    if (known)
        set_list(split, "split", sizes, (size_t)count);
    else
        node_set_input(split, 1, node_input(node, 1));
    node_bind(split);
    Node *list = add_unbound(node, OP_SequenceConstruct, count, 1);
    bool keeps_axis = node_int(node, "keepdims", 1);
    for (int i = 0; i < count; i++) {
        Value *piece = split->outputs[i];
        node_set_input(list, i, keeps_axis ? piece : add_axis_change(list, OP_Squeeze, piece, axis));
    }
    return replace_by(node, list);
}

// One piece of a SplitToSequence along an axis of unknown length.
static bool fold_piece(Node *node) {
    const Node *split = node_input(node, 0)->producer;
    int64_t position, size, end;
    if (!split || split->op != OP_SplitToSequence || is_ambiguous(split) || !uniform_size(split, &size) ||
        !constant_scalar(node_input(node, 1), &position))
        return false;
    Value *data = node_input(split, 0);
    int64_t axis = node_int(split, "axis", 0);
    if (size == 1) {
        Value *index = constant_list(node, &position, 1);
        if (!node_int(split, "keepdims", 1))
            index->constant = tensor_reshaped(node->graph->model->arena, index->constant, 0, NULL);
        Attr attr = attr_of_int("axis", axis);
        return replace_by(node,
                          node_add(node, OP_Gather, node->opset, (Value *[]){data, index}, 2, &attr, 1));
    }
    if (position < 0 || position == INT64_MAX || __builtin_mul_overflow(position + 1, size, &end))
        return false;
    Value *inputs[] = {data, constant_list(node, &(int64_t){end - size}, 1), constant_list(node, &end, 1),
                       constant_list(node, &axis, 1)};
    return replace_by(node, node_add(node, OP_Slice, node->opset, inputs, COUNT_OF(inputs), NULL, 0));
}

static bool fold_item(Node *node, const Node *items) {
    int position;
    return constant_position(node_input(node, 1), items->input_count, items->input_count - 1, &position) &&
           fold_into(node, node_input(items, position));
}

static bool fold_length(Node *node, const Node *items) {
    const Tensor *length = tensor_of_number(node->graph->model->arena, ELEM_INT64, items->input_count);
    return fold_into(node, graph_constant(node->graph, length));
}

bool fold_sequence(Node *node) {
    switch (node->op) {
    case OP_SplitToSequence:
        return fold_split(node);
    case OP_SequenceAt:
        return items_of(node) ? fold_item(node, items_of(node)) : fold_piece(node);
    case OP_SequenceLength:
        return items_of(node) && fold_length(node, items_of(node));
    case OP_SequenceErase:
    case OP_SequenceInsert:
        return items_of(node) && fold_edit(node, items_of(node));
    case OP_ConcatFromSequence:
        return items_of(node) && fold_concat(node, items_of(node));
    default:
        return false;
    }
}
