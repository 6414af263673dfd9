// Finds a rule that can never fire, because an earlier one of its stage takes everything that it matches.
// Only plain cases are recognized: there are no false alarms, and guards make the general case undecidable.
#include "compiler/ir/terms.h"

// What a variable of the earlier rule stands for in the later one.
typedef struct {
    const Variable *variable;
    const Term *term;
} Pairing;

typedef struct {
    Arena *arena;
    Vec(Pairing) pairings;
    int budget;
} Comparison;

static bool same_text(Span a, Span b) {
    return a.end - a.start == b.end - b.start &&
           !memcmp(a.source->text + a.start, b.source->text + b.start, a.end - a.start);
}

static bool covers(Comparison *comparison, const Term *wide, const Term *narrow);

static bool pairs_with(Comparison *comparison, const Variable *variable, const Term *term) {
    vec_each(known, &comparison->pairings)
        if (known->variable == variable)
            return term->kind == TERM_VARIABLE && known->term->kind == TERM_VARIABLE &&
                   known->term->variable == term->variable;
    vec_push(comparison->arena, &comparison->pairings, (Pairing){variable, term});
    return true;
}

// The rule's types must be the same ones, on variables of the same names, unless they say nothing.
static bool type_covers(const Variable *wide, const Term *narrow) {
    const TensorType *type = wide->type,
                     *other = narrow->kind == TERM_VARIABLE ? narrow->variable->type : NULL;
    if (!type || (!type->constant && !type->elem && !type->dims))
        return true;
    return other && same_text(type->span, other->span);
}

static bool variable_covers(Comparison *comparison, const Variable *wide, const Term *narrow) {
    const Variable *other = narrow->kind == TERM_VARIABLE ? narrow->variable : NULL;
    if (wide->list || (other && other->optional != wide->optional) || !type_covers(wide, narrow) ||
        !pairs_with(comparison, wide, narrow))
        return false;
    if (wide->definition)
        return wide->definition->names.count == 1 && covers(comparison, wide->definition->value, narrow);
    return narrow->kind != TERM_WILDCARD && narrow->kind != TERM_REPEAT &&
           (wide->sort == narrow->sort || (wide->sort == SORT_TENSOR && narrow->kind == TERM_NUMBER));
}

static bool same_number(const Term *a, const Term *b) {
    double x, y;
    return term_number(a, &x) && term_number(b, &y) && x == y;
}

static bool parts_cover(Comparison *comparison, const Term *wide, const Term *narrow) {
    if (wide->args.count != narrow->args.count || !wide->coefficient != !narrow->coefficient)
        return false;
    for (size_t i = 0; i < wide->args.count; i++) {
        const Term *a = wide->args.items[i], *b = narrow->args.items[i];
        if (a->divides != b->divides || !text_equal(a->label ? a->label : "", b->label ? b->label : "") ||
            !covers(comparison, a, b))
            return false;
    }
    return !wide->coefficient || covers(comparison, wide->coefficient, narrow->coefficient);
}

static bool covers(Comparison *comparison, const Term *wide, const Term *narrow) {
    if (--comparison->budget < 0)
        return false;
    if (wide->kind == TERM_WILDCARD)
        return narrow->kind != TERM_REPEAT;
    if (wide->kind == TERM_VARIABLE)
        return variable_covers(comparison, wide->variable, narrow);
    if (narrow->kind == TERM_VARIABLE && term_inner(narrow) && narrow->variable->definition->names.count == 1)
        return covers(comparison, wide, term_inner(narrow));
    if (wide->kind != narrow->kind)
        return false;
    switch (wide->kind) {
    case TERM_LITERAL:
        return text_equal(wide->code, narrow->code);
    case TERM_BUILTIN:
        return same_number(wide, narrow);
    case TERM_NUMBER:
        return wide->number == narrow->number && same_number(wide->args.items[0], narrow->args.items[0]);
    case TERM_OP:
        return !wide->variable && !narrow->variable && wide->ops.items[0] == narrow->ops.items[0] &&
               wide->optional == narrow->optional && parts_cover(comparison, wide, narrow);
    case TERM_CHAIN:
        return wide->product == narrow->product && parts_cover(comparison, wide, narrow);
    case TERM_LIST:
    case TERM_EITHER:
        return parts_cover(comparison, wide, narrow);
    default:
        return false;
    }
}

enum { OLDEST_COMMON_OPSET = 13 };

// Whether a replacement can be built for every target and usual opset.
static bool is_always_available(const Term *term) {
    const Op *op = term->kind == TERM_OP ? term->ops.items[0] : NULL;
    if (op && op->declared && (op->declared->limits || op->declared->domain.target))
        return false;
    if ((op && !op->declared && op->versions->since > OLDEST_COMMON_OPSET) ||
        (term->variable && (term->variable->is_let || term->variable->implicit)))
        return false;
    vec_each(arg, &term->args)
        if (!is_always_available(*arg))
            return false;
    return true;
}

static bool always_fires(const RuleDecl *rule) {
    if (!rule->enabled || rule->stage == IN_LOWERING || rule->block.guards.count || rule->roots.count > 1)
        return false;
    vec_each(arm, &rule->arms)
        if (!arm->condition && arm->outputs.count == 1 && is_always_available(arm->values.items[0]))
            return true;
    return false;
}

// A rule that also replaces inner values can fire where the other is refused for their readers.
static bool replaces_only_its_root(const RuleDecl *rule) {
    vec_each(arm, &rule->arms)
        if (arm->outputs.count > 1)
            return false;
    return true;
}

static bool hides(Comparison *comparison, const RuleDecl *earlier, const RuleDecl *later) {
    Variable *wide = earlier->roots.items[0]->names.items[0], *narrow = later->roots.items[0]->names.items[0];
    comparison->pairings.count = 0;
    comparison->budget = 1000;
    return variable_covers(comparison, wide,
                           &(Term){.kind = TERM_VARIABLE, .variable = narrow, .sort = SORT_TENSOR});
}

void find_hidden_rules(Program *program) {
    Comparison comparison = {.arena = program->arena};
    for (size_t i = 0; i < program->rules.count; i++) {
        const RuleDecl *earlier = program->rules.items[i];
        bool fires = always_fires(earlier);
        for (size_t j = i + 1; fires && j < program->rules.count; j++) {
            const RuleDecl *later = program->rules.items[j];
            // Hiding a rule of the library is how a user overrides it; and the library may grow to hide
            // theirs.
            if (later->stage == earlier->stage && later->file->in_library == earlier->file->in_library &&
                replaces_only_its_root(later) && hides(&comparison, earlier, later))
                report(&program->diagnostics, later->decl->name->span,
                       "rule '%s' never fires: '%s' (%s:%d) is tried first and matches all that it does; add "
                       "'before %s'",
                       later->name, earlier->name, earlier->file->source->name,
                       span_line(earlier->decl->span), earlier->name);
        }
    }
}
