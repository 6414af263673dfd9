#include "compiler/explain/lineage.h"

static Targets members_of(Program *program, TargetDecl *target) {
    int visit = target->visit = ++program->visits;
    for (int i = target->rank; i >= 0; i--)
        if (program->targets.items[i]->visit == visit)
            vec_each(base, &program->targets.items[i]->bases)
                (*base)->visit = visit;
    Targets members = {0};
    vec_each(each, &program->targets)
        if ((*each)->visit == visit)
            vec_push(program->arena, &members, *each);
    return members;
}

static int opset_of(const TargetDecl *target) {
    return target->opset;
}

static int ir_of(const TargetDecl *target) {
    return target->ir;
}

// A target's own value, or else the lowest of its bases'; 0 for none.
static int inherited_limit(Program *program, const Targets *members, int (*own)(const TargetDecl *)) {
    int *limits = NEW_ARRAY(program->arena, int, program->targets.count), last = 0;
    vec_each(target, members) {
        int lowest = 0;
        vec_each(base, &(*target)->bases)
            if (limits[(*base)->rank] && (!lowest || limits[(*base)->rank] < lowest))
                lowest = limits[(*base)->rank];
        last = limits[(*target)->rank] = own(*target) ? own(*target) : lowest;
    }
    return last;
}

// A target that does not lower is not held to the limits of its bases.
Lineage lineage_of(Program *program, TargetDecl *target) {
    Targets members = members_of(program, target);
    return (Lineage){.program = program,
                     .target = target,
                     .members = members,
                     .opset = target->lowers ? inherited_limit(program, &members, opset_of) : target->opset,
                     .ir = target->lowers ? inherited_limit(program, &members, ir_of) : target->ir};
}

bool is_or_extends(const Lineage *lineage, const char *name) {
    vec_each(each, &lineage->members)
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

// What a target says of one operator.
typedef struct {
    bool lacks, avoids;
    bool is_listed; // by `only` or `also`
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
static Stance stance_on(Arena *arena, const Lineage *lineage, const Op *op) {
    Stance *all = NEW_ARRAY(arena, Stance, (size_t)lineage->target->rank + 1);
    for (int rank = 0; rank <= lineage->target->rank; rank++) {
        const TargetDecl *target = lineage->program->targets.items[rank];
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
    return all[lineage->target->rank];
}

bool may_make(Arena *arena, const Lineage *lineage, const Op *op) {
    Stance stance = stance_on(arena, lineage, op);
    const char *owner = op->declared ? op->declared->domain.target : NULL;
    bool is_too_new = !op->declared && lineage->opset && op->versions->since > lineage->opset;
    return !stance.lacks && !stance.avoids && !is_too_new &&
           (!owner || stance.is_listed || is_or_extends(lineage, owner));
}
