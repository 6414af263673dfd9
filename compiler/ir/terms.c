#include "compiler/ir/terms.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

const char *sort_name(Sort sort) {
    switch (sort) {
    case SORT_TENSOR:
        return "a tensor";
    case SORT_NUMBER:
        return "a number";
    case SORT_TRUTH:
        return "a condition";
    case SORT_ELEM:
        return "an element type";
    case SORT_TEXT:
        return "a string";
    case SORT_LIST:
        return "a list";
    case SORT_OPERATOR:
        return "an operator";
    default:
        return "a value";
    }
}

void suggest_elems(Suggestion *suggestion) {
    // As NumPy and PyTorch spell them, which no edit distance would find.
    static const char *const SPELLINGS[][2] = {{"float32", "float"},
                                               {"float64", "double"},
                                               {"half", "float16"},
                                               {"long", "int64"},
                                               {"int", "int64"}};
    for (ElemType elem = ELEM_FLOAT; elem < ELEM_COUNT; elem++)
        suggestion_offer(suggestion, elem_name(elem));
    for (size_t i = 0; i < COUNT_OF(SPELLINGS); i++)
        if (text_equal(SPELLINGS[i][0], suggestion->wanted))
            *suggestion = (Suggestion){suggestion->wanted, SPELLINGS[i][1], 0};
}

const char *attr_kind_name(AttrKind kind) {
    static const char *const NAMES[] = {"", "float", "int", "string", "tensor", "graph", "floats", "ints"};
    return kind < COUNT_OF(NAMES) ? NAMES[kind] : "";
}

Sort attr_sort(AttrKind kind) {
    if (kind == ATTR_INT || kind == ATTR_FLOAT)
        return SORT_NUMBER;
    return kind == ATTR_STRING ? SORT_TEXT : kind == ATTR_INTS || kind == ATTR_FLOATS ? SORT_LIST : SORT_ANY;
}

bool ops_include(const Ops *ops, const Op *op) {
    vec_each(known, ops)
        if (*known == op)
            return true;
    return false;
}

const char *ops_text(Arena *arena, const Ops *ops) {
    Text text = {.arena = arena};
    vec_each(op, ops)
        text_add(&text, "%s%s", text.length ? " | " : "", (*op)->name);
    return text_string(&text);
}

static void add_ops(Program *program, Ops *ops, Ops more) {
    vec_each(op, &more)
        if (!ops_include(ops, *op))
            vec_push(program->arena, ops, *op);
}

bool term_is_optional(const Term *term) {
    return term->kind == TERM_VARIABLE && term->variable->optional;
}

bool chain_needs_coefficient(const Term *chain) {
    const Term *coefficient = chain->coefficient;
    if (!coefficient || coefficient->kind == TERM_VARIABLE)
        return coefficient && !coefficient->variable->optional;
    double value;
    return term_number(coefficient->args.items[0], &value) && value != chain->product;
}

const Term *chain_remainder(const Term *chain) {
    const Term *only = NULL;
    vec_each(term, &chain->args) {
        if (term_is_optional(*term))
            continue;
        if (only || (*term)->divides)
            return NULL;
        only = *term;
    }
    return chain_needs_coefficient(chain) ? NULL : only;
}

Ops chain_ops(Program *program, const Term *chain) {
    bool divides = false;
    vec_each(term, &chain->args)
        divides |= (*term)->divides;
    const char *names[] = {
        chain->product ? "Mul" : "Add", chain->product ? "Div" : NULL, divides ? "Reciprocal" : NULL,
        chain->product && !chain_needs_coefficient(chain) && chain->args.count > 1 ? "Pow" : NULL};
    Ops ops = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i])
            vec_push(program->arena, &ops, find_op(program, names[i], NULL));
    return ops;
}

const Term *term_inner(const Term *term) {
    if (term->kind == TERM_VARIABLE)
        return term->variable->definition ? term->variable->definition->value : NULL;
    bool wraps = term->kind == TERM_TYPED || term->kind == TERM_SHARED || term->kind == TERM_BLOCK ||
                 term->kind == TERM_REPEAT;
    return wraps && term->args.count ? term->args.items[0] : NULL;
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

const char *operand_name(const Op *op, size_t index) {
    const OpSchema *newest = &op->versions[op->version_count - 1];
    bool named = index < (size_t)newest->input_count && newest->inputs[index].arity != OPERAND_VARIADIC;
    return named ? newest->inputs[index].name : NULL;
}

int positional_count(const Term *call) {
    int count = 0;
    vec_each(arg, &call->args)
        count += !(*arg)->label;
    return count;
}

bool call_commutes(const Term *call) {
    static const OpId COMMUTING[] = {OP_Add, OP_Mul, OP_And, OP_Or, OP_Xor, OP_Equal, OP_Min, OP_Max};
    if (call->at_root || call->args.count != 2 || call->args.items[0]->kind == TERM_REPEAT ||
        call->args.items[1]->kind == TERM_REPEAT || call->args.items[1]->label)
        return false;
    size_t commuting = 0;
    vec_each(op, &call->ops)
        for (size_t i = 0; i < COUNT_OF(COMMUTING); i++)
            commuting += (*op)->versions->op == COMMUTING[i];
    return commuting == call->ops.count;
}

bool term_number(const Term *term, double *value) {
    if (term->kind == TERM_LITERAL && term->sort == SORT_NUMBER) {
        *value = term->number;
        return true;
    }
    double a, b = 0;
    if (term->kind != TERM_BUILTIN || !term->args.count || !term_number(term->args.items[0], &a) ||
        (term->args.count > 1 && !term_number(term->args.items[1], &b)))
        return false;
    const char *name = term->builtin->name;
    *value = *name == '+'                  ? a + b
             : *name == '-'                ? a - b
             : *name == '*'                ? a * b
             : *name == '/'                ? a / b
             : text_equal(name, "unary -") ? -a
             : text_equal(name, "sqrt")    ? sqrt(a)
                                           : NAN;
    return !isnan(*value);
}

int term_operators(const Term *term) {
    int total = 0, required = term->kind == TERM_CHAIN && chain_needs_coefficient(term);
    vec_each(arg, &term->args) {
        int count = term_operators(*arg);
        total = term->kind != TERM_EITHER                  ? total + count
                : arg == term->args.items || count < total ? count
                                                           : total;
        required += !term_is_optional(*arg);
    }
    for (size_t i = 0; term->block && i < term->block->definitions.count; i++)
        total += term_operators(term->block->definitions.items[i]->value);
    if (term->kind == TERM_CHAIN)
        return total + (required ? required - 1 : 0);
    return total + (term->kind == TERM_OP && !term->optional);
}

enum { LONGEST_SUMMARY = 100 };

const char *span_summary(Arena *arena, Span span) {
    char *summary = arena_alloc(arena, LONGEST_SUMMARY + 8, 1);
    size_t length = 0, i = span.start;
    for (; i < span.end && length < LONGEST_SUMMARY; i++) {
        unsigned char c = (unsigned char)span.source->text[i];
        if (c > ' ' || (length && summary[length - 1] != ' '))
            summary[length++] = (char)(c > ' ' ? c : ' ');
    }
    if (i < span.end) {
        while (length && !isascii(summary[length - 1]))
            length--;
        memcpy(summary + length, "...", 4);
    }
    return summary;
}

const char *c_string(Arena *arena, const char *text) {
    char *literal = arena_alloc(arena, 4 * strlen(text) + 3, 1), *next = literal;
    *next++ = '"';
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (*c < ' ' || *c > '~') {
            next += snprintf(next, 5, "\\%03o", *c);
            continue;
        }
        if (*c == '"' || *c == '\\' || (*c == '?' && next[-1] == '?')) // two would start a trigraph
            *next++ = '\\';
        *next++ = (char)*c;
    }
    *next = '"';
    return literal;
}

const char *c_double(Arena *arena, double value) {
    if (isinf(value))
        return value > 0 ? "INFINITY" : "-INFINITY";
    const char *brief = arena_printf(arena, "%.15g", value);
    return strtod(brief, NULL) == value ? brief : arena_printf(arena, "%.17g", value);
}
