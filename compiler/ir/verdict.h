// The truth of a condition as far as the compiler can tell it, without a model.
#pragma once

#include <stdbool.h>

typedef enum { NO, YES, UNDECIDED } Verdict;

static inline Verdict verdict(bool holds) {
    return holds ? YES : NO;
}

static inline Verdict verdict_not(Verdict a) {
    return a == UNDECIDED ? a : verdict(a == NO);
}

static inline Verdict verdict_and(Verdict a, Verdict b) {
    return a == NO || b == NO ? NO : a == b ? a : UNDECIDED;
}

static inline Verdict verdict_or(Verdict a, Verdict b) {
    return verdict_not(verdict_and(verdict_not(a), verdict_not(b)));
}
