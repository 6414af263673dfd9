// Hover and definition: what the word at the cursor stands for.
#include "compiler/lsp/cursor.h"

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

// A variable is declared where its declaration first names it.
static const Token *first_mention(const Cursor *cursor, const char *name) {
    for (const Token *token = cursor->first; token < cursor->end; token++)
        if (token_is(token, name) && may_be_variable(cursor, token))
            return token;
    return NULL;
}

// After `rule`, `test` or `target`. Such a name may also be that of a pattern or a variable.
static bool is_title(const Cursor *cursor, const Token *word) {
    return word == cursor->first + 1 && !token_is(cursor->first, "op") && !token_is(cursor->first, "pattern");
}

static const Symbol *symbol_at(const Cursor *cursor, const Token *word, const char *name) {
    if (is_title(cursor, word))
        vec_each(symbol, &cursor->symbols)
            if (symbol->kind == SYMBOL_OTHER && text_equal(symbol->name, name))
                return symbol;
    return find_symbol(cursor, name, is_before(cursor, word, "(") || is_before(cursor, word, "?"));
}

// A variable that the declaration binds hides any symbol but an operator.
static Meaning meaning_of_name(const Cursor *cursor, const Token *word, const char *name) {
    const Token *mention = is_title(cursor, word) ? NULL : first_mention(cursor, name);
    const Symbol *symbol = symbol_at(cursor, word, name);
    if (symbol && (symbol->kind == SYMBOL_OPERATOR || !mention || !is_bound_at(cursor, mention)))
        return meaning_of_symbol(cursor, symbol);
    if (!mention)
        return (Meaning){0};
    const char *line = span_line_text(cursor->arena, mention->span);
    return (Meaning){line + strspn(line, " \t"), mention->span};
}

static Meaning meaning_at(const Cursor *cursor, const Token *word) {
    const char *text = span_text(cursor->arena, word->span);
    bool is_string = *text == '"';
    if (is_string && word > cursor->document->tokens.items && token_is(word - 1, "import"))
        return meaning_of_import(cursor, word);
    Meaning label = is_before(cursor, word, "=") ? meaning_of_label(cursor, text) : (Meaning){0};
    if (label.text)
        return label;
    return meaning_of_name(cursor, word,
                           is_string ? arena_strndup(cursor->arena, text + 1, strlen(text) - 2) : text);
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
