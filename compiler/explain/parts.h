// The parts of a rule's explanation. Each adds indented lines.
#pragma once

#include "compiler/ir/program.h"

// tree.c
// Returns the types and conditions that it met, those of named patterns included.
Strings add_pattern_tree(Program *program, Text *text, const RuleDecl *rule);

// spellings.c
void add_spellings(Text *text, const RuleDecl *rule);

// outcomes.c
void add_outcomes(Program *program, Text *text, const RuleDecl *rule);

// target.c
// The target and all that it extends, each after its bases.
Targets lineage_of(Program *program, TargetDecl *target);
// 0 for none.
int opset_limit(Program *program, const Targets *lineage);
void add_once(Arena *arena, Strings *names, const char *name);

// rule.c
// "a, b and c"
const char *listed(Arena *arena, const Strings *names);
