// What every operator demands of element types, and what the elementwise ones demand of shapes.
#include "ops/traits.h"
#include "refute/sketch/sketch.h"
#include "support/text.h"

bool is_sized(const Sketch *s) {
    return s->pass == PASS_SIZES;
}

Var dim(Sketch *s, Piece *piece, int axis) {
    return item_of(s, piece->shape, axis);
}

int rank_of(Sketch *s, const Piece *piece) {
    return length_of(s, piece->shape);
}

void demand_rank(Sketch *s, Piece *piece, int least, int most) {
    if (piece)
        demand_length(s, piece->shape, least, most);
}

void demand_vector(Sketch *s, Piece *piece, Var length) {
    demand_rank(s, piece, 1, 1);
    if (piece && length)
        demand_same(&s->solver, dim(s, piece, 0), length);
}

// Which sizes are stretched is chosen after all other demands.
void demand_broadcast(Sketch *s, List *a, List *b, List *result) {
    demand_max(&s->solver, a->length, b->length, result->length);
    for (int i = 1; is_sized(s) && i <= length_of(s, result); i++) {
        Var x = i <= length_of(s, a) ? item_of(s, a, -i) : 0,
            y = i <= length_of(s, b) ? item_of(s, b, -i) : 0;
        if (x && y)
            vec_push(s->arena, &s->broadcasts, (Broadcast){x, y, item_of(s, result, -i)});
        else if (x || y)
            demand_same(&s->solver, x ? x : y, item_of(s, result, -i));
    }
}

void demand_covered(Sketch *s, List *a, List *result) {
    demand_broadcast(s, result, a, result);
}

static void demand_group(Sketch *s, Piece *piece, const OperandSchema *operand, Var *groups) {
    if (!piece)
        return;
    if (!operand) {
        give_up(s);
        return;
    }
    demand_elems(&s->solver, piece->elem, operand->types);
    Var *group =
        operand->type_group > 0 && operand->type_group < MAX_ITEMS ? &groups[operand->type_group] : &(Var){0};
    *group = *group ? *group : piece->elem;
    demand_same(&s->solver, *group, piece->elem);
}

// The operators whose result has a type that neither a group nor an attribute gives.
static void demand_implied_elem(Sketch *s) {
    Var elem = output(s, 0)->elem;
    if (s->step->op == OP_DequantizeLinear && input(s, 1))
        demand_same(&s->solver, elem, input(s, 1)->elem);
    else if (s->step->op == OP_QuantizeLinear && !input(s, 2))
        demand_elems(&s->solver, elem, ELEM_BIT(ELEM_UINT8));
    else if (s->step->op == OP_ConstantOfShape && !s->step->arguments.count)
        demand_elems(&s->solver, elem, ELEM_BIT(ELEM_FLOAT));
}

static void demand_elem_types(Sketch *s) {
    Step *step = s->step;
    Var groups[MAX_ITEMS] = {0};
    for (int i = 0; (size_t)i < step->inputs.count; i++)
        demand_group(s, input(s, i), schema_input(step->schema, i), groups);
    for (int i = 0; (size_t)i < step->outputs.count; i++)
        demand_group(s, output(s, i), schema_output(step->schema, i), groups);
    bool stated = false;
    vec_each(given, &step->arguments) {
        if (!given->var || !names_elem(given->label))
            continue;
        bool of_result = !strstr(given->label, "precision") && !text_equal(given->label, "stash_type");
        stated |= of_result;
        if (of_result)
            demand_same(&s->solver, given->var, output(s, 0)->elem);
        else
            demand_elems(&s->solver, given->var, ELEM_BIT(ELEM_FLOAT) | ELEM_BIT(ELEM_DOUBLE));
    }
    if (!stated)
        demand_implied_elem(s);
}

static void demand_elementwise(Sketch *s) {
    Pieces *inputs = &s->step->inputs;
    List *so_far = inputs->items[0]->shape;
    for (size_t i = 1; i < inputs->count; i++) {
        if (!inputs->items[i])
            continue;
        List *wider = i + 1 == inputs->count ? output(s, 0)->shape : new_list(s, OF_SIZES);
        demand_broadcast(s, so_far, inputs->items[i]->shape, wider);
        so_far = wider;
    }
    demand_same_lists(s, so_far, output(s, 0)->shape);
}

static void keep_shape(Sketch *s) {
    demand_same_lists(s, input(s, 0)->shape, output(s, 0)->shape);
}

// Operators that keep the shape of their first operand, and ask something special of the others.
static bool demand_pointwise(Sketch *s) {
    switch (s->step->op) {
    case OP_Clip:
    case OP_Dropout:
    case OP_Trilu:
        demand_rank(s, input(s, 0), s->step->op == OP_Trilu ? 2 : 0, HIGHEST_RANK);
        demand_rank(s, input(s, 1), 0, 0);
        demand_rank(s, input(s, 2), 0, 0);
        if (output(s, 1))
            demand_same_lists(s, input(s, 0)->shape, output(s, 1)->shape);
        break;
    case OP_PRelu:
        if (input(s, 1))
            demand_covered(s, input(s, 1)->shape, input(s, 0)->shape);
        break;
    case OP_CastLike:
        break;
    case OP_LRN:
        demand_rank(s, input(s, 0), 3, 4);
        break;
    default:
        return false;
    }
    keep_shape(s);
    return true;
}

static void demand_unknown(Sketch *s) {
    const OpSchema *schema = s->step->schema;
    bool has_axis = schema_attr(schema, "axis") || schema_input_index(schema, "axis") >= 0;
    demand_rank(s, input(s, 0), has_axis, HIGHEST_RANK);
    if (has_axis) {
        number_argument(s, "axis", -1);
        if (is_sized(s))
            axis_argument(s, rank_of(s, input(s, 0)), -1);
    }
    if (op_has(s->step->op, TRAIT_KEEPS_SHAPE) || has_axis)
        keep_shape(s);
    for (int i = 1; (size_t)i < s->step->inputs.count; i++)
        if (input(s, i) && !input(s, i)->number)
            guess_shape(s, input(s, i));
}

void demand_operator(Sketch *s) {
    if (s->pass == PASS_RANKS)
        demand_elem_types(s);
    if (s->solver.failed || !input(s, 0))
        return;
    if (s->step->op >= OP_STANDARD_COUNT)
        demand_signature(s);
    else if (demand_pointwise(s) || demand_layout(s) || demand_indexing(s) || demand_algebra(s) ||
             demand_window(s) || demand_rare(s))
        return;
    else if (op_has(s->step->op, TRAIT_ELEMENTWISE))
        demand_elementwise(s);
    else
        demand_unknown(s);
}
