#include "compiler/driver/refute.h"

#include <stdlib.h>

#include "compiler/declare/declare.h"
#include "compiler/explain/explain.h"

enum { MAX_DIGITS = 9, MAX_SEED_DIGITS = 19 };

const char *search_option_problem(Arena *arena, SearchOption option) {
    bool is_seed = text_equal(option.name, "seed");
    if (!is_seed && !text_equal(option.name, "budget") && !text_equal(option.name, "jobs"))
        return *option.value ? NULL : arena_printf(arena, "--%s needs a name", option.name);
    size_t digits = strspn(option.value, "0123456789");
    if (digits && digits <= (is_seed ? MAX_SEED_DIGITS : MAX_DIGITS) && !option.value[digits] &&
        (is_seed || strtol(option.value, NULL, 10)))
        return NULL;
    return arena_printf(arena, "--%s takes a whole number%s, not '%s'", option.name, is_seed ? "" : " from 1",
                        text_printable(arena, option.value));
}

static void pass_on(Arena *arena, Strings *arguments, const char *name, const char *value) {
    vec_push(arena, arguments, name);
    vec_push(arena, arguments, value);
}

static bool pass_on_assumptions(Program *program, SearchOption option, Strings *arguments, Error *error) {
    char *rest = arena_strdup(program->arena, option.value);
    for (char *name; (name = strtok_r(rest, ",", &rest));) {
        const AssumptionDecl *assumption = find_assumption(program, name);
        Suggestion suggestion = {.wanted = name};
        vec_each(known, &program->assumptions)
            suggestion_offer(&suggestion, known->name);
        if (!assumption)
            return fail(error, "no assumption is named '%s'%s", name,
                        suggestion_text(program->arena, &suggestion));
        pass_on(program->arena, arguments, option.name, assumption->name);
    }
    return true;
}

// The other rules' tests would only slow the build.
static bool choose_rules(Program *program, const RuleDecl *only) {
    bool any = false;
    vec_each(rule, &program->rules)
        any |= (*rule)->searched = is_shown(*rule, only);
    size_t kept = 0;
    vec_each(test, &program->tests)
        if ((*test)->rule && (*test)->rule->searched) {
            (*test)->expected.count = 0;
            program->tests.items[kept++] = *test;
        }
    program->tests.count = kept;
    return any;
}

int refute(Program *program, EmitOptions emit, const RuleDecl *only, const SearchOptions *options,
           Error *error) {
    Strings arguments = {0};
    vec_each(option, options)
        if (!strstr(option->name, "assume"))
            pass_on(program->arena, &arguments, option->name, option->value);
        else if (!pass_on_assumptions(program, *option, &arguments, error))
            return -1;
    if (!choose_rules(program, only)) {
        fail(error, "there is no rule to search");
        return -1;
    }
    emit.tests = emit.outlines = true;
    return run_search(program, emit, arguments, error);
}
