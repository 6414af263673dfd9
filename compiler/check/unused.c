// Warns of names and patterns that nothing uses. Resolving has reported those for which that is an error.
#include <ctype.h>

#include "compiler/check/check.h"
#include "compiler/declare/declare.h"
#include "compiler/ir/arm.h"
#include "dsl/walk.h"

typedef struct {
    Program *program;
    Map used;
    Placements pending;
    File *file;
} Reach;

bool is_in_use(const Map *used, const Decl *pattern) {
    return map_get(used, &pattern->span, sizeof(Span));
}

static void reach_pattern(void *context, const Expr *expr) {
    Reach *reach = context;
    File *file = reach->file;
    bool may_be_one =
        expr->kind == EXPR_CALL && !is_symbol_call(expr) && !isupper((unsigned char)*expr->text);
    const Decl *pattern = may_be_one ? find_pattern(reach->program, &file, expr->text, NULL) : NULL;
    if (pattern && map_add(&reach->used, &pattern->span, sizeof(Span)))
        vec_push(reach->program->arena, &reach->pending, (Placed){file, (Decl *)pattern});
}

// A file without rules is a collection for importers. So may one of the library's be, if the rest is not
// loaded.
static bool offers_patterns(const Program *program, const File *file) {
    return !file_declares(file, DECL_RULE) || (file->in_library && program->library_altered);
}

Map patterns_in_use(Program *program, bool with_offered) {
    Reach reach = {.program = program, .used.arena = program->arena};
    vec_each(file, &program->files) {
        bool offers = with_offered && offers_patterns(program, *file);
        vec_each(decl, &(*file)->decls) {
            bool offered = offers && (*decl)->kind == DECL_PATTERN && !(*decl)->is_private;
            if (offered)
                map_add(&reach.used, &(*decl)->span, sizeof(Span));
            if (offered || (*decl)->kind != DECL_PATTERN)
                vec_push(program->arena, &reach.pending, (Placed){*file, *decl});
        }
    }
    while (reach.pending.count) {
        Placed next = vec_pop(&reach.pending);
        reach.file = next.file;
        walk_decl(next.decl, reach_pattern, &reach);
    }
    return reach.used;
}

// Reading `window.group` uses `window`.
static void note_name(void *context, const Expr *expr) {
    Map *names = context;
    if (expr->kind == EXPR_NAME || expr->kind == EXPR_CALL)
        map_add(names, expr->text, strcspn(expr->text, "."));
}

static void check_name(Program *program, const Map *names, const Binder *name) {
    if (name->name && *name->name != '_' && !map_get_text(names, name->name))
        warn(&program->diagnostics, name->span, "'%s' is never used", name->name);
}

static void check_pattern_names(Program *program, const Decl *pattern) {
    Map names = {.arena = program->arena};
    walk_decl(pattern, note_name, &names);
    vec_each(param, &pattern->params)
        check_name(program, &names, param);
    vec_each(statement, &pattern->body)
        vec_each(name, &statement->names)
            check_name(program, &names, name);
}

// An arm that reuses a matched node keeps its operands without naming them.
static bool reuses_a_node(Arena *arena, const RuleDecl *rule) {
    vec_each(arm, &rule->arms)
        vec_each(definition, &rule->block.definitions)
            vec_each(name, &(*definition)->names)
                if (*name && arm_uses(arena, arm, *name))
                    return true;
    return false;
}

// An operand that is named, and then neither constrained nor read, has often been forgotten in the arm.
static void check_params(Program *program, const RuleDecl *rule) {
    vec_each(each, &rule->params) {
        const Variable *param = *each;
        const TensorType *type = param->type;
        bool constrained = param->sort != SORT_TENSOR || param->optional || param->list ||
                           (type && (type->constant || type->elem || type->dims));
        if (!constrained && param->bindings == 1 && !param->reads && *param->name != '_' &&
            !reuses_a_node(program->arena, rule))
            warn(&program->diagnostics, param->span,
                 "'%s' is matched but never used; write _ for an operand that does not matter", param->name);
    }
}

void find_unused(Program *program) {
    Map used = patterns_in_use(program, true);
    vec_each(file, &program->files)
        for (size_t i = 0; wants_warnings(*file) && i < (*file)->patterns.count; i++) {
            const Decl *pattern = (*file)->patterns.items[i];
            if (!is_in_use(&used, pattern))
                warn(&program->diagnostics, pattern->name->span, "pattern '%s' is never used",
                     pattern->name->text);
            check_pattern_names(program, pattern);
        }
    vec_each(rule, &program->rules)
        if (wants_warnings((*rule)->file))
            check_params(program, *rule);
}
