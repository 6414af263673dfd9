// What surrounds a place in a document. It is read from the tokens, since the declaration that someone is
// typing seldom parses.
#pragma once

#include "compiler/lsp/lsp.h"

typedef struct {
    Arena *arena;
    const Document *document;
    Symbols symbols;
    const Token *first, *end; // of the declaration around it
    const Token *next; // the first that ends at the cursor or later, passing over a mark that ends there
} Cursor;

Cursor cursor_at(Arena *arena, const Document *document, size_t offset);
// The name or string under the cursor, or NULL.
const Token *word_at(const Cursor *cursor, size_t offset);
// NULL when there is none. Only an operator, a function or a pattern can be called.
const Symbol *find_symbol(const Cursor *cursor, const char *name, bool is_called);
// Those of the operator in whose brackets the cursor is.
Parameters parameters_at(const Cursor *cursor);

bool token_is(const Token *token, const char *text);
bool is_before(const Cursor *cursor, const Token *token, const char *text);
bool may_be_variable(const Cursor *cursor, const Token *token);
// Whether it is a parameter, or stands on the left of a definition.
bool is_bound_at(const Cursor *cursor, const Token *token);
