#include "compiler/resolve/resolve.h"

#include "compiler/resolve/resolver.h"
#include "compiler/resolve/unused.h"

// For all unused patterns together.
enum { TERMS_TO_TRY = 500000 };

// Resolving skips an argument that its pattern ignores, so operators are looked up in any case.
static void check_pattern(Program *program, File *file, const Decl *pattern, const Map *used, int *budget) {
    int errors = program->diagnostics.count;
    check_operator_names(program, file, pattern);
    // One with a bad name, or declared twice, cannot be called.
    bool callable = map_get_text(&file->pattern_names, pattern->name->text) == pattern;
    if (errors == program->diagnostics.count && callable && !is_in_use(used, pattern))
        check_unused_pattern(program, file, pattern, budget);
}

// In the order written, which is that of the messages.
static void resolve_file(Program *program, File *file, const Map *used, int *budget) {
    vec_each(decl, &file->decls) {
        RuleDecl *rule =
            (*decl)->kind == DECL_RULE ? map_get_text(&program->rule_names, (*decl)->name->text) : NULL;
        rule = rule && rule->standard && file->in_library ? rule->standard : rule;
        rule = rule && rule->decl == *decl && !rule->dropped ? rule : NULL;
        int attempt = begin_attempt(program, file);
        if (rule)
            resolve_rule(program, rule);
        if ((*decl)->kind == DECL_PATTERN && file->is_input)
            check_pattern(program, file, *decl, used, budget);
        if (!end_attempt(program, attempt) && rule)
            rule->dropped = true;
    }
}

static bool keeps_test(Program *program, TestDecl *test) {
    if (test->rule && test->rule->dropped)
        return false;
    int attempt = begin_attempt(program, test->file);
    resolve_test(program, test);
    return end_attempt(program, attempt);
}

void resolve_all(Program *program) {
    resolve_ops(program);
    Map used = patterns_in_use(program, false);
    int budget = TERMS_TO_TRY;
    vec_each(file, &program->files)
        resolve_file(program, *file, &used, &budget);
    number_rules(program);
    vec_each(target, &program->targets)
        resolve_target(program, *target);
    size_t kept = 0;
    vec_each(test, &program->tests)
        if (keeps_test(program, *test))
            program->tests.items[kept++] = *test;
    program->tests.count = kept;
}
