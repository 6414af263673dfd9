#include "compiler/ir/program.h"

Program *program_new(Arena *arena, FILE *errors) {
    Program *program = NEW(arena, Program);
    program->arena = program->domains.arena = program->standard_ops.arena = program->rule_names.arena = arena;
    program->files_by_path.arena = program->target_names.arena = program->elem_sets.arena = arena;
    program->diagnostics = (Diagnostics){.arena = arena, .stream = errors};
    return program;
}

static void declare_all(Program *program) {
    declare_stages(program);
    declare_assumptions(program);
    declare_targets(program);
    declare_ops(program);
    declare_rules(program);
    resolve_all(program);
}

// A pass may assume that those before it found no error.
bool compile(Program *program) {
    void (*const passes[])(Program *) = {declare_all, find_hidden_rules, lower_all, share_all};
    for (size_t i = 0; i < COUNT_OF(passes) && !program->diagnostics.count; i++)
        passes[i](program);
    return !program->diagnostics.count;
}

const Expr *find_option(const Decl *decl, const char *name) {
    vec_each(option, &decl->options)
        if ((*option)->label && text_equal((*option)->label->text, name))
            return *option;
    return NULL;
}

void check_options(Program *program, const Decl *decl, const char *const *known) {
    vec_each(option, &decl->options) {
        const Expr *label = (*option)->label;
        if (!label) {
            report(&program->diagnostics, (*option)->span, "an option is written name=value");
            continue;
        }
        Suggestion suggestion = {.wanted = label->text};
        for (const char *const *name = known; *name; name++)
            suggestion_offer(&suggestion, *name);
        if (!suggestion.best || !text_equal(suggestion.best, label->text))
            report_unknown(&program->diagnostics, label->span, "option", &suggestion);
    }
}

bool option_is(Program *program, const Expr *value, const char *yes, const char *no) {
    const char *word = value->kind == EXPR_NAME ? value->text : "";
    if (!text_equal(word, yes) && !text_equal(word, no))
        report(&program->diagnostics, value->span, "expected %s or %s", yes, no);
    return text_equal(word, yes);
}

typedef struct {
    enum { WAITING, OPEN, PLACED } state;
    size_t next;
    Vec(int) earlier;
} Sorted;

int order_by_edges(Arena *arena, int count, const Edges *edges, int *order) {
    Sorted *items = NEW_ARRAY(arena, Sorted, (size_t)count);
    vec_each(edge, edges)
        vec_push(arena, &items[edge->second].earlier, edge->first);
    Vec(int) stack = {0};
    for (int i = count; i--;)
        vec_push(arena, &stack, i);
    while (stack.count) {
        Sorted *top = &items[vec_last(&stack)];
        if (top->state != PLACED && top->next < top->earlier.count) {
            int earlier = top->earlier.items[top->next++];
            top->state = OPEN;
            if (items[earlier].state == OPEN)
                return earlier;
            vec_push(arena, &stack, earlier);
            continue;
        }
        int item = vec_pop(&stack);
        if (top->state != PLACED)
            *order++ = item;
        top->state = PLACED;
    }
    return -1;
}
