#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>

#include "compiler/declare/order.h"
#include "compiler/emit/spelling.h"
#include "compiler/ir/heads.h"
#include "compiler/load/compile.h"

static Arena *arena;
static FILE *stream;
static char *messages;
static size_t messages_length;

static void start(void) {
    arena = arena_new(NULL);
    stream = open_memstream(&messages, &messages_length);
}
static void finish(void) {
    fclose(stream);
    free(messages);
    arena_free(arena);
}

TestSuite(compiler, .init = start, .fini = finish, .timeout = 30);

static Program *attempt(const char *text) {
    Program *program = program_new(arena, stream);
    bool fine = load_source(program, source_new(arena, "t.fuse", text, strlen(text))) && compile(program);
    fflush(stream);
    return fine ? program : NULL;
}

static Program *compiled(const char *text) {
    Program *program = attempt(text);
    cr_assert_not_null(program, "%s", messages);
    return program;
}

static const Term *root_of(const char *params, const char *match) {
    const char *text = arena_printf(arena, "rule r(%s) { y = %s; y => x; }", params, match);
    return compiled(text)->rules.items[0]->roots.items[0]->value;
}

Test(compiler, a_product_is_flattened_and_its_numbers_merge) {
    const Term *chain = root_of("x, z", "3 * x / (2 * z / Erf(x))");
    double coefficient;
    cr_assert(chain->kind == TERM_CHAIN && chain->product && chain->args.count == 3);
    cr_assert(!chain->args.items[0]->divides && chain->args.items[1]->divides &&
              !chain->args.items[2]->divides);
    cr_assert(term_number(chain->coefficient->args.items[0], &coefficient));
    cr_assert_eq(coefficient, 1.5);
}

Test(compiler, a_rule_is_filed_under_every_operator_that_it_can_start_with) {
    Program *program = compiled("rule r(x, b?) { y = Cast?(Relu(x) | Tanh(x), to=_) + b; y => x; }");
    Ops heads = root_heads(program, program->rules.items[0]->roots.items[0]->value);
    cr_assert_str_eq(ops_text(arena, &heads), "Add | Sub | Neg | Cast | Relu | Tanh");
    cr_assert_eq(stage_tree(program, program->rules.items[0]->stage)->children.count, 6);
}

Test(compiler, rules_share_their_leading_tests) {
    Program *program =
        compiled("rule a(x) { y = Erf(Neg(Sin(x))); y => x; } rule b(x) { y = Erf(Neg(Cos(x))); y => x; }");
    const Branch *branch = stage_tree(program, program->rules.items[0]->stage);
    for (int depth = 0; depth < 2; depth++) {
        cr_assert_eq(branch->children.count, 1);
        branch = branch->children.items[0];
    }
    cr_assert_eq(branch->children.count, 2);
    cr_assert_str_eq(branch->children.items[0]->rules.items[0]->name, "b");
    cr_assert_str_eq(branch->children.items[1]->rules.items[0]->name, "a");
}

Test(compiler, rules_go_by_name_unless_they_are_ordered) {
    Program *program =
        compiled("rule d(x) before a { y = Sin(x); y => x; } rule c(x) { y = Cos(x); y => x; }"
                 "rule b(x) after c { y = Tan(x); y => x; } rule a(x) { y = Erf(x); y => x; }");
    Text order = {.arena = arena};
    vec_each(rule, &program->rules)
        text_add(&order, "%s", (*rule)->name);
    cr_assert_str_eq(order.chars, "dacb");
}

Test(compiler, stages_go_next_to_the_one_named) {
    Program *program = compiled("stage simplify, a, custom, b; stage x after a; stage y before b; stage z;");
    Text order = {.arena = arena};
    vec_each(stage, &program->stages)
        text_add(&order, "%s ", *stage);
    cr_assert_str_eq(order.chars, "simplify a x custom y b z ");
}

static bool hides(const char *earlier, const char *later) {
    return !attempt(arena_printf(arena, "rule a%s rule b%s", earlier, later)) &&
           strstr(messages, "never fires");
}

Test(compiler, a_rule_is_hidden_only_when_the_earlier_takes_all_of_it) {
    const char *narrow = "(x) { y = Erf(Neg(x)); y => x; }";
    cr_assert(hides("(x) { y = Erf(x); y => x; }", narrow));
    const char *const partial[] = {
        "(x: float) { y = Erf(x); y => x; }",           "(x) { y = Erf(x); where rank(x) == 2; y => x; }",
        "(x) { y = Erf(x); y => x if target.ort; }",    "(x) { y = Erf(x); y => Gelu(x); }",
        "(x) with default=off { y = Erf(x); y => x; }", "(x) in simplify { y = Erf(Abs(x)); y => x; }"};
    for (size_t i = 0; i < COUNT_OF(partial); i++)
        cr_assert_not(hides(partial[i], narrow), "%s", partial[i]);
    cr_assert_not(hides("(x) { y = Sub(x, x); y => x; }", "(x, z) { y = Sub(x, z); y => x; }"));
}

Test(compiler, steps_grow_with_the_sum_of_the_choices) {
    size_t steps[3];
    const char *match = "x";
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        for (int more = 0; more < 10; more++)
            match = arena_printf(arena, "Sub(Sin(x) | Cos(x), Neg?(%s))", match);
        const char *text = arena_printf(arena, "rule r(x) { y = %s; y => x; }", match);
        steps[i] = compiled(text)->rules.items[0]->routine.steps.count;
    }
    cr_assert_gt(steps[1], steps[0]);
    cr_assert_eq(steps[2] - steps[1], steps[1] - steps[0]);
}

static const Step *first_step(const Routine *routine, StepKind kind) {
    vec_each(step, &routine->steps)
        if (step->kind == kind)
            return step;
    cr_assert_fail("no step of kind %d", kind);
    return NULL;
}

Test(compiler, steps_lead_back_to_typed_terms) {
    const RuleDecl *rule =
        compiled("rule r(x: float[N,4]) { y = Softmax(x, axis=1); where N > 2; y => x; }")->rules.items[0];
    const Routine *routine = &rule->routine;
    cr_assert_eq(first_step(routine, STEP_PRODUCER)->term->ops.items[0]->versions->op, OP_Softmax);
    const Step *axis = first_step(routine, STEP_ARGUMENT), *guard = first_step(routine, STEP_GUARD);
    cr_assert(axis->from.kind == PLACE_ARGUMENT &&
              axis->from.slot == first_step(routine, STEP_PRODUCER)->slot);
    cr_assert(axis->term->literal.kind == LITERAL_INTEGER && axis->term->literal.integer == 1);
    cr_assert_eq(stated_elem(first_step(routine, STEP_TYPE_PARTS)->type), ELEM_FLOAT);
    cr_assert(term_calls(guard->term, BUILTIN_greater) && guard->mentions.count == 1);
    cr_assert_str_eq(routine->slots.items[guard->mentions.items[0].slot], "N");
    cr_assert_eq(first_step(routine, STEP_ARM)->arm, rule->arms.items);
}

Test(compiler, text_and_numbers_are_exact_in_c) {
    cr_assert_str_eq(c_string(arena, "\"\\\n?\?/\xc3\xa9"), "\"\\\"\\\\\\012?\\?/\\303\\251\"");
    cr_assert_str_eq(c_double(arena, 0.1), "0.1");
    cr_assert_eq(strtod(c_double(arena, sqrt(2)), NULL), sqrt(2));
    cr_assert_str_eq(c_double(arena, -INFINITY), "-INFINITY");
}

Test(compiler, ordering_finds_a_cycle) {
    Edges edges = {0};
    int order[3];
    vec_push(arena, &edges, (Edge){2, 1});
    cr_assert_eq(order_by_edges(arena, 3, &edges, order), -1);
    cr_assert_arr_eq(order, ((int[]){0, 2, 1}), sizeof order);
    vec_push(arena, &edges, (Edge){1, 2});
    cr_assert_gt(order_by_edges(arena, 3, &edges, order), 0);
}
