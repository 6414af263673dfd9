// What an arm builds on.
#pragma once

#include "compiler/ir/term.h"

// Whether the matched tensor, or list of them, can become part of a replacement. Its shape or type does not
// count.
bool arm_uses(Arena *arena, const Arm *arm, const Variable *tensor);
