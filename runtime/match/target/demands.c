// Works out what a target demands of an operator: first what its bases do, and then what its clauses change.
#include "match/targets.h"

bool demands_equal(const Demand *a, const Demand *b) {
    return a->kind == b->kind && a->soft == b->soft && a->clause == b->clause;
}

// One operator's demands being worked out.
typedef struct {
    Targets *targets;
    const Operator *kind;
    Demands *inheritable, *complete; // by target
} Work;

static void add(const Work *work, Demands *demands, Demand demand) {
    vec_each(known, &demands->list)
        if (demands_equal(known, &demand))
            return;
    vec_push(work->targets->model->arena, &demands->list, demand);
}

static Demand demand_of(DemandKind kind, const Target *target, const Clause *clause) {
    return (Demand){.kind = kind, .soft = kind == DEMAND_AVOID, .target = target, .clause = clause};
}

static Demand kernels_from(const Work *work, const Target *target, const Clause *first) {
    Demand demand = demand_of(DEMAND_KERNEL, target, first);
    for (const Clause *clause = first; clause < target->clauses + target->clause_count; clause++) {
        if (clause->kind != first->kind || !clause_covers(clause, work->kind))
            continue;
        demand.last = clause;
        if (clause->before && (!demand.first_end || clause->before < demand.first_end))
            demand.first_end = clause->before;
    }
    return demand;
}

static void drop(Demands *demands, bool (*unwanted)(const Demand *)) {
    size_t kept = 0;
    vec_each(demand, &demands->list)
        if (!unwanted(demand))
            demands->list.items[kept++] = *demand;
    demands->list.count = kept;
}

static bool is_absence(const Demand *demand) {
    return demand->kind == DEMAND_ABSENCE && !demand->soft;
}

static bool is_not_a_limit(const Demand *demand) {
    return demand->kind != DEMAND_LIMIT || demand->soft;
}

static bool is_from_shipped_list(const Demand *demand) {
    return demand->target->in_library && (demand->kind == DEMAND_ABSENCE || demand->kind == DEMAND_KERNEL);
}

static const Demands *inheritable(const Work *work, int index);

static bool is_outgrown(const Work *work, int index) {
    const struct fusec_rules *rules = work->targets->rules;
    int limit = target_opset(rules, &rules->targets[index]);
    return limit && limit < imports_version(&work->targets->model->imports, "");
}

// A target that converts nothing need not please the bases that are too old to load the model at all.
static void inherit(const Work *work, const Target *target, Demands *demands) {
    bool any = false;
    for (const int *base = target->bases; *base >= 0; base++) {
        if (!target->lowers && is_outgrown(work, *base) && (any || base[1] >= 0))
            continue;
        const Demands *inherited = inheritable(work, *base);
        vec_each(demand, &inherited->list)
            add(work, demands, *demand);
        demands->given |= inherited->given;
        any = true;
    }
    for (const int *other = target->portable; *other >= 0; other++)
        vec_each(demand, &inheritable(work, *other)->list) {
            Demand avoided = *demand;
            avoided.soft = true;
            add(work, demands, avoided);
        }
}

static void apply_only(const Work *work, const Target *target, Demands *demands) {
    const Clause *first = NULL, *naming = NULL;
    for (const Clause *clause = target->clauses; clause < target->clauses + target->clause_count; clause++) {
        if (clause->kind != CLAUSE_ONLY)
            continue;
        first = first ? first : clause;
        naming = !naming && clause_covers(clause, work->kind) ? clause : naming;
    }
    if (naming)
        drop(demands, is_absence);
    if (first)
        add(work, demands,
            naming ? kernels_from(work, target, naming) : demand_of(DEMAND_ABSENCE, target, first));
    demands->given |= naming != NULL;
}

static void apply_clauses(const Work *work, const Target *target, Demands *demands) {
    bool listed = false; // by an `also` of this target, to which further ones add kernels
    for (const Clause *clause = target->clauses; clause < target->clauses + target->clause_count; clause++) {
        if (clause->kind == CLAUSE_ONLY || !clause_covers(clause, work->kind))
            continue;
        if (clause->kind == CLAUSE_ALSO && !listed) {
            drop(demands, is_not_a_limit);
            add(work, demands, kernels_from(work, target, clause));
            demands->given = listed = true;
        } else if (clause->kind == CLAUSE_WITHOUT) {
            add(work, demands, demand_of(DEMAND_ABSENCE, target, clause));
            listed = false;
        } else if (clause->kind != CLAUSE_ALSO) {
            add(work, demands,
                demand_of(clause->kind == CLAUSE_AVOID ? DEMAND_AVOID : DEMAND_LIMIT, target, clause));
        }
    }
}

static const Demands *inheritable(const Work *work, int index) {
    const Target *target = &work->targets->rules->targets[index];
    Demands *demands = &work->inheritable[index];
    if (!demands->known) {
        demands->known = true;
        inherit(work, target, demands);
        apply_only(work, target, demands);
        apply_clauses(work, target, demands);
    }
    return demands;
}

// The target that a domain names, or NULL.
static const char *owner_of(const struct fusec_rules *rules, const Operator *kind) {
    for (int i = 0; i < rules->domain_count; i++)
        if (text_equal(rules->domains[i].name, kind->domain))
            return rules->domains[i].target;
    return NULL;
}

static uint64_t turns_of(const Demand *demand, const Operator *kind) {
    if (demand->kind != DEMAND_KERNEL)
        return 0;
    uint64_t turns = 0;
    const Clause *end = demand->target->clauses + demand->target->clause_count;
    for (const Clause *clause = demand->clause; clause < end; clause++)
        if (clause_covers(clause, kind))
            turns |= opset_bit(clause->since) | opset_bit(clause->before);
    return turns;
}

// Adds what follows from the operator's domain, which depends on the target that is asked and not on its
// bases.
static const Demands *complete(const Work *work, int index) {
    const struct fusec_rules *rules = work->targets->rules;
    const Target *target = &rules->targets[index];
    const Operator *kind = work->kind;
    Demands *demands = &work->complete[index];
    if (demands->known)
        return demands;
    const Demands *inherited = inheritable(work, index);
    *demands = (Demands){.known = true, .given = inherited->given};
    vec_each(demand, &inherited->list) {
        add(work, demands, *demand);
        demands->turns |= turns_of(demand, kind);
    }
    const DeclaredOp *declared = kind->declaration ? rules->ops[kind->id - OP_STANDARD_COUNT] : NULL;
    const char *owner = declared ? declared->target : owner_of(rules, kind);
    bool owns = owner && target_is(rules, target, owner);
    bool nonstandard = !*kind->domain && !kind->id;
    // Whoever declares an operator knows of a kernel that the shipped lists do not.
    if (declared && !declared->in_library && (owns || !owner))
        drop(demands, is_from_shipped_list);
    if (((owner && !owns) || nonstandard) && !demands->given)
        add(work, demands, demand_of(DEMAND_ABSENCE, target, NULL));
    return demands;
}

static Demands **place_of(Targets *targets, const Operator *kind) {
    if (kind->id && kind->id < OP_STANDARD_COUNT)
        return &targets->standard[kind->id];
    Demands **place = map_get(&targets->others, &kind, sizeof(const Operator *));
    if (!place) {
        Arena *arena = targets->model->arena;
        place = NEW(arena, Demands *);
        *map_put(&targets->others, arena_copy(arena, &kind, 1, sizeof(const Operator *)),
                 sizeof(const Operator *)) = place;
    }
    return place;
}

const Demands *target_demands(Targets *targets, const Target *target, const Operator *kind) {
    int count = targets->rules->target_count, index = (int)(target - targets->rules->targets);
    Demands **place = place_of(targets, kind);
    if (!*place)
        *place = NEW_ARRAY(targets->model->arena, Demands, 2 * (size_t)count);
    Demands *whole = *place + count;
    return whole[index].known ? &whole[index] : complete(&(Work){targets, kind, *place, whole}, index);
}
