// Small changes to a finished example. They need not keep it valid: one that no longer runs is passed over.
#pragma once

#include "refute/example/example.h"

typedef struct {
    Example *example;
    const Brief *brief;
    Chooser *chooser;
} Mutation;

// NULL if there is none.
Wire *choose_source(const Mutation *mutation);
Operation *choose_operation(const Mutation *mutation);

// mutate_sources.c
void scale_sizes(const Mutation *mutation);
void reshape_source(const Mutation *mutation);
void retype(const Mutation *mutation);
void change_contents(const Mutation *mutation);
void toggle_source(const Mutation *mutation);
void disguise_source(const Mutation *mutation);

// mutate_operations.c
void change_argument(const Mutation *mutation);
void add_argument(const Mutation *mutation);
void rewire(const Mutation *mutation);
void add_reader(const Mutation *mutation);
void compute_list(const Mutation *mutation);
