// Dimensions and types as text. Parts are sorted by their own text, so that it does not depend on the order
// in which symbols were met.
#include "support/text.h"

#include <inttypes.h>
#include <stdlib.h>

#include "shape/expr.h"
#include "shape/shape.h"

static const char *expr_text(const Shapes *shapes, Arena *arena, Dim dim);

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const char *atom_text(const Shapes *shapes, Arena *arena, uint32_t id) {
    static const char *const FUNCTIONS[] = {
        [ATOM_FLOOR] = "floordiv",     [ATOM_TRUNCATE] = "div", [ATOM_ROUNDED] = "rounddiv",
        [ATOM_EXACT] = "exactdiv",     [ATOM_MIN] = "min",      [ATOM_MAX] = "max",
        [ATOM_BROADCAST] = "broadcast"};
    const Atom *atom = atom_at(shapes, id);
    if (atom->key.kind == ATOM_SYMBOL)
        return atom->name ? atom->name : arena_printf(arena, "?%" PRIu32, id);
    const char *operands[] = {expr_text(shapes, arena, atom->key.a), expr_text(shapes, arena, atom->key.b)};
    if (atom->key.kind >= ATOM_MIN)
        qsort(operands, COUNT_OF(operands), sizeof *operands, compare_texts);
    return arena_printf(arena, "%s(%s, %s)", FUNCTIONS[atom->key.kind], operands[0], operands[1]);
}

// With its sign in front: "+ 4*batch".
static const char *term_text(const Shapes *shapes, Arena *arena, const Term *term) {
    const char *factors[MAX_DEGREE];
    size_t count = 0;
    for (; count < MAX_DEGREE && term->atoms[count]; count++)
        factors[count] = atom_text(shapes, arena, term->atoms[count]);
    qsort(factors, count, sizeof *factors, compare_texts);
    Text text = {.arena = arena};
    text_add(&text, "%c ", term->factor < 0 ? '-' : '+');
    if (!count || llabs(term->factor) != 1)
        text_add(&text, "%lld%s", llabs(term->factor), count ? "*" : "");
    for (size_t i = 0; i < count; i++)
        text_add(&text, "%s%s", i ? "*" : "", factors[i]);
    return text_string(&text);
}

static const char *expr_text(const Shapes *shapes, Arena *arena, Dim dim) {
    if (expr_is_constant(dim))
        return arena_printf(arena, "%" PRId64, expr_offset(dim));
    const char *terms[MAX_TERMS];
    for (int i = 0; i < dim->count; i++)
        terms[i] = term_text(shapes, arena, &dim->terms[i]);
    qsort(terms, (size_t)dim->count - (expr_offset(dim) != 0), sizeof *terms, compare_texts);
    Text text = {.arena = arena};
    text_add(&text, "%s%s", terms[0][0] == '-' ? "-" : "", terms[0] + 2);
    for (int i = 1; i < dim->count; i++)
        text_add(&text, " %s", terms[i]);
    return text_string(&text);
}

const char *dim_text(Model *model, Arena *arena, Dim dim) {
    return dim ? expr_text(model->shapes, arena, expr_resolve(model->shapes, dim)) : "?";
}

const char *dim_name(Model *model, Dim dim) {
    const Atom *atom = dim ? expr_atom(model->shapes, expr_resolve(model->shapes, dim)) : NULL;
    return atom && atom->of_input ? atom->name : NULL;
}

const char *type_text(Model *model, Arena *arena, const Type *type) {
    Text text = {.arena = arena};
    text_add(&text, "%s[%s", elem_name(type->elem), type->rank == RANK_UNKNOWN ? "..." : "");
    for (int i = 0; i < type->rank; i++)
        text_add(&text, "%s%s", i ? "," : "", dim_text(model, arena, type->dims[i]));
    text_add(&text, "]");
    return text_string(&text);
}
