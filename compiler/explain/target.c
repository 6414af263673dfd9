// Prints a target: its options as they come out, and then its clauses and those of all that it extends.
#include "compiler/explain/explain.h"
#include "compiler/explain/lineage.h"
#include "compiler/ir/describe.h"

static void add_names(Text *text, const char *title, const Strings *names) {
    vec_each(name, names)
        text_add(text, "%s%s", name == names->items ? title : ", ", text_printable(text->arena, *name));
    if (names->count)
        text_add(text, "\n");
}

static void add_options(Text *text, const Lineage *lineage) {
    const TargetDecl *target = lineage->target;
    if (lineage->opset)
        text_add(text, "  opset     up to %d\n", lineage->opset);
    if (lineage->ir)
        text_add(text, "  ir        up to %d\n", lineage->ir);
    text_add(text, "  lower     %s\n", target->lowers ? "on" : "off");
    Strings families = {0}, portable = {0};
    vec_each(each, &lineage->members) {
        if ((*each)->family)
            add_once(text->arena, &families, (*each)->family);
        vec_each(other, &(*each)->portable)
            add_once(text->arena, &portable, (*other)->name);
    }
    add_names(text, "  family    ", &families);
    add_names(text, "  portable  ", &portable);
    if (target->runtime)
        text_add(text, "  runtime   %s%s%s\n", text_printable(text->arena, target->runtime),
                 target->release ? " " : "",
                 text_printable(text->arena, target->release ? target->release : ""));
}

static void add_set(Text *text, ElemSet set) {
    if (set == ~(ElemSet)0) {
        text_add(text, "_");
        return;
    }
    const char *joint = "";
    for (ElemType elem = ELEM_UNKNOWN; elem < ELEM_COUNT; elem++)
        if (set & ELEM_BIT(elem)) {
            text_add(text, "%s%s", joint, elem ? elem_name(elem) : "sequence");
            joint = " | ";
        }
}

static void add_sets(Text *text, const char *opening, const ElemSets *sets) {
    vec_each(set, sets) {
        text_add(text, "%s", set == sets->items ? opening : ", ");
        add_set(text, *set);
    }
    if (sets->count)
        text_add(text, ")");
}

static void add_subject(Text *text, const Subject *subject) {
    if (!subject->standard)
        text_add(text, "%s.", *subject->domain ? text_printable(text->arena, subject->domain) : "ai.onnx");
    text_add(text, "%s", subject->name ? subject->name : "*");
    add_sets(text, "(", &subject->inputs);
    add_sets(text, " -> (", &subject->outputs);
    if (subject->since)
        text_add(text, " since %d", subject->since);
    if (subject->before)
        text_add(text, " before %d", subject->before);
}

static void begin_line(Text *text, Span span) {
    text_add(text, "\n  %-22s ", span_place(text->arena, span));
}

// A list keeps its lines.
static void add_clause(Text *text, const ClauseDecl *clause) {
    if (clause->pattern) {
        Span span = clause->syntax->span;
        span.end--; // the semicolon
        begin_line(text, span);
        text_add(text, "%s", text_printable(text->arena, span_one_line(text->arena, span)));
        return;
    }
    int line = 0;
    vec_each(subject, &clause->subjects) {
        if (span_line(subject->span) != line)
            begin_line(text, subject->span);
        text_add(text, "%s ", span_line(subject->span) != line ? clause_word(clause->syntax->kind) : ",");
        add_subject(text, subject);
        line = span_line(subject->span);
    }
}

static void add_clauses(Text *text, const TargetDecl *target) {
    Arena *arena = text->arena;
    text_add(text, "\nfrom %s (%s)", text_printable(arena, target->name),
             span_place(arena, target->decl->span));
    vec_each(base, &target->bases)
        text_add(text, "%s%s", base == target->bases.items ? ", which extends " : ", ",
                 text_printable(arena, (*base)->name));
    vec_each(clause, &target->clauses)
        add_clause(text, clause);
    text_add(text, "\n");
}

const char *explain_target(Program *program, TargetDecl *target) {
    Arena *arena = program->arena;
    Text text = {.arena = arena};
    const char *summary = text_printable(arena, decl_summary(arena, target->decl));
    text_add(&text, "target %s%s%s\n", text_printable(arena, target->name), *summary ? "   " : "", summary);
    Lineage lineage = lineage_of(program, target);
    add_options(&text, &lineage);
    vec_each(each, &lineage.members)
        add_clauses(&text, *each);
    return text.chars;
}
