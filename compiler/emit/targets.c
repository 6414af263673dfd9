// The tables of targets, and the C of their clauses.
#include "compiler/emit/writer.h"

static size_t subject_count(const TargetDecl *target) {
    size_t count = 0;
    vec_each(clause, &target->clauses)
        count += clause->subjects.count;
    return count;
}

static void emit_sets(Text *c, const char *side, const ElemSets *sets) {
    if (!sets->count)
        return;
    text_add(c, " .%ss = (const ElemSet[]){", side);
    vec_each(set, sets)
        text_add(c, "%s%#x", set == sets->items ? "" : ", ", *set);
    text_add(c, "}, .%s_count = %zu,", side, sets->count);
}

// The comment above an item, or else above its clause; never the target's own.
static const char *reason_for(Arena *arena, const TargetDecl *target, const ClauseDecl *clause,
                              const Subject *subject) {
    const Span spans[] = {subject->span, clause->syntax->span};
    for (size_t i = 0; i < COUNT_OF(spans); i++) {
        const char *comment =
            span_line(spans[i]) > span_line(target->decl->span) ? span_comment(arena, spans[i]) : "";
        if (*comment)
            return comment;
    }
    return NULL;
}

static void emit_clause(Text *c, const TargetDecl *target, const ClauseDecl *clause, const char *condition) {
    vec_each(subject, &clause->subjects) {
        Span source = subject->span;
        source.end -= clause->pattern != NULL; // the semicolon
        text_add(c, "    {.kind = CLAUSE_%s,", c_upper(c->arena, clause_word(clause->syntax->kind)));
        if (subject->standard)
            text_add(c, " .op = OP_%s,", subject->name);
        emit_text_field(c, "domain", subject->domain);
        emit_text_field(c, "name", subject->name);
        emit_number_field(c, "since", subject->since);
        emit_number_field(c, "before", subject->before);
        emit_sets(c, "input", &subject->inputs);
        emit_sets(c, "output", &subject->outputs);
        if (clause->pattern)
            text_add(c, " .condition = &%s,", condition);
        emit_text_field(c, "file", source.source->name);
        emit_text_field(c, "source", span_one_line(c->arena, source));
        emit_text_field(c, "reason", reason_for(c->arena, target, clause, subject));
        text_add(c, " .line = %d},\n", span_line(source));
    }
}

void emit_clauses(Program *program, Text *c, const TargetDecl *target) {
    const char *symbol = target_symbol(c->arena, target);
    Text table = {.arena = c->arena};
    vec_each(clause, &target->clauses) {
        const char *name = arena_printf(c->arena, "clause_%td_of_%s", clause - target->clauses.items, symbol);
        if (clause->pattern) {
            emit_quote(c, clause->syntax->span);
            const char *routine = emit_routine(program, c, &clause->routine, name);
            text_add(c, "static const Routine %s = %s;\n\n", name, routine);
        }
        emit_clause(&table, target, clause, name);
    }
    if (table.length)
        text_add(c, "const Clause fuse_%s[] = {\n%s};\n\n", symbol, table.chars);
}

static void emit_places(Text *c, const char *field, const Targets *targets) {
    text_add(c, " .%s = (const int[]){", field);
    vec_each(target, targets)
        text_add(c, "%d, ", (*target)->rank);
    text_add(c, "-1},");
}

static void emit_target(Text *c, const TargetDecl *target) {
    text_add(c, "    {");
    emit_text_field(c, "name", target->name);
    emit_text_field(c, "summary", decl_summary(c->arena, target->decl));
    emit_text_field(c, "family", target->family);
    emit_text_field(c, "runtime", target->runtime);
    emit_text_field(c, "release", target->release);
    emit_number_field(c, "opset", target->opset);
    emit_number_field(c, "ir", target->ir);
    emit_number_field(c, "lowers", target->lowers);
    emit_number_field(c, "in_library", target->file->in_library);
    emit_number_field(c, "hidden", target_is_hidden(target));
    emit_places(c, "bases", &target->bases);
    emit_places(c, "portable", &target->portable);
    if (subject_count(target))
        text_add(c, " .clauses = fuse_%s, .clause_count = %zu", target_symbol(c->arena, target),
                 subject_count(target));
    else
        text_add(c, " .clauses = (const Clause[]){{0}}");
    text_add(c, "},\n");
}

void emit_target_tables(Program *program, Text *c) {
    vec_each(target, &program->targets)
        if (subject_count(*target))
            text_add(c, "extern const Clause fuse_%s[];\n", target_symbol(c->arena, *target));
    text_add(c, "static const Target TARGETS[] = {\n");
    vec_each(target, &program->targets)
        emit_target(c, *target);
    text_add(c, "};\nstatic const OwnedDomain DOMAINS[] = {\n");
    vec_each(domain, &program->owned_domains)
        text_add(c, "    {.name = %s, .target = %s},\n", c_string(c->arena, (*domain)->name),
                 c_string(c->arena, (*domain)->target));
    text_add(c, "    {0}};\n\n");
}
