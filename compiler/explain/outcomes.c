// What each target gets from a rule, as far as its lists of operators and the conditions on `target` say.
// Element types, sizes and limits are left to the optimizer, which has the model.
#include <stdlib.h>

#include "compiler/explain/parts.h"
#include "compiler/ir/describe.h"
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
    const TargetDecl *target;
    Targets lineage;
    int opset;        // its limit, or 0
    Vec(Known) known; // what the rule before has put in the attributes that this one reads
} Asker;

// ---- Which operators a target has

static bool is_or_extends(const Asker *asker, const char *name) {
    vec_each(each, &asker->lineage)
        if (text_equal((*each)->name, name) || ((*each)->family && text_equal((*each)->family, name)))
            return true;
    return false;
}

static bool covers(const ClauseDecl *clause, const Op *op) {
    const OpSchema *schema = newest_version(op);
    vec_each(subject, &clause->subjects)
        if (text_equal(subject->domain, schema->domain) &&
            (!subject->name || text_equal(subject->name, schema->name)))
            return true;
    return false;
}

typedef struct {
    bool lacks, avoids, is_listed;
} Stance;

// The shipped lists cannot know of an operator that a user declares.
static Stance after_clauses(const TargetDecl *target, const Op *op, Stance stance) {
    bool has_only = false, in_only = false;
    if (target->file->in_library && op->declared && !op->declared->file->in_library)
        return stance;
    vec_each(clause, &target->clauses) {
        has_only |= clause->syntax->kind == CLAUSE_ONLY;
        in_only |= clause->syntax->kind == CLAUSE_ONLY && covers(clause, op);
    }
    stance.lacks = has_only ? !in_only : stance.lacks;
    stance.is_listed |= in_only;
    vec_each(clause, &target->clauses) {
        ClauseKind kind = clause->syntax->kind;
        if (clause->pattern || !covers(clause, op))
            continue;
        stance = kind == CLAUSE_ALSO ? (Stance){.is_listed = true} : stance;
        stance.lacks |= kind == CLAUSE_WITHOUT;
        stance.avoids |= kind == CLAUSE_AVOID;
    }
    return stance;
}

// Each target comes after those that it names.
static Stance stance_on(const Asker *asker, const Op *op) {
    Stance *all = NEW_ARRAY(asker->arena, Stance, (size_t)asker->target->rank + 1);
    for (int rank = 0; rank <= asker->target->rank; rank++) {
        const TargetDecl *target = asker->program->targets.items[rank];
        Stance stance = {0};
        vec_each(base, &target->bases) {
            stance.lacks |= all[(*base)->rank].lacks;
            stance.avoids |= all[(*base)->rank].avoids;
            stance.is_listed |= all[(*base)->rank].is_listed;
        }
        vec_each(other, &target->portable)
            stance.avoids |= all[(*other)->rank].lacks || all[(*other)->rank].avoids;
        all[rank] = after_clauses(target, op, stance);
    }
    return all[asker->target->rank];
}

static bool may_make(const Asker *asker, const Op *op) {
    Stance stance = stance_on(asker, op);
    const char *owner = op->declared ? op->declared->domain.target : NULL;
    bool is_too_new = !op->declared && asker->opset && op->versions->since > asker->opset;
    return !stance.lacks && !stance.avoids && !is_too_new &&
           (!owner || stance.is_listed || is_or_extends(asker, owner));
}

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
        return verdict(is_or_extends(asker, args[0]->literal.text));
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
        if (!is_for_others && !is_internal(*op) && !may_make(asker, *op))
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
    *next = *asker;
    memset(&next->known, 0, sizeof next->known);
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

typedef struct {
    Strings names, plain; // the second only move or combine elements, and count if there is nothing else
    Map followed;         // calls
    const Op *internal;   // the first that was met
} Ends;

// An arm is known by the operators that its internal ones become; or else by one of another domain, or its
// newest.
static void find_ends(const Asker *asker, const Made *made, Ends *ends) {
    const Op *chief = NULL, *internal = NULL;
    vec_each(call, &made->calls) {
        const Op *op = (*call)->ops.items[0];
        internal = is_internal(op) ? op : internal;
        ends->internal = ends->internal ? ends->internal : internal;
        if (!is_internal(op) && may_make(asker, op) &&
            (!chief || (!chief->declared && (op->declared || op->versions->since > chief->versions->since))))
            chief = op;
        if (!is_internal(op) || !map_add(&ends->followed, call, sizeof(Term *)))
            continue;
        Asker next;
        Made more;
        vec_each(rule, &asker->program->rules)
            for (size_t i = 0; i < (*rule)->arms.count && takes(asker, *rule, *call, &next); i++)
                if (!obstacle_to(&next, *rule, &(*rule)->arms.items[i], &more))
                    find_ends(&next, &more, ends);
    }
    if (chief && !internal)
        add_once(asker->arena,
                 op_has(chief->versions->op, TRAIT_SELECTS | TRAIT_ELEMENTWISE) ? &ends->plain : &ends->names,
                 chief->name);
}

static const char *outcome_of(const Asker *asker, const RuleDecl *rule) {
    Text text = {.arena = asker->arena};
    const char *obstacle = NULL;
    vec_each(arm, &rule->arms) {
        Made made;
        Ends ends = {.followed.arena = asker->arena};
        const char *own = obstacle_to(asker, rule, arm, &made);
        if (!own)
            find_ends(asker, &made, &ends);
        ends.names = ends.names.count ? ends.names : ends.plain;
        if (!own && ends.internal && !ends.names.count)
            own = arena_printf(asker->arena, "no rule turns %s into an operator that it has",
                               ends.internal->name);
        obstacle = obstacle ? obstacle : own;
        if (own)
            continue;
        text_add(&text, "%sarm %td", text.length ? "; or else " : "", arm - rule->arms.items + 1);
        vec_each(name, &ends.names)
            text_add(&text, "%s%s",
                     name > ends.names.items ? " or "
                     : ends.internal         ? ", which becomes "
                                             : ", with ",
                     *name);
    }
    return text.length ? text.chars : arena_printf(asker->arena, "nothing: %s", obstacle);
}

// ---- All targets

typedef struct {
    const char *outcome;
    Targets targets;
} Group;

static bool is_next_release(const TargetDecl *a, const TargetDecl *b, const Targets *all) {
    bool follows = a->release && b->release && a->runtime && b->runtime && text_equal(a->runtime, b->runtime);
    vec_each(other, all)
        follows =
            follows && !(strverscmp(a->name, (*other)->name) < 0 && strverscmp((*other)->name, b->name) < 0);
    return follows;
}

// Releases in a row are given by their ends.
static void add_group(Text *text, const Group *group, const Targets *all) {
    TargetDecl *const *targets = group->targets.items;
    text_add(text, "    ");
    for (size_t first = 0, last = 0; first < group->targets.count; first = ++last) {
        while (last + 1 < group->targets.count && is_next_release(targets[last], targets[last + 1], all))
            last++;
        text_add(text, "%s%s%s%s", first ? ", " : "", text_printable(text->arena, targets[first]->name),
                 last > first ? " to " : "",
                 last > first ? text_printable(text->arena, targets[last]->name) : "");
    }
    text_add(text, ":\n      %s\n", group->outcome);
}

static int compare_targets(const void *a, const void *b) {
    return strverscmp((*(TargetDecl *const *)a)->name, (*(TargetDecl *const *)b)->name);
}

void add_outcomes(Program *program, Text *text, const RuleDecl *rule) {
    Arena *arena = arena_new(program->arena);
    Targets all = {0};
    vec_each(target, &program->targets)
        if (!target_is_hidden(*target))
            vec_push(arena, &all, *target);
    if (all.count)
        qsort(all.items, all.count, sizeof(TargetDecl *), compare_targets);
    Vec(Group) groups = {0};
    vec_each(target, &all) {
        Targets lineage = lineage_of(program, *target);
        const char *outcome =
            outcome_of(&(Asker){program, arena, *target, lineage, opset_limit(program, &lineage), {0}}, rule);
        size_t i = 0;
        while (i < groups.count && !text_equal(groups.items[i].outcome, outcome))
            i++;
        if (i == groups.count)
            vec_push(arena, &groups, (Group){.outcome = outcome});
        vec_push(arena, &groups.items[i].targets, *target);
    }
    vec_each(group, &groups)
        add_group(text, group, &all);
    arena_free(arena);
}
