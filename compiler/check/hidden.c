// Finds a rule that can never fire: wherever it could, an earlier one of its stage is sure to fire first.
//
// That takes two proofs. The earlier pattern must match all that the later one does. And the earlier rule
// must have an arm that is legal there, whatever the target, the shapes and the other readers of the values.
// Only plain cases are proved, and the rest are taken to be fine.
#include "compiler/check/check.h"
#include "ops/traits.h"

// What a variable of the earlier rule stands for in the later one.
typedef struct {
    const Variable *variable;
    const Term *term;
} Pairing;

typedef struct {
    Arena *arena;
    Vec(Pairing) pairings;
    int budget;
    int nodes, depth; // of the earlier pattern: met so far, and above the term being compared
    int shallowest;   // the least depth at which the later pattern goes on below the earlier
} Comparison;

enum { BUDGET = 1000 };

static bool covers(Comparison *comparison, const Term *wide, const Term *narrow);

static bool same_label(const Term *a, const Term *b) {
    return text_equal_or_null(a->label, b->label);
}

static const Term *paired_with(const Comparison *comparison, const Variable *variable) {
    vec_each(known, &comparison->pairings)
        if (known->variable == variable)
            return known->term;
    return NULL;
}

static bool type_covers(Comparison *comparison, const TensorType *wide, const TensorType *narrow) {
    if (!wide || (!wide->constant && !wide->elem && !wide->dims))
        return true;
    return narrow && wide->constant <= narrow->constant &&
           (!wide->elem || (narrow->elem && covers(comparison, wide->elem, narrow->elem))) &&
           (!wide->dims || (narrow->dims && covers(comparison, wide->dims, narrow->dims)));
}

static bool leaf_covers(Comparison *comparison, const Variable *wide, const Term *narrow) {
    bool has_nodes = narrow->kind == TERM_OP || narrow->kind == TERM_CHAIN ||
                     (narrow->kind == TERM_VARIABLE && term_inner(narrow));
    if (has_nodes && comparison->depth < comparison->shallowest)
        comparison->shallowest = comparison->depth;
    if (!wide)
        return narrow->kind != TERM_REPEAT &&
               (has_nodes || !narrow->args.count || narrow->sort != SORT_TENSOR);
    if (narrow->kind == TERM_NUMBER)
        return wide->sort == SORT_TENSOR || wide->sort == SORT_NUMBER;
    bool is_there = has_nodes ? !narrow->optional
                              : narrow->kind == TERM_VARIABLE ||
                                    (narrow->kind == TERM_LITERAL && !term_offers_absent(narrow));
    return is_there && narrow->sort == (wide->list ? SORT_LIST : wide->sort);
}

static bool variable_covers(Comparison *comparison, const Variable *wide, const Term *narrow) {
    const Variable *other = narrow->kind == TERM_VARIABLE ? narrow->variable : &(const Variable){0};
    const Term *known = paired_with(comparison, wide);
    if (known)
        return known->kind == TERM_VARIABLE && known->variable == other;
    vec_push(comparison->arena, &comparison->pairings, (Pairing){wide, narrow});
    if (wide->gathered || wide->fallback || wide->is_let || wide->optional != other->optional ||
        other->fallback || !type_covers(comparison, wide->type, other->type))
        return false;
    if (wide->definition)
        return !wide->list && wide->definition->names.count == 1 &&
               covers(comparison, wide->definition->value, narrow);
    return leaf_covers(comparison, wide, narrow);
}

static bool same_number(const Term *a, const Term *b) {
    double x, y;
    return term_number(a, &x) && term_number(b, &y) && x == y;
}

// Whether they stand alike in their sums or products, and treat signs alike.
static bool same_role(const Term *a, const Term *b) {
    return a->divides == b->divides && a->subtracted == b->subtracted &&
           a->through_signs == b->through_signs && a->takes_sign == b->takes_sign && a->parity == b->parity;
}

static bool parts_cover(Comparison *comparison, const Term *wide, const Term *narrow) {
    if (wide->args.count != narrow->args.count || !wide->coefficient != !narrow->coefficient)
        return false;
    for (size_t i = 0; i < wide->args.count; i++) {
        const Term *a = wide->args.items[i], *b = narrow->args.items[i];
        if (!same_role(a, b) || !same_label(a, b) || !covers(comparison, a, b))
            return false;
    }
    return !wide->coefficient || (same_role(wide->coefficient, narrow->coefficient) &&
                                  covers(comparison, wide->coefficient, narrow->coefficient));
}

static bool node_covers(Comparison *comparison, const Term *wide, const Term *narrow) {
    bool same = wide->kind == TERM_CHAIN
                    ? wide->product == narrow->product &&
                          chain_needs_coefficient(wide) <= chain_needs_coefficient(narrow)
                    : !wide->variable && !narrow->variable && wide->ops.items[0] == narrow->ops.items[0] &&
                          wide->optional == narrow->optional;
    // A sum or product may have nodes that are above none of its terms.
    comparison->nodes += wide->kind == TERM_CHAIN ? 2 : 1;
    comparison->depth++;
    // A sum with minus signs is also read as written, for integers too, and that form is not compared.
    same = same && same_role(wide, narrow) && !narrow->written && parts_cover(comparison, wide, narrow);
    comparison->depth--;
    return same;
}

// A value that the later rule names and uses again may have other readers, for which the earlier is refused.
static bool opens(const Comparison *comparison, const Variable *variable) {
    return variable->definition && !variable->list && variable->definition->names.count == 1 &&
           (!comparison->depth || (variable->bindings == 1 && !variable->reads));
}

static bool covers(Comparison *comparison, const Term *wide, const Term *narrow) {
    if (--comparison->budget < 0)
        return false;
    if (wide->kind == TERM_WILDCARD)
        return leaf_covers(comparison, NULL, narrow);
    if (wide->kind == TERM_VARIABLE)
        return variable_covers(comparison, wide->variable, narrow);
    if (narrow->kind == TERM_VARIABLE)
        return opens(comparison, narrow->variable) && covers(comparison, wide, term_inner(narrow));
    if (wide->kind != narrow->kind)
        return false;
    switch (wide->kind) {
    case TERM_LITERAL:
        return same_literal(&wide->literal, &narrow->literal);
    case TERM_BUILTIN:
        return same_number(wide, narrow);
    case TERM_NUMBER:
        return wide->tolerance == narrow->tolerance &&
               same_number(wide->args.items[0], narrow->args.items[0]);
    case TERM_OP:
    case TERM_CHAIN:
        return node_covers(comparison, wide, narrow);
    case TERM_LIST:
    case TERM_REPEAT:
        return parts_cover(comparison, wide, narrow);
    default:
        return false;
    }
}

// Whether the two compute the same from the same parts of a match.
static bool same_value(const Comparison *comparison, const Term *wide, const Term *narrow) {
    if (wide->kind == TERM_VARIABLE) {
        const Term *paired = paired_with(comparison, wide->variable);
        return paired && paired->kind == TERM_VARIABLE && narrow->kind == TERM_VARIABLE &&
               paired->variable == narrow->variable;
    }
    bool same = wide->kind == narrow->kind && wide->args.count == narrow->args.count && !wide->variable &&
                !narrow->variable && wide->builtin == narrow->builtin && wide->optional == narrow->optional &&
                same_literal(&wide->literal, &narrow->literal) &&
                (wide->kind != TERM_OP || wide->ops.items[0] == narrow->ops.items[0]);
    for (size_t i = 0; same && i < wide->args.count; i++)
        same = same_label(wide->args.items[i], narrow->args.items[i]) &&
               same_value(comparison, wide->args.items[i], narrow->args.items[i]);
    return same;
}

static bool keeps_type(const Term *call) {
    const OpSchema *schema = newest_version(call->ops.items[0]);
    return !call->variable && op_has(schema->op, TRAIT_KEEPS_SHAPE) && positional_count(call) &&
           schema->inputs[0].type_group && schema->inputs[0].type_group == schema->outputs[0].type_group;
}

// Whether the result is a matched value that has the root's type and shape. Such an arm makes no node.
static bool passes_through(const Term *root, const Term *value) {
    while (value->kind == TERM_VARIABLE &&
           (root->kind == TERM_VARIABLE ? term_inner(root) != NULL
                                        : root->kind == TERM_OP && keeps_type(root))) {
        root = root->kind == TERM_VARIABLE ? term_inner(root) : root->args.items[0];
        if (root->kind == TERM_VARIABLE && root->variable == value->variable)
            return true;
    }
    return false;
}

// Whether one of the earlier rule's arms is legal wherever `later` is.
static bool has_arm_for(const Comparison *comparison, const RuleDecl *earlier, const Arm *later) {
    vec_each(arm, &earlier->arms) {
        const Term *value = arm->values.items[0];
        if (!arm->condition && !arm->keeps && arm->outputs.count == 1 && later->outputs.count == 1 &&
            (passes_through(earlier->roots.items[0]->value, value) ||
             same_value(comparison, value, later->values.items[0])))
            return true;
    }
    return false;
}

static bool hides(Comparison *comparison, const RuleDecl *earlier, const RuleDecl *later) {
    comparison->pairings.count = 0;
    comparison->budget = comparison->shallowest = BUDGET;
    comparison->nodes = comparison->depth = 0;
    const Term root = {
        .kind = TERM_VARIABLE, .variable = later->roots.items[0]->names.items[0], .sort = SORT_TENSOR};
    // What the later rule matches beyond the earlier could read one of the earlier's nodes, unless it is
    // below all.
    bool hidden = variable_covers(comparison, earlier->roots.items[0]->names.items[0], &root) &&
                  comparison->shallowest >= comparison->nodes;
    vec_each(arm, &later->arms)
        hidden = hidden && has_arm_for(comparison, earlier, arm);
    return hidden;
}

// Hiding a rule of the library is how a user overrides it; and the library may grow to hide theirs.
// A rule that reads `version` also matches old nodes that others leave alone.
static bool are_rivals(const Program *program, const RuleDecl *earlier, const RuleDecl *later) {
    return later->stage == earlier->stage && later->file->in_library == earlier->file->in_library &&
           !(later->file->in_library && program->library_altered) && later->always <= earlier->always &&
           later->reads_version <= earlier->reads_version;
}

void find_hidden_rules(Program *program) {
    Comparison comparison = {.arena = program->arena};
    for (size_t i = 0; i < program->rules.count; i++) {
        const RuleDecl *earlier = program->rules.items[i];
        bool plain =
            earlier->enabled && !earlier->once && !earlier->block.guards.count && earlier->roots.count == 1;
        for (size_t j = i + 1; plain && j < program->rules.count; j++) {
            const RuleDecl *later = program->rules.items[j];
            if (are_rivals(program, earlier, later) && hides(&comparison, earlier, later))
                report(&program->diagnostics, later->decl->name->span,
                       "rule '%s' never fires: '%s' (%s) is tried first and matches all that it does; add "
                       "'before %s'",
                       later->name, earlier->name, span_place(program->arena, earlier->decl->span),
                       earlier->name);
        }
    }
}
