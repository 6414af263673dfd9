// The labels that choose_at takes, beside the key of a term, a node or a tensor. They are listed together
// because two that go with the same key must differ. Renumbering them changes the graphs that a seed gives.
#pragma once

enum {
    // The structure of a sketch
    AT_TERM = 0, // which alternative, whether it is left out, how often it repeats
    AT_OPERATOR = 1,
    AT_OPERAND_ORDER = 2,
    AT_OUTPUT_COUNT = 3,
    AT_REPLACED = 4,
    AT_ROOT_COUNT = 5,
    AT_COEFFICIENT = 5, // this and the next two are for sums and products
    AT_BRACKETS = 6,
    AT_SIGN = 7,
    AT_OPSET = 7, // with no key
    AT_MENTIONED = 8,
    AT_UNMENTIONED = 9,
    AT_OTHER_OUTPUT = 16, // plus its index

    // Its unknowns
    AT_HABITS = 20, // in place of a key, for what holds in the whole graph
    AT_RANK,
    AT_ELEM,
    AT_SIZE,
    AT_BROADCAST,
    AT_ARGUMENT,
    AT_ARM,
    AT_SHARING,
    AT_SOURCE = 30,
    AT_SPELLING,
    AT_ELEMENTS = 35,
    AT_STEP = 40,      // plus the number of the try
    AT_NUMBER = 100,   // the same
    AT_SOLUTION = 200, // the same

    // An example
    AT_WIRE = 50, // makes the key of a source that no sketch gave one
    AT_CONTENTS = 60,
    AT_SEED = 70,
    AT_MUTATION = 80,
    AT_SYMBOLS,
    AT_SETTING = 90,
    AT_LACKING,
};
