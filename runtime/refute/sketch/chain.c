// Spells a sum or product in one of its orders and bracketings.
#include "refute/sketch/sketch.h"

typedef struct {
    Piece *piece;
    bool divides;
} Part;

typedef struct {
    Sketch *sketch;
    uint64_t key;
    bool product;
    Vec(Part) parts;
} Spelling;

static Piece *link(Spelling *spelling, OpId op, Piece *a, Piece *b) {
    Sketch *s = spelling->sketch;
    Pieces inputs = {0};
    vec_push(s->arena, &inputs, a);
    if (b)
        vec_push(s->arena, &inputs, b);
    spelling->key = mix(spelling->key, 1);
    return new_step(s, spelling->key, op, inputs, 1)->outputs.items[0];
}

static Piece *number(Spelling *spelling, double value) {
    spelling->key = mix(spelling->key, 2);
    return new_scalar(spelling->sketch, spelling->key, var_fixed(&spelling->sketch->solver, value));
}

static Part join(Spelling *spelling, Part a, Part b) {
    Chooser *chooser = spelling->sketch->chooser;
    bool other_way = choose_rarely(chooser, 6);
    if (!spelling->product)
        return (Part){link(spelling, OP_Add, a.piece, b.piece), false};
    if (a.divides == b.divides && a.piece == b.piece && other_way)
        return (Part){link(spelling, OP_Pow, a.piece, number(spelling, 2)), a.divides};
    if (a.divides == b.divides)
        return (Part){link(spelling, OP_Mul, a.piece, b.piece), a.divides};
    Piece *above = a.divides ? b.piece : a.piece, *below = a.divides ? a.piece : b.piece;
    return (Part){other_way ? link(spelling, OP_Mul, above, link(spelling, OP_Reciprocal, below, NULL))
                            : link(spelling, OP_Div, above, below),
                  false};
}

// A factor may be written as a division by its reciprocal.
static void add_coefficient(Spelling *spelling, Scope scope, const Term *coefficient) {
    Sketch *s = spelling->sketch;
    Piece *piece = draw_term(s, scope, coefficient, true);
    choose_at(s->chooser, spelling->key, 5);
    if (!piece)
        return;
    piece->inverse = spelling->product && choose_rarely(s->chooser, 4);
    vec_push(s->arena, &spelling->parts, (Part){piece, coefficient->divides != piece->inverse});
}

static Part take(Spelling *spelling) {
    size_t index = (size_t)choose(spelling->sketch->chooser, (int)spelling->parts.count);
    Part *parts = spelling->parts.items, taken = parts[index];
    for (spelling->parts.count--; index < spelling->parts.count; index++)
        parts[index] = parts[index + 1];
    return taken;
}

Piece *draw_chain(Sketch *s, Scope scope, const Term *chain) {
    Spelling spelling = {.sketch = s, .key = key_of(scope, chain), .product = chain->product};
    for (int i = 0; i < chain->count; i++) {
        Pieces pieces = {0};
        const Term *term = chain->args[i];
        draw_each(s, scope, term, term->kind != TERM_WILDCARD, &pieces);
        vec_each(piece, &pieces)
            if (*piece)
                vec_push(s->arena, &spelling.parts, (Part){*piece, term->divides});
    }
    if (chain->coefficient)
        add_coefficient(&spelling, scope, chain->coefficient);
    if (!spelling.parts.count || s->solver.failed)
        return NULL;
    choose_at(s->chooser, spelling.key, 6);
    while (spelling.parts.count > 1) {
        Part a = take(&spelling), b = take(&spelling);
        vec_push(s->arena, &spelling.parts, join(&spelling, a, b));
    }
    Part all = spelling.parts.items[0];
    return !all.divides            ? all.piece
           : choose(s->chooser, 2) ? link(&spelling, OP_Div, number(&spelling, 1), all.piece)
                                   : link(&spelling, OP_Reciprocal, all.piece, NULL);
}
