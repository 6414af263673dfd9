#include "compiler/lsp/cursor.h"

#include <ctype.h>

bool token_is(const Token *token, const char *text) {
    size_t length = token->span.end - token->span.start;
    return length == strlen(text) && !memcmp(token->span.source->text + token->span.start, text, length);
}

static bool is_name(const Token *token) {
    char first = token->span.source->text[token->span.start];
    return token->role == ROLE_OPERAND && (isalpha((unsigned char)first) || first == '_');
}

bool is_before(const Cursor *cursor, const Token *token, const char *text) {
    return token + 1 < cursor->end && token_is(token + 1, text);
}

static bool starts_declaration(const Token *token, const Token *end) {
    return token->role == ROLE_KEYWORD &&
           (token_is(token, "rule") || token_is(token, "pattern") || token_is(token, "test") ||
            token_is(token, "target") || (token_is(token, "op") && token + 1 < end && is_name(token + 1)));
}

Cursor cursor_at(Arena *arena, const Document *document, size_t offset) {
    static const Token NONE[1];
    const Token *token = document->tokens.count ? document->tokens.items : NONE,
                *end = token + document->tokens.count;
    Cursor cursor = {arena, document, symbols_of(arena, document), token, end, token};
    for (; token < end && token->span.end < offset + (token->role == ROLE_MARK); token++)
        cursor.first = starts_declaration(token, end) ? token : cursor.first;
    cursor.next = token;
    while (token < end && (token == cursor.next || !starts_declaration(token, end)))
        token++;
    cursor.end = token;
    return cursor;
}

const Token *word_at(const Cursor *cursor, size_t offset) {
    const Token *token = cursor->next;
    return token < cursor->end && token->span.start <= offset && token->role == ROLE_OPERAND ? token : NULL;
}

const Symbol *find_symbol(const Cursor *cursor, const char *name, bool is_called) {
    vec_each(symbol, &cursor->symbols)
        if (text_equal(symbol->name, name) && !(is_called && symbol->kind == SYMBOL_OTHER))
            return symbol;
    return NULL;
}

Parameters parameters_at(const Cursor *cursor) {
    const Token *token = cursor->next;
    for (int open = 0; open <= 0 && token > cursor->first && !token_is(token - 1, ";");) {
        token--;
        open += token_is(token, "(") + token_is(token, "[") - token_is(token, ")") - token_is(token, "]");
    }
    bool is_call = token > cursor->first && token < cursor->next && token_is(token, "(");
    token -= is_call && token - 1 > cursor->first && token_is(token - 1, "?");
    const Symbol *op = is_call ? find_symbol(cursor, span_text(cursor->arena, token[-1].span), true) : NULL;
    return op && op->kind == SYMBOL_OPERATOR ? parameters_of(cursor->arena, op) : (Parameters){0};
}

// Whether it follows a keyword that takes the name of a declaration.
static bool names_a_declaration(const Cursor *cursor, const Token *token) {
    static const char *const KEYWORDS[] = {"rule",  "pattern", "op",    "target", "before",
                                           "after", "extends", "stage", "assume", "domain"};
    if (token == cursor->first || token[-1].role != ROLE_KEYWORD)
        return false;
    for (size_t i = 0; i < COUNT_OF(KEYWORDS); i++)
        if (token_is(token - 1, KEYWORDS[i]))
            return true;
    return false;
}

bool may_be_variable(const Cursor *cursor, const Token *token) {
    return is_name(token) && !is_before(cursor, token, "(") && !names_a_declaration(cursor, token);
}

bool is_bound_at(const Cursor *cursor, const Token *token) {
    const Token *start = token;
    while (start > cursor->first &&
           (token_is(start - 1, ",") || token_is(start - 1, "?") || is_name(start - 1)))
        start--;
    bool in_heading = true;
    for (const Token *each = cursor->first; each < token; each++)
        in_heading &= !token_is(each, ")");
    return in_heading || token_is(start - 1, "let") || token_is(start - 1, ";") || token_is(start - 1, "{");
}
