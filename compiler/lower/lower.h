// Turns terms into routines, and the rules of each stage into a decision tree.
#pragma once

#include "compiler/ir/program.h"

void lower_all(Program *program);
void share_all(Program *program);
