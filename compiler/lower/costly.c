// Moves the conditions that read weights behind the checks next to them, which cost next to nothing.
#include "compiler/lower/lowering.h"

static bool is_costly(const Step *step) {
    return step->kind == STEP_GUARD && term_reads_elements(step->term);
}

// These bind nothing, so their order is free.
static bool only_compares(const Step *step) {
    return step->kind == STEP_GUARD || step->kind == STEP_NUMBER || step->kind == STEP_PART ||
           step->kind == STEP_ARGUMENT || step->kind == STEP_HAS_OUTPUT;
}

void put_costly_checks_last(Routine *routine) {
    Step *steps = routine->steps.items;
    for (size_t i = 0, waiting = 0; i < routine->steps.count; i++) {
        Step step = steps[i];
        if (is_costly(&step) || !only_compares(&step)) {
            waiting = only_compares(&step) ? waiting + 1 : 0;
            continue;
        }
        memmove(steps + i - waiting + 1, steps + i - waiting, waiting * sizeof *steps);
        steps[i - waiting] = step;
    }
}
