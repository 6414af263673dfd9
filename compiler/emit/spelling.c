#include "compiler/emit/spelling.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

const char *c_string(Arena *arena, const char *text) {
    if (!text)
        return "NULL";
    char *literal = arena_alloc(arena, 4 * strlen(text) + 3, 1), *next = literal;
    *next++ = '"';
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (*c < ' ' || *c > '~') {
            next += snprintf(next, 5, "\\%03o", *c);
            continue;
        }
        if (*c == '"' || *c == '\\' || (*c == '?' && next[-1] == '?')) // two would start a trigraph
            *next++ = '\\';
        *next++ = (char)*c;
    }
    *next = '"';
    return literal;
}

const char *c_double(Arena *arena, double value) {
    if (isnan(value))
        return "NAN";
    if (isinf(value))
        return value > 0 ? "INFINITY" : "-INFINITY";
    const char *brief = arena_printf(arena, "%.15g", value);
    return strtod(brief, NULL) == value ? brief : arena_printf(arena, "%.17g", value);
}

const char *c_bool(bool value) {
    return value ? "true" : "false";
}

const char *c_upper(Arena *arena, const char *word) {
    char *upper = arena_strdup(arena, word);
    for (char *c = upper; *c; c++)
        *c = (char)toupper((unsigned char)*c);
    return upper;
}

// A dot before a letter becomes `_`, and any other mark `_0` and its code, so that no two names become the
// same.
static const char *symbol_of(Arena *arena, const char *prefix, const char *name) {
    Text symbol = {.arena = arena};
    text_add(&symbol, "%s", prefix);
    for (const unsigned char *c = (const unsigned char *)name; *c; c++)
        if (*c == '.' && isascii(c[1]) && isalpha(c[1]))
            text_add(&symbol, "_");
        else
            text_add(&symbol, isascii(*c) && isalnum(*c) ? "%c" : "_0%02x", *c);
    return text_string(&symbol);
}

const char *op_symbol(Arena *arena, const Op *op) {
    return symbol_of(arena, !op->declared || op->declared->file->in_library ? "OP_" : "OWN_", op->name);
}

const char *rule_symbol(Arena *arena, const RuleDecl *rule) {
    const char *owner = rule->file->in_library ? "" : "own_";
    return rule->whole ? symbol_of(arena, arena_printf(arena, "%scase_", owner), rule->name)
                       : arena_printf(arena, "%srule_%s", owner, rule->name);
}

const char *target_symbol(Arena *arena, const TargetDecl *target) {
    return symbol_of(arena, target->file->in_library ? "target_" : "own_target_", target->name);
}

void emit_text_field(Text *c, const char *field, const char *text) {
    if (text)
        text_add(c, " .%s = %s,", field, c_string(c->arena, text));
}

void emit_number_field(Text *c, const char *field, int number) {
    if (number)
        text_add(c, " .%s = %d,", field, number);
}

// With nothing that could continue the line or end it early.
void emit_comment(Text *c, const char *indent, const char *text, size_t length) {
    char *safe = arena_strndup(c->arena, text, length);
    for (char *at = safe; *at; at++)
        if (*at == '\\' || (*at == '?' && at[1] == '?') || (*at != '\t' && (*at < ' ' || *at > '~')))
            *at = '.';
    text_add(c, "%s//%s%s\n", indent, *safe ? " " : "", safe);
}

void emit_quote(Text *c, Span span) {
    for (size_t at = span.start; at < span.end;) {
        size_t length = strcspn(span.source->text + at, "\n");
        length = at + length < span.end ? length : span.end - at;
        emit_comment(c, "", span.source->text + at, length);
        at += length + 1;
    }
}
