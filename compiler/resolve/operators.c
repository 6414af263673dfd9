// The operators that a variable `f: op(...)` stands for: by name, by trait, or all.
#include "compiler/resolve/resolver.h"
#include "ops/traits.h"

static bool is_elementwise(const Op *op);

static bool is_scalar_function(const Term *call) {
    return call->builtin->result == '=' || call->builtin->result == SORT_TRUTH ||
           term_calls(call, BUILTIN_sqrt) || term_calls(call, BUILTIN_type);
}

// Sizes and lists are left out, since they tell one axis from another.
static bool treats_elements_alike(const Term *term, Map *seen) {
    vec_each(arg, &term->args)
        if (!treats_elements_alike(*arg, seen))
            return false;
    if (term->kind == TERM_OP)
        return is_elementwise(term->ops.items[0]);
    if (term->kind != TERM_VARIABLE)
        return term->kind == TERM_BUILTIN ? is_scalar_function(term) : term->kind != TERM_LIST;
    const Variable *variable = term->variable;
    if (!variable->definition)
        return variable->sort == SORT_TENSOR || variable->sort == SORT_ELEM ||
               !(variable->implicit || variable->list);
    return !map_add(seen, &variable->id, sizeof variable->id) ||
           treats_elements_alike(variable->definition->value, seen);
}

static bool is_elementwise(const Op *op) {
    return op->declared ? op->declared->elementwise
                        : op_has(op->versions->op, TRAIT_ELEMENTWISE | TRAIT_MAPS);
}

bool has_elementwise_body(Arena *arena, const OpDecl *op) {
    return op->body.count == 1 && treats_elements_alike(op->body.items[0], &(Map){.arena = arena});
}

static void add_operator(Resolver *resolver, Variable *variable, const Op *op, Span span) {
    use_op(resolver, op, span);
    if (!ops_include(&variable->ops, op))
        vec_push(resolver->program->arena, &variable->ops, op);
}

// Internal operators are the library's own business, and are matched only by name.
static void add_all(Resolver *resolver, Variable *variable, const Expr *trait) {
    Program *program = resolver->program;
    bool any = trait->kind == EXPR_WILDCARD;
    variable->by_trait = true;
    for (OpId id = OP_RETURN + 1; id < OP_STANDARD_COUNT; id++)
        if (any || is_elementwise(&program->standard_ops[id]))
            add_operator(resolver, variable, &program->standard_ops[id], trait->span);
    vec_each(op, &program->ops)
        if (!(*op)->domain.internal && !(*op)->broken && !resolver->op && (any || (*op)->elementwise))
            add_operator(resolver, variable, &(*op)->op, trait->span);
}

void set_operators(Resolver *resolver, const Scope *scope, Variable *variable, const Expr *type) {
    variable->sort = SORT_OPERATOR;
    vec_each(each, &type->args) {
        const Expr *name = *each;
        if (name->kind == EXPR_WILDCARD || text_equal(name->text, "elementwise")) {
            add_all(resolver, variable, name);
            continue;
        }
        Suggestion suggestion = {.wanted = name->text};
        suggestion_offer(&suggestion, "elementwise");
        const Op *op = find_op(resolver->program, scope->file, name->text, &suggestion);
        if (op)
            add_operator(resolver, variable, op, name->span);
        else
            report_unknown(&resolver->program->diagnostics, name->span, "operator", &suggestion);
    }
}
