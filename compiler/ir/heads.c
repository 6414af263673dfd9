#include "compiler/ir/heads.h"

static void add_ops(Program *program, Ops *ops, Ops more) {
    vec_each(op, &more)
        if (!ops_include(ops, *op))
            vec_push(program->arena, ops, *op);
}

Ops chain_ops(Program *program, const Term *chain) {
    bool divides = false;
    vec_each(term, &chain->args)
        divides |= (*term)->divides;
    bool repeats = chain->product && !chain_needs_coefficient(chain) && chain->args.count > 1;
    const OpId ids[] = {chain->product ? OP_Mul : OP_Add,
                        chain->product ? OP_Div : OP_OTHER,
                        divides ? OP_Reciprocal : OP_OTHER,
                        repeats ? OP_Pow : OP_OTHER,
                        chain->through_signs && !chain->product ? OP_Sub : OP_OTHER,
                        chain->through_signs ? OP_Neg : OP_OTHER};
    Ops ops = {0};
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        if (ids[i] != OP_OTHER)
            vec_push(program->arena, &ops, &program->standard_ops[ids[i]]);
    return ops;
}

bool term_heads(Program *program, const Term *term, Ops *heads) {
    Definition *definition = term->kind == TERM_VARIABLE ? term->variable->definition : NULL;
    // Remembered, since definitions that use each other twice would make this exponential.
    if (definition) {
        if (!definition->heads_found)
            definition->has_heads = term_heads(program, definition->value, &definition->heads);
        definition->heads_found = true;
        add_ops(program, heads, definition->heads);
        return definition->has_heads;
    }
    bool limited = term->kind == TERM_EITHER;
    switch (term->kind) {
    case TERM_OP:
        add_ops(program, heads, term->ops);
        return !term->optional || term_heads(program, term->args.items[0], heads);
    case TERM_CHAIN:
        add_ops(program, heads, chain_ops(program, term));
        return !chain_remainder(term) || term_heads(program, chain_remainder(term), heads);
    case TERM_EITHER:
        vec_each(branch, &term->args)
            limited &= term_heads(program, *branch, heads);
        return limited;
    default:
        return term_inner(term) && term_heads(program, term_inner(term), heads);
    }
}

Ops root_heads(Program *program, const Term *term) {
    Ops heads = {0};
    term_heads(program, term, &heads);
    return heads;
}
