// What the files that read sums and products share.
#pragma once

#include "match/state.h"

enum { MAX_OPENED = 32, HIGHEST_POWER = 4, MAX_CHAIN_STEPS = 4096 };

// A value within a sum or product.
typedef struct {
    Value *value;
    const Node *reader; // NULL at the top
    bool inverse;       // it divides, or is subtracted
    bool repeated;      // by a power, so it has several readers in effect
} Part;

// Each lists the coefficient, the terms, the nodes that it went through and the assumptions that it needs.
typedef Vec(Item) Readings;

// chain_parts.c
bool is_sign(const Node *node);
// The parts that one splits into, or 0 if it stays whole. Only with `signs` does it open through Sub and Neg.
int open_part(const State *state, Part part, OpId chain, bool signs, Part *parts);
// The coefficient with the part merged into it; unknown if that is no scalar, or cannot be merged.
Item merge_scalar(OpId chain, Item coefficient, Part part);
// It keeps its slack.
Item negated_scalar(Item scalar);

// chain.c
// The readings that open through no sign. False if the search stopped at its limit.
bool read_unsigned(State *state, Item value, const Chain *chain, Readings *readings);

// chain_written.c
bool read_as_written(State *state, Item value, const Chain *written, Readings *readings);
