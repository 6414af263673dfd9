// Gives the declarations of all files their names and their order, and finds them by name.
// What a user declares replaces what the library declares under the same name.
#pragma once

#include "compiler/ir/program.h"

// declare.c
void declare_all(Program *program);

typedef struct {
    File *file;
    Decl *decl;
} Placed;
typedef Vec(Placed) Placements;

// The library's files, and then the user's.
Files library_first(Program *program);
// In that order.
Placements decls_of_kind(Program *program, DeclKind kind);

// options.c
// The value of `with name=value`, or NULL.
const Expr *find_option(const Decl *decl, const char *name);
// Reports options other than `known`, which ends with NULL.
void check_options(Program *program, const Decl *decl, const char *const *known);
// Whether an option is given as `yes` rather than `no`; any other value is reported.
bool option_is(Program *program, const Expr *value, const char *yes, const char *no);
// The items of a list, or else the value alone; none if it is NULL.
Exprs option_items(Program *program, const Expr *value);
// The text of a name or string; NULL, reported, for anything else.
const char *title_text(Program *program, const Expr *title);

// stages.c
void declare_stages(Program *program);
// The stage that a rule in `file` means by that name.
int find_stage(Program *program, const File *file, const Expr *name);

// assumptions.c
void declare_assumptions(Program *program);
// NULL when there is none. Underscores in the name stand for hyphens.
AssumptionDecl *find_assumption(Program *program, const char *name);
// The same, but using a name declares it.
AssumptionDecl *use_assumption(Program *program, const char *name);

// targets.c
void declare_targets(Program *program);
// The target that users choose by that name or string; NULL, reported, when there is none.
const TargetDecl *find_target(Program *program, const Expr *name);
// The name of a target or family, in which `_` may stand for any mark. Reports an unknown one.
const char *find_family(Program *program, const char *name, Span span);

// domains.c
void declare_domains(Program *program);
// The domain of a qualified name in `file`.
Domain domain_of(Program *program, const File *file, const char *qualified);
// Reports anything but a whole number from 1.
int version_in(Program *program, const Expr *version);

// ops.c
void declare_ops(Program *program);
// The operator in `name: attributes(Op)`; NULL for any other attribute.
const Op *attributes_source(Program *program, const Binder *binder);
// NULL when there is none; `suggestion` may be NULL.
const Op *find_op(Program *program, const File *file, const char *name, Suggestion *suggestion);

// rules.c
void declare_rules(Program *program);
// NULL, reported, when there is none.
const RuleDecl *find_rule(Program *program, const Expr *name);
// From the file itself, or else the nearest file that it imports, which is put in `file`.
const Decl *find_pattern(Program *program, File **file, const char *name, Suggestion *suggestion);

// priority.c
void sort_rules(Program *program);
