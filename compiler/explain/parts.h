// The parts of a rule's explanation. Those that take a Text add indented lines to it.
#pragma once

#include "compiler/explain/lineage.h"

// tree.c
// Returns the types and conditions that it met, those of named patterns included.
Strings add_pattern_tree(Program *program, Text *text, const RuleDecl *rule);

// spellings.c
void add_spellings(Text *text, const RuleDecl *rule);

// outcome.c
// Which arms may fire for a target and what they make, or else why none can.
const char *outcome_of(Program *program, Arena *arena, const Lineage *lineage, const RuleDecl *rule);

// target_groups.c
void add_target_groups(Program *program, Text *text, const RuleDecl *rule);

// branches.c
Strings branches_of(Program *program, const RuleDecl *rule);
