// Collects the targets, reads their options, and puts each after those that it names.
#include <ctype.h>
#include <stdlib.h>

#include "compiler/declare/declare.h"
#include "compiler/declare/order.h"

enum { OLDEST_TARGET_OPSET = 13, OLDEST_TARGET_IR = 7, LARGEST_IR = 99, MAX_TARGETS = 500 };

static TargetDecl *named_target(Program *program, const Expr *title) {
    const char *name = title_text(program, title);
    TargetDecl *target = name ? map_get_text(&program->target_names, name) : NULL;
    if (target || !name)
        return target;
    Suggestion suggestion = {.wanted = name};
    vec_each(known, &program->targets)
        suggestion_offer(&suggestion, (*known)->name);
    report_unknown(&program->diagnostics, title->span, "target", &suggestion);
    return NULL;
}

const TargetDecl *find_target(Program *program, const Expr *name) {
    const TargetDecl *target = named_target(program, name);
    if (!target || !target_is_hidden(target))
        return target;
    report(&program->diagnostics, name->span, "'%s' is a building block, which cannot be chosen", name->text);
    return NULL;
}

static bool is_spelled(const char *name, const char *spelling) {
    for (; *name && (*name == *spelling || (*spelling == '_' && !isalnum((unsigned char)*name))); name++)
        spelling++;
    return !*name && !*spelling;
}

const char *find_family(Program *program, const char *name, Span span) {
    Suggestion suggestion = {.wanted = name};
    const char *found = NULL;
    vec_each(target, &program->targets) {
        const char *names[] = {(*target)->name, (*target)->family};
        for (size_t i = 0; i < COUNT_OF(names) && names[i]; i++) {
            suggestion_offer(&suggestion, names[i]);
            if (text_equal(names[i], name) || (!found && is_spelled(names[i], name)))
                found = names[i];
        }
    }
    if (!found)
        report_unknown(&program->diagnostics, span, "target", &suggestion);
    return found ? found : name;
}

static int number_option(Program *program, const Decl *decl, const char *name, int least, int most) {
    const Expr *value = find_option(decl, name);
    if (value && value->kind == EXPR_INTEGER && value->integer >= least && value->integer <= most)
        return (int)value->integer;
    if (value)
        report(&program->diagnostics, value->span, "a target's %s is a whole number from %d to %d", name,
               least, most);
    return 0;
}

static const char *text_option(Program *program, const Decl *decl, const char *name) {
    const Expr *value = find_option(decl, name);
    return value ? title_text(program, value) : NULL;
}

static TargetDecl *new_target(Program *program, File *file, const Decl *decl) {
    check_options(
        program, decl,
        (const char *const[]){"opset", "ir", "lower", "portable", "family", "runtime", "release", NULL});
    const Expr *lower = find_option(decl, "lower");
    TargetDecl *target = NEW(program->arena, TargetDecl);
    *target = (TargetDecl){.decl = decl, .file = file, .name = decl->name->text};
    target->opset = number_option(program, decl, "opset", OLDEST_TARGET_OPSET, NEWEST_OPSET);
    target->ir = number_option(program, decl, "ir", OLDEST_TARGET_IR, LARGEST_IR);
    target->lowers = !lower || option_is(program, lower, "on", "off");
    target->family = text_option(program, decl, "family");
    target->runtime = text_option(program, decl, "runtime");
    target->release = text_option(program, decl, "release");
    return target;
}

// The library's are declared first.
static void declare_target(Program *program, File *file, const Decl *decl) {
    if (!title_text(program, decl->name))
        return;
    TargetDecl *target = new_target(program, file, decl),
               *known = map_get_text(&program->target_names, target->name);
    if (known && known->file->in_library == file->in_library) {
        report(&program->diagnostics, decl->name->span, "target '%s' is already declared at %s", target->name,
               span_place(program->arena, known->decl->span));
    } else if (program->targets.count == MAX_TARGETS) {
        report(&program->diagnostics, decl->name->span, "there are more than %d targets", MAX_TARGETS);
    } else {
        if ((target->original = known))
            known->replaced = true;
        *map_put_text(&program->target_names, target->name) = target;
        vec_push(program->arena, &program->targets, target);
    }
}

static void declare_side(Program *program, bool in_library) {
    Placements found = decls_of_kind(program, DECL_TARGET);
    vec_each(each, &found)
        if (each->file->in_library == in_library)
            declare_target(program, each->file, each->decl);
}

// Every rule set has these two, even without the library.
static void declare_missing(Program *program) {
    static const char TEXT[] = "// Standard operators.\ntarget onnx with lower=off {}\n"
                               "// Standard operators, and those of domains that name this target.\n"
                               "target ort with lower=off, family=ort {}\n";
    File *file = NEW(program->arena, File);
    *file = (File){.source = source_new(program->arena, "built-in", TEXT, strlen(TEXT)), .in_library = true};
    file->decls = parse_source(program->arena, file->source, &program->diagnostics);
    vec_each(decl, &file->decls)
        if (!map_get_text(&program->target_names, (*decl)->name->text))
            declare_target(program, file, *decl);
}

static void link_to(Program *program, const TargetDecl *target, Targets *links, const Expr *name) {
    TargetDecl *other = named_target(program, name);
    if (other)
        vec_push(program->arena, links, other == target && target->original ? target->original : other);
}

static void link_target(Program *program, TargetDecl *target) {
    vec_each(base, &target->decl->bases)
        link_to(program, target, &target->bases, *base);
    Exprs portable = option_items(program, find_option(target->decl, "portable"));
    vec_each(name, &portable)
        link_to(program, target, &target->portable, *name);
}

static bool leads_to(TargetDecl *from, const TargetDecl *to, int visit) {
    if (from == to || from->visit == visit)
        return from == to;
    from->visit = visit;
    bool found = false;
    vec_each(base, &from->bases)
        found = found || leads_to(*base, to, visit);
    vec_each(other, &from->portable)
        found = found || leads_to(*other, to, visit);
    return found;
}

// A user's replacement may build on a library target that builds on the one replaced, which that one then
// keeps.
static void keep_originals(Program *program, const TargetDecl *target, Targets *links) {
    vec_each(link, links)
        if (target->file->in_library && (*link)->original && leads_to(*link, target, ++program->visits))
            *link = (*link)->original;
}

static int compare_targets(const void *a, const void *b) {
    const TargetDecl *x = *(TargetDecl *const *)a, *y = *(TargetDecl *const *)b;
    return x->file->in_library != y->file->in_library ? y->file->in_library - x->file->in_library
                                                      : strcmp(x->name, y->name);
}

static void number_targets(Program *program) {
    for (size_t i = 0; i < program->targets.count; i++)
        program->targets.items[i]->rank = (int)i;
}

static void sort_targets(Program *program) {
    size_t count = program->targets.count;
    Edges edges = {0};
    vec_each(target, &program->targets) {
        vec_each(base, &(*target)->bases)
            vec_push(program->arena, &edges, (Edge){(*base)->rank, (*target)->rank});
        vec_each(other, &(*target)->portable)
            vec_push(program->arena, &edges, (Edge){(*other)->rank, (*target)->rank});
    }
    TargetDecl **by_name = arena_copy(program->arena, program->targets.items, count, sizeof(TargetDecl *));
    int *order = NEW_ARRAY(program->arena, int, count);
    int looping = order_by_edges(program->arena, (int)count, &edges, order);
    if (looping >= 0)
        report(&program->diagnostics, by_name[looping]->decl->name->span,
               "target '%s' leads back to itself through 'extends' or 'portable'", by_name[looping]->name);
    for (size_t i = 0; i < count && looping < 0; i++)
        program->targets.items[i] = by_name[order[i]];
    number_targets(program);
}

void declare_targets(Program *program) {
    declare_side(program, true);
    declare_missing(program);
    declare_side(program, false);
    qsort(program->targets.items, program->targets.count, sizeof(TargetDecl *), compare_targets);
    number_targets(program);
    vec_each(target, &program->targets)
        link_target(program, *target);
    vec_each(target, &program->targets) {
        keep_originals(program, *target, &(*target)->bases);
        keep_originals(program, *target, &(*target)->portable);
    }
    sort_targets(program);
}
