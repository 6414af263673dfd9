// A file as the formatter sees it: tokens, each with what may stand before it.
#pragma once

#include "dsl/ast.h"

// The places at which a line may break, from the most welcome to the least.
typedef enum {
    BREAK_NEVER,
    BREAK_CLAUSE, // before `->`, `where` and the like in a heading
    BREAK_OPTION, // within a rule's `in`, `before`, `after` and `with`
    BREAK_EQUALS,
    BREAK_COMMA,
    BREAK_ELSE,
    BREAK_IF,
    BREAK_EITHER,
    BREAK_OR,
    BREAK_AND,
    BREAK_COMPARISON,
    BREAK_SUM,
    BREAK_PRODUCT,
    BREAK_SHARED_TYPE, // in `a, b: T`
} BreakKind;

typedef struct {
    const char *text;
    bool after_blank; // a blank line is above it
} Comment;

typedef struct {
    TokenRole role;
    const char *text; // "" for the end of the file
    Vec(Comment) above;
    const char *beside; // the comment that ends its line, or NULL
    bool after_blank;   // a blank line is between it and what is above

    // Set by space_line:
    int depth;      // of the brackets around it
    size_t partner; // of a bracket: the index in its line of the one that closes or opens it
    bool after_space;
    BreakKind breaks; // before it
    bool hugs;        // if its part is too long even for a line of its own, that starts on the present line
    bool starts_line, ends_list; // in a list that ends with a comma, which has a line for each item
} Piece;

typedef Vec(Piece) Pieces;

static inline bool piece_is(const Piece *piece, const char *text) {
    return piece->role != ROLE_OPERAND && text_equal(piece->text, text);
}

// spacing.c
// Decides on the spaces and breaks of one statement, or of a declaration up to its body.
void space_line(Arena *arena, Piece *first, Piece *end, bool is_heading);

// wrap.c
// Adds the same to `text`, from the start of a line to its end. The comments above `first` are left out.
void wrap_line(Text *text, const Piece *first, const Piece *end, int indent);
