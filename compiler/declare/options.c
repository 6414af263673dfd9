// What follows `with` in a declaration.
#include "compiler/declare/declare.h"

const Expr *find_option(const Decl *decl, const char *name) {
    vec_each(option, &decl->options)
        if ((*option)->label && text_equal((*option)->label->text, name))
            return *option;
    return NULL;
}

void check_options(Program *program, const Decl *decl, const char *const *known) {
    vec_each(option, &decl->options) {
        const Expr *label = (*option)->label;
        if (!label) {
            report(&program->diagnostics, (*option)->span, "an option is written name=value");
            continue;
        }
        Suggestion suggestion = {.wanted = label->text};
        for (const char *const *name = known; *name; name++)
            suggestion_offer(&suggestion, *name);
        if (!suggestion.best || !text_equal(suggestion.best, label->text))
            report_unknown(&program->diagnostics, label->span, "option", &suggestion);
    }
}

bool option_is(Program *program, const Expr *value, const char *yes, const char *no) {
    const char *word = value->kind == EXPR_NAME ? value->text : "";
    if (!text_equal(word, yes) && !text_equal(word, no))
        report(&program->diagnostics, value->span, "expected %s or %s", yes, no);
    return text_equal(word, yes);
}

Exprs option_items(Program *program, const Expr *value) {
    Exprs items = {0};
    if (value && value->kind == EXPR_LIST)
        return value->args;
    if (value)
        vec_push(program->arena, &items, (Expr *)value);
    return items;
}

const char *title_text(Program *program, const Expr *title) {
    if ((title->kind == EXPR_NAME || title->kind == EXPR_STRING) && *title->text)
        return title->text;
    report(&program->diagnostics, title->span,
           "expected a name, in double quotes if it has marks in it, as \"acme-1.2\" has");
    return NULL;
}
