// What a target asks of an operator's nodes, gathered from its clauses and from those that it inherits.
#pragma once

#include "graph/graph.h"
#include "match/rules.h"
#include "support/text.h"

typedef enum {
    DEMAND_ABSENCE, // the target lacks the operator
    DEMAND_KERNEL,  // a node must fit one of the kernels that `target` lists, of which `clause` is the first
    DEMAND_LIMIT,
    DEMAND_AVOID,
} DemandKind;

typedef struct {
    DemandKind kind;
    bool soft;            // a node that breaks it is legal, but avoided
    const Target *target; // that says it
    const Clause *clause; // NULL where the operator is absent because nothing gives it
    const Clause *last;   // of the kernels
    int first_end;        // the lowest opset at which one of the kernels has ended, or 0
} Demand;

typedef struct {
    Vec(Demand) list;
    uint64_t turns; // a bit for each opset at which a kernel starts or ends
    bool given;     // by name or by domain, in an `also` or `only`
    bool known;
} Demands;

static inline uint64_t opset_bit(int opset) {
    return (uint64_t)1 << (opset & 63);
}

typedef struct {
    Model *model;
    const struct fusec_rules *rules;
    // For each operator an array: what each target passes on to others, and then what each demands itself.
    Demands *standard[OP_STANDARD_COUNT];
    Map others;
} Targets;

// NULL when there is none, or it is hidden.
const Target *target_named(const struct fusec_rules *rules, const char *name);
// Whether the target, or one that it extends, has that name or family.
bool target_is(const struct fusec_rules *rules, const Target *target, const char *name);
// The highest that the target takes; 0 where it names none.
int target_opset(const struct fusec_rules *rules, const Target *target);
int target_ir(const struct fusec_rules *rules, const Target *target);

// The answer is kept, and depends on the model's opset: ask only once that has been converted down.
const Demands *target_demands(Targets *targets, const Target *target, const Operator *kind);
bool demands_equal(const Demand *a, const Demand *b);

static inline bool clause_covers(const Clause *clause, const Operator *kind) {
    if (clause->op || (clause->name && !*kind->domain && kind->id))
        return clause->op == kind->id;
    return (!clause->name || text_equal(clause->name, kind->name)) &&
           text_equal(clause->domain, kind->domain);
}
