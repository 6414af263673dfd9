// Turns the expressions of every declaration into terms.
#pragma once

#include "compiler/ir/program.h"

void resolve_all(Program *program);
