// Gives a draft's sizes variables. Two axes share one if an operator ties them together and they are equal at
// every site; sizes that are only equal by chance, as a model's widths often are, do not.
#include "graph/attr.h"
#include "show/region.h"

typedef struct Axis {
    struct Axis *same;   // leads to the one that stands for all that are tied
    int inputs, outputs; // how many of the tied axes belong to those
    const char *name;
} Axis;

typedef struct {
    const Region *region;
    Map axes; // for each wire, an array
    size_t names;
} Ties;

static int rank_of(const Wire *wire) {
    return wire ? type_of(wire->value)->rank : RANK_UNKNOWN;
}

static Axis *axis_of(const Ties *ties, const Wire *wire, int index) {
    Axis *axis = (Axis *)map_get(&ties->axes, &wire, sizeof(Wire *)) + index;
    while (axis->same)
        axis = axis->same;
    return axis;
}

// An index may count from the end.
static void tie(Ties *ties, const Wire *a, int i, const Wire *b, int k) {
    const Region *region = ties->region;
    i += i < 0 ? rank_of(a) : 0;
    k += k < 0 ? rank_of(b) : 0;
    if (i < 0 || i >= rank_of(a) || k < 0 || k >= rank_of(b))
        return;
    vec_each(site, &region->sites)
        if (!dim_equal(region->viewer->model, type_dim(type_of(wire_at(region, a, site)), i),
                       type_dim(type_of(wire_at(region, b, site)), k)))
            return;
    if (axis_of(ties, a, i) != axis_of(ties, b, k))
        axis_of(ties, a, i)->same = axis_of(ties, b, k);
}

// All but the last `but` axes, as broadcasting lines them up.
static void tie_from_the_end(Ties *ties, const Wire *result, const Wire *operand, int but) {
    for (int i = -1 - but; i >= -rank_of(operand); i--)
        tie(ties, result, i, operand, i);
}

static void tie_product(Ties *ties, const Wire *result, const Wire *a, const Wire *b) {
    if (rank_of(a) < 2 || rank_of(b) < 2)
        return;
    tie(ties, a, -1, b, -2);
    tie(ties, result, -1, b, -1);
    tie_from_the_end(ties, result, a, 1);
    tie_from_the_end(ties, result, b, 2);
}

static void tie_line(Ties *ties, const Line *line) {
    const Node *node = line->node;
    const Wire *result = line->results[0], *first = node->input_count ? line->operands[0] : NULL;
    const Attr *perm = node_attr(node, "perm");
    if (op_has(node->op, TRAIT_ELEMENTWISE)) {
        for (int i = 0; i < node->input_count; i++)
            tie_from_the_end(ties, result, line->operands[i], 0);
    } else if (node->op == OP_MatMul || node->op == OP_MatMulInteger) {
        tie_product(ties, result, first, line->operands[1]);
    } else if (node->op == OP_Conv) {
        tie(ties, result, 0, first, 0);
        tie(ties, result, 1, line->operands[1], 0);
        tie(ties, first, 1, line->operands[1], 1);
        tie(ties, result, 1, node->input_count > 2 ? line->operands[2] : NULL, 0);
    } else if (node->op == OP_Transpose && perm) {
        for (size_t i = 0; i < perm->count; i++)
            tie(ties, result, (int)i, first, (int)perm->ints[i]);
    } else if (op_has(node->op, TRAIT_KEEPS_SHAPE) || node->op >= OP_STANDARD_COUNT) {
        tie_from_the_end(ties, result, first, 0);
    }
}

static const char *axis_text(Ties *ties, const Wire *wire, int index) {
    static const char LETTERS[] = "BCDEFGHJKLMNPQRSUVWXYZ";
    Axis *axis = axis_of(ties, wire, index);
    if (axis->inputs + axis->outputs < 2)
        return "_";
    size_t round = ties->names / strlen(LETTERS);
    if (!axis->name)
        axis->name =
            arena_printf(ties->axes.arena, "%c%.0zu", LETTERS[ties->names++ % strlen(LETTERS)], round);
    return axis->name;
}

// An output's shape is left to the operator's body unless the inputs name all of it.
static bool is_shape_stated(const Ties *ties, const Wire *wire) {
    for (int i = 0; i < rank_of(wire); i++)
        if (!axis_of(ties, wire, i)->inputs)
            return false;
    return rank_of(wire) != RANK_UNKNOWN;
}

static void count_axes(Ties *ties, const Wires *wires) {
    vec_each(wire, wires)
        for (int i = 0; i < rank_of(*wire) && (!(*wire)->maker || is_shape_stated(ties, *wire)); i++)
            ++*((*wire)->maker ? &axis_of(ties, *wire, i)->outputs : &axis_of(ties, *wire, i)->inputs);
}

static void add_types(Ties *ties, const Wires *wires, Names *types) {
    vec_each(wire, wires) {
        Text text = {.arena = ties->axes.arena};
        ElemType elem = type_of((*wire)->value)->elem;
        bool is_stated = is_shape_stated(ties, *wire);
        text_add(&text, "%s[%s", elem_name(elem), is_stated ? "" : "...");
        for (int i = 0; is_stated && i < rank_of(*wire); i++)
            text_add(&text, "%s%s", i ? "," : "", axis_text(ties, *wire, i));
        text_add(&text, "]");
        vec_push(text.arena, types, text.chars);
    }
}

const char **general_types(const Region *region) {
    Arena *arena = region->viewer->arena;
    Ties ties = {.region = region, .axes.arena = arena};
    vec_each(wire, &region->wires)
        *map_put(&ties.axes, wire, sizeof(Wire *)) = NEW_ARRAY(arena, Axis, (size_t)(rank_of(*wire) + 1));
    vec_each(line, &region->lines)
        tie_line(&ties, line);
    count_axes(&ties, &region->inputs);
    count_axes(&ties, &region->outputs);
    Names types = {0};
    add_types(&ties, &region->inputs, &types);
    add_types(&ties, &region->outputs, &types);
    return types.items;
}
