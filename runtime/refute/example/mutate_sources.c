// Changes to an example's inputs and constants.
#include "refute/example/mutation.h"
#include "support/text.h"

// Contents that were given are repeated to fill the new shape; others are drawn again.
static void refit(Example *example, Wire *wire) {
    const Tensor *old = wire->data;
    bool keeps = wire->contents == CONTENTS_GIVEN && old->count && wire_count(wire) <= MAX_ELEMENTS;
    Tensor *tensor = keeps ? tensor_new(example->arena, wire->elem, wire->rank, wire->dims) : NULL;
    for (size_t i = 0; tensor && i < tensor->count; i++)
        tensor_set_float(tensor, i, held_as(tensor_float(old, i % old->count), wire->elem));
    wire->data = tensor;
    wire->contents = wire->contents == CONTENTS_GIVEN && !tensor ? CONTENTS_FREE : wire->contents;
}

typedef struct {
    int64_t from, to;
    bool multiples;
} Scaling;

static int64_t scaled(int64_t size, Scaling scaling) {
    if (!scaling.from)
        return size ? size : scaling.to;
    bool applies = size == scaling.from ||
                   (scaling.multiples && size > 0 && size <= MAX_SIZE && size % scaling.from == 0);
    return applies ? size / scaling.from * scaling.to : size;
}

static void scale_operand(Example *example, Operand *operand, Scaling scaling) {
    const char *label = operand->label ? operand->label : "";
    Item *literal = &operand->literal;
    if (literal->kind == ITEM_INTEGER &&
        (strstr(label, "heads") || strstr(label, "group") || strstr(label, "_dim")))
        literal->integer = scaled(literal->integer, scaling);
    if (literal->kind != ITEM_LIST || text_equal(label, "perm") || text_equal(label, "axes") ||
        text_equal(label, "steps"))
        return;
    Item *items = arena_copy(example->arena, literal->items, (size_t)literal->count, sizeof(Item));
    for (int i = 0; i < literal->count; i++)
        if (items[i].kind == ITEM_INTEGER)
            items[i].integer = scaled(items[i].integer, scaling);
    literal->items = items;
}

// One size becomes another wherever it stands, perhaps with its multiples.
void scale_sizes(const Mutation *mutation) {
    static const int64_t SIZES[] = {1, 1, 2, 2, 3, 3, 4, 5, 6, 0};
    Example *example = mutation->example;
    Chooser *chooser = mutation->chooser;
    const Wire *model = choose_source(mutation);
    Scaling scaling = {.from = model && model->rank ? model->dims[choose(chooser, model->rank)] : 2};
    scaling.to = CHOOSE_FROM(chooser, SIZES);
    scaling.from = scaling.from % 2 == 0 && choose_rarely(chooser, 3) ? scaling.from / 2 : scaling.from;
    scaling.multiples = scaling.from > 1 && choose(chooser, 2);
    vec_each(wire, &example->sources) {
        bool changed = false;
        for (int i = 0; i < (*wire)->rank; i++) {
            int64_t size = scaled((*wire)->dims[i], scaling);
            changed |= size != (*wire)->dims[i];
            (*wire)->dims[i] = size;
        }
        if (changed)
            refit(example, *wire);
    }
    vec_each(operation, &example->operations)
        vec_each(operand, &(*operation)->operands)
            scale_operand(example, operand, scaling);
}

static void copy_axis(Wire *to, int axis, const Wire *from, int source) {
    to->dims[axis] = from->dims[source];
    to->groups[axis] = from->groups[source];
    to->symbolic[axis] = from->symbolic[source];
}

// An axis as the only one of a wire: of size 1, like one of `other`, or of any size.
static Wire choose_axis(const Mutation *mutation, const Wire *other, int kind) {
    enum { LIKE_OTHER = 2, ANY_SIZE };
    Wire axis = {.dims = {1}, .groups = {++mutation->example->groups}};
    if (kind == LIKE_OTHER && other->rank)
        copy_axis(&axis, 0, other, choose(mutation->chooser, other->rank));
    else if (kind == ANY_SIZE)
        axis.dims[0] = choose_size(mutation->chooser, mutation->brief->outline);
    return axis;
}

// Gives an axis another size, or adds, drops or swaps one.
void reshape_source(const Mutation *mutation) {
    enum { ADD = 3, DROP, SWAP, KINDS }; // those below give another size
    Chooser *chooser = mutation->chooser;
    Wire *wire = choose_source(mutation), *other = choose_source(mutation);
    if (!wire)
        return;
    int kind = wire->rank ? choose(chooser, KINDS) : ADD, kind_of_size = choose(chooser, 4);
    bool at_front = (kind == ADD || kind == DROP) && !choose_rarely(chooser, 3);
    int axis = at_front ? 0 : choose(chooser, wire->rank + (kind == ADD));
    Wire old = *wire, novel = choose_axis(mutation, other, kind_of_size);
    if (kind == SWAP) {
        copy_axis(wire, axis, &old, wire->rank - 1);
        copy_axis(wire, wire->rank - 1, &old, axis);
    } else if (kind == DROP) {
        for (wire->rank--; axis < wire->rank; axis++)
            copy_axis(wire, axis, &old, axis + 1);
    } else if (kind != ADD) {
        copy_axis(wire, axis, &novel, 0);
    } else if (wire->rank < MAX_AXES) {
        copy_axis(wire, axis, &novel, 0);
        for (wire->rank++; axis < old.rank; axis++)
            copy_axis(wire, axis + 1, &old, axis);
    }
    refit(mutation->example, wire);
}

// One type becomes another, everywhere or in one place.
void retype(const Mutation *mutation) {
    Example *example = mutation->example;
    const Wire *model = choose_source(mutation);
    ElemType from = model ? model->elem : ELEM_FLOAT;
    ElemSet floats =
        ELEM_BIT(ELEM_FLOAT) | ELEM_BIT(ELEM_FLOAT16) | ELEM_BIT(ELEM_DOUBLE) | ELEM_BIT(ELEM_BFLOAT16);
    ElemSet kin = choose(mutation->chooser, 2) ? ~(ElemSet)0 : elem_is_float(from) ? floats : ~floats;
    ElemType to = choose_elem(mutation->chooser, kin & ~ELEM_BIT(from));
    bool alone = choose_rarely(mutation->chooser, 5);
    vec_each(wire, &example->sources)
        if ((*wire)->elem == from && (!alone || *wire == model)) {
            (*wire)->elem = to;
            refit(example, *wire);
        }
    vec_each(operation, &example->operations)
        vec_each(operand, &(*operation)->operands)
            if (!alone && operand->literal.kind == ITEM_ELEM && operand->literal.integer == from &&
                !choose_rarely(mutation->chooser, 3))
                operand->literal.integer = to;
}

void change_contents(const Mutation *mutation) {
    Wire *wire = choose_source(mutation);
    if (!wire)
        return;
    if (wire->contents == CONTENTS_IN_RANGE) {
        wire->low = elem_is_signed(wire->elem) ? -wire->high : 0;
        wire->contents = choose(mutation->chooser, 2) ? CONTENTS_FREE : CONTENTS_IN_RANGE;
    }
    if (wire->contents != CONTENTS_GIVEN || !wire->data->count) {
        wire->data = wire->contents == CONTENTS_GIVEN ? wire->data : NULL;
        return;
    }
    Tensor *tensor = editable_copy(mutation->example->arena, wire->data);
    size_t index = (size_t)choose(mutation->chooser, (int)tensor->count);
    double old = tensor_float(tensor, index);
    double options[] = {old + 1, old - 1, -old,
                        choose_number(mutation->chooser, mutation->brief->outline, NUMBER_ANY)};
    tensor_set_float(
        tensor, index,
        held_as(options[choose(mutation->chooser, 2) ? 3 : choose(mutation->chooser, 3)], wire->elem));
    wire->data = tensor;
}

// Between constant and input, or between a fixed size and a symbolic one.
void toggle_source(const Mutation *mutation) {
    enum { CONSTANCY, OWN_SYMBOL = 3, KINDS }; // those between toggle a size wherever it stands
    Example *example = mutation->example;
    Wire *wire = choose_source(mutation);
    if (!wire)
        return;
    int kind = wire->rank ? choose(mutation->chooser, KINDS) : CONSTANCY;
    if (kind == CONSTANCY) {
        wire->constant = !wire->constant;
        return;
    }
    int axis = choose(mutation->chooser, wire->rank);
    bool symbolic = kind == OWN_SYMBOL || !wire->symbolic[axis];
    if (kind == OWN_SYMBOL)
        wire->groups[axis] = ++example->groups;
    vec_each(each, &example->sources)
        for (int i = 0; i < (*each)->rank; i++)
            if ((*each)->groups[i] == wire->groups[axis])
                (*each)->symbolic[i] = symbolic;
}

// Puts a node between a source and its readers, which changes what is known of it. A Reshape to a target of
// unknown length hides even the rank.
void disguise_source(const Mutation *mutation) {
    static const OpId OPS[] = {OP_Identity, OP_Abs, OP_Relu, OP_Neg, OP_Reshape, OP_Reshape};
    Example *example = mutation->example;
    Wire *wire = choose_source(mutation);
    if (!wire)
        return;
    Operation *operation = insert_operation(example, 0, CHOOSE_FROM(mutation->chooser, OPS));
    redirect(example, wire, operation->outputs.items[0], operation);
    add_operand(example, operation, (Operand){.wire = wire});
    if (operation->op != OP_Reshape)
        return;
    Wire *target =
        add_constant(example, "sizes", tensor_of_ints(example->arena, wire->dims, (size_t)wire->rank));
    target->constant = false;
    target->symbolic[0] = !choose_rarely(mutation->chooser, 3);
    add_operand(example, operation, (Operand){.wire = target});
}
