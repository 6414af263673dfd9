// The prefixes that `domain` declares. A user's never change what one means in the library.
#include "compiler/declare/declare.h"

int version_in(Program *program, const Expr *version) {
    if (version->kind == EXPR_INTEGER && version->integer >= 1 && version->integer <= INT32_MAX)
        return (int)version->integer;
    report(&program->diagnostics, version->span, "a version is a whole number from 1");
    return 1;
}

static const char *owner_of(Program *program, const Decl *decl) {
    const Expr *target = find_option(decl, "target");
    const char *name = target ? title_text(program, target) : NULL;
    return name && !text_equal(name, "onnx") ? find_family(program, name, target->span) : NULL;
}

static bool same_domain(const Domain *a, const Domain *b) {
    return text_equal(a->name, b->name) && a->version == b->version &&
           text_equal_or_null(a->target, b->target);
}

static void note_owner(Program *program, const Domain *domain) {
    vec_each(known, &program->owned_domains)
        if (text_equal((*known)->name, domain->name) && text_equal((*known)->target, domain->target))
            return;
    vec_push(program->arena, &program->owned_domains, domain);
}

static void declare_domain(Program *program, const File *file, const Decl *decl) {
    check_options(program, decl, (const char *const[]){"version", "target", NULL});
    const Expr *version = find_option(decl, "version");
    Domain *domain = NEW(program->arena, Domain);
    *domain = (Domain){.name = decl->value->text, .target = owner_of(program, decl)};
    domain->version = version ? version_in(program, version) : 1;
    if (!*domain->name || text_equal(domain->name, "ai.onnx"))
        report(&program->diagnostics, decl->value->span, "the standard domain cannot be given new operators");
    void **known =
        map_put_text(file->in_library ? &program->library_domains : &program->own_domains, decl->name->text);
    if (*known && !same_domain(*known, domain))
        report(&program->diagnostics, decl->name->span, "'%s' is already another domain", decl->name->text);
    *known = domain;
    if (domain->target)
        note_owner(program, domain);
}

void declare_domains(Program *program) {
    Placements found = decls_of_kind(program, DECL_DOMAIN);
    vec_each(each, &found)
        declare_domain(program, each->file, each->decl);
}

// A prefix that no `domain` declares is the domain's own name.
Domain domain_of(Program *program, const File *file, const char *qualified) {
    const char *prefix =
        arena_strndup(program->arena, qualified, (size_t)(strrchr(qualified, '.') - qualified));
    const Domain *known = file->in_library ? NULL : map_get_text(&program->own_domains, prefix);
    known = known ? known : map_get_text(&program->library_domains, prefix);
    return known ? *known
                 : (Domain){.name = prefix, .version = 1, .internal = text_equal(prefix, "internal")};
}
