// The tables that tie a rule set together. Each ends with a blank entry, since C has no empty arrays.
#include <stdlib.h>

#include "compiler/emit/writer.h"
#include "compiler/ir/heads.h"

static void emit_ops(const Program *program, Text *c) {
    vec_each(op, &program->ops)
        text_add(c, "extern const DeclaredOp fuse_%s;\n", op_symbol(c->arena, &(*op)->op));
    text_add(c, "static const DeclaredOp *const OPS[] = {\n");
    vec_each(op, &program->ops)
        text_add(c, "    &fuse_%s,\n", op_symbol(c->arena, &(*op)->op));
    text_add(c, "    NULL};\n\n");
}

static void emit_rules(const Program *program, Text *c) {
    vec_each(rule, &program->rules)
        text_add(c, "extern const Rule fuse_%s;\n", rule_symbol(c->arena, *rule));
    text_add(c, "static const RuleEntry RULES[] = {\n");
    vec_each(each, &program->rules) {
        const RuleDecl *rule = *each;
        const char *stage = rule->stage == IN_EVERY_STAGE ? "EVERY_STAGE"
                            : rule->stage == IN_LOWERING  ? "LOWER_STAGE"
                                                          : arena_printf(c->arena, "%d", rule->stage);
        text_add(c, "    {.rule = &fuse_%s, .stage = %s, .in_library = %s, .whole = %d},\n",
                 rule_symbol(c->arena, rule), stage, c_bool(rule->file->in_library),
                 (rule->whole && !rule->whole->dropped ? rule->whole : rule)->rank);
    }
    text_add(c, "    {0}};\n\n");
}

static void emit_sought_by(Program *program, Text *c, const RuleDecl *rule) {
    Ops heads = root_heads(program, rule->roots.items[0]->value);
    vec_each(step, &rule->routine.steps)
        for (size_t i = 0; step->kind == STEP_PRODUCER && i < step->term->ops.count; i++) {
            const Op *op = step->term->ops.items[i];
            if (op->declared && op->declared->domain.internal && !ops_include(&heads, op))
                text_add(c, "%s, ", op_symbol(c->arena, op));
        }
}

static void emit_sought(Program *program, Text *c) {
    text_add(c, "static const OpId SOUGHT[] = {");
    vec_each(rule, &program->rules)
        if (!(*rule)->file->in_library)
            emit_sought_by(program, c, *rule);
    text_add(c, "OP_OTHER};\n\n");
}

static void emit_stages(const Program *program, Text *c) {
    for (int i = IN_LOWERING; i < (int)program->stages.count; i++)
        emit_tree(c, stage_tree(program, i),
                  arena_printf(c->arena, "%s%s", i < 0 ? "" : "in_", stage_name(program, i)));
    text_add(c, "static const Stage STAGES[] = {\n");
    vec_each(stage, &program->stages)
        text_add(c, "    {.name = %s, .dispatch = dispatch_in_%s},\n", c_string(c->arena, *stage), *stage);
    text_add(c, "    {0}};\n\n");
}

static int compare_assumptions(const void *a, const void *b) {
    return strcmp(((const AssumptionDecl *)a)->name, ((const AssumptionDecl *)b)->name);
}

// By name, so that the order of the files does not show.
static void emit_assumptions(const Program *program, Text *c) {
    size_t count = program->assumptions.count;
    AssumptionDecl *sorted = arena_copy(c->arena, program->assumptions.items, count, sizeof *sorted);
    if (count)
        qsort(sorted, count, sizeof *sorted, compare_assumptions);
    text_add(c, "static const Assumption ASSUMPTIONS[] = {\n");
    for (size_t i = 0; i < count; i++)
        text_add(c, "    {.name = %s, .summary = %s, .granted = %s},\n", c_string(c->arena, sorted[i].name),
                 c_string(c->arena, sorted[i].decl ? decl_summary(c->arena, sorted[i].decl) : ""),
                 c_bool(sorted[i].granted));
    text_add(c, "    {0}};\n\n");
}

static void emit_tests(Text *c, size_t count) {
    for (size_t i = 0; i < count; i++)
        text_add(c, "extern const RuleTest fuse_test_%zu;\n", i);
    text_add(c, "static const RuleTest *const TESTS[] = {\n");
    for (size_t i = 0; i < count; i++)
        text_add(c, "    &fuse_test_%zu,\n", i);
    text_add(c, "    NULL};\n\n");
}

static void emit_table_field(Text *c, const char *item, size_t count) {
    text_add(c, "        .%ss = %sS, .%s_count = %zu,\n", item, c_upper(c->arena, item), item, count);
}

void emit_rule_set(Program *program, Text *c, size_t tests) {
    emit_ops(program, c);
    emit_rules(program, c);
    emit_sought(program, c);
    emit_stages(program, c);
    emit_assumptions(program, c);
    emit_tests(c, tests);
    emit_target_tables(program, c);
    text_add(c,
             "__attribute__((visibility(\"default\"))) const struct fusec_rules *fusec_linked_rules(void) {\n"
             "    static const struct fusec_rules rules = {\n");
    emit_table_field(c, "op", program->ops.count);
    emit_table_field(c, "rule", program->rules.count);
    emit_table_field(c, "stage", program->stages.count);
    emit_table_field(c, "assumption", program->assumptions.count);
    emit_table_field(c, "test", tests);
    emit_table_field(c, "target", program->targets.count);
    emit_table_field(c, "domain", program->owned_domains.count);
    text_add(c, "        .sought = SOUGHT, .dispatch_any = dispatch_any, .dispatch_lower = "
                "dispatch_lower};\n    return &rules;\n}\n");
}
