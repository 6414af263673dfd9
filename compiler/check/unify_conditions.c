// Whether the conditions of two rules can hold together. One that cannot be worked out is taken to hold,
// unless the other rule has something to say about the same values: that is how authors keep two rules apart.
#include "compiler/check/unify.h"
#include "compiler/ir/verdict.h"

static const Term *meaning(const Unifier *unifier, const Term *term) {
    while (term->kind == TERM_VARIABLE && term->variable->is_let &&
           term->variable->definition->names.count == 1)
        term = term_inner(term);
    term = substituted(unifier, term);
    return term->kind == TERM_NUMBER ? term->args.items[0] : term;
}

static Verdict compare(BuiltinId comparison, double a, double b) {
    switch (comparison) {
    case BUILTIN_equal:
        return verdict(a == b);
    case BUILTIN_not_equal:
        return verdict(a != b);
    case BUILTIN_less:
        return verdict(a < b);
    case BUILTIN_at_most:
        return verdict(a <= b);
    case BUILTIN_greater:
        return verdict(a > b);
    case BUILTIN_at_least:
        return verdict(a >= b);
    default:
        return UNDECIDED;
    }
}

static Verdict presence(const Term *term) {
    if (term->kind == TERM_VARIABLE)
        return is_free(term) && !term->variable->optional && term->variable->bindings == 1 ? YES : UNDECIDED;
    return term_is_absent(term) ? NO : term->kind == TERM_BUILTIN ? UNDECIDED : YES;
}

static Verdict decide(Unifier *unifier, const Term *term) {
    term = meaning(unifier, term);
    if (term->kind != TERM_BUILTIN || !term->args.count || --unifier->budget < 0)
        return UNDECIDED;
    const Term *first = term->args.items[0], *last = vec_last(&term->args);
    if (term_calls(term, BUILTIN_has))
        return presence(meaning(unifier, first));
    if (term_calls(term, BUILTIN_not))
        return verdict_not(decide(unifier, first));
    if (term_calls(term, BUILTIN_and) || term_calls(term, BUILTIN_or)) {
        Verdict left = decide(unifier, first), right = decide(unifier, last);
        return term_calls(term, BUILTIN_and) ? verdict_and(left, right) : verdict_or(left, right);
    }
    double a, b;
    bool known = term_number(meaning(unifier, first), &a) && term_number(meaning(unifier, last), &b);
    return known ? compare(term->builtin->id, a, b) : UNDECIDED;
}

// What a condition is about.
typedef struct {
    Vec(const Variable *) names;
    bool shapes, elems, nodes, settings;
    bool given; // a name that the other rule's pattern has filled in
} Topics;

static void find_topics(Unifier *unifier, const Term *term, Topics *topics) {
    if (--unifier->budget < 0)
        return;
    topics->shapes |= term_calls(term, BUILTIN_rank) || term_calls(term, BUILTIN_shape);
    topics->elems |= term_calls(term, BUILTIN_type);
    topics->settings |=
        term->kind == TERM_BUILTIN && (!term->args.count || term->args.items[0]->sort == SORT_TEXT);
    if (is_free(term)) {
        const Term *given = substituted(unifier, term);
        topics->given |= !is_free(given);
        topics->shapes |= term->variable->implicit && term->variable->sort != SORT_ELEM;
        topics->elems |= term->variable->sort == SORT_ELEM;
        vec_push(unifier->arena, &topics->names, given->variable);
    } else if (term->kind == TERM_VARIABLE && term->variable->is_let) {
        find_topics(unifier, term_inner(term), topics);
    } else {
        topics->nodes |= term->kind == TERM_VARIABLE;
    }
    vec_each(arg, &term->args)
        find_topics(unifier, *arg, topics);
}

static bool share_a_topic(const Topics *a, const Topics *b) {
    vec_each(name, &a->names)
        vec_each(other, &b->names)
            if (*name == *other)
                return true;
    return (a->shapes && b->shapes) || (a->elems && b->elems) || (a->nodes && b->nodes) ||
           (a->settings && b->settings);
}

static bool are_the_same(Unifier *unifier, const Term *a, const Term *b) {
    a = meaning(unifier, a);
    b = meaning(unifier, b);
    bool same = --unifier->budget >= 0 && a->kind == b->kind && a->kind != TERM_OP &&
                a->variable == b->variable && a->builtin == b->builtin && a->args.count == b->args.count &&
                same_literal(&a->literal, &b->literal);
    for (size_t i = 0; same && i < a->args.count; i++)
        same = are_the_same(unifier, a->args.items[i], b->args.items[i]);
    return same;
}

// Whether both compare one thing with a number, and some value would satisfy both.
static bool bounds_meet(Unifier *unifier, const Term *a, const Term *b) {
    double bounds[2];
    if (!term_compares(a) || !term_compares(b) || !term_number(a->args.items[1], &bounds[0]) ||
        !term_number(b->args.items[1], &bounds[1]) ||
        !are_the_same(unifier, a->args.items[0], b->args.items[0]))
        return false;
    for (int i = 0; i < 2; i++)
        for (int step = -1; step <= 1; step++)
            if (compare(a->builtin->id, bounds[i] + step, bounds[0]) == YES &&
                compare(b->builtin->id, bounds[i] + step, bounds[1]) == YES)
                return true;
    return false;
}

typedef struct {
    Condition condition;
    Topics topics;
} Doubt;
typedef Vec(Doubt) Doubts;

// False if the condition fails, or may be there to rule out what the other rule matches.
static bool admit(Unifier *unifier, Doubts *doubts, const Term *term, int side) {
    if (term_calls(term, BUILTIN_and))
        return admit(unifier, doubts, term->args.items[0], side) &&
               admit(unifier, doubts, term->args.items[1], side);
    Verdict known = decide(unifier, term);
    if (known != UNDECIDED)
        return known == YES;
    Topics topics = {0};
    find_topics(unifier, term, &topics);
    if (topics.given || (topics.shapes && unifier->typing.shapes[!side]) ||
        (topics.elems && unifier->typing.elems[!side]))
        return false;
    vec_each(other, doubts)
        if (other->condition.side != side && share_a_topic(&topics, &other->topics) &&
            !are_the_same(unifier, term, other->condition.term) &&
            !bounds_meet(unifier, term, other->condition.term))
            return false;
    vec_push(unifier->arena, doubts, (Doubt){{term, side}, topics});
    return true;
}

static bool admit_an_arm(Unifier *unifier, Doubts *doubts, int side) {
    if (side == 2)
        return true;
    const RuleDecl *rule = unifier->rules[side];
    size_t count = doubts->count;
    vec_each(arm, &rule->arms) {
        if (--unifier->budget >= 0 && (!arm->condition || admit(unifier, doubts, arm->condition, side)) &&
            admit_an_arm(unifier, doubts, side + 1))
            return true;
        doubts->count = count;
    }
    return false;
}

bool conditions_agree(Unifier *unifier) {
    Doubts doubts = {0};
    vec_each(condition, &unifier->conditions)
        if (!admit(unifier, &doubts, condition->term, condition->side))
            return false;
    for (int side = 0; side < 2; side++)
        vec_each(guard, &unifier->rules[side]->block.guards)
            if (!admit(unifier, &doubts, *guard, side))
                return false;
    return admit_an_arm(unifier, &doubts, 0) && unifier->budget >= 0;
}
