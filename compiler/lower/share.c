// Files each rule in its stage's decision tree, under tests that it is sure to need: its root operator, the
// operators along one path beneath, and the constants on that path. Rules with the same tests share them.
//
// The tree only picks candidates, which are then tried in order of priority. So it cannot change a result.
#include <stdlib.h>

#include "compiler/ir/heads.h"
#include "compiler/lower/lower.h"

enum { MAX_DEPTH = 6, MAX_PATHS = 16, MAX_NUMBERS = 3, MAX_VISITS = 2000 };

typedef struct {
    Program *program;
    const RuleDecl *rule;
    Map *branches;
    int visits;
} Filing;

typedef struct {
    Branch *branch;
    int depth, width;
    int number_count;
    Probe numbers[MAX_NUMBERS]; // asked after all the operators, which tell more
} Path;

typedef struct {
    const Branch *parent;
    const Op *op;
    double number;
    int64_t kind, depth, index;
} BranchKey;

static Branch *child(Filing *filing, Branch *parent, Probe probe) {
    Arena *arena = filing->program->arena;
    BranchKey key = {parent, probe.op, probe.number, probe.kind, probe.depth, probe.index};
    Branch *branch = map_get(filing->branches, &key, sizeof key);
    if (branch)
        return branch;
    branch = NEW(arena, Branch);
    branch->probe = probe;
    vec_push(arena, &parent->children, branch);
    return *map_put(filing->branches, arena_copy(arena, &key, 1, sizeof key), sizeof key) = branch;
}

static void stop(Filing *filing, Path path) {
    for (int i = 0; i < path.number_count; i++)
        path.branch = child(filing, path.branch, path.numbers[i]);
    if (!path.branch->rules.count || vec_last(&path.branch->rules) != filing->rule)
        vec_push(filing->program->arena, &path.branch->rules, filing->rule);
}

static void note_number(Path *path, const Term *term, ProbeKind kind, int index) {
    double number;
    if (term->kind == TERM_NUMBER && term->tolerance < 0 && path->number_count < MAX_NUMBERS &&
        term_number(term->args.items[0], &number))
        path->numbers[path->number_count++] =
            (Probe){kind, path->depth, index, NULL, term->subtracted ? -number : number};
}

// The ways that a path splits into. A sum or product is seldom read through its signs, so those do not count.
static int width_of(const Ops *heads) {
    int signs = 0;
    vec_each(op, heads)
        signs += (*op)->versions->op == OP_Sub || (*op)->versions->op == OP_Neg;
    return signs < (int)heads->count ? (int)heads->count - signs : 1;
}

static void file_at(Filing *filing, const Term *term, const Op *op, Path path);

static void descend(Filing *filing, const Term *term, ProbeKind kind, int index, Path path) {
    Ops heads = {0};
    if (!term || !term_heads(filing->program, term, &heads) || path.depth == MAX_DEPTH ||
        (path.width *= width_of(&heads)) > MAX_PATHS) {
        stop(filing, path);
        return;
    }
    Branch *parent = path.branch;
    path.depth++;
    vec_each(op, &heads) {
        path.branch = child(filing, parent, (Probe){kind, path.depth - 1, index, *op, 0});
        file_at(filing, term, *op, path);
    }
}

// The operand or term that narrows the search most: the fewest operators to start with, then the largest.
static const Term *most_telling(Filing *filing, const Term *parent, int *index) {
    const Term *best = NULL;
    int best_score = 0;
    for (size_t i = 0; i < parent->args.count && !parent->args.items[i]->label; i++) {
        const Term *arg = parent->args.items[i];
        if (arg->kind == TERM_REPEAT && parent->kind == TERM_OP)
            break;
        Ops heads = {0};
        int score =
            term_heads(filing->program, arg, &heads) ? 1 + 1000 / width_of(&heads) + term_operators(arg) : 0;
        if (score > best_score) {
            best = arg;
            best_score = score;
            *index = (int)i;
        }
    }
    return best;
}

static void file_call(Filing *filing, const Term *call, Path path) {
    bool commutes = !call->optional && call_may_commute(call);
    for (size_t i = 0;
         i < call->args.count && !call->args.items[i]->label && call->args.items[i]->kind != TERM_REPEAT; i++)
        note_number(&path, call->args.items[i], PROBE_NUMBER, commutes ? -1 : (int)i);
    int index = 0;
    const Term *operand = most_telling(filing, call, &index);
    path.width *= 1 + commutes;
    descend(filing, operand, PROBE_OPERAND, index, path);
    if (commutes)
        descend(filing, operand, PROBE_OPERAND, 1 - index, path);
}

// As it is written, such a sum matches through values that the tree does not open.
static bool is_nested(const Term *chain) {
    const Term *top = chain->written;
    if (!top)
        return false;
    vec_each(arg, &top->args)
        if ((*arg)->infix || ((*arg)->kind == TERM_CHAIN && !(*arg)->product))
            return true;
    return false;
}

static void file_chain(Filing *filing, const Term *chain, Path path) {
    if (is_nested(chain)) {
        stop(filing, path);
        return;
    }
    if (chain_needs_coefficient(chain) && !chain->takes_sign)
        note_number(&path, chain->coefficient, PROBE_COEFFICIENT, chain->product);
    descend(filing, most_telling(filing, chain, &(int){0}), PROBE_TERM, chain->product, path);
}

// Alternatives that start with the same operator split a path too.
static void file_either(Filing *filing, const Term *either, const Op *op, Path path) {
    int alike = 0;
    vec_each(branch, &either->args) {
        Ops heads = {0};
        alike += term_heads(filing->program, *branch, &heads) && ops_include(&heads, op);
    }
    path.width *= path.width <= MAX_PATHS && alike > 1 ? alike : 1;
    vec_each(branch, &either->args)
        file_at(filing, *branch, op, path);
}

// Files the ways in which `term` can match at a node known to be `op`.
static void file_at(Filing *filing, const Term *term, const Op *op, Path path) {
    if (++filing->visits > MAX_VISITS) {
        stop(filing, path);
    } else if (term->kind == TERM_EITHER) {
        file_either(filing, term, op, path);
    } else if (term->kind == TERM_OP) {
        if (ops_include(&term->ops, op))
            file_call(filing, term, path);
        if (term->optional)
            file_at(filing, term->args.items[0], op, path);
    } else if (term->kind == TERM_CHAIN) {
        Ops ops = chain_ops(filing->program, term);
        if (ops_include(&ops, op))
            file_chain(filing, term, path);
        if (chain_remainder(term))
            file_at(filing, chain_remainder(term), op, path);
    } else if (term_inner(term)) {
        file_at(filing, term_inner(term), op, path);
    } else if (path.depth) {
        stop(filing, path);
    }
}

static int compare_branches(const void *a, const void *b) {
    const Probe *x = &(*(Branch *const *)a)->probe, *y = &(*(Branch *const *)b)->probe;
    if (!same_question(x, y))
        return x->kind != y->kind     ? (int)x->kind - (int)y->kind
               : x->depth != y->depth ? x->depth - y->depth
                                      : x->index - y->index;
    return x->op ? strcmp(x->op->name, y->op->name) : (x->number > y->number) - (x->number < y->number);
}

static void sort_branches(Branch *branch) {
    if (branch->children.count)
        qsort(branch->children.items, branch->children.count, sizeof(Branch *), compare_branches);
    vec_each(each, &branch->children)
        sort_branches(*each);
}

void share_all(Program *program) {
    size_t stages = program->stages.count - IN_LOWERING;
    program->trees = NEW_ARRAY(program->arena, Branch, stages);
    Map branches = {.arena = program->arena};
    vec_each(rule, &program->rules) {
        Filing filing = {program, *rule, &branches, 0};
        Branch *tree = stage_tree(program, (*rule)->stage);
        const Term *root = (*rule)->roots.items[0]->value;
        Ops heads = root_heads(program, root);
        vec_each(op, &heads)
            file_at(&filing, root, *op,
                    (Path){.branch = child(&filing, tree, (Probe){.op = *op}), .width = 1});
    }
    for (size_t i = 0; i < stages; i++)
        sort_branches(&program->trees[i]);
}
