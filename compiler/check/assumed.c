// Warns of assumptions that a user of the optimizer could learn nothing about.
#include <ctype.h>

#include "compiler/check/check.h"
#include "compiler/declare/declare.h"
#include "dsl/walk.h"

static void check_use(void *context, const Expr *expr) {
    Program *program = context;
    enum { PREFIX = sizeof "assume." - 1 };
    if (expr->kind != EXPR_NAME ||
        (strncmp(expr->text, "assume.", PREFIX) != 0 && strncmp(expr->text, "option.", PREFIX) != 0))
        return;
    const char *name = expr->text + PREFIX;
    const AssumptionDecl *used = find_assumption(program, name);
    // In a target's list, a domain may have such a prefix.
    if (used ? used->decl != NULL : *name == '*' || isupper((unsigned char)*name))
        return;
    Suggestion suggestion = {.wanted = name};
    vec_each(known, &program->assumptions)
        if (known->decl)
            suggestion_offer(&suggestion, known->decl->name->text);
    const char *cure =
        suggestion.best
            ? arena_printf(program->arena, "did you mean '%s'?", suggestion.best)
            : arena_printf(program->arena, "add 'assume %s;' under a comment that says what it means", name);
    warn(&program->diagnostics, expr->span, "assumption '%s' is not declared; %s", name, cure);
}

void check_assumptions(Program *program) {
    vec_each(file, &program->files)
        for (size_t i = 0; wants_warnings(*file) && i < (*file)->decls.count; i++) {
            const Decl *decl = (*file)->decls.items[i];
            if (decl->kind == DECL_ASSUME && !*span_comment(program->arena, decl->span))
                warn(&program->diagnostics, decl->name->span,
                     "assumption '%s' has no comment above it to say what is taken for granted",
                     decl->name->text);
            walk_decl(decl, check_use, program);
        }
}
