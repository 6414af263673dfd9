// Spells a sum or product in one of its orders and bracketings.
#include "refute/sketch/sketch.h"

typedef struct {
    Piece *piece;
    bool inverse; // it divides, or is subtracted
} Part;

typedef struct {
    Sketch *sketch;
    uint64_t key;
    bool product, signs;
    bool negative; // the product of the parts is minus what is wanted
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

// The term of a sum with the sign that is wanted.
static Piece *signed_as(Spelling *spelling, Part part, bool subtracted) {
    return part.inverse == subtracted ? part.piece : link(spelling, OP_Neg, part.piece, NULL);
}

// Most often with no Neg; else with any signs.
static Part join_terms(Spelling *spelling, Part a, Part b, bool other_way) {
    Chooser *chooser = spelling->sketch->chooser;
    bool any = other_way && spelling->signs;
    bool swaps = a.inverse && !b.inverse && !any;
    Part first = swaps ? b : a, second = swaps ? a : b;
    bool negative = any ? choose(chooser, 2) : first.inverse;
    bool subtracts = any ? choose(chooser, 2) : first.inverse != second.inverse;
    Piece *left = signed_as(spelling, first, negative),
          *right = signed_as(spelling, second, negative != subtracts);
    return (Part){link(spelling, subtracts ? OP_Sub : OP_Add, left, right), negative};
}

static Part join(Spelling *spelling, Part a, Part b) {
    Chooser *chooser = spelling->sketch->chooser;
    bool other_way = choose_rarely(chooser, 6);
    if (!spelling->product)
        return join_terms(spelling, a, b, other_way);
    if (a.inverse == b.inverse && a.piece == b.piece && other_way)
        return (Part){link(spelling, OP_Pow, a.piece, number(spelling, 2)), a.inverse};
    if (a.inverse == b.inverse)
        return (Part){link(spelling, OP_Mul, a.piece, b.piece), a.inverse};
    Piece *above = a.inverse ? b.piece : a.piece, *below = a.inverse ? a.piece : b.piece;
    return (Part){other_way ? link(spelling, OP_Mul, above, link(spelling, OP_Reciprocal, below, NULL))
                            : link(spelling, OP_Div, above, below),
                  false};
}

// A factor may be written as a division by its reciprocal, and a term as minus its opposite.
static void add_coefficient(Spelling *spelling, Scope scope, const Term *coefficient) {
    Sketch *s = spelling->sketch;
    Piece *piece = draw_term(s, scope, coefficient, true);
    choose_at(s->chooser, spelling->key, AT_COEFFICIENT);
    if (!piece)
        return;
    piece->inverse = spelling->product && choose_rarely(s->chooser, 4);
    piece->negated = spelling->signs && choose_rarely(s->chooser, 6);
    bool inverse = spelling->product ? coefficient->divides != piece->inverse
                                     : coefficient->subtracted != piece->negated;
    spelling->negative ^= spelling->product && piece->negated;
    vec_push(s->arena, &spelling->parts, (Part){piece, inverse});
}

// Now and then an odd call, which is the last step so far, gets minus its operand.
static void turn_sign(Spelling *spelling, const Term *term, const Piece *result) {
    Sketch *s = spelling->sketch;
    choose_at(s->chooser, key_of(s->scope, term), AT_SIGN);
    if (term->kind != TERM_OP || !term->takes_sign || result->maker != vec_last(&s->steps) ||
        !choose_rarely(s->chooser, 3))
        return;
    Step *call = vec_pop(&s->steps);
    call->inputs.items[0] = link(spelling, OP_Neg, call->inputs.items[0], NULL);
    vec_push(s->arena, &s->steps, call);
    spelling->negative ^= true;
}

static Part take(Spelling *spelling) {
    size_t index = (size_t)choose(spelling->sketch->chooser, (int)spelling->parts.count);
    Part *parts = spelling->parts.items, taken = parts[index];
    for (spelling->parts.count--; index < spelling->parts.count; index++)
        parts[index] = parts[index + 1];
    return taken;
}

// The operand of an even call may as well be `turned`.
static Piece *whole_of(Spelling *spelling, Part all, bool turned) {
    if (!spelling->product)
        return signed_as(spelling, all, false);
    Piece *product = !all.inverse ? all.piece
                     : choose(spelling->sketch->chooser, 2)
                         ? link(spelling, OP_Div, number(spelling, 1), all.piece)
                         : link(spelling, OP_Reciprocal, all.piece, NULL);
    return spelling->negative != turned ? link(spelling, OP_Neg, product, NULL) : product;
}

Piece *draw_chain(Sketch *s, Scope scope, const Term *chain) {
    Spelling spelling = {
        .sketch = s, .key = key_of(scope, chain), .product = chain->product, .signs = chain->through_signs};
    for (int i = 0; i < chain->count; i++) {
        Pieces pieces = {0};
        const Term *term = chain->args[i];
        draw_each(s, scope, term, term->kind != TERM_WILDCARD, &pieces);
        vec_each(piece, &pieces)
            if (*piece) {
                turn_sign(&spelling, term, *piece);
                vec_push(s->arena, &spelling.parts, (Part){*piece, term->divides || term->subtracted});
            }
    }
    if (chain->coefficient)
        add_coefficient(&spelling, scope, chain->coefficient);
    if (!spelling.parts.count || s->solver.failed)
        return NULL;
    choose_at(s->chooser, spelling.key, AT_BRACKETS);
    while (spelling.parts.count > 1) {
        Part a = take(&spelling), b = take(&spelling);
        vec_push(s->arena, &spelling.parts, join(&spelling, a, b));
    }
    return whole_of(&spelling, spelling.parts.items[0], chain->either_sign && choose_rarely(s->chooser, 3));
}
