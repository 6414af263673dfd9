// Resolves `test` blocks: their inputs, their graph, and the pattern that the result must match.
#include <math.h>

#include "compiler/resolve/resolver.h"

enum { MAX_TEST_DIM = 4096 };

static Exprs names_in(Program *program, const Expr *option) {
    Exprs names = option_items(program, option);
    vec_each(name, &names)
        if ((*name)->kind != EXPR_NAME) {
            report(&program->diagnostics, (*name)->span, "expected a name, or a list of names");
            return (Exprs){0};
        }
    return names;
}

static Strings assumptions_in(Program *program, const Expr *option) {
    Strings found = {0};
    Exprs names = names_in(program, option);
    vec_each(name, &names) {
        const AssumptionDecl *known = find_assumption(program, (*name)->text);
        if (known)
            vec_push(program->arena, &found, known->name);
        else
            report(&program->diagnostics, (*name)->span, "no rule asks for assume.%s", (*name)->text);
    }
    return found;
}

static void read_options(Program *program, TestDecl *test) {
    const Decl *decl = test->decl;
    Strings known = {0};
    static const char *const OPTIONS[] = {"rules", "assume", "no_assume", "target", "opset"};
    for (size_t i = 0; i < COUNT_OF(OPTIONS); i++)
        vec_push(program->arena, &known, OPTIONS[i]);
    vec_each(input, &test->inputs)
        vec_each(dim, &input->variable->type->dims->args)
            if ((*dim)->variable)
                vec_push(program->arena, &known, (*dim)->variable->name);
    vec_push(program->arena, &known, NULL);
    check_options(program, decl, known.items);
    Exprs rules = names_in(program, find_option(decl, "rules"));
    vec_each(name, &rules) {
        const RuleDecl *rule = find_rule(program, *name);
        if (rule && !rule->dropped)
            vec_push(program->arena, &test->also, rule->name);
    }
    test->assumptions = assumptions_in(program, find_option(decl, "assume"));
    test->withdrawn = assumptions_in(program, find_option(decl, "no_assume"));
    const Expr *target = find_option(decl, "target"), *opset = find_option(decl, "opset");
    test->target = find_target(program, target ? target : &(Expr){.kind = EXPR_NAME, .text = "ort"});
    if (opset && (opset->kind != EXPR_INTEGER || opset->integer < 1 || opset->integer > NEWEST_OPSET))
        report(&program->diagnostics, opset->span, "an opset is a whole number up to %d", NEWEST_OPSET);
    else if (opset)
        test->opset = (int)opset->integer;
}

static void check_dims(Resolver *resolver, const Term *dims) {
    vec_each(each, &dims->args) {
        const Term *dim = *each;
        double size;
        bool is_size = dim->kind == TERM_LITERAL && term_number(dim, &size) && size <= MAX_TEST_DIM;
        if (dim->kind != TERM_VARIABLE && !is_size)
            ERROR(resolver, dim->span, "a test's dimension is a name, or a number up to %d", MAX_TEST_DIM);
    }
}

static bool read_range(Resolver *resolver, Scope *scope, const Expr *range, TestInput *input) {
    return range->args.count == 2 &&
           term_number(resolve_value(resolver, scope, range->args.items[0]), &input->low) &&
           term_number(resolve_value(resolver, scope, range->args.items[1]), &input->high) &&
           input->low < input->high && input->high - input->low < 1e15;
}

// An option may fix a named size. Returns how many elements the input has, or -1 if that varies.
static double read_sizes(Resolver *resolver, const TestDecl *test, TestInput *input) {
    double count = 1;
    bool varies = false;
    vec_each(dim, &input->variable->type->dims->args) {
        const Expr *option = (*dim)->variable ? find_option(test->decl, (*dim)->variable->name) : NULL;
        double size = option ? (double)option->integer : -1;
        if (option && (option->kind != EXPR_INTEGER || option->integer > MAX_TEST_DIM))
            ERROR(resolver, option->span, "a size is a number up to %d", MAX_TEST_DIM);
        else if (!option)
            varies |= !term_number(*dim, &size);
        vec_push(resolver->program->arena, &input->sizes, (int)fmin(size, MAX_TEST_DIM));
        count *= size;
    }
    return varies ? -1 : count;
}

// Lists within lists only make the rows easier to read.
static bool read_data(Resolver *resolver, Scope *scope, const Expr *data, TestInput *input) {
    double number = NAN;
    int terms = resolver->terms;
    if (data->kind == EXPR_LIST) {
        vec_each(item, &data->args)
            if (!read_data(resolver, scope, *item, input))
                return false;
        return data->args.count;
    }
    if (data->kind == EXPR_NAME && (text_equal(data->text, "true") || text_equal(data->text, "false")))
        number = *data->text == 't';
    else if (!(data->kind == EXPR_NAME && text_equal(data->text, "nan")) &&
             !term_number(resolve_value(resolver, scope, data), &number))
        return false;
    resolver->terms = terms; // numbers do not count towards a declaration's size
    vec_push(resolver->program->arena, &input->data, number);
    return true;
}

static void read_contents(Resolver *resolver, Scope *scope, const Expr *contents, double count,
                          TestInput *input) {
    bool is_range = contents->kind == EXPR_CALL && text_equal(contents->text, "random");
    if (!(is_range ? read_range : read_data)(resolver, scope, contents, input))
        ERROR(resolver, contents->span, "expected random(low, high), a number or a list of numbers");
    else if (contents->kind == EXPR_LIST && count < 0)
        ERROR(resolver, contents->span,
              "a list needs the input's sizes; give each named one as an option, such as N=2");
    else if (contents->kind == EXPR_LIST && count != (double)input->data.count)
        ERROR(resolver, contents->span, "the input has %.0f elements, and the list %zu", count,
              input->data.count);
}

static void resolve_input(Resolver *resolver, Scope *scope, TestDecl *test, const Binder *binder) {
    Variable *param = declare_param(resolver, scope, binder);
    param->bindings++;
    vec_push(resolver->program->arena, &test->params, param);
    const TensorType *type = param->type;
    if (!type || !type->dims || !elem_is_plain(stated_elem(type)) || param->optional || param->list) {
        ERROR(resolver, binder->span, "a test's input has a full type, such as float[B,8]");
        return;
    }
    check_dims(resolver, type->dims);
    TestInput input = {.variable = param};
    double count = read_sizes(resolver, test, &input);
    if (binder->fallback)
        read_contents(resolver, scope, binder->fallback, count, &input);
    vec_push(resolver->program->arena, &test->inputs, input);
}

static void resolve_expectation(Program *program, TestDecl *test, const Statement *expect) {
    const Expr *first = expect->values.items[0];
    const char *word = first->kind == EXPR_NAME && expect->values.count == 1 ? first->text : "";
    test->changes = !text_equal(word, "unchanged");
    test->reason = expect->condition ? expect->condition->text : NULL;
    if (test->reason && (test->changes || !test->rule || !*test->reason))
        report(&program->diagnostics, expect->condition->span,
               "a reason is some of the words in which the rule above is refused, after 'expect unchanged'");
    if (!test->changes || text_equal(word, "rewritten"))
        return;
    Resolver resolver = {.program = program, .file = test->file, .owner = test->decl->name->span};
    Scope *scope = scope_new(&resolver, test->file);
    vec_each(binder, &test->decl->params)
        vec_push(program->arena, &test->expected_params, declare_param(&resolver, scope, binder));
    vec_each(value, &expect->values)
        vec_push(program->arena, &test->expected, resolve_pattern(&resolver, scope, *value));
    if (test->expected.count > test->outputs.count)
        ERROR(&resolver, expect->span, "the graph has only %zu outputs", test->outputs.count);
}

void resolve_test(Program *program, TestDecl *test) {
    const Decl *decl = test->decl;
    Resolver resolver = {.program = program, .file = test->file, .owner = decl->name->span};
    Scope *scope = scope_new(&resolver, test->file);
    int errors = program->diagnostics.count;
    vec_each(binder, &decl->params)
        resolve_input(&resolver, scope, test, binder);
    read_options(program, test);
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
