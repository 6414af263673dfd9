#include "compiler/resolve/resolve.h"

#include "compiler/resolve/resolver.h"

// In the order written, which is that of the messages.
static void resolve_file(Program *program, File *file) {
    vec_each(decl, &file->decls) {
        RuleDecl *rule =
            (*decl)->kind == DECL_RULE ? map_get_text(&program->rule_names, (*decl)->name->text) : NULL;
        rule = rule && rule->standard && file->in_library ? rule->standard : rule;
        rule = rule && rule->decl == *decl && !rule->dropped ? rule : NULL;
        int attempt = begin_attempt(program, file);
        if (rule)
            resolve_rule(program, rule);
        if ((*decl)->kind == DECL_PATTERN && file->is_input)
            check_operator_names(program, file, *decl);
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
    vec_each(file, &program->files)
        resolve_file(program, *file);
    number_rules(program);
    vec_each(target, &program->targets)
        resolve_target(program, *target);
    size_t kept = 0;
    vec_each(test, &program->tests)
        if (keeps_test(program, *test))
            program->tests.items[kept++] = *test;
    program->tests.count = kept;
}
