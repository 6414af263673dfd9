// A routine as C functions, and the table that describes its steps.
#include "compiler/emit/writer.h"
#include "compiler/ir/demand.h"

// The prefixes keep a user's names apart from C's words and from ours.
static const char **slot_symbols(Arena *arena, const Routine *routine) {
    const char **symbols = NEW_ARRAY(arena, const char *, routine->slots.count);
    Map taken = {.arena = arena};
    for (size_t i = 0; i < routine->slots.count; i++) {
        const char *name = routine->slots.items[i];
        if (!name)
            symbols[i] = i == ROOT_SLOT ? "root" : arena_printf(arena, "t%zu", i);
        else if (map_add_text(&taken, name))
            symbols[i] = arena_printf(arena, "v_%s", name);
        else
            symbols[i] = arena_printf(arena, "v%zu_%s", i, name);
    }
    return symbols;
}

static bool resumes(const Step *step) {
    return step->kind == STEP_RESUME || step->kind == STEP_WITHOUT;
}

static void emit_statement(const Writer *writer, Text *c, const char *code, size_t number) {
    const Step *step = writer->step;
    bool braces = writer->prelude.length || step->gate.kind != GATE_OPEN;
    const char *indent = braces ? "        " : "    ", *gate = slot_code(writer, step->gate.slot);
    if (step->kind == STEP_ARM)
        text_add(c, "    if (m->probing)\n        return true;\n");
    if (step->gate.kind != GATE_OPEN)
        text_add(c,
                 step->gate.kind == GATE_IF_BOUND ? "    if (%s.kind != ITEM_UNBOUND) {\n"
                                                  : "    if (is_present(%s)) {\n",
                 gate);
    else if (braces)
        text_add(c, "    {\n");
    text_add(c, "%s", text_string(&writer->prelude));
    if (step_can_fail(step->kind))
        text_add(c, "%sCHECK(%zu, %s);\n", indent, number, code);
    else if (code)
        text_add(c, "%s%s;\n", indent, code);
    if (step->kind == STEP_GATHER)
        text_add(c, "%sif (match_is_item(m))\n%s    return true;\n", indent, indent);
    if (step_ends_routine(step->kind))
        text_add(c, "%sreturn true;\n", indent);
    if (braces)
        text_add(c, "    }\n");
}

static void emit_step(Writer *writer, Text *c, size_t number) {
    const Step *step = writer->step = &writer->routine->steps.items[number];
    writer->prelude = (Text){.arena = writer->arena};
    writer->lets = (Map){.arena = writer->arena};
    const char *verb = step_verb(writer->arena, step), *code = step_code(writer);
    if (verb && !is_said_by_name(writer->names, step)) {
        const char *comment = FORMAT("%s: %s", verb, step_text(writer->arena, writer->names, step));
        emit_comment(c, "    ", comment, strlen(comment));
    }
    if (resumes(step) || step->kind == STEP_LABEL)
        text_add(c, "label_%d:;\n", step->label);
    else if (step->kind == STEP_IF_MET || step->kind == STEP_EACH)
        text_add(c, "    if (%s)\n        goto label_%d;\n", code, step->label);
    else if (step->kind == STEP_JUMP)
        text_add(c, "    goto label_%d;\n", step->label);
    else
        emit_statement(writer, c, code, number);
}

static void emit_failure(const Writer *writer, Text *c, const Section *section) {
    bool can_fail = false;
    Text cases = {.arena = writer->arena};
    for (size_t i = section->first; i < section->end; i++) {
        const Step *step = &writer->routine->steps.items[i];
        can_fail |= step_can_fail(step->kind);
        if (resumes(step))
            text_add(&cases, "    case %d: goto label_%d;\n", step->label, step->label);
    }
    if (can_fail || cases.length)
        text_add(c, "%s    switch (match_backtrack(m)) {\n%s    default: return false;\n    }\n",
                 can_fail ? "fail:\n" : "", text_string(&cases));
}

const char *section_symbol(Arena *arena, SectionKind kind, const char *symbol) {
    static const char *const PREFIXES[] = {
        [SECTION_MAIN] = "run", [SECTION_LIMITS] = "limits_of", [SECTION_BODY] = "body_of"};
    return arena_printf(arena, "%s_%s", PREFIXES[kind], symbol);
}

enum { SLOTS_PER_LINE = 12 };

static void emit_section(Writer *writer, Text *c, const Section *section, const char *symbol) {
    text_add(c, "static bool %s(Match *m) {\n    enum {",
             section_symbol(writer->arena, section->kind, symbol));
    for (size_t i = 0; i < writer->routine->slots.count; i++)
        text_add(c, "%s%s,", i % SLOTS_PER_LINE || !i ? " " : "\n           ", writer->slots[i]);
    text_add(c, " };\n    MAYBE_UNUSED Item *s = m->slots;\n");
    for (size_t i = section->first; i < section->end; i++)
        emit_step(writer, c, i);
    emit_failure(writer, c, section);
    text_add(c, "}\n\n");
}

static void emit_step_info(const Writer *writer, Text *c, size_t number) {
    Arena *arena = writer->arena;
    const Step *step = &writer->routine->steps.items[number];
    Text names = {.arena = arena};
    vec_each(mention, &step->mentions)
        text_add(&names, "%s%d:%s", names.length ? " " : "", mention->slot, mention->variable->name);
    text_add(
        c, "    [%zu] = {.file = %s, .line = %d, .column = %d, .source = %s, .text = %s, .names = %s},\n",
        number, c_string(arena, step->span.source->name), span_line(step->span), span_column(step->span),
        c_string(arena, span_line_text(arena, step->span)),
        c_string(arena, step_demand(arena, writer->routine, step)), c_string(arena, text_string(&names)));
}

const char *emit_routine(Program *program, Text *c, const Routine *routine, const char *symbol) {
    Writer writer = {.program = program, .arena = arena_new(program->arena), .routine = routine};
    writer.slots = slot_symbols(writer.arena, routine);
    writer.names = slot_names(writer.arena, routine);
    vec_each(section, &routine->sections)
        emit_section(&writer, c, section, symbol);
    text_add(c, "static const StepInfo steps_of_%s[] = {\n", symbol);
    for (size_t i = 0; i < routine->steps.count; i++)
        if (!i || routine->steps.items[i].kind >= STEP_NODE)
            emit_step_info(&writer, c, i);
    text_add(c, "};\n\n");
    arena_free(writer.arena);
    return arena_printf(c->arena,
                        "{.run = %s, .slot_count = %zu, .variable_count = %d, .steps = steps_of_%s}",
                        section_symbol(c->arena, SECTION_MAIN, symbol), routine->slots.count,
                        routine->variable_count, symbol);
}
