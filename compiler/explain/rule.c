// Prints the steps from which a matcher's C is emitted, and the tests that it shares with other rules.
#include "compiler/explain/explain.h"
#include "compiler/ir/describe.h"
#include "compiler/ir/heads.h"

bool is_shown(const RuleDecl *rule, const RuleDecl *only) {
    return only ? rule_includes(only, rule) : rule->file->is_input;
}

static bool leads_to(const Branch *branch, const RuleDecl *rule) {
    vec_each(own, &branch->rules)
        if (*own == rule)
            return true;
    vec_each(child, &branch->children)
        if (leads_to(*child, rule))
            return true;
    return false;
}

static void mark_rules(const Branch *branch, bool *marks) {
    vec_each(rule, &branch->rules)
        marks[(*rule)->rank] = true;
    vec_each(child, &branch->children)
        mark_rules(*child, marks);
}

enum { MOST_NAMED = 6 };

static const char *others_under(Program *program, const Branch *branch, const RuleDecl *rule) {
    Arena *scratch = arena_new(program->arena);
    bool *marks = NEW_ARRAY(scratch, bool, program->rules.count);
    mark_rules(branch, marks);
    Text names = {.arena = program->arena};
    int count = 0;
    vec_each(other, &program->rules)
        if (marks[(*other)->rank] && *other != rule && ++count <= MOST_NAMED)
            text_add(&names, "%s%s", count > 1 ? ", " : "", (*other)->name);
    if (count > MOST_NAMED)
        text_add(&names, " and %d more", count - MOST_NAMED);
    arena_free(scratch);
    return text_string(&names);
}

// Names the rules that come along to each test on the rule's paths, where the company changes.
static void explain_sharing(Program *program, Text *text, const Branch *branch, const RuleDecl *rule,
                            const char *path, const char *company) {
    vec_each(child, &branch->children) {
        const char *others = leads_to(*child, rule) ? others_under(program, *child, rule) : "";
        if (!*others)
            continue;
        const char *longer = arena_printf(program->arena, "%s%s%s", path, *path ? ", " : "",
                                          probe_text(program->arena, &(*child)->probe));
        if (!text_equal(others, company))
            text_add(text, "  shares [%s] with %s\n", longer, others);
        explain_sharing(program, text, *child, rule, longer, others);
    }
}

static void explain_rule(Program *program, Text *text, const RuleDecl *rule) {
    Arena *arena = program->arena;
    Ops roots = root_heads(program, rule->roots.items[0]->value);
    text_add(text, "%s%s   stage %s   root %s%s%s\n", text->length ? "\n" : "", rule->name,
             stage_name(program, rule->stage), ops_text(arena, &roots),
             rule->enabled ? "" : "   off by default", rule->once ? "   passes over its own nodes" : "");
    size_t before = text->length;
    explain_sharing(program, text, stage_tree(program, rule->stage), rule, "", "");
    if (text->length == before)
        text_add(text, "  shares no test with another rule\n");
    int number = 0;
    vec_each(step, &rule->routine.steps) {
        const char *verb = step_verb(arena, step);
        if (!verb)
            continue;
        const char *place = arena_printf(arena, "%s:%d", text_printable(arena, step->span.source->name),
                                         span_line(step->span));
        text_add(text, "  %3d  %-22s %*s%-9s %s%s\n", ++number, place, 2 * step->depth, "", verb,
                 step_text(arena, &rule->routine, step),
                 step->gate.kind != GATE_OPEN ? "  (if present)" : "");
    }
}

const char *explain_rules(Program *program, const RuleDecl *only) {
    Text text = {.arena = program->arena};
    vec_each(rule, &program->rules)
        if (is_shown(*rule, only))
            explain_rule(program, &text, *rule);
    return text_string(&text);
}
