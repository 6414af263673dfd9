// How text, numbers and names are written in C. Whatever a user wrote stays text.
#pragma once

#include "compiler/ir/program.h"

// A string literal, or NULL for NULL.
const char *c_string(Arena *arena, const char *text);
// A constant that reads back as the same number.
const char *c_double(Arena *arena, double value);
const char *c_bool(bool value);
const char *c_upper(Arena *arena, const char *word);

// No two declarations have the same symbol.
const char *op_symbol(Arena *arena, const Op *op);
const char *rule_symbol(Arena *arena, const RuleDecl *rule);
const char *target_symbol(Arena *arena, const TargetDecl *target);

// `.field = value,` unless the value is NULL or 0.
void emit_text_field(Text *c, const char *field, const char *text);
void emit_number_field(Text *c, const char *field, int number);

void emit_comment(Text *c, const char *indent, const char *text, size_t length);
// The span's source, as a comment.
void emit_quote(Text *c, Span span);
