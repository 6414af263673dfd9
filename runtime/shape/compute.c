// The canonical nodes that compute symbolic sizes at run time.
//
// Sizes are read with Shape, combined as vectors of one element, and joined by one Concat. The same sizes
// always lead to the same recipes, so what two readers have in common is computed once.
#include "shape/infer.h"
#include "shape/recipes.h"
#include "shape/recompute.h"

// A size with a longer expression is read from a value that has it, if there is one.
enum { MAX_COMPUTED_WEIGHT = 12 };

typedef struct {
    Model *model;
    Node *before;
    Recipes *recipes;
    // Where to read what the inputs do not give: these values, or those that recompute_offer has seen.
    Value *const *sources;
    int source_count;
    bool use_offered;
} Builder;

static Builder builder_at(Node *before) {
    return (Builder){
        .model = before->graph->model, .before = before, .recipes = recipes_for(graph_root(before->graph))};
}

static Dim resolved(const Builder *b, Dim dim) {
    return expr_resolve(b->model->shapes, dim);
}

static Place input_place(const Builder *b, Dim dim) {
    return dim->input.stamp == b->recipes->input_stamp ? dim->input : (Place){0};
}

static Place other_place(const Builder *b, Dim dim) {
    if (b->use_offered && dim->holder.stamp == b->recipes->holder_stamp &&
        recipes_can_read(dim->holder.value, b->before))
        return dim->holder;
    for (int i = 0; i < b->source_count; i++) {
        Value *source = b->sources[i];
        const Type *type = source && recipes_can_read(source, b->before) ? type_of(source) : NULL;
        for (int axis = 0; type && axis < type->rank; axis++)
            if (resolved(b, type->dims[axis]) == dim)
                return (Place){.value = source, .axis = axis};
    }
    return (Place){0};
}

// The operator that computes an atom from its operands; OP_OTHER unless inference would know the result for
// it.
static OpId atom_operator(const Builder *b, const Atom *atom) {
    int64_t kind = atom->key.kind;
    if (kind == ATOM_SYMBOL || kind == ATOM_ROUNDED)
        return OP_OTHER;
    if (kind == ATOM_BROADCAST) {
        bool is_known = dim_equal(b->model, dim_broadcast(b->model, atom->key.a, atom->key.b), atom->self);
        return is_known && standard_op_at(OP_Expand, b->recipes->opset) ? OP_Expand : OP_OTHER;
    }
    OpId op = kind == ATOM_MIN ? OP_Min : kind == ATOM_MAX ? OP_Max : OP_Div;
    // Runtimes' optimizers take 1 / a * b for b / a, even in integers.
    if (op == OP_Div && dim_is(b->model, atom->key.a, 1))
        return OP_OTHER;
    Dim result = (op == OP_Div   ? dim_div
                  : op == OP_Min ? dim_min
                                 : dim_max)(b->model, atom->key.a, atom->key.b);
    bool exists = op == OP_Div || b->recipes->opset >= OPSET_MIN_MAX;
    return exists && dim_equal(b->model, result, atom->self) ? op : OP_OTHER;
}

static bool can_make(const Builder *b, Dim dim, bool inputs_only);

static bool can_make_from_parts(const Builder *b, Dim dim, bool inputs_only) {
    const Shapes *shapes = b->model->shapes;
    const Atom *atom = expr_atom(shapes, dim);
    if (atom)
        return atom_operator(b, atom) && can_make(b, atom->key.a, inputs_only) &&
               can_make(b, atom->key.b, inputs_only);
    for (int i = 0; i < dim->count; i++)
        for (int j = 0; j < MAX_DEGREE && dim->terms[i].atoms[j]; j++)
            if (!can_make(b, atom_at(shapes, dim->terms[i].atoms[j])->self, inputs_only))
                return false;
    return true;
}

static bool can_make(const Builder *b, Dim dim, bool inputs_only) {
    return expr_is_constant(dim) || input_place(b, dim).value ||
           (!inputs_only && other_place(b, dim).value) || can_make_from_parts(b, dim, inputs_only);
}

// Where to read a size; nowhere if it is a constant, or better computed.
static Place place_of(const Builder *b, Dim dim) {
    Place place = expr_is_constant(dim) ? (Place){0} : input_place(b, dim);
    if (place.value || (dim->weight <= MAX_COMPUTED_WEIGHT && can_make_from_parts(b, dim, true)))
        return place;
    return other_place(b, dim);
}

static Value *constant(const Builder *b, const int64_t *numbers, int count) {
    return graph_constant(b->before->graph, tensor_of_ints(b->model->arena, numbers, (size_t)count));
}

static Value *apply(const Builder *b, OpId op, Value *left, Value *right) {
    return recipes_make(
        b->before, &(Recipe){.op = op, .inputs = (Value *[]){left, right}, .input_count = right ? 2 : 1});
}

static Value *read_axes(const Builder *b, Place place, int count) {
    int rank = place.value->type.rank, end = place.axis + count;
    if (count == rank || b->recipes->opset >= OPSET_SHAPE_RANGE) {
        Attr range[] = {attr_of_int("start", place.axis), attr_of_int("end", end)};
        int first = !place.axis, last = end < rank;
        return recipes_make(b->before, &(Recipe){OP_Shape, &place.value, 1, range + first, last + 1 - first});
    }
    int64_t axes[MAX_ELEMENTS];
    for (int i = 0; i < count; i++)
        axes[i] = place.axis + i;
    return apply(b, OP_Gather, apply(b, OP_Shape, place.value, NULL), constant(b, axes, count));
}

static Value *make_size(const Builder *b, Dim dim);

static Value *make_term(const Builder *b, const Term *term, int64_t factor) {
    Value *product = NULL;
    for (int i = MAX_DEGREE; i--;)
        if (term->atoms[i]) {
            Value *size = make_size(b, atom_at(b->model->shapes, term->atoms[i])->self);
            product = product ? apply(b, OP_Mul, product, size) : size;
        }
    if (product && factor == 1)
        return product;
    Value *number = constant(b, &factor, 1);
    return product ? apply(b, OP_Mul, product, number) : number;
}

// What is added comes before what is subtracted, and a constant last of its kind.
static Value *make_sum(const Builder *b, Dim dim) {
    Value *sum = NULL;
    for (int sign = 1; sign >= -1; sign -= 2)
        for (int i = 0; i < dim->count; i++) {
            const Term *term = &dim->terms[i];
            if (term->factor * sign < 0)
                continue;
            Value *part = make_term(b, term, sum ? term->factor * sign : term->factor);
            sum = sum ? apply(b, sign > 0 ? OP_Add : OP_Sub, sum, part) : part;
        }
    return sum;
}

// A vector of one element.
static Value *make_size(const Builder *b, Dim dim) {
    if (expr_is_constant(dim))
        return constant(b, &(int64_t){expr_offset(dim)}, 1);
    Place place = place_of(b, dim);
    if (place.value)
        return read_axes(b, place, 1);
    const Atom *atom = expr_atom(b->model->shapes, dim);
    if (!atom)
        return make_sum(b, dim);
    Value *left = make_size(b, atom->key.a);
    OpId op = atom_operator(b, atom);
    if (op != OP_Expand)
        return apply(b, op, left, make_size(b, atom->key.b));
    // Two short vectors broadcast as the tensors did, and keep none of those alive.
    Value *zeros = apply(b, OP_Expand, constant(b, &(int64_t){0}, 1), left);
    return apply(b, OP_Shape, apply(b, OP_Expand, zeros, make_size(b, atom->key.b)), NULL);
}

static Value *scalar_constant(const Builder *b, int64_t number) {
    Tensor *tensor = tensor_new(b->model->arena, ELEM_INT64, 0, NULL);
    tensor_set_int(tensor, 0, number);
    return graph_constant(b->before->graph, tensor);
}

static Value *make_scalar(const Builder *b, Dim dim) {
    if (expr_is_constant(dim))
        return scalar_constant(b, expr_offset(dim));
    Place place = place_of(b, dim);
    if (place.value && b->recipes->opset < OPSET_SHAPE_RANGE)
        return apply(b, OP_Gather, apply(b, OP_Shape, place.value, NULL), scalar_constant(b, place.axis));
    return apply(b, OP_Squeeze, make_size(b, dim), NULL);
}

// How many of `dims` are the sizes of consecutive axes from a place on.
static int run_length(const Builder *b, Place place, const Dim *dims, int count) {
    const Type *type = &place.value->type;
    int length = 0;
    while (length < count && place.axis >= 0 && place.axis + length < type->rank &&
           resolved(b, type->dims[place.axis + length]) == dims[length])
        length++;
    return length;
}

// The next operand of the Concat: constants, sizes read together, or one computed size.
static Value *make_piece(const Builder *b, const Dim *dims, int count, int *taken) {
    int64_t numbers[MAX_ELEMENTS];
    for (*taken = 0; *taken < count && expr_is_constant(dims[*taken]); ++*taken)
        numbers[*taken] = expr_offset(dims[*taken]);
    if (*taken || !count)
        return constant(b, numbers, *taken);
    Place place = place_of(b, dims[0]);
    int run = place.value ? run_length(b, place, dims, count) : 1;
    // Static sizes are left to the constants, so that more readers share the same run.
    for (*taken = 1; *taken < run && !expr_is_constant(dims[*taken]);)
        ++*taken;
    return place.value ? read_axes(b, place, *taken) : make_size(b, dims[0]);
}

static Value *make_vector(const Builder *b, const Dim *dims, int count) {
    for (int i = 0; i < count; i++) {
        Place place = place_of(b, dims[i]);
        place.axis -= i;
        if (place.value && run_length(b, place, dims, count) == count)
            return read_axes(b, place, count);
    }
    Value *pieces[MAX_ELEMENTS];
    int piece_count = 0, done = 0, taken;
    do
        pieces[piece_count++] = make_piece(b, dims + done, count - done, &taken);
    while ((done += taken) < count);
    Attr axis = attr_of_int("axis", 0);
    return piece_count == 1 ? pieces[0]
                            : recipes_make(b->before, &(Recipe){OP_Concat, pieces, piece_count, &axis, 1});
}

// Resolves `dims` into `list`; false unless every one can be made.
static bool prepare(const Builder *b, const Dim *dims, int count, DimList *list) {
    bool has_operators = b->recipes->opset >= OPSET_ARITHMETIC && b->recipes->opset <= NEWEST_OPSET;
    if (count < 0 || count > MAX_ELEMENTS)
        return false;
    for (list->count = 0; list->count < count; list->count++) {
        Dim dim = list->items[list->count] = resolved(b, dims[list->count]);
        if (!dim || !(has_operators ? can_make(b, dim, false) : expr_is_constant(dim)))
            return false;
    }
    return true;
}

Value *shape_compute(Node *before, const Dim *dims, int count, Value *const *sources, int source_count) {
    Builder b = builder_at(before);
    b.sources = sources;
    b.source_count = source_count;
    DimList list;
    return prepare(&b, dims, count, &list) ? make_vector(&b, list.items, count) : NULL;
}

static bool has_newer_node(const Graph *graph) {
    for_each_node(node, graph)
        if (node->schema && node->op < OP_STANDARD_COUNT && node->schema->since >= OPSET_SHAPE_RANGE)
            return true;
    return false;
}

void recompute_start(Graph *root) {
    Recipes *recipes = recipes_for(root);
    if (root == root->model->graph)
        recipes->opset_rises = has_newer_node(root);
    recipes->holder_stamp++;
    recipes->root = NULL; // that, and which inputs are read, may have changed
}

static void offer_sizes(Value *value, Node *reader) {
    Shapes *shapes = value->graph->model->shapes;
    uint32_t stamp = shapes->recipes->holder_stamp;
    for (int axis = 0; axis < value->type.rank; axis++) {
        DimExpr *dim = (DimExpr *)expr_resolve(shapes, value->type.dims[axis]);
        if (!expr_is_constant(dim) &&
            (dim->holder.stamp != stamp || !node_in_graph(reader, dim->holder.value->graph)))
            dim->holder = (Place){value, axis, stamp};
    }
}

void recompute_offer_inputs(Graph *graph) {
    vec_each(input, &graph->inputs)
        offer_sizes(*input, graph->sink);
}

void recompute_offer(Node *node) {
    recipes_offer(node);
    for (int i = 0; i < node->output_count; i++)
        if (node->outputs[i])
            offer_sizes(node->outputs[i], node);
}

static bool prepare_value(Value *value, Node *before, Builder *b, DimList *list) {
    const Type *type = &value->type;
    if (!value->producer || type->elem != ELEM_INT64 || !type->elements || type->rank > 1)
        return false;
    *b = builder_at(before);
    b->use_offered = true;
    return prepare(b, type->elements, type_small_count(b->model, type), list);
}

bool recompute_possible(Value *value, Node *before) {
    Builder b;
    DimList list;
    return prepare_value(value, before, &b, &list);
}

Value *recompute_value(Value *value, Node *before) {
    Builder b;
    DimList list;
    if (!prepare_value(value, before, &b, &list))
        return value;
    return list.count == 1 && !value->type.rank ? make_scalar(&b, list.items[0])
                                                : make_vector(&b, list.items, list.count);
}
