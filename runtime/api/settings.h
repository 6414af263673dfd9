// What the user asked for, parsed and checked against the names that the rule set has.
#pragma once

#include "io/io.h"
#include "passes/outputs.h"
#include "show/show.h"

typedef enum {
    PASS_INLINE,
    PASS_FOLD,
    PASS_MERGE_CONSTANTS,
    PASS_SHAPE_ARITHMETIC,
    PASS_MERGE_NODES,
    PASS_DEAD_CODE,
    PASS_MERGE_TRANSPOSED,
    PASS_COUNT
} Pass;

// The choices about one pass or rule.
typedef struct {
    const char *name, *stage, *summary;
    bool by_default, always, enable, disable, only, why_not;
    size_t required;
} Step;

// The choices about one assumption.
typedef struct {
    bool granted, withdrawn;
} Trust;

typedef struct {
    const char *input;
    Vec(DeclaredDim) dims;
} InputShape;

typedef struct {
    const char *name;
    DeclaredDim value;
} DimSetting;

typedef struct {
    Arena *arena;
    Vec(Step) steps; // the passes, then the rules in the engine's order
    const RuleSet *rules;
    const Target *target;
    Trust *trust; // for each of the rule set's assumptions
    bool strict, lower, keep_functions, add_functions, details, has_only, no_value_info;
    // Unlike the assumption alone, this lowers the nodes that a quantizer cannot take and keeps weights
    // constant.
    bool quantizable;
    int opset; // 0 keeps the model's
    size_t fold_limit;
    Vec(InputShape) input_shapes;
    Vec(DimSetting) dims;
    Names outputs; // to keep; all if it is empty
    Vec(OutputSlice) slices;
    View view;
    WriteOptions write;
} Settings;

void settings_start(Settings *settings, Arena *arena, const RuleSet *rules);
// In options.c. A refused value changes nothing.
bool settings_set(Settings *settings, const char *option, const char *value, Error *error);
// Options come in any order, so this waits for a run.
bool settings_fit_together(const Settings *settings, Error *error);
bool step_is_enabled(const Settings *settings, const Step *step);
bool assumption_is_granted(const Settings *settings, int index);
