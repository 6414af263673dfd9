// The IR in words: for --explain, for messages, and for what an optimizer says of a step that failed.
#pragma once

#include "compiler/ir/program.h"

// One word for what a step does, or NULL for mere bookkeeping.
const char *step_verb(Arena *arena, const Step *step);
// A name for each slot: the rule's own, or else one that says what it holds, such as Erf1 or factor2.
const char *const *slot_names(Arena *arena, const Routine *routine);
// Whether the step only fills a slot that is named after its source.
bool is_said_by_name(const char *const *names, const Step *step);
const char *step_text(Arena *arena, const char *const *names, const Step *step);
const char *probe_text(Arena *arena, const Probe *probe);
// The source of a span on one line, shortened if long.
const char *span_summary(Arena *arena, Span span);
// The first sentence of the comment above a declaration.
const char *decl_summary(Arena *arena, const Decl *decl);
