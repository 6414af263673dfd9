// A target with what it inherits: its limits, and the operators that it has.
#pragma once

#include "compiler/ir/program.h"

typedef struct {
    const Program *program;
    const TargetDecl *target;
    Targets members; // the target and all that it extends, each after its bases
    int opset, ir;   // the limits, or 0 for none
} Lineage;

Lineage lineage_of(Program *program, TargetDecl *target);
// `name` is that of a target or a family.
bool is_or_extends(const Lineage *lineage, const char *name);
// By its lists of operators alone: clauses with a pattern are not looked at.
bool may_make(Arena *arena, const Lineage *lineage, const Op *op);
