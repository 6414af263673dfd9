// Resolves whole rules and operator declarations.
#include "compiler/resolve/resolve.h"

static void resolve_params(Resolver *resolver, Scope *scope, const Binders *binders, Variables *params) {
    vec_each(binder, binders)
        vec_push(resolver->program->arena, params, declare_param(resolver, scope, binder));
    for (size_t i = 0; i < binders->count; i++) {
        const Binder *binder = &binders->items[i];
        if (binder->fallback && !binder->optional)
            ERROR(resolver, binder->fallback->span, "only an optional variable has a default; write '%s?'",
                  binder->name);
        else if (binder->fallback)
            params->items[i]->fallback =
                resolve_value(resolver, scope_new(resolver, scope->file), binder->fallback);
    }
}

static Variable *resolve_output(Resolver *resolver, Scope *scope, const Arm *arm, const Binder *name) {
    Entry *entry = scope_find(scope, name->name);
    if (!entry) {
        unknown_name(resolver, scope, &(Expr){.span = name->span, .text = name->name},
                     "an arm replaces a value that the match defines");
        return NULL;
    }
    Variable *variable = entry->variable;
    variable->reads++;
    if (!variable->definition || variable->is_let || name->type)
        ERROR(resolver, name->span,
              "an arm replaces values that the match defines, as in '%s = ...;', named without a type",
              name->name);
    vec_each(earlier, &arm->outputs)
        if (*earlier == variable)
            ERROR(resolver, name->span, "'%s' is listed twice", name->name);
    return variable;
}

static Arm resolve_arm(Resolver *resolver, Scope *scope, const Statement *statement) {
    Arena *arena = resolver->program->arena;
    Arm arm = {.span = statement->span};
    vec_each(name, &statement->names) {
        vec_push(arena, &arm.outputs, name->name ? resolve_output(resolver, scope, &arm, name) : NULL);
        vec_push(arena, &arm.optional, name->optional);
    }
    vec_each(value, &statement->values)
        vec_push(arena, &arm.values, resolve_value(resolver, scope, *value));
    vec_each(value, &statement->values)
        if ((*value)->kind == EXPR_WILDCARD && statement->values.count == 1)
            ERROR(resolver, (*value)->span, "'_' matches anything, but is no replacement");
    vec_each(value, &arm.values)
        if ((*value)->sort != SORT_NUMBER && (*value)->sort != SORT_LIST)
            expect_sort(resolver, *value, SORT_TENSOR);
    if (arm.values.count == 1)
        check_outputs(resolver, arm.values.items[0], arm.outputs.count, statement->span);
    else if (arm.values.count != arm.outputs.count)
        ERROR(resolver, statement->span, "this arm gives %zu values in place of %zu", arm.values.count,
              arm.outputs.count);
    arm.condition = statement->condition ? resolve_guard(resolver, scope, statement->condition) : NULL;
    return arm;
}

static bool is_root(const Definition *definition) {
    vec_each(name, &definition->names)
        if (*name && (*name)->bindings)
            return false;
    return true;
}

static void check_replaced(Resolver *resolver, const Arm *arm, const Definition *root) {
    for (size_t i = 0; i < arm->outputs.count; i++)
        if (arm->outputs.items[i] && arm->outputs.items[i]->definition == root && !arm->optional.items[i])
            return;
    ERROR(resolver, arm->span, "this arm does not replace '%s', where the match ends",
          span_summary(resolver->program->arena, root->span));
}

static void find_roots(Resolver *resolver, RuleDecl *rule) {
    for (size_t i = rule->block.definitions.count; i--;) {
        Definition *definition = rule->block.definitions.items[i];
        if (!is_root(definition))
            continue;
        vec_push(resolver->program->arena, &rule->roots, definition);
        if (!root_heads(resolver->program, definition->value).count || !definition->names.items[0])
            ERROR(resolver, definition->span, "a match must end in an operator, and name its first output");
    }
    if (!rule->roots.count)
        ERROR(resolver, resolver->owner, "the match has no end: its last name is used in it too");
    for (size_t i = 0; rule->roots.count && i < rule->arms.count; i++)
        check_replaced(resolver, &rule->arms.items[i], rule->roots.items[0]);
}

static void resolve_rule(Program *program, RuleDecl *rule) {
    Resolver resolver = {.program = program, .owner = rule->decl->name->span};
    Scope *scope = scope_new(&resolver, rule->file);
    int errors = program->diagnostics.count;
    resolve_params(&resolver, scope, &rule->decl->params, &rule->params);
    resolve_match_block(&resolver, scope, rule->decl, &rule->block);
    vec_each(statement, &rule->decl->body)
        if (statement->kind == STATEMENT_ARM)
            vec_push(program->arena, &rule->arms, resolve_arm(&resolver, scope, statement));
    // After another error these would mostly be its echoes.
    if (errors == program->diagnostics.count && (!rule->block.definitions.count || !rule->arms.count))
        ERROR(&resolver, resolver.owner, "a rule needs a match, 'y = ...;', and an arm, 'y => ...;'");
    if (errors == program->diagnostics.count)
        check_variables(&resolver);
    if (errors == program->diagnostics.count)
        find_roots(&resolver, rule);
}

void resolve_graph(Resolver *resolver, Scope *scope, const Decl *decl, Terms *outputs) {
    vec_each(statement, &decl->body) {
        if (statement->kind == STATEMENT_DEFINE)
            ERROR(resolver, statement->span, "a graph is built, not matched: start this line with 'let'");
        if (statement->kind == STATEMENT_LET || statement->kind == STATEMENT_DEFINE)
            resolve_let(resolver, scope, statement);
        else if (statement->kind == STATEMENT_RETURN && !outputs->count)
            vec_each(value, &statement->values)
                vec_push(resolver->program->arena, outputs, resolve_value(resolver, scope, *value));
        else if (statement->kind != STATEMENT_EXPECT || decl->kind != DECL_TEST)
            ERROR(resolver, statement->span, "a graph is written as 'let' lines and one 'return'");
    }
    if (!outputs->count)
        ERROR(resolver, decl->name->span, "this has no 'return'");
}

static Variable *declare_attr(Resolver *resolver, Scope *scope, const Binder *binder,
                              const AttrSchema *schema) {
    Sort sort = attr_sort(schema->kind);
    Variable *variable =
        variable_new(resolver, binder->name, binder->span, sort == SORT_LIST ? SORT_NUMBER : sort);
    variable->list = sort == SORT_LIST;
    variable->bindings++;
    return scope_add(resolver, scope, binder->name, binder->span)->variable = variable;
}

static void resolve_op(Program *program, OpDecl *op) {
    const Decl *decl = op->decl;
    Resolver resolver = {.program = program, .owner = decl->name->span, .in_body = true};
    Scope *scope = scope_new(&resolver, op->file);
    int errors = program->diagnostics.count;
    resolve_params(&resolver, scope, &decl->params, &op->inputs);
    vec_each(input, &op->inputs)
        if ((*input)->bindings++, (*input)->sort != SORT_TENSOR)
            ERROR(&resolver, (*input)->span,
                  "an operand is a tensor; attributes go in braces after the operands");
    for (size_t i = 0; i < decl->attrs.count; i++)
        vec_push(program->arena, &op->attrs,
                 declare_attr(&resolver, scope, &decl->attrs.items[i], &op->schema.attrs[i]));
    vec_each(result, &decl->results)
        vec_push(program->arena, &op->results,
                 result->type ? resolve_type(&resolver, scope, result->type, true) : NULL);
    op->limits = decl->value ? resolve_guard(&resolver, scope, decl->value) : NULL;
    if (decl->body.count)
        resolve_graph(&resolver, scope, decl, &op->body);
    if (op->body.count && op->body.count != decl->results.count)
        ERROR(&resolver, decl->name->span, "the body must return %zu value%s, one for each output",
              decl->results.count, decl->results.count == 1 ? "" : "s");
    if (errors == program->diagnostics.count)
        check_variables(&resolver);
    op->resolved = true;
}

// In the order written, imports first, so that a body can use only what is complete and none can recurse.
static void resolve_ops_of(Program *program, File *file) {
    if (file->ops_resolved)
        return;
    file->ops_resolved = true;
    vec_each(import, &file->imports)
        resolve_ops_of(program, *import);
    vec_each(decl, &file->decls)
        for (size_t i = 0; (*decl)->kind == DECL_OP && i < program->ops.count; i++)
            if (program->ops.items[i]->decl == *decl)
                resolve_op(program, program->ops.items[i]);
}

void resolve_all(Program *program) {
    vec_each(file, &program->files)
        resolve_ops_of(program, *file);
    vec_each(file, &program->files)
        vec_each(decl, &(*file)->decls) {
            RuleDecl *rule =
                (*decl)->kind == DECL_RULE ? map_get_text(&program->rule_names, (*decl)->name->text) : NULL;
            if (rule && rule->decl == *decl)
                resolve_rule(program, rule);
            if ((*decl)->kind == DECL_PATTERN && (*file)->is_input)
                check_operator_names(program, *decl);
        }
    vec_each(target, &program->targets)
        resolve_target(program, *target);
    vec_each(test, &program->tests)
        resolve_test(program, *test);
}
