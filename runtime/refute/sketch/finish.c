// Turns a sketch whose unknowns are all decided into an example.
#include "ops/traits.h"
#include "refute/sketch/sketch.h"
#include "support/text.h"

static int64_t saturated(double value) {
    return value >= 0x1p63 ? INT64_MAX : value <= -0x1p63 ? INT64_MIN : (int64_t)value;
}

static void store(Sketch *s, Tensor *tensor, size_t index, Var var, const Piece *piece) {
    double value = piece->negated ? -var_value(&s->solver, var) : var_value(&s->solver, var);
    tensor_set_float(tensor, index, !var_is_fixed(&s->solver, var) ? 1 : piece->inverse ? 1 / value : value);
}

static void give_contents(Sketch *s, Piece *piece, Wire *wire) {
    if (piece->items || piece->number) {
        Tensor *tensor = tensor_new(s->arena, wire->elem, wire->rank, wire->dims);
        for (size_t i = 0; i < tensor->count; i++)
            store(s, tensor, i, piece->items ? item_of(s, piece->items, (int)i) : piece->number, piece);
        wire->data = tensor;
        wire->contents = CONTENTS_GIVEN;
    } else if (piece->limit && elem_is_integer(wire->elem) && var_is_fixed(&s->solver, piece->limit)) {
        wire->high = var_value(&s->solver, piece->limit);
        wire->low = piece->contents == CONTENTS_POSITIVE || !elem_is_signed(wire->elem) ? 0 : -wire->high;
        wire->contents = CONTENTS_IN_RANGE;
    } else {
        wire->contents = piece->contents;
    }
}

static Wire *source_of(Sketch *s, Example *example, Piece *piece) {
    int64_t dims[MAX_AXES];
    double count = 1;
    for (int i = 0; i < rank_of(s, piece); i++)
        count *= (double)(dims[i] = known(s, dim(s, piece, i)));
    if (count > MAX_ELEMENTS || s->solver.failed) {
        give_up(s);
        return NULL;
    }
    Wire *wire = add_source(example, piece->name, known_elem(s, piece->elem), rank_of(s, piece), dims);
    wire->key = piece->key;
    for (int i = 0; i < wire->rank; i++)
        wire->groups[i] = var_class(&s->solver, dim(s, piece, i));
    give_contents(s, piece, wire);
    choose_at(s->chooser, piece->key, AT_SOURCE);
    wire->constant = piece->constant || (wire->data != NULL) != choose_rarely(s->chooser, 6);
    return wire;
}

static Wire *wire_of(Sketch *s, Example *example, Piece *piece) {
    if (piece && !piece->wire)
        piece->wire = source_of(s, example, piece);
    return piece ? piece->wire : NULL;
}

// An axis may be counted from either end.
static Item item_of_var(Sketch *s, Var var, bool whole, int rank) {
    double value = var_value(&s->solver, var);
    if (!whole)
        return REAL(value);
    return INTEGER(saturated(value) + (value < 0 && rank && choose(s->chooser, 2) ? rank : 0));
}

static Operand fill_value(Sketch *s, Example *example, const Step *step, const Given *given) {
    ElemType elem = known_elem(s, step->outputs.items[0]->elem);
    Tensor *tensor = tensor_new(s->arena, elem, 1, (int64_t[]){1});
    tensor_set_float(tensor, 0, held_as(var_value(&s->solver, given->var), elem));
    return (Operand){.label = given->label, .wire = add_constant(example, given->label, tensor)};
}

static Operand operand_of(Sketch *s, Example *example, const Step *step, const Given *given) {
    const AttrSchema *attr = schema_attr(step->schema, given->label);
    Var axes_of = rank_for_axes(step, given->label);
    int rank = axes_of ? known(s, axes_of) : 0;
    Operand operand = {.label = given->label, .literal = ABSENT};
    if (given->list) {
        int count = length_of(s, given->list);
        Item *items = NEW_ARRAY(s->arena, Item, (size_t)count);
        int turn = rank && count && op_has(step->op, TRAIT_SET_OF_AXES) && choose_rarely(s->chooser, 4);
        for (int i = 0; i < count; i++) {
            Var var = item_of(s, given->list, (i + turn) % count);
            items[i] =
                item_of_var(s, var, given->list->kind != OF_REALS || (attr && attr->kind == ATTR_INTS), rank);
        }
        operand.literal = list_literal(items, count);
    } else if (!given->var) {
        return operand;
    } else if (attr && attr->kind == ATTR_TENSOR) {
        return fill_value(s, example, step, given);
    } else if (attr && attr->kind == ATTR_STRING) {
        size_t place = (size_t)known(s, given->var);
        operand.literal = place < s->texts.count ? TEXT(s->texts.items[place]) : ABSENT;
    } else {
        double value = var_value(&s->solver, given->var);
        bool whole = attr ? attr->kind == ATTR_INT : value == floor(value) && fabs(value) < 1e15;
        operand.literal = names_elem(given->label) && known_elem(s, given->var)
                              ? ELEM(known_elem(s, given->var))
                              : item_of_var(s, given->var, whole, rank);
    }
    return operand;
}

static bool is_default(const Step *step, Operand operand) {
    const AttrSchema *attr = schema_attr(step->schema, operand.label);
    Item item = operand.literal;
    if (!attr || attr->presence != ATTR_DEFAULTED)
        return false;
    if (item.kind == ITEM_TEXT)
        return text_equal(item.text, attr->text);
    return item.kind == ITEM_REAL ? (float)item.real == (float)attr->number
                                  : (double)item.integer == attr->number;
}

static void add_step(Sketch *s, Example *example, const Step *step) {
    Operation *operation = insert_operation(example, example->operations.count, step->op);
    operation->outputs.count = 0;
    vec_each(piece, &step->inputs)
        add_operand(example, operation, (Operand){.wire = wire_of(s, example, *piece), .literal = ABSENT});
    choose_at(s->chooser, step->key, AT_SPELLING);
    vec_each(given, &step->arguments) {
        if (given->withheld)
            continue;
        Operand operand = operand_of(s, example, step, given);
        if (operand.wire ||
            (is_present(operand.literal) && !(is_default(step, operand) && !choose(s->chooser, 2))))
            add_operand(example, operation, operand);
    }
    vec_each(piece, &step->outputs) {
        Wire *wire = *piece ? NEW(s->arena, Wire) : NULL;
        if (wire)
            *((*piece)->wire = wire) = (Wire){.maker = operation, .key = (*piece)->key};
        vec_push(s->arena, &operation->outputs, wire);
    }
}

Example *finish_sketch(Sketch *s) {
    Example *example = NEW(s->arena, Example);
    *example = (Example){.arena = s->arena, .opset = s->opset};
    vec_each(step, &s->steps)
        add_step(s, example, *step);
    vec_each(piece, &s->outputs)
        vec_push(s->arena, &example->outputs, (*piece)->wire);
    example->groups = (int)s->solver.unknowns.count;
    if (!s->solver.failed)
        fit_constants(s, example);
    return s->solver.failed ? NULL : example;
}
