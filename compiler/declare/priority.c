// Puts the rules in the order in which they are tried: by stage and name, unless `before` or `after` says
// otherwise.
#include <stdlib.h>

#include "compiler/declare/declare.h"
#include "compiler/declare/order.h"
#include "compiler/declare/priority.h"

// An order holds for all the cases of a rule, but among those themselves it is of each alone.
static void add_order(Program *program, Edges *edges, const RuleDecl *first, const RuleDecl *second) {
    if (rule_includes(first->whole ? first->whole : first, second)) {
        vec_push(program->arena, edges, (Edge){first->rank, second->rank});
        return;
    }
    vec_each(a, &program->rules)
        for (size_t i = 0; rule_includes(first, *a) && i < program->rules.count; i++)
            if (rule_includes(second, program->rules.items[i]))
                vec_push(program->arena, edges, (Edge){(*a)->rank, program->rules.items[i]->rank});
}

static void add_edges(Program *program, Edges *edges, const RuleDecl *rule, const Exprs *others,
                      bool before) {
    vec_each(name, others) {
        int attempt = begin_attempt(program, rule->file);
        const RuleDecl *other = find_rule(program, *name);
        end_attempt(program, attempt);
        other = other && other->standard && rule->file->in_library ? other->standard : other;
        if (!other || other->dropped)
            continue;
        bool comparable =
            other->stage == rule->stage || other->stage == IN_EVERY_STAGE || rule->stage == IN_EVERY_STAGE;
        if (comparable)
            add_order(program, edges, before ? rule : other, before ? other : rule);
        else if (!rule->file->in_library || other->file->in_library)
            report(&program->diagnostics, (*name)->span,
                   "'%s' is in stage %s; only the rules of one stage are ordered", other->name,
                   stage_name(program, other->stage));
    }
}

static Edges edges_of(Program *program, bool library, bool user) {
    Edges edges = {0};
    vec_each(rule, &program->rules)
        if ((*rule)->file->in_library ? library : user) {
            add_edges(program, &edges, *rule, &(*rule)->decl->before, true);
            add_edges(program, &edges, *rule, &(*rule)->decl->after, false);
        }
    return edges;
}

static int find_cycle(Program *program, const Edges *edges) {
    Arena *scratch = arena_new(program->arena);
    int count = (int)program->rules.count;
    int looping = order_by_edges(scratch, count, edges, NEW_ARRAY(scratch, int, program->rules.count));
    arena_free(scratch);
    return looping;
}

// Where the user's order and the library's contradict each other, the library's gives way.
static Edges agreeing_edges(Program *program) {
    Edges all = edges_of(program, true, true);
    if (find_cycle(program, &all) < 0)
        return all;
    Edges library = edges_of(program, true, false), kept = edges_of(program, false, true);
    if (find_cycle(program, &library) >= 0)
        return library;
    vec_each(edge, &library) {
        vec_push(program->arena, &kept, *edge);
        kept.count -= find_cycle(program, &kept) >= 0;
    }
    return kept;
}

// Simplifications go first, so that fusions meet the simple form. A user's lowering goes before the
// library's.
static int compare_rules(const void *a, const void *b) {
    const RuleDecl *x = *(RuleDecl *const *)a, *y = *(RuleDecl *const *)b;
    if (x->stage == IN_LOWERING && y->stage == IN_LOWERING && x->file->in_library != y->file->in_library)
        return x->file->in_library ? 1 : -1;
    return x->stage != y->stage ? x->stage - y->stage : strcmp(x->name, y->name);
}

void sort_rules(Program *program) {
    if (program->rules.count)
        qsort(program->rules.items, program->rules.count, sizeof(RuleDecl *), compare_rules);
    number_rules(program);
    size_t count = program->rules.count;
    Edges edges = agreeing_edges(program);
    RuleDecl **by_name = arena_copy(program->arena, program->rules.items, count, sizeof(RuleDecl *));
    int *order = NEW_ARRAY(program->arena, int, count);
    int looping = order_by_edges(program->arena, (int)count, &edges, order);
    if (looping >= 0)
        report(&program->diagnostics, by_name[looping]->decl->name->span,
               "rule '%s' would come before itself", by_name[looping]->name);
    for (size_t i = 0; i < count && looping < 0; i++)
        program->rules.items[i] = by_name[order[i]];
    number_rules(program);
}

typedef struct {
    Vec(int) later;
    int visit;
} Successors;

struct Precedence {
    Arena *arena;
    Successors *rules; // by rank
    Vec(int) pending;
    int visits;
};

Precedence *stated_precedence(Program *program) {
    Precedence *precedence = NEW(program->arena, Precedence);
    precedence->arena = program->arena;
    precedence->rules = NEW_ARRAY(program->arena, Successors, program->rules.count);
    Edges edges = edges_of(program, true, true);
    vec_each(edge, &edges)
        if (edge->first < edge->second) // the others have given way
            vec_push(program->arena, &precedence->rules[edge->first].later, edge->second);
    return precedence;
}

bool state_order(Precedence *precedence, const RuleDecl *earlier, const RuleDecl *later) {
    int visit = ++precedence->visits;
    precedence->pending.count = 0;
    vec_push(precedence->arena, &precedence->pending, earlier->rank);
    while (precedence->pending.count) {
        Successors *rule = &precedence->rules[vec_pop(&precedence->pending)];
        vec_each(rank, &rule->later) {
            if (*rank == later->rank)
                return false;
            if (precedence->rules[*rank].visit != visit)
                vec_push(precedence->arena, &precedence->pending, *rank);
            precedence->rules[*rank].visit = visit;
        }
    }
    vec_push(precedence->arena, &precedence->rules[earlier->rank].later, later->rank);
    return true;
}
