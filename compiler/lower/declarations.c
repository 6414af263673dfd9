// Lowers whole rules, operator declarations and tests.
#include "compiler/lower/lower.h"

static void put_off_types(Lowering *lowering, const Variables *params) {
    vec_each(param, params)
        if ((*param)->type)
            put_off_type(lowering, (*param)->slot, (*param)->type, *param);
}

// The parameters' types go ahead of the checks put off so far, so that they are what names the dimensions.
static void lower_checks(Lowering *lowering, const Variables *params, Span span) {
    size_t earlier = lowering->late.count;
    Late *saved = arena_copy(lowering->arena, lowering->late.items, earlier, sizeof(Late));
    lowering->late.count = 0;
    put_off_types(lowering, params);
    for (size_t i = 0; i < earlier; i++)
        vec_push(lowering->arena, &lowering->late, saved[i]);
    add_step(lowering, STEP_DO, span, NULL, "", "match_structure_done(m)");
    lower_late(lowering, 0);
}

typedef struct {
    Variable *variable;
    int depth;
} Anchor;

enum { MAX_ANCHOR_DEPTH = 16 };

// The nearest tensor under `term` that is certainly bound already, and the most nodes that lie between.
static void find_anchor(const Term *term, int depth, Anchor *best, int *budget) {
    if (depth >= best->depth || --*budget < 0 || term->kind == TERM_EITHER || term->label)
        return;
    if (term->kind == TERM_VARIABLE && term->variable->certain && term->sort == SORT_TENSOR && depth) {
        *best = (Anchor){term->variable, depth};
        return;
    }
    if (term_inner(term)) {
        find_anchor(term_inner(term), depth, best, budget);
        return;
    }
    int between = term->kind == TERM_CHAIN ? (int)term->args.count + 1 : 1;
    for (size_t i = 0;
         (term->kind == TERM_OP || term->kind == TERM_CHAIN) && i < (term->optional ? 1 : term->args.count);
         i++)
        find_anchor(term->args.items[i], depth + between, best, budget);
}

static Variable *root_name(const Definition *root) {
    return root->names.items[0];
}

// A further root is looked for downstream of something that the match holds already.
static bool lower_further_root(Lowering *lowering, const RuleDecl *rule, Definition *root) {
    Anchor anchor = {NULL, MAX_ANCHOR_DEPTH};
    find_anchor(root->value, 0, &anchor, &(int){10000});
    if (!anchor.variable)
        return false;
    Ops heads = root_heads(lowering->program, root->value);
    int solutions = slot_new(lowering, NULL);
    const char *start = slot_item(lowering, anchor.variable->slot);
    if (anchor.variable->list)
        start = FORMAT("CALL(index, %s, INTEGER(0))", start);
    add_step(lowering, STEP_CHECK, root->span, "reader",
             FORMAT("%s comes from one of the %s nodes downstream of %s", root_name(root)->name,
                    ops_text(lowering->arena, &heads), anchor.variable->name),
             FORMAT("match_search(m, %s, %s, %s, %d)", slot_symbol(lowering, solutions), start,
                    ops_code(lowering, &heads), anchor.depth));
    const char *found = slot_item(lowering, lower_solutions(lowering, root->span, solutions, 1));
    vec_each(other, &rule->roots)
        if ((*other)->lowered)
            add_step(
                lowering, STEP_CHECK, root->span, "distinct", FORMAT("it is not %s", root_name(*other)->name),
                FORMAT("match_distinct(m, %s, %s)", found, slot_item(lowering, root_name(*other)->slot)));
    add_step(lowering, STEP_DO, root->span, NULL, "",
             FORMAT("match_set(m, %s, %s)", variable_symbol(lowering, root_name(root)), found));
    return true;
}

static void lower_from(Lowering *lowering, const RuleDecl *rule, Definition *root) {
    root_name(root)->certain = true;
    lower_definition(lowering, root);
    lower_definitions(lowering, &rule->block.definitions);
}

static void lower_roots(Lowering *lowering, const RuleDecl *rule) {
    Definition *first = rule->roots.items[0];
    add_step(
        lowering, STEP_DO, first->span, "root", FORMAT("%s is the node's output", root_name(first)->name),
        FORMAT("match_set(m, %s, node_result(s[root], 0))", variable_symbol(lowering, root_name(first))));
    lower_from(lowering, rule, first);
    for (bool progress = true; progress;) {
        progress = false;
        vec_each(root, &rule->roots)
            if (!(*root)->lowered && lower_further_root(lowering, rule, *root)) {
                lower_from(lowering, rule, *root);
                progress = true;
            }
    }
    vec_each(root, &rule->roots)
        if (!(*root)->lowered)
            report(&lowering->program->diagnostics, (*root)->span,
                   "this cannot be found: it must always share a value with the rest of the match");
}

static void require_outputs(Lowering *lowering, const Arm *arm) {
    for (size_t i = 0; i < arm->outputs.count; i++) {
        Variable *output = arm->outputs.items[i];
        if (output && !output->certain && !arm->optional.items[i])
            add_step(lowering, STEP_CHECK, arm->span, "guard", FORMAT("has(%s)", output->name),
                     FORMAT("match_guard(m, CALL(has, %s))",
                            slot_item(lowering, variable_slot(lowering, output))));
    }
}

static void lower_replacement(Lowering *lowering, const Arm *arm, size_t number) {
    Text old = {.arena = lowering->arena}, wanted = {.arena = lowering->arena};
    for (size_t i = 0; i < arm->outputs.count; i++) {
        Variable *output = arm->outputs.items[i];
        const char *item = output ? slot_item(lowering, variable_slot(lowering, output)) : "ABSENT";
        if (arm->optional.items[i])
            item = FORMAT("is_read_outside(m, %s) ? %s : ABSENT", item, item);
        text_add(&old, "%s{.item = %s}", i ? ", " : "", item);
        if (output)
            text_add(&wanted, "%s(uint64_t)is_present(old.items[%zu]) << %zu", wanted.length ? " | " : "", i,
                     i);
    }
    text_add(&lowering->prelude, "        Item old = build_list(m, ARGUMENTS(%s));\n", old.chars);
    vec_each(value, &arm->values)
        add_lets(lowering, *value);
    bool one_call = arm->values.count < arm->outputs.count;
    const char *values = one_call
                             ? call_code(lowering, arm->values.items[0], arm->outputs.count, wanted.chars)
                             : list_code(lowering, &arm->values);
    add_step(lowering, STEP_FINISH, arm->span, FORMAT("arm %zu", number),
             span_summary(lowering->arena, arm->span), FORMAT("match_commit(m, old, %s)", values));
}

static void lower_arms(Lowering *lowering, const RuleDecl *rule) {
    for (size_t i = 0; i < rule->arms.count; i++) {
        const Arm *arm = &rule->arms.items[i];
        int next = i + 1 < rule->arms.count ? ++lowering->labels : 0;
        if (next)
            add_flow(lowering, STEP_CHOICE, arm->span, next, NULL);
        lowering->depth++;
        require_outputs(lowering, arm);
        if (arm->condition)
            lower_guard(lowering, arm->condition);
        lowering->depth--;
        lower_replacement(lowering, arm, i + 1);
        if (next)
            add_flow(lowering, STEP_RESUME, arm->span, next, NULL);
    }
}

static void lower_rule(Program *program, RuleDecl *rule) {
    Lowering lowering = lowering_start(program, &rule->routine, &rule->params);
    begin_section(&lowering, "match");
    lower_roots(&lowering, rule);
    lower_checks(&lowering, &rule->params, rule->decl->span);
    vec_each(guard, &rule->block.guards)
        lower_guard(&lowering, *guard);
    lower_arms(&lowering, rule);
}

static void succeed(Lowering *lowering, Span span) {
    add_step(lowering, STEP_FINISH, span, NULL, "", "true");
}

static void lower_return(Lowering *lowering, const Terms *values, Span span) {
    vec_each(value, values)
        add_lets(lowering, *value);
    add_step(lowering, STEP_FINISH, span, NULL, "",
             FORMAT("match_return(m, %s)", list_code(lowering, values)));
}

static void lower_signature(Lowering *lowering, const OpDecl *op) {
    Span span = op->decl->span;
    begin_section(lowering, "signature");
    for (size_t i = 0; i < op->inputs.count; i++) {
        Variable *input = op->inputs.items[i];
        const char *item =
            FORMAT(input->list ? "node_operands(m, s[root], %zu, 0)" : "node_operand(s[root], %zu)", i);
        add_step(lowering, STEP_DO, span, NULL, "",
                 FORMAT("s[%s] = %s", variable_symbol(lowering, input), item));
        input->certain = !input->optional;
    }
    vec_each(attr, &op->attrs)
        add_step(lowering, STEP_DO, span, NULL, "",
                 FORMAT("s[%s] = node_argument(m, s[root], \"%s\")", variable_symbol(lowering, *attr),
                        (*attr)->name));
    lower_checks(lowering, &op->inputs, span);
    for (size_t i = 0; i < op->results.count; i++) {
        const TensorType *type = op->results.items[i];
        const char *elem = type && type->elem ? value_code(lowering, type->elem) : "UNKNOWN";
        const char *dims = type && type->dims ? value_code(lowering, type->dims) : "UNKNOWN";
        add_step(lowering, STEP_DO, span, NULL, "", FORMAT("declare_output(m, %zu, %s, %s)", i, elem, dims));
    }
    succeed(lowering, span);
}

static void lower_op(Program *program, OpDecl *op) {
    Lowering lowering = lowering_start(program, &op->routine, &op->inputs);
    lower_signature(&lowering, op);
    if (op->limits) {
        begin_section(&lowering, "limits");
        lower_guard(&lowering, op->limits);
        succeed(&lowering, op->decl->span);
    }
    if (op->body.count) {
        begin_section(&lowering, "body");
        lower_return(&lowering, &op->body, op->decl->span);
    }
}

static void lower_expectation(Lowering *lowering, const TestDecl *test) {
    begin_section(lowering, "expect");
    for (size_t i = 0; i < test->expected.count; i++) {
        const Term *expected = test->expected.items[i];
        int output = slot_new(lowering, NULL);
        add_step(lowering, STEP_DO, expected->span, NULL, "",
                 FORMAT("match_set(m, %s, node_operand(s[root], %zu))", slot_symbol(lowering, output), i));
        lower_pattern(lowering, expected, output);
    }
    lower_checks(lowering, &test->expected_inputs, test->decl->span);
    succeed(lowering, test->decl->span);
}

static void lower_test(Program *program, TestDecl *test) {
    Lowering lowering = lowering_start(program, &test->build, &test->inputs);
    begin_section(&lowering, "build");
    lower_checks(&lowering, &test->inputs, test->decl->span);
    lower_return(&lowering, &test->outputs, test->decl->span);
    if (!test->expected.count)
        return;
    lowering = lowering_start(program, &test->expect, &test->expected_inputs);
    lower_expectation(&lowering, test);
}

static void lower_clause(Program *program, ClauseDecl *clause) {
    Lowering *lowering = NEW(program->arena, Lowering);
    *lowering = lowering_start(program, &clause->routine, &clause->params);
    Span span = clause->syntax->span;
    begin_section(lowering, "holds");
    int result = slot_new(lowering, "result");
    add_step(lowering, STEP_DO, span, NULL, "",
             FORMAT("match_set(m, %s, node_result(s[root], 0))", slot_symbol(lowering, result)));
    lower_pattern(lowering, clause->pattern, result);
    for (size_t i = 0; i < clause->outputs.count; i++)
        if (clause->outputs.items[i])
            add_step(lowering, STEP_DO, span, NULL, "",
                     FORMAT("match_set(m, %s, node_result(s[root], %zu))",
                            variable_symbol(lowering, clause->outputs.items[i]), i));
    lower_checks(lowering, &clause->params, span);
    vec_each(condition, &clause->conditions) {
        if (clause->syntax->kind == CLAUSE_LIMIT) {
            lower_guard(lowering, *condition);
            continue;
        }
        add_step(lowering, STEP_CHECK, (*condition)->span, "guard",
                 span_summary(program->arena, (*condition)->span),
                 FORMAT("match_guard(m, TRUTH(!is_false(%s)))", value_code(lowering, *condition)));
    }
    succeed(lowering, span);
}

void lower_all(Program *program) {
    vec_each(target, &program->targets)
        vec_each(clause, &(*target)->clauses)
            if (clause->pattern)
                lower_clause(program, clause);
    vec_each(op, &program->ops)
        lower_op(program, *op);
    vec_each(rule, &program->rules)
        lower_rule(program, *rule);
    vec_each(test, &program->tests)
        lower_test(program, *test);
}
