// Where a rule is in the decision tree of its stage, and which other rules are tried there.
#include "compiler/explain/parts.h"
#include "compiler/ir/describe.h"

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

// `company` names the other rules below `branch`. A line is added wherever a test narrows them down.
static void find_branches(Program *program, Strings *lines, const Branch *branch, const RuleDecl *rule,
                          const char *path, const char *company) {
    vec_each(child, &branch->children) {
        if (!leads_to(*child, rule))
            continue;
        const char *others = others_under(program, *child, rule);
        const char *longer = arena_printf(program->arena, "%s%s%s", path, *path ? ", " : "at ",
                                          probe_text(program->arena, &(*child)->probe));
        if (*others && !text_equal(others, company))
            vec_push(program->arena, lines, arena_printf(program->arena, "%s: with %s", longer, others));
        else if (!*others && !*path)
            vec_push(program->arena, lines, arena_printf(program->arena, "%s: alone", longer));
        if (*others)
            find_branches(program, lines, *child, rule, longer, others);
    }
}

Strings branches_of(Program *program, const RuleDecl *rule) {
    Strings lines = {0};
    find_branches(program, &lines, stage_tree(program, rule->stage), rule, "", "");
    return lines;
}
