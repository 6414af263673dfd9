// A decision tree as nested switches.
#include "compiler/emit/writer.h"

static void emit_branch(Text *c, const Branch *branch, int indent);

// Whether the same rules and questions follow two answers.
static bool same_branch(const Branch *a, const Branch *b) {
    if (a->rules.count != b->rules.count || a->children.count != b->children.count)
        return false;
    for (size_t i = 0; i < a->rules.count; i++)
        if (a->rules.items[i] != b->rules.items[i])
            return false;
    for (size_t i = 0; i < a->children.count; i++) {
        const Probe *x = &a->children.items[i]->probe, *y = &b->children.items[i]->probe;
        if (!same_question(x, y) || x->op != y->op || x->number != y->number ||
            !same_branch(a->children.items[i], b->children.items[i]))
            return false;
    }
    return true;
}

// Goes on to the node of the next depth, by the operator that it has. Operators that lead to the same share
// their code.
static void emit_switch(Text *c, Branch *const *cases, size_t count, int indent, int depth) {
    text_add(c, "%*sswitch (node_op(n%d)) {\n", indent, "", depth);
    bool *written = NEW_ARRAY(c->arena, bool, count);
    for (size_t i = 0; i < count; i++) {
        if (written[i])
            continue;
        for (size_t j = i; j < count; j++)
            if (same_branch(cases[i], cases[j])) {
                text_add(c, "%*scase %s:\n", indent, "", op_symbol(c->arena, cases[j]->probe.op));
                written[j] = true;
            }
        emit_branch(c, cases[i], indent + 4);
        text_add(c, "%*s    break;\n", indent, "");
    }
    text_add(c, "%*s}\n", indent, "");
}

static void emit_number_tests(Text *c, Branch *const *cases, size_t count, int indent) {
    for (size_t i = 0; i < count; i++) {
        text_add(c, "%*sif (may_hold(numbers, %s)) {\n", indent, "",
                 c_double(c->arena, cases[i]->probe.number));
        emit_branch(c, cases[i], indent + 4);
        text_add(c, "%*s}\n", indent, "");
    }
}

enum { FEW_NUMBERS = 8 };

// The cases are sorted, so many are halved rather than tried one by one.
static void emit_numbers(Text *c, Branch *const *cases, size_t count, int indent) {
    if (count <= FEW_NUMBERS) {
        emit_number_tests(c, cases, count, indent);
        return;
    }
    size_t starts[] = {0, count / 2, count};
    for (size_t half = 0; half < 2; half++) {
        text_add(c, "%*sif (may_lie_in(numbers, %s, %s)) {\n", indent, "",
                 c_double(c->arena, cases[starts[half]]->probe.number),
                 c_double(c->arena, cases[starts[half + 1] - 1]->probe.number));
        emit_numbers(c, cases + starts[half], starts[half + 1] - starts[half], indent + 4);
        text_add(c, "%*s}\n", indent, "");
    }
}

static void emit_question(Text *c, Branch *const *cases, size_t count, int indent) {
    const Probe *probe = &cases[0]->probe;
    int depth = probe->depth, next = depth + 1;
    const char *chain = probe->index ? "OP_Mul" : "OP_Add";
    if (probe->kind == PROBE_ROOT) {
        emit_switch(c, cases, count, indent, 0);
        return;
    }
    if (probe->kind == PROBE_TERM)
        text_add(c, "%*sfor (Item n%d, terms = chain_producers(m, n%d, %s); take_item(&terms, &n%d);) {\n",
                 indent, "", next, depth, chain, next);
    else if (probe->kind == PROBE_OPERAND)
        text_add(c, "%*s{\n%*s    Item n%d = operand_producer(n%d, %d);\n", indent, "", indent, "", next,
                 depth, probe->index);
    else if (probe->kind == PROBE_NUMBER)
        text_add(c, "%*s{\n%*s    Item numbers = operand_numbers(m, n%d, %d);\n", indent, "", indent, "",
                 depth, probe->index);
    else
        text_add(c, "%*s{\n%*s    Item numbers = chain_coefficients(m, n%d, %s);\n", indent, "", indent, "",
                 depth, chain);
    if (probe->op)
        emit_switch(c, cases, count, indent + 4, next);
    else
        emit_numbers(c, cases, count, indent + 4);
    text_add(c, "%*s}\n", indent, "");
}

static void emit_branch(Text *c, const Branch *branch, int indent) {
    vec_each(rule, &branch->rules)
        text_add(c, "%*smatch_candidate(m, %d); // %s\n", indent, "", (*rule)->rank, (*rule)->name);
    Branch *const *children = branch->children.items;
    for (size_t first = 0, end; first < branch->children.count; first = end) {
        for (end = first;
             end < branch->children.count && same_question(&children[first]->probe, &children[end]->probe);)
            end++;
        emit_question(c, children + first, end - first, indent);
    }
}

void emit_tree(Text *c, const Branch *tree, const char *name) {
    text_add(c, "static void dispatch_%s(MAYBE_UNUSED Match *m, MAYBE_UNUSED Item n0) {\n", name);
    emit_branch(c, tree, 4);
    text_add(c, "}\n\n");
}
