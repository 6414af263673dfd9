// What a target gets from a rule, as far as its lists of operators and the conditions on `target` say.
// Element types, sizes and limits are left to the optimizer, which has the model.
#include "compiler/explain/parts.h"
#include "compiler/ir/heads.h"
#include "compiler/ir/verdict.h"
#include "ops/traits.h"

typedef struct {
    const Variable *variable;
    Literal value;
} Known;

typedef struct {
    Program *program;
    Arena *arena;
    const Lineage *lineage;
    Vec(Known) known; // what the rule before has put in the attributes that this one reads
} Asker;

// ---- Arms

// NULL unless it is a whole number or a string that is known here.
static const Literal *value_of(const Asker *asker, const Term *term) {
    vec_each(known, &asker->known)
        if (term->kind == TERM_VARIABLE && term->variable == known->variable)
            return &known->value;
    bool is_exact = term->literal.kind == LITERAL_INTEGER || term->literal.kind == LITERAL_TEXT;
    return term->kind == TERM_LITERAL && is_exact ? &term->literal : NULL;
}

static Verdict holds(const Asker *asker, const Term *condition) {
    Term *const *args = condition->args.items;
    bool equates = term_calls(condition, BUILTIN_equal);
    if (equates || term_calls(condition, BUILTIN_not_equal)) {
        const Literal *a = value_of(asker, args[0]), *b = value_of(asker, args[1]);
        return a && b ? verdict(same_literal(a, b) == equates) : UNDECIDED;
    }
    if (term_calls(condition, BUILTIN_target))
        return verdict(is_or_extends(asker->lineage, args[0]->literal.text));
    if (term_calls(condition, BUILTIN_not))
        return verdict_not(holds(asker, args[0]));
    if (term_calls(condition, BUILTIN_and))
        return verdict_and(holds(asker, args[0]), holds(asker, args[1]));
    if (term_calls(condition, BUILTIN_or))
        return verdict_or(holds(asker, args[0]), holds(asker, args[1]));
    return UNDECIDED;
}

typedef struct {
    Ops certain;             // made whatever the match holds
    Vec(const Term *) calls; // all that may be made
    Map lets;
} Made;

// What is folded is not in the result, and an operator variable is one that the model had.
static void find_made(const Asker *asker, const Term *value, bool is_certain, Made *made) {
    const Definition *let = value->variable && value->variable->is_let ? value->variable->definition : NULL;
    if (let && map_add(&made->lets, &let->id, sizeof let->id))
        find_made(asker, let->value, is_certain, made);
    if (term_calls(value, BUILTIN_fold) || term_calls(value, BUILTIN_fold_in_range) ||
        term_reads_elements(value))
        return;
    Verdict choice = value->kind == TERM_WHEN ? holds(asker, value->args.items[0]) : YES;
    is_certain &= choice != UNDECIDED && !value->optional;
    if (value->kind == TERM_OP && !value->variable) {
        vec_push(asker->arena, &made->calls, value);
        if (is_certain)
            vec_push(asker->arena, &made->certain, value->ops.items[0]);
    }
    for (size_t i = 0; i < value->args.count; i++)
        if (value->kind != TERM_WHEN || choice == UNDECIDED || i == (choice == YES ? 1 : 2))
            find_made(asker, value->args.items[i], is_certain, made);
}

static bool is_internal(const Op *op) {
    return op->declared && op->declared->domain.internal;
}

// Why the arm cannot fire, or NULL.
static const char *obstacle_to(const Asker *asker, const RuleDecl *rule, const Arm *arm, Made *made) {
    *made = (Made){.lets.arena = asker->arena};
    bool is_for_others = arm->condition && holds(asker, arm->condition) == NO;
    vec_each(guard, &rule->block.guards)
        is_for_others |= holds(asker, *guard) == NO;
    vec_each(value, &arm->values)
        find_made(asker, *value, true, made);
    vec_each(op, &made->certain)
        if (!is_for_others && !is_internal(*op) && !may_make(asker->arena, asker->lineage, *op))
            return arena_printf(asker->arena, "it lacks or avoids %s", (*op)->name);
    return is_for_others ? "a condition rules it out" : NULL;
}

// ---- From an internal operator to the target's

static const Literal *attribute_of(const Asker *asker, const Term *call, const char *label) {
    vec_each(arg, &call->args)
        if ((*arg)->label && text_equal((*arg)->label, label))
            return value_of(asker, *arg);
    const AttrSchema *attr = schema_attr(newest_version(call->ops.items[0]), label);
    if (!attr || attr->presence != ATTR_DEFAULTED || attr->kind == ATTR_FLOAT)
        return NULL;
    Literal usual = {.kind = attr->text ? LITERAL_TEXT : LITERAL_INTEGER,
                     .integer = (int64_t)attr->number,
                     .text = attr->text};
    return arena_copy(asker->arena, &usual, 1, sizeof usual);
}

// Whether the rule may start at the node that `call` makes. `next` learns what its variables then hold.
static bool takes(const Asker *asker, const RuleDecl *rule, const Term *call, Asker *next) {
    const Term *root = rule->roots.items[0]->value;
    Ops heads = root_heads(asker->program, root);
    if (!rule->enabled || !ops_include(&heads, call->ops.items[0]))
        return false;
    *next = (Asker){.program = asker->program, .arena = asker->arena, .lineage = asker->lineage};
    vec_each(arg, &root->args) {
        bool is_attribute = root->kind == TERM_OP && !root->optional && (*arg)->label;
        const Literal *given = is_attribute ? attribute_of(asker, call, (*arg)->label) : NULL,
                      *wanted = value_of(next, *arg);
        if (given && wanted && !same_literal(given, wanted))
            return false;
        if (given && (*arg)->kind == TERM_VARIABLE)
            vec_push(asker->arena, &next->known, (Known){(*arg)->variable, *given});
    }
    return true;
}

// The operators by which an arm is known, once its internal ones are lowered.
typedef struct {
    Strings names, plain; // the second only move or combine elements, and count if there is nothing else
    Map followed;         // calls
    const Op *internal;   // the first that was met
} Ends;

// The first operator of another domain, or else the newest standard one; NULL if the target has none of them.
static const Op *chief_operator(const Asker *asker, const Made *made) {
    const Op *chief = NULL;
    vec_each(call, &made->calls) {
        const Op *op = (*call)->ops.items[0];
        if (!may_make(asker->arena, asker->lineage, op))
            continue;
        if (op->declared)
            return op;
        if (!chief || op->versions->since > chief->versions->since)
            chief = op;
    }
    return chief;
}

static void find_ends(const Asker *asker, const Made *made, Ends *ends);

// Through every arm that may rewrite the node that `call` makes.
static void follow_call(const Asker *asker, const Term *call, Ends *ends) {
    vec_each(rule, &asker->program->rules) {
        Asker next;
        if (!takes(asker, *rule, call, &next))
            continue;
        vec_each(arm, &(*rule)->arms) {
            Made made;
            if (!obstacle_to(&next, *rule, arm, &made))
                find_ends(&next, &made, ends);
        }
    }
}

static void find_ends(const Asker *asker, const Made *made, Ends *ends) {
    bool has_internal = false;
    vec_each(call, &made->calls) {
        const Op *op = (*call)->ops.items[0];
        if (!is_internal(op))
            continue;
        has_internal = true;
        ends->internal = ends->internal ? ends->internal : op;
        if (map_add(&ends->followed, call, sizeof(Term *)))
            follow_call(asker, *call, ends);
    }
    const Op *chief = has_internal ? NULL : chief_operator(asker, made);
    if (chief)
        add_once(asker->arena,
                 op_has(chief->versions->op, TRAIT_SELECTS | TRAIT_ELEMENTWISE) ? &ends->plain : &ends->names,
                 chief->name);
}

// Adds what the arm gives, or else returns why it gives nothing.
static const char *add_arm(const Asker *asker, Text *text, const RuleDecl *rule, const Arm *arm) {
    Made made;
    const char *obstacle = obstacle_to(asker, rule, arm, &made);
    if (obstacle)
        return obstacle;
    Ends ends = {.followed.arena = asker->arena};
    find_ends(asker, &made, &ends);
    const Strings *names = ends.names.count ? &ends.names : &ends.plain;
    if (ends.internal && !names->count)
        return arena_printf(asker->arena, "no rule turns %s into an operator that it has",
                            ends.internal->name);
    text_add(text, "%sarm %td", text->length ? "; or else " : "", arm - rule->arms.items + 1);
    const char *opening = ends.internal ? ", which becomes " : ", with ";
    vec_each(name, names)
        text_add(text, "%s%s", name == names->items ? opening : " or ", *name);
    return NULL;
}

const char *outcome_of(Program *program, Arena *arena, const Lineage *lineage, const RuleDecl *rule) {
    Asker asker = {.program = program, .arena = arena, .lineage = lineage};
    Text text = {.arena = arena};
    const char *first_obstacle = NULL;
    vec_each(arm, &rule->arms) {
        const char *obstacle = add_arm(&asker, &text, rule, arm);
        first_obstacle = first_obstacle ? first_obstacle : obstacle;
    }
    return text.length ? text.chars : arena_printf(arena, "nothing: %s", first_obstacle);
}
