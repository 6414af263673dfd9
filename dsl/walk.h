// Goes through all the expressions in a declaration.
#pragma once

#include "dsl/ast.h"

typedef void (*ExprVisitor)(void *context, const Expr *expr);

// Each expression comes before its arguments. The names of the declaration and of labels are left out.
void walk_decl(const Decl *decl, ExprVisitor visit, void *context);
