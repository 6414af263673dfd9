// Graphs that are built rather than matched.
#include "compiler/resolve/resolver.h"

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
