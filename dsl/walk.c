#include "dsl/walk.h"

typedef struct {
    ExprVisitor visit;
    void *context;
} Walk;

static void walk_all(Walk walk, const Exprs *exprs);

static void walk_expr(Walk walk, const Expr *expr) {
    if (!expr)
        return;
    walk.visit(walk.context, expr);
    walk_all(walk, &expr->args);
}

static void walk_all(Walk walk, const Exprs *exprs) {
    vec_each(expr, exprs)
        walk_expr(walk, *expr);
}

static void walk_binders(Walk walk, const Binders *binders) {
    vec_each(binder, binders) {
        walk_expr(walk, binder->type);
        walk_expr(walk, binder->fallback);
    }
}

static void walk_clause(Walk walk, const Clause *clause) {
    vec_each(item, &clause->items) {
        walk_expr(walk, item->head);
        walk_expr(walk, item->type);
        walk_expr(walk, item->outputs);
    }
    walk_expr(walk, clause->value);
    walk_all(walk, &clause->conditions);
}

void walk_decl(const Decl *decl, ExprVisitor visit, void *context) {
    Walk walk = {visit, context};
    walk_binders(walk, &decl->params);
    walk_binders(walk, &decl->attrs);
    walk_binders(walk, &decl->results);
    walk_expr(walk, decl->value);
    vec_each(statement, &decl->body) {
        walk_binders(walk, &statement->names);
        walk_all(walk, &statement->values);
        walk_expr(walk, statement->condition);
    }
    vec_each(clause, &decl->clauses)
        walk_clause(walk, clause);
}
