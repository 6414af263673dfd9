// A rule's roots and arms.
#include "compiler/ir/arm.h"
#include "compiler/resolve/resolver.h"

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
    else if (variable->list != name->list)
        ERROR(resolver, name->span,
              variable->list ? "'%s' is a list, so write '...' after it"
                             : "'%s' is not a list, so it takes no '...'",
              name->name);
    vec_each(earlier, &arm->outputs)
        if (*earlier == variable)
            ERROR(resolver, name->span, "'%s' is listed twice", name->name);
    return variable;
}

static void check_list_replacement(Resolver *resolver, const Term *value) {
    if (value->sort != SORT_LIST && value->sort != SORT_ANY && !gives_any_number(value))
        ERROR(
            resolver, value->span,
            "a list is replaced by an operator that has any number of outputs, such as Split, or by a list, "
            "as in [Relu(xs)...]");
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
    if (names_a_list(resolver, statement) && arm.values.count == 1)
        check_list_replacement(resolver, arm.values.items[0]);
    else if (arm.values.count == 1)
        check_outputs(resolver->program, arm.values.items[0], arm.outputs.count, statement->span);
    else if (arm.values.count != arm.outputs.count)
        ERROR(resolver, statement->span, "this arm gives %zu values in place of %zu", arm.values.count,
              arm.outputs.count);
    vec_each(output, &arm.outputs)
        arm.keeps |= *output && arm_uses(arena, &arm, *output);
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

static void check_list_root(Resolver *resolver, const RuleDecl *rule, const Definition *root) {
    if (rule->roots.count > 1)
        ERROR(resolver, root->span, "a match that ends in a list has no other end");
    else if (rule->stage == IN_LOWERING && root->value->kind == TERM_REPEAT)
        ERROR(resolver, root->span, "a lowering rule replaces one node, not a list of them");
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
    vec_each(root, &rule->roots)
        if ((*root)->names.items[0] && (*root)->names.items[0]->list)
            check_list_root(resolver, rule, *root);
    if (!rule->roots.count)
        ERROR(resolver, resolver->owner, "the match has no end: its last name is used in it too");
    for (size_t i = 0; rule->roots.count && i < rule->arms.count; i++)
        check_replaced(resolver, &rule->arms.items[i], rule->roots.items[0]);
}

void resolve_rule(Program *program, RuleDecl *rule) {
    Resolver resolver = {.program = program, .file = rule->file, .owner = rule->decl->name->span};
    Scope *scope = scope_new(&resolver, rule->file);
    int errors = program->diagnostics.count;
    resolve_params(&resolver, scope, &rule->decl->params, &rule->params);
    resolve_match_block(&resolver, scope, rule->decl, &rule->block);
    vec_each(statement, &rule->decl->body)
        if (statement->kind == STATEMENT_ARM)
            vec_push(program->arena, &rule->arms, resolve_arm(&resolver, scope, statement));
    vec_each(arm, &rule->arms)
        if (arm->keeps && rule->stage == IN_LOWERING)
            ERROR(&resolver, arm->span,
                  "a lowering rule must get rid of its node, so it cannot use what it replaces");
    rule->reads_version = resolver.reads_version;
    // After another error these would mostly be its echoes.
    if (errors == program->diagnostics.count && (!rule->block.definitions.count || !rule->arms.count))
        ERROR(&resolver, resolver.owner, "a rule needs a match, 'y = ...;', and an arm, 'y => ...;'");
    if (errors == program->diagnostics.count)
        check_variables(&resolver);
    if (errors == program->diagnostics.count)
        find_roots(&resolver, rule);
}
