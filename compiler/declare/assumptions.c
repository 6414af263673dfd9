// Collects the `assume` declarations.
#include "compiler/declare/declare.h"

static const char *with_hyphens(Arena *arena, const char *name) {
    char *spelling = arena_strdup(arena, name);
    for (char *c = spelling; (c = strchr(c, '_'));)
        *c = '-';
    return spelling;
}

AssumptionDecl *find_assumption(Program *program, const char *name) {
    const char *spelling = with_hyphens(program->arena, name);
    vec_each(known, &program->assumptions)
        if (text_equal(known->name, spelling))
            return known;
    return NULL;
}

AssumptionDecl *use_assumption(Program *program, const char *name) {
    AssumptionDecl *known = find_assumption(program, name);
    if (known)
        return known;
    vec_push(program->arena, &program->assumptions,
             (AssumptionDecl){.name = with_hyphens(program->arena, name)});
    return &vec_last(&program->assumptions);
}

static void declare_assumption(Program *program, const File *file, const Decl *decl) {
    check_options(program, decl, (const char *const[]){"default", NULL});
    const Expr *option = find_option(decl, "default");
    bool granted = option && option_is(program, option, "on", "off");
    AssumptionDecl *known = use_assumption(program, decl->name->text);
    if (known->decl && known->file->in_library == file->in_library)
        report(&program->diagnostics, decl->name->span, "assumption '%s' is already declared at %s",
               decl->name->text, span_place(program->arena, known->decl->span));
    else
        *known = (AssumptionDecl){known->name, decl, file, granted};
}

void declare_assumptions(Program *program) {
    Placements found = decls_of_kind(program, DECL_ASSUME);
    vec_each(each, &found)
        declare_assumption(program, each->file, each->decl);
}
