// Every decision that makes an example is a numbered choice, where 0 is the plainest. Choices are kept by
// the place that asks, so changing one leaves the others as they were: that is how examples are varied and
// shrunk.
#pragma once

#include <stdint.h>

#include "support/map.h"
#include "support/vec.h"

typedef struct {
    uint64_t key;
    int value, count;
} Pick;
typedef Vec(Pick) Recipe;

typedef struct Chooser Chooser;

// What the recipe leaves open is drawn from `salt`, or is 0 if that is.
Chooser *chooser_new(Arena *arena, const Recipe *given, uint64_t salt);
// The choices that were asked for, in order.
Recipe chooser_recipe(const Chooser *chooser, Arena *arena);
// Names the place of the next choices. Coming back to a place gives the same ones again.
void choose_at(Chooser *chooser, uint64_t place, uint64_t part);
// From 0 to count - 1.
int choose(Chooser *chooser, int count);
// True once in `count` times.
bool choose_rarely(Chooser *chooser, int count);
#define CHOOSE_FROM(chooser, array) ((array)[choose((chooser), (int)COUNT_OF(array))])

uint64_t mix(uint64_t a, uint64_t b);

// A seeded stream, for what need not be remembered.
typedef struct {
    uint64_t state;
} Random;

uint64_t random_bits(Random *random);
int random_below(Random *random, int count);
// From 0 up to 1.
double random_unit(Random *random);
#define RANDOM_FROM(random, array) ((array)[random_below((random), (int)COUNT_OF(array))])
