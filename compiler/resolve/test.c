// Resolves `test` blocks: their inputs, their graph, and the pattern that the result must match.
#include "compiler/resolve/resolve.h"

enum { MAX_TEST_DIM = 4096 };

static Exprs names_in(Program *program, const Expr *option) {
    Exprs names = {0};
    if (option && option->kind == EXPR_LIST)
        names = option->args;
    else if (option)
        vec_push(program->arena, &names, (Expr *)option);
    vec_each(name, &names)
        if ((*name)->kind != EXPR_NAME) {
            report(&program->diagnostics, (*name)->span, "expected a name, or a list of names");
            return (Exprs){0};
        }
    return names;
}

static void grant(Program *program, TestDecl *test, const Expr *name) {
    const AssumptionDecl *known = find_assumption(program, name->text);
    if (known)
        vec_push(program->arena, &test->assumptions, known->name);
    else
        report(&program->diagnostics, name->span, "no rule asks for assume.%s", name->text);
}

static void read_options(Program *program, TestDecl *test) {
    const Decl *decl = test->decl;
    check_options(program, decl, (const char *const[]){"rules", "assume", "target", "opset", NULL});
    Exprs rules = names_in(program, find_option(decl, "rules")),
          assumptions = names_in(program, find_option(decl, "assume"));
    vec_each(name, &rules)
        if (find_rule(program, *name))
            vec_push(program->arena, &test->also, (*name)->text);
    vec_each(name, &assumptions)
        grant(program, test, *name);
    const Expr *target = find_option(decl, "target"), *opset = find_option(decl, "opset");
    test->target = target && find_target(program, target) ? target->text : "ort";
    if (opset && (opset->kind != EXPR_INTEGER || opset->integer < 1 || opset->integer > NEWEST_OPSET))
        report(&program->diagnostics, opset->span, "an opset is a whole number up to %d", NEWEST_OPSET);
    else if (opset)
        test->opset = (int)opset->integer;
}

static const char *dims_code(Resolver *resolver, const Term *dims) {
    Text code = {.arena = resolver->program->arena};
    vec_each(each, &dims->args) {
        const Term *dim = *each;
        if (dim->kind == TERM_VARIABLE)
            text_add(&code, "{ITEM_TEXT, .text = \"%s\"}, ", dim->variable->name);
        else if (dim->kind == TERM_LITERAL && dim->sort == SORT_NUMBER && dim->number <= MAX_TEST_DIM)
            text_add(&code, "{ITEM_INTEGER, .integer = %d}, ", (int)dim->number);
        else
            ERROR(resolver, dim->span, "a test's dimension is a name, or a number up to %d", MAX_TEST_DIM);
    }
    return code.length ? arena_printf(code.arena, "(const Item[]){%s}", code.chars) : "NULL";
}

static const char *range_code(Resolver *resolver, Scope *scope, const Expr *range) {
    Arena *arena = resolver->program->arena;
    double low = 0, high = 0;
    if (range && (range->kind != EXPR_CALL || !text_equal(range->text, "random") || range->args.count != 2 ||
                  !term_number(resolve_value(resolver, scope, range->args.items[0]), &low) ||
                  !term_number(resolve_value(resolver, scope, range->args.items[1]), &high) ||
                  !(low < high && high - low < 1e15)))
        ERROR(resolver, range->span, "expected random(low, high)");
    return arena_printf(arena, "%s, %s", c_double(arena, low), c_double(arena, high));
}

static void resolve_input(Resolver *resolver, Scope *scope, TestDecl *test, const Binder *binder) {
    Arena *arena = resolver->program->arena;
    Variable *input = declare_param(resolver, scope, binder);
    input->bindings++;
    vec_push(arena, &test->inputs, input);
    const TensorType *type = input->type;
    bool concrete =
        type && type->dims && type->elem && type->elem->kind == TERM_LITERAL && type->elem->sort == SORT_ELEM;
    if (!concrete || !elem_is_plain((ElemType)type->elem->number) || input->optional || input->list) {
        ERROR(resolver, binder->span, "a test's input has a full type, such as float[B,8]");
        return;
    }
    vec_push(arena, &test->input_codes,
             arena_printf(arena, "{\"%s\", %.*s, %s, %zu, %s, %s}", input->name,
                          (int)strlen(type->elem->code) - 6, type->elem->code + 5,
                          type->constant ? "true" : "false", type->dims->args.count,
                          dims_code(resolver, type->dims), range_code(resolver, scope, binder->fallback)));
}

static void resolve_expectation(Program *program, TestDecl *test, const Statement *expect) {
    const Expr *first = expect->values.items[0];
    const char *word = first->kind == EXPR_NAME && expect->values.count == 1 ? first->text : "";
    test->changes = !text_equal(word, "unchanged");
    if (!test->changes || text_equal(word, "rewritten"))
        return;
    Resolver resolver = {.program = program, .owner = test->decl->name->span};
    Scope *scope = scope_new(&resolver, test->file);
    vec_each(binder, &test->decl->params)
        vec_push(program->arena, &test->expected_inputs, declare_param(&resolver, scope, binder));
    vec_each(value, &expect->values)
        vec_push(program->arena, &test->expected, resolve_pattern(&resolver, scope, *value));
    if (test->expected.count > test->outputs.count)
        ERROR(&resolver, expect->span, "the graph has only %zu outputs", test->outputs.count);
}

void resolve_test(Program *program, TestDecl *test) {
    const Decl *decl = test->decl;
    Resolver resolver = {.program = program, .owner = decl->name->span};
    Scope *scope = scope_new(&resolver, test->file);
    int errors = program->diagnostics.count;
    read_options(program, test);
    vec_each(binder, &decl->params)
        resolve_input(&resolver, scope, test, binder);
    resolve_graph(&resolver, scope, decl, &test->outputs);
    if (errors != program->diagnostics.count)
        return;
    check_variables(&resolver);
    int expectations = 0;
    vec_each(statement, &decl->body)
        if (statement->kind == STATEMENT_EXPECT && !expectations++)
            resolve_expectation(program, test, statement);
    if (expectations != 1)
        ERROR(&resolver, decl->name->span, "a test has one 'expect': a pattern, 'rewritten' or 'unchanged'");
}
