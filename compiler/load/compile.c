#include "compiler/load/compile.h"

#include "compiler/check/check.h"
#include "compiler/declare/declare.h"
#include "compiler/lower/lower.h"
#include "compiler/resolve/resolve.h"

// Resolving goes on after errors in declarations, so that one run reports both.
static void declare_and_resolve(Program *program) {
    declare_all(program);
    resolve_all(program);
}

static void give_warnings(Program *program) {
    find_unused(program);
    check_assumptions(program);
    find_overlaps(program);
}

// A pass may assume that those before it found no error.
bool compile(Program *program) {
    void (*const passes[])(Program *) = {declare_and_resolve, find_hidden_rules, lower_all, share_all,
                                         give_warnings};
    for (size_t i = 0; i < COUNT_OF(passes) && !program->diagnostics.count; i++)
        passes[i](program);
    return !program->diagnostics.count;
}
