// Collects rules, patterns and tests.
#include <ctype.h>

#include "compiler/declare/declare.h"

static bool has_plain_name(Program *program, const Decl *decl) {
    bool plain = !isupper((unsigned char)*decl->name->text) && !strchr(decl->name->text, '.');
    if (!plain)
        report(&program->diagnostics, decl->name->span,
               "the name of a rule or pattern starts in lower case and has no dot");
    return plain;
}

// Other rules count on one that lowers, or always runs, so only a rule of its own kind takes its place.
static bool outlives(const RuleDecl *known, const RuleDecl *rule) {
    return known->file->in_library && !rule->file->in_library &&
           ((known->stage == IN_LOWERING && rule->stage != IN_LOWERING) || (known->always && !rule->always));
}

// A user's rule replaces the library's of the same name, so that the library can grow without breaking it.
static void register_rule(Program *program, RuleDecl *rule) {
    RuleDecl *known = map_get_text(&program->rule_names, rule->name);
    if (known && outlives(known, rule)) {
        while (map_get_text(&program->rule_names, known->name))
            known->name = arena_printf(program->arena, "%s_standard", known->name);
        *map_put_text(&program->rule_names, known->name) = known;
        known->file->adapted = true;
        rule->standard = known;
        known = NULL;
    }
    *map_put_text(&program->rule_names, rule->name) = rule;
    if (known && known->file->in_library == rule->file->in_library)
        report(&program->diagnostics, rule->decl->name->span, "rule '%s' is already defined at %s",
               rule->name, span_place(program->arena, known->decl->span));
    for (size_t i = 0; known && i < program->rules.count; i++)
        program->rules.items[i]->dropped |= rule_includes(known, program->rules.items[i]);
    vec_push(program->arena, &program->rules, rule);
}

// `rule whole.part` is a further case of the rule `whole`, and shares its stage and options.
static RuleDecl *declare_case(Program *program, RuleDecl *rule, const char *dot) {
    const Decl *decl = rule->decl;
    const char *name = arena_strndup(program->arena, rule->name, (size_t)(dot - rule->name));
    const RuleDecl *whole = map_get_text(&program->rule_names, name);
    if (!whole || whole->file != rule->file || strchr(dot + 1, '.')) {
        report(&program->diagnostics, decl->name->span,
               "a name with one dot is a further case of a rule; this needs 'rule %s' above it", name);
        return rule;
    }
    if (decl->value || decl->options.count)
        report(&program->diagnostics, decl->name->span, "a case has the stage and the options of '%s'", name);
    rule->whole = whole;
    rule->stage = whole->stage;
    rule->enabled = whole->enabled;
    rule->always = whole->always;
    rule->once = whole->once;
    rule->dropped = whole->dropped;
    register_rule(program, rule);
    return rule;
}

static RuleDecl *declare_rule(Program *program, File *file, const Decl *decl) {
    RuleDecl *rule = NEW(program->arena, RuleDecl);
    *rule = (RuleDecl){.decl = decl, .file = file, .name = decl->name->text};
    if (strchr(rule->name, '.'))
        return declare_case(program, rule, strchr(rule->name, '.'));
    int attempt = begin_attempt(program, file);
    rule->stage = find_stage(program, file, decl->value ? decl->value : &(Expr){.text = "custom"});
    check_options(program, decl, (const char *const[]){"default", "repeat", NULL});
    const Expr *repeat = find_option(decl, "repeat");
    rule->once = repeat && !option_is(program, repeat, "on", "off");
    const Expr *enabled = find_option(decl, "default");
    const char *word = !enabled ? "on" : enabled->kind == EXPR_NAME ? enabled->text : "";
    rule->always = text_equal(word, "always");
    rule->enabled = rule->always || text_equal(word, "on");
    if (enabled && !rule->enabled && !text_equal(word, "off"))
        report(&program->diagnostics, enabled->span, "expected on, off or always");
    rule->dropped = !end_attempt(program, attempt);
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

void declare_rules(Program *program) {
    Files files = library_first(program);
    vec_each(file, &files)
        declare_file(program, *file);
}

const Decl *find_pattern(Program *program, File **file, const char *name, Suggestion *suggestion) {
    Files files = visible_files(program, *file);
    vec_each(searched, &files) {
        bool is_own = *searched == *file;
        const Decl *found = map_get_text(&(*searched)->pattern_names, name);
        if (found && (is_own || !found->is_private)) {
            *file = *searched;
            return found;
        }
        for (size_t i = 0; suggestion && i < (*searched)->patterns.count; i++)
            if (is_own || !(*searched)->patterns.items[i]->is_private)
                suggestion_offer(suggestion, (*searched)->patterns.items[i]->name->text);
    }
    return NULL;
}
