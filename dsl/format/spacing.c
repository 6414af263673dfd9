// Where a space goes between two tokens, and how welcome a line break is there.
#include <ctype.h>

#include "dsl/format/pieces.h"

static bool is_any(const Piece *piece, const char *words) {
    return piece->role != ROLE_OPERAND && is_one_of(piece->text, words);
}

typedef struct {
    Piece *first, *end;
    bool is_heading;
    const Piece *options; // the `with`, or `end`
} Line;

static bool ends_operand(const Piece *piece) {
    return piece->role == ROLE_OPERAND || is_any(piece, ") ]");
}

static bool is_sign(const Line *line, const Piece *piece) {
    return piece_is(piece, "-") && (piece == line->first || !ends_operand(piece - 1));
}

// The `=` of a named argument or an option, and not that of a definition or a default.
static bool is_label(const Line *line, const Piece *piece) {
    return piece_is(piece, "=") && piece - line->first >= 2 && is_any(piece - 2, "( , with") &&
           (piece->depth || piece > line->options);
}

static void pair_brackets(Arena *arena, Line *line) {
    Vec(Piece *) open = {0};
    for (Piece *piece = line->first; piece < line->end; piece++) {
        if (is_any(piece, ") ] }") && open.count) {
            piece->partner = (size_t)(vec_last(&open) - line->first);
            vec_pop(&open)->partner = (size_t)(piece - line->first);
        }
        piece->depth = (int)open.count;
        // A `{` that ends the line, with or without its `}`, starts a body and is no bracket.
        if (is_any(piece, "( [") || (piece_is(piece, "{") && piece + 2 < line->end))
            vec_push(arena, &open, piece);
        if (piece_is(piece, "with"))
            line->options = piece;
    }
}

static bool opens(const Piece *piece) {
    return piece->partner && is_any(piece, "( [ {");
}

static bool wants_space(const Line *line, const Piece *piece) {
    const Piece *before = piece - 1;
    if (opens(before) || is_sign(line, before) || is_label(line, before) || is_label(line, piece) ||
        is_any(piece, ") ] } , ; : ?"))
        return false;
    if (piece_is(piece, "...")) // the space in `1. ...` keeps the dots apart
        return !ends_operand(before) || before->text[strlen(before->text) - 1] == '.';
    if (piece_is(piece, "("))
        return !(before->role == ROLE_OPERAND && *before->text != '"') && !is_any(before, "? op");
    return !piece_is(piece, "[") || !ends_operand(before);
}

static BreakKind operator_break(const Line *line, const Piece *piece) {
    static const char *const OPERATORS[] = {
        [BREAK_ELSE] = "else", [BREAK_IF] = "if ->",     [BREAK_EITHER] = "|",
        [BREAK_OR] = "or",     [BREAK_AND] = "and",      [BREAK_COMPARISON] = "== != < <= > >= in",
        [BREAK_SUM] = "+ -",   [BREAK_PRODUCT] = "* / %"};
    for (BreakKind kind = BREAK_ELSE; kind <= BREAK_PRODUCT && !is_sign(line, piece); kind++)
        if (is_any(piece, OPERATORS[kind]))
            return kind;
    return BREAK_NEVER;
}

static bool is_test_signature(const Line *line, const Piece *piece) {
    return piece == line->first + 2 && piece_is(line->first, "test");
}

// A rule's stage, order and options stay together if they can.
static BreakKind clause_break(const Line *line, const Piece *piece) {
    if (piece->depth || !line->is_heading)
        return !piece->depth && is_any(piece, "where because") ? BREAK_CLAUSE : BREAK_NEVER;
    if (piece_is(line->first, "rule") && piece <= line->options && is_any(piece, "in before after with"))
        return piece_is(piece - 1, ")") ? BREAK_CLAUSE : BREAK_OPTION;
    bool starts_body = piece_is(line->first, "op") && piece_is(piece - 1, "=");
    bool starts_clause =
        is_any(piece, "before after with extends -> since where") || (piece_is(piece, "{") && opens(piece));
    return starts_body || starts_clause || is_test_signature(line, piece) ? BREAK_CLAUSE : BREAK_NEVER;
}

static void set_break(const Line *line, Piece *piece) {
    const Piece *before = piece - 1;
    bool follows_equals = !before->depth && is_any(before, "= =>") && !is_label(line, before);
    piece->hugs = follows_equals || opens(before) || is_test_signature(line, piece);
    if (is_any(piece, ") ] } ;"))
        piece->breaks = BREAK_NEVER;
    else if (clause_break(line, piece))
        piece->breaks = clause_break(line, piece);
    else if (piece_is(before, ",") || opens(before))
        piece->breaks = BREAK_COMMA;
    else
        piece->breaks = follows_equals ? BREAK_EQUALS : operator_break(line, piece);
}

// A shape of single words, and a named list of numbers, are written close: `T[B,S,8]`, `perm=[0,2,1]`.
static void close_up(const Line *line, Piece *open) {
    Piece *close = line->first + open->partner;
    if (open == line->first || !(ends_operand(open - 1) || is_label(line, open - 1)))
        return;
    bool takes_names = ends_operand(open - 1);
    for (const Piece *piece = open + 1; piece < close; piece++) {
        bool is_plain = piece->role == ROLE_OPERAND ? takes_names || isdigit((unsigned char)*piece->text)
                                                    : piece_is(piece, ",") || is_sign(line, piece);
        if (!is_plain)
            return;
    }
    for (Piece *piece = open + 1; piece < close; piece++)
        piece->after_space = false;
}

// Parameters that share a type stay together.
static void keep_binders(const Line *line, Piece *open) {
    bool is_bare = true;
    for (Piece *piece = open + 1; piece < line->first + open->partner; piece++) {
        if (piece->depth > 1)
            continue;
        if (piece_is(piece, ",") && is_bare && piece[1].breaks)
            piece[1].breaks = BREAK_SHARED_TYPE;
        is_bare = piece_is(piece, ",") || (is_bare && !piece_is(piece, ":"));
    }
}

// A last comma gives each item a line. `open` is a bracket, or the word that starts a list which ends with
// the statement.
static void spread_list(Piece *open, Piece *close, int depth) {
    if (!piece_is(close - 1, ","))
        return;
    open[1].breaks = BREAK_COMMA;
    for (Piece *piece = open + 1; piece < close; piece++)
        piece->starts_line |= piece->depth == depth && piece->breaks == BREAK_COMMA;
    close->ends_list = true;
}

static void arrange_lists(const Line *line) {
    Piece *start = line->first;
    bool in_signature = line->is_heading;
    for (Piece *piece = line->first; piece < line->end; piece++) {
        in_signature &= piece->depth || !is_any(piece, "= where with");
        start = !piece->depth && piece_is(piece, "where") ? piece : start;
        if (opens(piece) && piece_is(piece, "["))
            close_up(line, piece);
        if (opens(piece) && in_signature && !piece->depth)
            keep_binders(line, piece);
        if (opens(piece))
            spread_list(piece, line->first + piece->partner, piece->depth + 1);
    }
    if (piece_is(line->end - 1, ";") && line->end - start > 2 && !line->is_heading)
        spread_list(start, line->end - 1, 0);
}

void space_line(Arena *arena, Piece *first, Piece *end, bool is_heading) {
    Line line = {first, end, is_heading, end};
    pair_brackets(arena, &line);
    for (Piece *piece = first + 1; piece < end; piece++) {
        piece->after_space = wants_space(&line, piece);
        set_break(&line, piece);
    }
    arrange_lists(&line);
}
