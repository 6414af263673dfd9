// The lines of a rule or of a named pattern.
#include "compiler/resolve/resolver.h"

static Variable *define_name(Resolver *resolver, Scope *scope, const Binder *name, Definition *definition) {
    Variable *variable = variable_new(resolver, name->name, name->span, SORT_TENSOR);
    variable->definition = definition;
    variable->list = variable->gathered = name->list;
    variable->type = name->type ? resolve_type(resolver, scope, name->type, false) : NULL;
    if (variable->type && !definition->names.count)
        check_result_type(resolver->program, definition->value, variable->type);
    if (name->optional)
        ERROR(resolver, name->span, "'?' marks an output of an arm, not of a definition");
    return scope_add(resolver, scope, name->name, name->span)->variable = variable;
}

bool names_a_list(Resolver *resolver, const Statement *statement) {
    bool is_list = false;
    vec_each(name, &statement->names) {
        is_list |= name->list;
        if (name->list && statement->names.count > 1)
            ERROR(resolver, name->span, "a list is the only name on the left of its line");
    }
    return is_list;
}

bool gives_any_number(const Term *value) {
    vec_each(op, &value->ops)
        if (!has_variadic_output(*op))
            return false;
    return value->kind == TERM_OP && !value->optional;
}

static void check_list(Resolver *resolver, const Statement *statement, const Term *value) {
    bool is_list = names_a_list(resolver, statement), repeats = value->kind == TERM_REPEAT;
    if (repeats && !is_list)
        ERROR(resolver, statement->span,
              "a pattern with '...' after it matches a list; name it as in 'ys... ='");
    else if (is_list && !repeats && resolver->repeat)
        ERROR(resolver, statement->span, "a pattern that names a list cannot be used inside '...'");
    else if (is_list && !repeats && value->kind != TERM_WILDCARD && !gives_any_number(value))
        ERROR(resolver, value->span,
              "a list names the outputs of an operator that has any number, such as Split; for one item from "
              "each of several nodes, put '...' after this");
}

static Definition *resolve_definition(Resolver *resolver, Scope *scope, const Statement *statement) {
    Definition *definition =
        definition_new(resolver, statement->span, resolve_item(resolver, scope, statement->values.items[0]));
    check_list(resolver, statement, definition->value);
    bool named = false;
    vec_each(name, &statement->names) {
        named |= name->name != NULL;
        vec_push(resolver->program->arena, &definition->names,
                 name->name ? define_name(resolver, scope, name, definition) : NULL);
    }
    if (!named)
        ERROR(resolver, statement->span, "a definition names at least one value");
    check_outputs(resolver->program, definition->value, statement->names.count, statement->span);
    return definition;
}

Term *resolve_match_block(Resolver *resolver, Scope *scope, const Decl *decl, Block *block) {
    Arena *arena = resolver->program->arena;
    Term *result = NULL;
    bool is_rule = decl->kind == DECL_RULE;
    vec_each(statement, &decl->body) {
        if (statement->kind == STATEMENT_DEFINE)
            vec_push(arena, &block->definitions, resolve_definition(resolver, scope, statement));
        else if (statement->kind == STATEMENT_RETURN && !is_rule && statement == &vec_last(&decl->body))
            result = resolve_pattern(resolver, scope, statement->values.items[0]);
        else if (statement->kind != STATEMENT_WHERE && statement->kind != STATEMENT_LET &&
                 !(is_rule && statement->kind == STATEMENT_ARM))
            ERROR(resolver, statement->span, "this statement does not belong here, in a %s",
                  is_rule ? "rule" : "pattern");
    }
    vec_each(statement, &decl->body) {
        if (statement->kind == STATEMENT_LET)
            resolve_let(resolver, scope, statement);
        for (size_t i = 0; statement->kind == STATEMENT_WHERE && i < statement->values.count; i++)
            vec_push(arena, &block->guards, resolve_guard(resolver, scope, statement->values.items[i]));
    }
    return result;
}
