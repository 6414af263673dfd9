// Warns of two rules of one stage that can match at the same node, where only their names decide which fires.
#include "compiler/check/check.h"
#include "compiler/check/unify.h"
#include "compiler/declare/priority.h"

// For all pairs together, of which thousands of rules make millions.
enum { MAX_STEPS = 10000000 };

// The manual puts a user's lowering before the library's.
static bool could_be_ordered(const RuleDecl *earlier, const RuleDecl *later) {
    return earlier->stage == later->stage &&
           (earlier->stage != IN_LOWERING || earlier->file->in_library == later->file->in_library);
}

// The warning goes to the later rule, unless only the other is the user's to change.
static void warn_of_overlap(Program *program, const RuleDecl *earlier, const RuleDecl *later) {
    bool at_later = wants_warnings(later->file) && later->file->in_library <= earlier->file->in_library;
    const RuleDecl *own = at_later ? later : earlier, *other = at_later ? earlier : later;
    warn(&program->diagnostics, own->decl->name->span,
         "rules '%s' and '%s' (%s) can match at the same node, and no order is stated; add '%s %s' to keep "
         "the present one, or '%s %s'",
         own->name, other->name, span_place(program->arena, other->decl->span), at_later ? "after" : "before",
         other->name, at_later ? "before" : "after", other->name);
}

// The nearest rival comes first: once that order is stated, it may imply those of the rest.
static void find_rivals(Program *program, Arena *scratch, Precedence *precedence, const RuleDecl *later,
                        int *steps) {
    for (int rank = later->rank;
         rank-- && *steps < MAX_STEPS && !has_enough_warnings(&program->diagnostics);) {
        const RuleDecl *earlier = program->rules.items[rank];
        if (!could_be_ordered(earlier, later) ||
            !(wants_warnings(earlier->file) || wants_warnings(later->file)))
            continue;
        arena_reset(scratch);
        if (rules_overlap(scratch, earlier, later, steps) && state_order(precedence, earlier, later))
            warn_of_overlap(program, earlier, later);
    }
}

void find_overlaps(Program *program) {
    Arena *scratch = arena_new(program->arena);
    Precedence *precedence = stated_precedence(program);
    int steps = 0;
    vec_each(rule, &program->rules)
        find_rivals(program, scratch, precedence, *rule, &steps);
    arena_free(scratch);
}
