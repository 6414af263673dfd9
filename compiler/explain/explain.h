// What --explain prints.
#pragma once

#include "compiler/ir/program.h"

// The rule `only` or, if that is NULL, those of the files that the user named.
bool is_shown(const RuleDecl *rule, const RuleDecl *only);
const char *explain_rules(Program *program, const RuleDecl *only);
const char *rules_as_c(Program *program, const RuleDecl *only);
const char *draw_rules(Program *program, const RuleDecl *only);
// A target with all that it inherits.
const char *explain_target(Program *program, TargetDecl *target);
