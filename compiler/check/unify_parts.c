// The items of two lists, and the arguments of two calls.
#include "compiler/check/unify.h"

// The first `count` of some terms, of which the one at `run` stands for any number. Without one, `run` is
// `count`.
typedef struct {
    Term *const *items;
    int count, run;
} Row;

static Row row_of(const Term *term, int count) {
    return (Row){term->args.items, count, repeat_index(term, count)};
}

static const Term *item_at(Row row, int index, int length) {
    int from_the_end = row.count - (length - index);
    if (index < row.run || from_the_end > row.run)
        return row.items[index < row.run ? index : from_the_end];
    const Term *each = row.items[row.run]->args.items[0];
    return each->sort == SORT_LIST ? &ANY_TERM : each;
}

// Adds a goal for each place. A run has at least `least` items. False if the lengths cannot agree.
static bool align(Unifier *unifier, const Goal *goal, const Row rows[2], int least, const Goal **next) {
    bool open[] = {rows[0].run < rows[0].count, rows[1].run < rows[1].count};
    int length = !open[0] ? rows[0].count : !open[1] ? rows[1].count : rows[0].count + rows[1].count - 1;
    for (int i = 0; i < 2; i++)
        if (open[i] ? length < rows[i].count - 1 + least : length != rows[i].count)
            return false;
    for (int i = length; i--;)
        *next =
            goal_for_parts(unifier, goal, item_at(rows[0], i, length), item_at(rows[1], i, length), *next);
    return true;
}

bool unify_lists(Unifier *unifier, const Goal *goal) {
    const Term *a = goal->a.term, *b = goal->b.term;
    const Row rows[] = {row_of(a, (int)a->args.count), row_of(b, (int)b->args.count)};
    const Goal *next = goal->next;
    return align(unifier, goal, rows, 0, &next) && solve_goals(unifier, next);
}

static const char *argument_name(const Op *op, const Term *call, size_t index) {
    return call->args.items[index]->label ? call->args.items[index]->label : operand_name(op, index);
}

static const Term *argument_named(const Op *op, const Term *call, const char *name) {
    for (size_t i = 0; i < call->args.count; i++)
        if (argument_name(op, call, i) && text_equal(argument_name(op, call, i), name))
            return call->args.items[i];
    return NULL;
}

// What a call demands of an argument that it does not mention.
static const Term *unmentioned(Unifier *unifier, const Op *op, const Term *call, const char *name) {
    const AttrSchema *attr = schema_attr(newest_version(op), name);
    if (attr && call->variable)
        return &ANY_TERM;
    if (!attr || attr->presence != ATTR_DEFAULTED)
        return &ABSENT_TERM;
    Term *usual = NEW(unifier->arena, Term);
    *usual = (Term){.kind = TERM_LITERAL, .sort = attr_sort(attr->kind)};
    usual->literal = attr->kind == ATTR_STRING ? (Literal){.kind = LITERAL_TEXT, .text = attr->text}
                                               : (Literal){.kind = LITERAL_REAL, .real = attr->number};
    return usual;
}

// Goals for the arguments of the first call that have names; without `all`, only for those that the second
// lacks.
static const Goal *pair_by_name(Unifier *unifier, const Goal *goal, const Op *op, bool all,
                                const Goal *next) {
    const Term *call = goal->a.term;
    for (size_t i = call->args.count; i--;) {
        const char *name = argument_name(op, call, i);
        const Term *other = name ? argument_named(op, goal->b.term, name) : NULL;
        if (name && (all || !other))
            next = goal_for_parts(unifier, goal, call->args.items[i],
                                  other ? other : unmentioned(unifier, op, goal->b.term, name), next);
    }
    return next;
}

static bool unify_arguments(Unifier *unifier, const Goal *goal, const Op *op) {
    const Term *a = goal->a.term, *b = goal->b.term;
    const Row rows[] = {row_of(a, positional_count(a)), row_of(b, positional_count(b))};
    Goal swapped = swapped_goal(goal);
    const Goal *next =
        pair_by_name(unifier, goal, op, true, pair_by_name(unifier, &swapped, op, false, goal->next));
    return (!has_variadic_input(op) || align(unifier, goal, rows, 1, &next)) && solve_goals(unifier, next);
}

static bool unify_commuted(Unifier *unifier, const Goal *goal) {
    const Terms *a = &goal->a.term->args, *b = &goal->b.term->args;
    const Goal *next = goal->next;
    for (size_t i = 0; i < a->count && i < b->count; i++)
        next = goal_for_parts(unifier, goal, a->items[i], b->items[b->count - 1 - i], next);
    return solve_goals(unifier, next);
}

// A condition on the operator's name is then about something that the other rule has fixed.
static void fix_operator(Unifier *unifier, const Term *call) {
    if (call->variable)
        substitute(unifier, call->variable, call);
}

bool unify_calls(Unifier *unifier, const Goal *goal) {
    const Term *a = goal->a.term, *b = goal->b.term;
    if (goal->a.output != goal->b.output)
        return false;
    fix_operator(unifier, a);
    fix_operator(unifier, b);
    bool commute = call_commutes(a) && call_commutes(b);
    vec_each(op, &a->ops) {
        bool counts_outputs = has_variadic_output(*op);
        if (ops_include(&b->ops, *op) && (!counts_outputs || goal->a.outputs == goal->b.outputs) &&
            (unify_arguments(unifier, goal, *op) || (commute && unify_commuted(unifier, goal))))
            return true;
    }
    return false;
}
