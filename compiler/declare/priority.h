// Which rules come before which because their files say so, directly or through other rules.
#pragma once

#include "compiler/ir/program.h"

typedef struct Precedence Precedence;

// For rules that are sorted and have no errors.
Precedence *stated_precedence(Program *program);
// Takes it as stated from now on that `earlier` comes first. False if that followed already.
bool state_order(Precedence *precedence, const RuleDecl *earlier, const RuleDecl *later);
