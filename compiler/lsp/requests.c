// Hover, definition, completion and formatting. What is at the cursor is read from the tokens, since the
// declaration that someone is typing seldom parses.
#include <ctype.h>

#include "compiler/lsp/lsp.h"
#include "dsl/format.h"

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
    Arena *arena;
    const Document *document;
    Symbols symbols;
    const Token *first, *end; // of the declaration around it
    const Token *next; // the first that ends at the cursor or later, passing over a mark that ends there
} Cursor;

static bool token_is(const Token *token, const char *text) {
    size_t length = token->span.end - token->span.start;
    return length == strlen(text) && !memcmp(token->span.source->text + token->span.start, text, length);
}

static bool is_name(const Token *token) {
    char first = token->span.source->text[token->span.start];
    return token->role == ROLE_OPERAND && (isalpha((unsigned char)first) || first == '_');
}

static bool is_before(const Cursor *cursor, const Token *token, const char *text) {
    return token + 1 < cursor->end && token_is(token + 1, text);
}

static bool starts_declaration(const Token *token, const Token *end) {
    return token->role == ROLE_KEYWORD &&
           (token_is(token, "rule") || token_is(token, "pattern") || token_is(token, "test") ||
            token_is(token, "target") || (token_is(token, "op") && token + 1 < end && is_name(token + 1)));
}

static Cursor cursor_at(Arena *arena, const Document *document, size_t offset) {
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

// The name or string under the cursor, or NULL.
static const Token *word_at(const Cursor *cursor, size_t offset) {
    const Token *token = cursor->next;
    return token < cursor->end && token->span.start <= offset && token->role == ROLE_OPERAND ? token : NULL;
}

static const Symbol *find_symbol(const Cursor *cursor, const char *name, bool is_called) {
    vec_each(symbol, &cursor->symbols)
        if (text_equal(symbol->name, name) && !(is_called && symbol->kind == SYMBOL_OTHER))
            return symbol;
    return NULL;
}

// Those of the operator in whose brackets the cursor is.
static Parameters parameters_at(const Cursor *cursor) {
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

// ---- What a word means

typedef struct {
    const char *text; // for a hover; NULL if the word means nothing known
    Span declared;    // without a source if there is no such place
} Meaning;

static Meaning meaning_of_symbol(const Cursor *cursor, const Symbol *symbol) {
    const char *description = description_of(cursor->arena, symbol);
    return (Meaning){arena_printf(cursor->arena, "%s%s%s", description, *description ? "\n\n" : "",
                                  signature_of(cursor->arena, symbol)),
                     symbol->at ? symbol->at->span : (Span){0}};
}

static Meaning meaning_of_label(const Cursor *cursor, const char *name) {
    Parameters parameters = parameters_at(cursor);
    vec_each(parameter, &parameters)
        if (text_equal(parameter->name, name))
            return (Meaning){parameter->declaration, parameter->span};
    return (Meaning){0};
}

static Meaning meaning_of_import(const Cursor *cursor, const Token *word) {
    vec_each(import, &cursor->document->file->imports)
        if (import->name.start == word->span.start)
            return (Meaning){import->file->source->path, {import->file->source, 0, 0}};
    return (Meaning){0};
}

// A variable is declared where its declaration first names it. What follows these words is no variable.
static bool may_be_variable(const Cursor *cursor, const Token *token) {
    static const char *const BEFORE_OTHERS[] = {"rule",  "pattern", "op",    "target", "before",
                                                "after", "extends", "stage", "assume", "domain"};
    for (size_t i = 0; token > cursor->first && token[-1].role == ROLE_KEYWORD && i < COUNT_OF(BEFORE_OTHERS);
         i++)
        if (token_is(token - 1, BEFORE_OTHERS[i]))
            return false;
    return is_name(token) && !is_before(cursor, token, "(");
}

static const Token *first_mention(const Cursor *cursor, const char *name) {
    for (const Token *token = cursor->first; token < cursor->end; token++)
        if (token_is(token, name) && may_be_variable(cursor, token))
            return token;
    return NULL;
}

// Whether it is a parameter, or stands on the left of a definition.
static bool is_bound_at(const Cursor *cursor, const Token *token) {
    const Token *start = token;
    while (start > cursor->first &&
           (token_is(start - 1, ",") || token_is(start - 1, "?") || is_name(start - 1)))
        start--;
    bool in_heading = true;
    for (const Token *each = cursor->first; each < token; each++)
        in_heading &= !token_is(each, ")");
    return in_heading || token_is(start - 1, "let") || token_is(start - 1, ";") || token_is(start - 1, "{");
}

static Meaning meaning_at(const Cursor *cursor, const Token *word) {
    Arena *arena = cursor->arena;
    const char *name = span_text(arena, word->span);
    if (*name == '"' && word > cursor->document->tokens.items && token_is(word - 1, "import"))
        return meaning_of_import(cursor, word);
    if (is_before(cursor, word, "=") && meaning_of_label(cursor, name).text)
        return meaning_of_label(cursor, name);
    name = *name == '"' ? arena_strndup(arena, name + 1, strlen(name) - 2) : name;
    bool is_own_name =
        word == cursor->first + 1 && !token_is(cursor->first, "op") && !token_is(cursor->first, "pattern");
    const Token *mention = is_own_name ? NULL : first_mention(cursor, name);
    vec_each(symbol, &cursor->symbols)
        if (is_own_name && symbol->kind == SYMBOL_OTHER && text_equal(symbol->name, name))
            return meaning_of_symbol(cursor, symbol);
    const Symbol *symbol =
        find_symbol(cursor, name, is_before(cursor, word, "(") || is_before(cursor, word, "?"));
    if (symbol && !(mention && is_bound_at(cursor, mention) && symbol->kind != SYMBOL_OPERATOR))
        return meaning_of_symbol(cursor, symbol);
    const char *line = mention ? span_line_text(arena, mention->span) : NULL;
    return mention ? (Meaning){line + strspn(line, " \t"), mention->span} : (Meaning){0};
}

json_t *hover(Arena *arena, const Document *document, size_t offset) {
    Cursor cursor = cursor_at(arena, document, offset);
    const Token *word = word_at(&cursor, offset);
    const char *text = word ? meaning_at(&cursor, word).text : NULL;
    return text ? json_pack("{s{ss so} so}", "contents", "kind", "plaintext", "value", json_text(text),
                            "range", range_of(document, word->span))
                : NULL;
}

json_t *definition(Arena *arena, const Document *document, size_t offset) {
    Cursor cursor = cursor_at(arena, document, offset);
    const Token *word = word_at(&cursor, offset);
    Span declared = word ? meaning_at(&cursor, word).declared : (Span){0};
    return declared.source ? location_of(document, declared) : NULL;
}

// ---- Completion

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
        "absent", "assume", "const",  "domain", "expect", "import", "let",  "op",    "pattern", "private",
        "return", "rule",   "scalar", "shared", "stage",  "target", "test", "where", "with"};
    for (size_t i = 0; i < COUNT_OF(KEYWORDS); i++)
        offer(to, KEYWORDS[i], ITEM_KEYWORD, "", "");
    for (ElemType elem = ELEM_FLOAT; elem < ELEM_COUNT; elem++)
        offer(to, elem_name(elem), ITEM_KEYWORD, "an element type", "");
}

// It is if the line so far ends within a comment or a string.
static bool is_in_text(const Source *source, size_t offset) {
    bool quoted = false;
    const char *end = source->text + offset;
    for (const char *c =
             source->text + source->line_starts.items[span_line((Span){source, offset, offset}) - 1];
         c < end; c++) {
        if (!quoted && c[0] == '/' && c[1] == '/')
            return true;
        quoted ^= *c == '"';
        c += quoted && *c == '\\' && c + 1 < end;
    }
    return quoted;
}

json_t *completion(Arena *arena, const Document *document, size_t offset) {
    const Source *source = document->source;
    if (is_in_text(source, offset))
        return json_array();
    size_t start = offset;
    while (start && (isalnum((unsigned char)source->text[start - 1]) || source->text[start - 1] == '_' ||
                     source->text[start - 1] == '.'))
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

// ---- Formatting

json_t *formatting(Arena *arena, const Document *document, size_t offset) {
    (void)offset;
    const Source *source = document->source;
    const char *text = format_source(arena, source, &(Diagnostics){.arena = arena, .muted = true});
    if (!text || text_equal(text, source->text))
        return text ? json_array() : NULL;
    return json_pack("[{so so}]", "range", range_of(document, (Span){source, 0, source->length}), "newText",
                     json_text(text));
}
