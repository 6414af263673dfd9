// Explains a rule: first what its author and its users want to know, and then how it is matched.
#include "compiler/emit/emit.h"
#include "compiler/explain/explain.h"
#include "compiler/explain/parts.h"
#include "compiler/ir/describe.h"
#include "compiler/ir/heads.h"

enum { MOST_BRANCHES = 8 };

bool is_shown(const RuleDecl *rule, const RuleDecl *only) {
    return only ? rule_includes(only, rule) : rule->file->is_input;
}

static void add_lines(Text *text, const char *title, const Strings *lines, size_t most) {
    if (lines->count)
        text_add(text, "\n  %s\n", title);
    for (size_t i = 0; i < lines->count && i < most; i++)
        text_add(text, "    %s\n", text_printable(text->arena, lines->items[i]));
    if (lines->count > most)
        text_add(text, "    and at %zu more places\n", lines->count - most);
}

static void add_heading(Program *program, Text *text, const RuleDecl *rule) {
    Arena *arena = program->arena;
    Ops roots = root_heads(program, rule->roots.items[0]->value);
    text_add(text, "%s%s   stage %s   root %s%s%s\n", text->length ? "\n\n" : "", rule->name,
             stage_name(program, rule->stage), ops_text(arena, &roots),
             rule->enabled ? "" : "   off by default", rule->once ? "   passes over its own nodes" : "");
    const char *summary = text_printable(arena, decl_summary(arena, rule->decl));
    text_add(text, "  %s%s(%s)\n", summary, *summary ? " " : "", span_place(arena, rule->decl->span));
}

static Strings arms_of(Arena *arena, const RuleDecl *rule) {
    Strings lines = {0};
    int number = 0;
    vec_each(statement, &rule->decl->body) {
        const char *line = span_one_line(arena, statement->span);
        if (statement->kind == STATEMENT_LET || statement->kind == STATEMENT_ARM)
            vec_push(arena, &lines,
                     statement->kind == STATEMENT_LET ? line : arena_printf(arena, "%d. %s", ++number, line));
    }
    return lines;
}

static void add_steps(Arena *arena, Text *text, const Routine *routine) {
    const char *const *names = slot_names(arena, routine);
    int number = 0;
    text_add(text, "\n  Steps; a failure goes back to the latest choice\n");
    vec_each(step, &routine->steps) {
        const char *verb = step_verb(arena, step);
        if (verb && !is_said_by_name(names, step))
            text_add(text, "  %4d  %-22s %*s%-9s %s%s\n", ++number, span_place(arena, step->span),
                     2 * step->depth, "", verb, step_text(arena, names, step),
                     step->gate.kind != GATE_OPEN ? "  (if present)" : "");
    }
}

static void explain_rule(Program *program, Text *text, const RuleDecl *rule) {
    add_heading(program, text, rule);
    text_add(text, "\n  Pattern\n");
    Strings conditions = add_pattern_tree(program, text, rule), arms = arms_of(program->arena, rule);
    text_add(text, "\n  Spellings\n");
    add_spellings(text, rule);
    add_lines(text, "Conditions", &conditions, SIZE_MAX);
    add_lines(text, "Arms; the first that is legal fires", &arms, SIZE_MAX);
    text_add(text, "\n  Targets, where the types and sizes suit them\n");
    add_target_groups(program, text, rule);
    Strings branches = branches_of(program, rule);
    add_lines(text, "In the decision tree of its stage, it is tried", &branches, MOST_BRANCHES);
    add_steps(program->arena, text, &rule->routine);
}

static const char *for_shown_rules(Program *program, const RuleDecl *only,
                                   void (*add)(Program *, Text *, const RuleDecl *)) {
    Text text = {.arena = program->arena};
    vec_each(rule, &program->rules)
        if (is_shown(*rule, only))
            add(program, &text, *rule);
    return text_string(&text);
}

const char *explain_rules(Program *program, const RuleDecl *only) {
    return for_shown_rules(program, only, explain_rule);
}

const char *rules_as_c(Program *program, const RuleDecl *only) {
    return for_shown_rules(program, only, emit_rule);
}
