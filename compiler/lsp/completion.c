// What may be typed at the cursor: arguments, variables, symbols and keywords, in that order.
#include <ctype.h>

#include "compiler/lsp/cursor.h"

// The protocol's kinds of completion.
enum {
    ITEM_FUNCTION = 3,
    ITEM_FIELD = 5,
    ITEM_VARIABLE = 6,
    ITEM_CLASS = 7,
    ITEM_KEYWORD = 14,
    ITEM_REFERENCE = 18
};

typedef struct {
    const Cursor *cursor;
    json_t *items, *range; // the second is of what has been typed, dots and all
    Map offered;
} Offer;

// The client sorts by `sortText`, which keeps the order of offering.
static void offer(Offer *to, const char *label, int kind, const char *detail, const char *suffix) {
    Arena *arena = to->cursor->arena;
    const char *text = arena_printf(arena, "%s%s", label, suffix);
    if (!map_add_text(&to->offered, text))
        return;
    json_array_append_new(to->items, json_pack("{so si so ss s{sO so}}", "label", json_text(label), "kind",
                                               kind, "detail", json_text(detail), "sortText",
                                               arena_printf(arena, "%05zu", to->offered.count), "textEdit",
                                               "range", to->range, "newText", json_text(text)));
}

static void offer_symbols(Offer *to) {
    static const int KINDS[] = {[SYMBOL_OPERATOR] = ITEM_CLASS,
                                [SYMBOL_FUNCTION] = ITEM_FUNCTION,
                                [SYMBOL_PATTERN] = ITEM_FUNCTION,
                                [SYMBOL_OTHER] = ITEM_REFERENCE};
    Arena *arena = to->cursor->arena;
    for (SymbolKind kind = SYMBOL_OPERATOR; kind <= SYMBOL_OTHER; kind++)
        vec_each(symbol, &to->cursor->symbols) {
            if (symbol->kind != kind || (symbol->at && symbol->at->kind != EXPR_NAME))
                continue;
            const char *signature = signature_of(arena, symbol);
            offer(to, symbol->name, KINDS[kind], arena_strndup(arena, signature, strcspn(signature, "\n")),
                  "");
        }
}

static void offer_words(Offer *to) {
    static const char *const KEYWORDS[] = {
        "absent",  "after",  "assume", "because", "before",  "const",   "domain",    "else",      "expect",
        "extends", "import", "let",    "op",      "pattern", "private", "return",    "rewritten", "rule",
        "scalar",  "shared", "since",  "stage",   "target",  "test",    "unchanged", "where",     "with"};
    for (size_t i = 0; i < COUNT_OF(KEYWORDS); i++)
        offer(to, KEYWORDS[i], ITEM_KEYWORD, "", "");
    for (ClauseKind kind = CLAUSE_ONLY; kind <= CLAUSE_AVOID; kind++)
        offer(to, clause_word(kind), ITEM_KEYWORD, "in a target", "");
    for (ElemType elem = ELEM_FLOAT; elem < ELEM_COUNT; elem++)
        offer(to, elem_name(elem), ITEM_KEYWORD, "an element type", "");
}

static bool is_in_comment_or_string(const Source *source, size_t offset) {
    bool quoted = false;
    size_t line_start = source->line_starts.items[span_line((Span){source, offset, offset}) - 1];
    for (const char *c = source->text + line_start, *end = source->text + offset; c < end; c++) {
        if (!quoted && c[0] == '/' && c[1] == '/')
            return true;
        quoted ^= *c == '"';
        c += quoted && *c == '\\' && c + 1 < end;
    }
    return quoted;
}

static bool is_in_name(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '.';
}

json_t *completion(Arena *arena, const Document *document, size_t offset) {
    const Source *source = document->source;
    if (is_in_comment_or_string(source, offset))
        return json_array();
    size_t start = offset;
    while (start && is_in_name(source->text[start - 1]))
        start--;
    Cursor cursor = cursor_at(arena, document, start);
    Offer to = {&cursor, json_array(), range_of(document, (Span){source, start, offset}), {.arena = arena}};
    Parameters parameters = parameters_at(&cursor);
    vec_each(parameter, &parameters)
        offer(&to, parameter->name, ITEM_FIELD, parameter->declaration, "=");
    for (const Token *token = cursor.first; token < cursor.end; token++)
        if (token->span.start != start && may_be_variable(&cursor, token) && is_bound_at(&cursor, token))
            offer(&to, span_text(arena, token->span), ITEM_VARIABLE, "", "");
    offer_symbols(&to);
    offer_words(&to);
    json_decref(to.range);
    return to.items;
}
