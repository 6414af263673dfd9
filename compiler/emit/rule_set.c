// The decision trees as C, and the table that ties a rule set together.
#include "compiler/emit/output.h"

static void emit_branch(Text *c, const Branch *branch, int indent);

// Goes on to the node of the next depth, by the operator that it has.
static void emit_switch(Text *c, Branch *const *cases, size_t count, int indent, int depth) {
    text_add(c, "%*sswitch (node_op(n%d)) {\n", indent, "", depth);
    for (size_t i = 0; i < count; i++) {
        text_add(c, "%*scase %s:\n", indent, "", cases[i]->probe.op->symbol);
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

static void emit_tree(Text *c, const Branch *tree, const char *stage) {
    text_add(c, "static void dispatch_%s(MAYBE_UNUSED Match *m, MAYBE_UNUSED Item n0) {\n", stage);
    emit_branch(c, tree, 4);
    text_add(c, "}\n\n");
}

// Each table ends with a blank entry, since C has no empty arrays.
static void emit_tables(Program *program, Text *c, size_t tests) {
    text_add(c, "static const RuleEntry RULES[] = {\n");
    vec_each(rule, &program->rules)
        text_add(c, "    {.rule = &fuse_%s, .stage = %d, .in_library = %d},\n", (*rule)->symbol,
                 (*rule)->stage, (*rule)->file->in_library);
    text_add(c, "    {0}};\nstatic const Stage STAGES[] = {\n");
    vec_each(stage, &program->stages)
        text_add(c, "    {.name = \"%s\", .dispatch = dispatch_in_%s},\n", *stage, *stage);
    text_add(c, "};\nstatic const DeclaredOp *const OPERATORS[] = {\n");
    vec_each(op, &program->ops)
        text_add(c, "    &fuse_%s,\n", (*op)->op.symbol);
    text_add(c, "    NULL};\nstatic const Assumption ASSUMPTIONS[] = {\n");
    vec_each(assumption, &program->assumptions)
        text_add(
            c, "    {.name = \"%s\", .summary = %s, .granted = %d},\n", assumption->name,
            c_string(c->arena, assumption->decl
                                   ? first_sentence(c->arena, span_comment(c->arena, assumption->decl->span))
                                   : ""),
            assumption->granted);
    text_add(c, "    {0}};\nstatic const RuleTest *const TESTS[] = {\n");
    for (size_t i = 0; i < tests; i++)
        text_add(c, "    &fuse_test_%zu,\n", i);
    text_add(c, "    NULL};\n\n");
}

const char *emit_rule_set(Program *program, EmitOptions options) {
    Text c = {.arena = program->arena};
    size_t tests = options.tests ? program->tests.count : 0, stages = program->stages.count;
    emit_preamble(program, &c);
    vec_each(op, &program->ops)
        text_add(&c, "extern const DeclaredOp fuse_%s;\n", (*op)->op.symbol);
    vec_each(rule, &program->rules)
        text_add(&c, "extern const Rule fuse_%s;\n", (*rule)->symbol);
    for (size_t i = 0; i < tests; i++)
        text_add(&c, "extern const RuleTest fuse_test_%zu;\n", i);
    text_add(&c, "\n");
    for (int i = IN_LOWERING; i < (int)stages; i++)
        emit_tree(&c, stage_tree(program, i),
                  arena_printf(c.arena, "%s%s", i < 0 ? "" : "in_", stage_name(program, i)));
    emit_tables(program, &c, tests);
    emit_target_tables(program, &c);
    text_add(
        &c,
        "__attribute__((visibility(\"default\"))) const struct fusec_rules *fusec_linked_rules(void) {\n"
        "    static const struct fusec_rules rules = {\n"
        "        .rules = RULES, .rule_count = %zu, .stages = STAGES, .stage_count = %zu,\n"
        "        .dispatch_any = dispatch_any, .dispatch_lower = dispatch_lower, .ops = OPERATORS, .op_count "
        "= %zu,\n"
        "        .assumptions = ASSUMPTIONS, .assumption_count = %zu, .tests = TESTS, .test_count = %zu,\n"
        "        .targets = TARGETS, .target_count = %zu, .domains = DOMAINS, .domain_count = %zu};\n"
        "    return &rules;\n}\n",
        program->rules.count, stages, program->ops.count, program->assumptions.count, tests,
        program->targets.count, program->owned_domains.count);
    return c.chars;
}
