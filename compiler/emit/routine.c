// Steps as C functions.
#include "compiler/emit/output.h"

// As a // comment, with nothing that could continue the line or end it early.
static void add_comment(Text *c, const char *indent, const char *text, size_t length) {
    char *safe = arena_strndup(c->arena, text, length);
    for (char *at = safe; *at; at++)
        if (*at == '\\' || (*at == '?' && at[1] == '?') || (*at != '\t' && (*at < ' ' || *at > '~')))
            *at = '.';
    text_add(c, "%s//%s%s\n", indent, *safe ? " " : "", safe);
}

void emit_quote(Text *c, Span span) {
    for (size_t at = span.start; at < span.end;) {
        size_t length = strcspn(span.source->text + at, "\n");
        length = at + length < span.end ? length : span.end - at;
        add_comment(c, "", span.source->text + at, length);
        at += length + 1;
    }
}

static void emit_action(Text *c, const Step *step, size_t number) {
    bool braces = *step->prelude || step->only_if;
    const char *indent = braces ? "        " : "    ";
    if (braces)
        text_add(c, step->only_if ? "    if (%s) {\n" : "    {\n%.0s", step->only_if ? step->only_if : "");
    text_add(c, "%s", step->prelude);
    if (step->form == STEP_DO)
        text_add(c, "%s%s;\n", indent, step->code);
    else if (!text_equal(step->code, "true"))
        text_add(c, "%sCHECK(%zu, %s);\n", indent, number, step->code);
    if (step->form == STEP_FINISH)
        text_add(c, "%sreturn true;\n", indent);
    if (braces)
        text_add(c, "    }\n");
}

static void emit_step(Text *c, const Step *step, size_t number) {
    if (step->verb) {
        const char *comment = arena_printf(c->arena, "%s: %s", step->verb, step->text);
        add_comment(c, "    ", comment, strlen(comment));
    }
    if (step->form == STEP_CHOICE)
        text_add(c, "    match_choice(m, %d);\n", step->label);
    else if (step->form == STEP_RESUME || step->form == STEP_LABEL)
        text_add(c, "label_%d:;\n", step->label);
    else if (step->form == STEP_JUMP && step->code)
        text_add(c, "    if (%s)\n        goto label_%d;\n", step->code, step->label);
    else if (step->form == STEP_JUMP)
        text_add(c, "    goto label_%d;\n", step->label);
    else if (step->code)
        emit_action(c, step, number);
}

static void emit_failure(Text *c, const Routine *routine, const Section *section) {
    bool can_fail = false;
    Text cases = {.arena = c->arena};
    for (size_t i = section->first; i < section->end; i++) {
        const Step *step = &routine->steps.items[i];
        can_fail |=
            step->form == STEP_CHECK || (step->form == STEP_FINISH && !text_equal(step->code, "true"));
        if (step->form == STEP_RESUME)
            text_add(&cases, "    case %d: goto label_%d;\n", step->label, step->label);
    }
    if (can_fail || cases.length)
        text_add(c, "%s    switch (match_backtrack(m)) {\n%s    default: return false;\n    }\n",
                 can_fail ? "fail:\n" : "", text_string(&cases));
}

static void emit_section(Text *c, const Routine *routine, const Section *section, const char *prefix) {
    text_add(c, "static bool %s_%s(Match *m) {\n    enum {", prefix, section->name);
    for (size_t i = 0; i < routine->slots.count; i++)
        text_add(c, "%s%s,", i % 12 || !i ? " " : "\n           ", routine->slots.items[i]);
    text_add(c, " };\n    MAYBE_UNUSED Item *s = m->slots;\n");
    for (size_t i = section->first; i < section->end; i++)
        emit_step(c, &routine->steps.items[i], i);
    emit_failure(c, routine, section);
    text_add(c, "}\n\n");
}

const char *emit_routine(Program *program, Text *c, const Routine *routine, const char *prefix) {
    Arena *arena = program->arena;
    vec_each(section, &routine->sections)
        emit_section(c, routine, section, prefix);
    text_add(c, "static const StepInfo %s_steps[] = {\n", prefix);
    for (size_t i = 0; i < routine->steps.count; i++) {
        const Step *step = &routine->steps.items[i];
        if (!i || step->form == STEP_CHECK || step->form == STEP_FINISH)
            text_add(c, "    [%zu] = {%s, %d, %d, %s, %s, \"%s\"},\n", i,
                     c_string(arena, step->span.source->name), span_line(step->span), span_column(step->span),
                     c_string(arena, span_line_text(arena, step->span)), c_string(arena, step->text),
                     step->names);
    }
    text_add(c, "};\n\n");
    return arena_printf(arena, "{%s_%s, %zu, %d, %s_steps}", prefix, routine->sections.items[0].name,
                        routine->slots.count, routine->variable_count, prefix);
}
