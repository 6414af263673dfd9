// Names, alternatives and types, and the search itself.
#include "compiler/check/unify.h"

enum { BUDGET = 3000 };

const Term ABSENT_TERM = {.kind = TERM_LITERAL, .sort = SORT_ANY}, ANY_TERM = {.kind = TERM_WILDCARD};

const Goal *goal_for_parts(Unifier *unifier, const Goal *whole, const Term *a, const Term *b,
                           const Goal *next) {
    Goal goal = {
        .a = {.term = a, .side = whole->a.side}, .b = {.term = b, .side = whole->b.side}, .next = next};
    return arena_copy(unifier->arena, &goal, 1, sizeof goal);
}

Goal swapped_goal(const Goal *goal) {
    Goal swapped = *goal;
    swapped.a = goal->b;
    swapped.b = goal->a;
    return swapped;
}

bool is_free(const Term *term) {
    return term->kind == TERM_VARIABLE && !term->variable->definition;
}

const Term *substituted(const Unifier *unifier, const Term *term) {
    // A variable is given only what had been given nothing, so one pass follows the whole way.
    vec_each(known, &unifier->substitutions)
        if (term->kind == TERM_VARIABLE && known->variable == term->variable)
            term = known->term;
    return term;
}

void substitute(Unifier *unifier, const Variable *variable, const Term *term) {
    vec_push(unifier->arena, &unifier->substitutions, (Substitution){variable, term});
}

static bool occurs(Unifier *unifier, const Variable *variable, const Term *term) {
    term = substituted(unifier, term);
    if (term->kind == TERM_VARIABLE)
        return term->variable == variable ||
               (term_inner(term) && (--unifier->budget < 0 || occurs(unifier, variable, term_inner(term))));
    vec_each(arg, &term->args)
        if (occurs(unifier, variable, *arg))
            return true;
    return false;
}

// Whether it says more than `[Dims...]` does.
static bool limits_shape(const TensorType *type) {
    return type->dims && (type->dims->args.count != 1 || type->dims->args.items[0]->kind != TERM_REPEAT);
}

// Adds a type to the goal's value, and goals for it to agree with those that the value has.
static void add_type(Unifier *unifier, Goal *goal, const TensorType *type) {
    if (!type)
        return;
    for (const Types *known = goal->types; known; known = known->next) {
        if (type->elem && known->type->elem)
            goal->next = goal_for_parts(unifier, goal, type->elem, known->type->elem, goal->next);
        if (type->dims && known->type->dims)
            goal->next = goal_for_parts(unifier, goal, type->dims, known->type->dims, goal->next);
    }
    goal->types = arena_copy(unifier->arena, &(Types){type, goal->types}, 1, sizeof(Types));
    unifier->typing.elems[goal->a.side] |= type->elem && !is_free(type->elem);
    unifier->typing.shapes[goal->a.side] |= limits_shape(type);
}

static bool has_node(const Term *term) {
    return term->kind == TERM_OP || term->kind == TERM_CHAIN;
}

// No node makes a constant, and a scalar has no sizes to speak of.
static bool types_allow(const Types *types, const Term *term) {
    for (; types; types = types->next) {
        bool sized = limits_shape(types->type) && types->type->dims->args.count;
        if (has_node(term) ? types->type->constant : term->sort == SORT_NUMBER && sized)
            return false;
    }
    return true;
}

static bool go_on_with(Unifier *unifier, Goal goal, const Term *term) {
    goal.a.term = term;
    return solve_goals(unifier, &goal);
}

static bool open_definition(Unifier *unifier, Goal goal) {
    const Variable *variable = goal.a.term->variable;
    const Variables *names = &variable->definition->names;
    for (size_t i = 0; names->count > 1 && i < names->count; i++)
        if (names->items[i] == variable) {
            goal.a.output = (int)i;
            goal.a.outputs = (int)names->count;
        }
    goal.a.read_again |= variable->bindings + variable->reads > 1;
    add_type(unifier, &goal, variable->type);
    return go_on_with(unifier, goal, variable->definition->value);
}

static bool open_wrapper(Unifier *unifier, Goal goal) {
    const Term *term = goal.a.term;
    goal.a.read_again |= term->kind == TERM_SHARED;
    add_type(unifier, &goal, term->type);
    for (size_t i = 0; term->block && i < term->block->guards.count; i++)
        vec_push(unifier->arena, &unifier->conditions,
                 (Condition){term->block->guards.items[i], goal.a.side});
    return go_on_with(unifier, goal, term->args.items[0]);
}

static bool try_branches(Unifier *unifier, Goal goal) {
    vec_each(branch, &goal.a.term->args)
        if (go_on_with(unifier, goal, *branch))
            return true;
    return false;
}

static bool try_optional_call(Unifier *unifier, Goal goal) {
    const Term *call = goal.a.term;
    Term *present = arena_copy(unifier->arena, call, 1, sizeof *call);
    present->optional = false;
    if (go_on_with(unifier, goal, present))
        return true;
    if (call->variable)
        substitute(unifier, call->variable, &ABSENT_TERM);
    return go_on_with(unifier, goal, call->args.items[0]);
}

// A sum or product as the one term that it cannot do without.
static bool try_optional_terms(Unifier *unifier, Goal goal) {
    const Term *chain = goal.a.term, *remainder = chain_remainder(chain);
    vec_each(term, &chain->args)
        if (*term != remainder)
            goal.next = goal_for_parts(unifier, &goal, *term, &ABSENT_TERM, goal.next);
    if (chain->coefficient && chain->coefficient->kind == TERM_VARIABLE)
        goal.next = goal_for_parts(unifier, &goal, chain->coefficient, &ABSENT_TERM, goal.next);
    return go_on_with(unifier, goal, remainder);
}

typedef bool (*Opener)(Unifier *, Goal);

// How to get nearer to the node, name or number that a term stands for; NULL if it is one.
static Opener opener_of(const Term *term) {
    switch (term->kind) {
    case TERM_VARIABLE:
        return term->variable->definition && !term->variable->is_let ? open_definition : NULL;
    case TERM_TYPED:
    case TERM_SHARED:
    case TERM_BLOCK:
    case TERM_REPEAT:
        return open_wrapper;
    case TERM_EITHER:
        return try_branches;
    case TERM_OP:
        return term->optional ? try_optional_call : NULL;
    default:
        return NULL;
    }
}

// The first term is a name that has been given nothing.
static bool give(Unifier *unifier, Goal goal) {
    const Variable *variable = goal.a.term->variable;
    const Term *term = goal.b.term;
    // A name that is used twice reads its value twice, and the other rule could not remove that node.
    bool outlives = has_node(term) && variable->bindings > 1 && !goal.b.read_again;
    if (term_is_absent(term) ? !variable->optional
                             : outlives || (has_node(term) && variable->sort != SORT_TENSOR) ||
                                   (!is_free(term) && occurs(unifier, variable, term)))
        return false;
    if (!goal.a.term->element && !term->element && term->kind != TERM_WILDCARD)
        substitute(unifier, variable, term);
    return solve_goals(unifier, goal.next);
}

static bool same_constant(const Term *a, const Term *b) {
    double x, y;
    a = a->kind == TERM_NUMBER ? a->args.items[0] : a;
    b = b->kind == TERM_NUMBER ? b->args.items[0] : b;
    if (term_number(a, &x) && term_number(b, &y))
        return x == y;
    return a->kind == TERM_LITERAL && b->kind == TERM_LITERAL && same_literal(&a->literal, &b->literal);
}

// Of two names, the one that says less gives way.
static bool says_less(const Term *a, const Term *b) {
    const Variable *x = a->variable, *y = b->variable;
    return x->sort != y->sort ? x->sort == SORT_TENSOR : x->optional != y->optional ? x->optional : !y->type;
}

static bool unify_cores(Unifier *unifier, const Goal *goal) {
    const Term *a = goal->a.term, *b = goal->b.term;
    if (!types_allow(goal->types, a) || !types_allow(goal->types, b) ||
        (goal->is_root && !(has_node(a) && has_node(b))))
        return false;
    if (a == b || a->kind == TERM_WILDCARD || b->kind == TERM_WILDCARD ||
        (is_free(a) && is_free(b) && a->variable == b->variable))
        return solve_goals(unifier, goal->next);
    if (is_free(a) || is_free(b))
        return give(unifier, is_free(a) && !(is_free(b) && says_less(b, a)) ? *goal : swapped_goal(goal));
    if (a->kind == TERM_OP && b->kind == TERM_OP)
        return unify_calls(unifier, goal);
    if (has_node(a) && has_node(b))
        return unify_chains(unifier, goal);
    if (a->kind == TERM_LIST && b->kind == TERM_LIST)
        return unify_lists(unifier, goal);
    return same_constant(a, b) && solve_goals(unifier, goal->next);
}

// Takes a name's type, and then what the name has been given, which comes from the other rule.
static void look_up(Unifier *unifier, Goal *goal) {
    const Term *name = goal->a.term;
    if (!is_free(name))
        return;
    goal->a.term = substituted(unifier, name);
    if (!term_is_absent(goal->b.term))
        add_type(unifier, goal, name->variable->type);
    if (goal->a.term != name && is_free(goal->a.term))
        add_type(unifier, goal, goal->a.term->variable->type);
}

static bool meet_goal(Unifier *unifier, Goal goal) {
    for (int turn = 0; turn < 2; turn++, goal = swapped_goal(&goal))
        if (opener_of(goal.a.term))
            return opener_of(goal.a.term)(unifier, goal);
    for (int turn = 0; turn < 2; turn++, goal = swapped_goal(&goal))
        look_up(unifier, &goal);
    return unify_cores(unifier, &goal);
}

// A choice that fails leaves nothing behind.
static bool attempt(Unifier *unifier, Opener way, Goal goal) {
    size_t substitutions = unifier->substitutions.count, conditions = unifier->conditions.count;
    Typing typing = unifier->typing;
    if (way(unifier, goal))
        return true;
    unifier->substitutions.count = substitutions;
    unifier->conditions.count = conditions;
    unifier->typing = typing;
    return false;
}

static bool may_shrink(const Term *term) {
    return term->kind == TERM_CHAIN && chain_remainder(term);
}

bool solve_goals(Unifier *unifier, const Goal *goal) {
    if (--unifier->budget < 0)
        return false;
    if (!goal)
        return conditions_agree(unifier);
    if (goal->pairing)
        return pair_off(unifier, goal);
    return attempt(unifier, meet_goal, *goal) ||
           (may_shrink(goal->a.term) && attempt(unifier, try_optional_terms, *goal)) ||
           (may_shrink(goal->b.term) && attempt(unifier, try_optional_terms, swapped_goal(goal)));
}

bool rules_overlap(Arena *scratch, const RuleDecl *a, const RuleDecl *b, int *steps) {
    Unifier unifier = {.arena = scratch, .rules = {a, b}, .budget = BUDGET};
    const Term first = {.kind = TERM_VARIABLE, .variable = a->roots.items[0]->names.items[0]};
    const Term second = {.kind = TERM_VARIABLE, .variable = b->roots.items[0]->names.items[0]};
    bool found = solve_goals(
        &unifier, &(Goal){.a = {.term = &first}, .b = {.term = &second, .side = 1}, .is_root = true});
    *steps += BUDGET - unifier.budget;
    return found;
}
