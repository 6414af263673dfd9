// Collects rules, patterns and tests, and puts the rules in order of priority.
#include <ctype.h>
#include <stdlib.h>

#include "compiler/ir/program.h"

static bool has_plain_name(Program *program, const Decl *decl) {
    bool plain = !isupper((unsigned char)*decl->name->text) && !strchr(decl->name->text, '.');
    if (!plain)
        report(&program->diagnostics, decl->name->span,
               "the name of a rule or pattern starts in lower case and has no dot");
    return plain;
}

// A user's rule replaces the library's of the same name, so that the library can grow without breaking it.
static void register_rule(Program *program, RuleDecl *rule) {
    RuleDecl *known = map_get_text(&program->rule_names, rule->name);
    *map_put_text(&program->rule_names, rule->name) = rule;
    if (!known) {
        rule->rank = (int)program->rules.count;
        vec_push(program->arena, &program->rules, rule);
    } else if (known->file->in_library && !rule->file->in_library) {
        rule->rank = known->rank;
        rule->symbol = arena_printf(program->arena, "own_rule_%s", rule->name);
        program->rules.items[rule->rank] = rule;
    } else {
        report(&program->diagnostics, rule->decl->name->span, "rule '%s' is already defined at %s:%d",
               rule->name, known->file->source->name, span_line(known->decl->span));
    }
}

static RuleDecl *declare_rule(Program *program, File *file, const Decl *decl) {
    RuleDecl *rule = NEW(program->arena, RuleDecl);
    *rule = (RuleDecl){.decl = decl, .file = file, .name = decl->name->text};
    rule->symbol = arena_printf(program->arena, "rule_%s", rule->name);
    rule->stage = find_stage(program, file, decl->value ? decl->value : &(Expr){.text = "custom"});
    check_options(program, decl, (const char *const[]){"default", NULL});
    const Expr *enabled = find_option(decl, "default");
    rule->always = enabled && enabled->kind == EXPR_NAME && text_equal(enabled->text, "always");
    rule->enabled = !enabled || rule->always || option_is(program, enabled, "on", "off");
    if (has_plain_name(program, decl))
        register_rule(program, rule);
    return rule;
}

static void declare_pattern(Program *program, File *file, Decl *decl) {
    const Decl *known = map_get_text(&file->pattern_names, decl->name->text);
    if (known)
        report(&program->diagnostics, decl->name->span, "pattern '%s' is already defined on line %d",
               decl->name->text, span_line(known->span));
    if (!has_plain_name(program, decl))
        return;
    vec_push(program->arena, &file->patterns, decl);
    if (!known)
        *map_put_text(&file->pattern_names, decl->name->text) = decl;
}

static void declare_file(Program *program, File *file) {
    const RuleDecl *latest = NULL;
    vec_each(each, &file->decls) {
        Decl *decl = *each;
        if (decl->kind == DECL_RULE)
            latest = declare_rule(program, file, decl);
        if (decl->kind == DECL_PATTERN)
            declare_pattern(program, file, decl);
        if (decl->kind == DECL_TEST && file->is_input) {
            vec_push(program->arena, &program->tests, NEW(program->arena, TestDecl));
            *vec_last(&program->tests) = (TestDecl){.decl = decl, .file = file, .rule = latest};
        }
    }
}

const RuleDecl *find_rule(Program *program, const Expr *name) {
    const RuleDecl *rule = map_get_text(&program->rule_names, name->text);
    if (rule)
        return rule;
    Suggestion suggestion = {.wanted = name->text};
    vec_each(known, &program->rules)
        suggestion_offer(&suggestion, (*known)->name);
    report_unknown(&program->diagnostics, name->span, "rule", &suggestion);
    return NULL;
}

static void add_edges(Program *program, Edges *edges, const RuleDecl *rule, const Exprs *others,
                      bool before) {
    vec_each(name, others) {
        const RuleDecl *other = find_rule(program, *name);
        if (other && other->stage != rule->stage && other->stage != IN_EVERY_STAGE &&
            rule->stage != IN_EVERY_STAGE)
            report(&program->diagnostics, (*name)->span,
                   "'%s' is in stage %s; only the rules of one stage are ordered", other->name,
                   stage_name(program, other->stage));
        else if (other)
            vec_push(program->arena, edges,
                     before ? (Edge){rule->rank, other->rank} : (Edge){other->rank, rule->rank});
    }
}

// Simplifications go first, so that fusions meet the simple form.
static int compare_rules(const void *a, const void *b) {
    const RuleDecl *x = *(RuleDecl *const *)a, *y = *(RuleDecl *const *)b;
    return x->stage != y->stage ? x->stage - y->stage : strcmp(x->name, y->name);
}

static void number_rules(Program *program) {
    for (size_t i = 0; i < program->rules.count; i++)
        program->rules.items[i]->rank = (int)i;
}

static void sort_rules(Program *program) {
    size_t count = program->rules.count;
    qsort(program->rules.items, count, sizeof(RuleDecl *), compare_rules);
    number_rules(program);
    Edges edges = {0};
    vec_each(rule, &program->rules) {
        add_edges(program, &edges, *rule, &(*rule)->decl->before, true);
        add_edges(program, &edges, *rule, &(*rule)->decl->after, false);
    }
    RuleDecl **by_name = arena_copy(program->arena, program->rules.items, count, sizeof(RuleDecl *));
    int *order = NEW_ARRAY(program->arena, int, count);
    int looping = order_by_edges(program->arena, (int)count, &edges, order);
    if (looping >= 0)
        report(&program->diagnostics, by_name[looping]->decl->name->span,
               "rule '%s' would come before itself", by_name[looping]->name);
    for (size_t i = 0; i < count && looping < 0; i++)
        program->rules.items[i] = by_name[order[i]];
    number_rules(program);
}

void declare_rules(Program *program) {
    vec_each(file, &program->files)
        declare_file(program, *file);
    if (program->rules.count)
        sort_rules(program);
}
