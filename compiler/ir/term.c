#include "compiler/ir/term.h"

#include <ctype.h>
#include <math.h>

#include "ops/traits.h"

static const Builtin BUILTINS[] = {
#define BUILTIN(name, function, result, arguments) {BUILTIN_##function, name, result, arguments},
#include "ops/builtins.inc"
#undef BUILTIN
};

const Builtin *find_builtin(const char *name) {
    for (size_t i = 0; i < COUNT_OF(BUILTINS); i++)
        if (*BUILTINS[i].name == *name && text_equal(BUILTINS[i].name, name))
            return &BUILTINS[i];
    return NULL;
}

const Builtin *builtin_at(size_t index) {
    return index < COUNT_OF(BUILTINS) ? &BUILTINS[index] : NULL;
}

bool is_called_by_name(const Builtin *builtin) {
    return !is_symbol_call(&(Expr){.text = builtin->name}) && !strpbrk(builtin->name, ".[");
}

void suggest_builtins(Suggestion *suggestion) {
    for (size_t i = 0; i < COUNT_OF(BUILTINS); i++)
        if (isalpha((unsigned char)*BUILTINS[i].name))
            suggestion_offer(suggestion, BUILTINS[i].name);
}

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
    case SORT_ATTRIBUTES:
        return "a set of attributes";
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

const OpSchema *newest_version(const Op *op) {
    return &op->versions[op->version_count - 1];
}

bool has_variadic_input(const Op *op) {
    return schema_input(newest_version(op), MAX_OPERANDS);
}

bool has_variadic_output(const Op *op) {
    return schema_output(newest_version(op), MAX_OPERANDS);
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

bool term_is_absent(const Term *term) {
    return term->kind == TERM_LITERAL && term->literal.kind == LITERAL_ABSENT;
}

bool term_offers_absent(const Term *term) {
    for (size_t i = 0; term->kind == TERM_EITHER && i < term->args.count; i++)
        if (term_offers_absent(term->args.items[i]))
            return true;
    if (term->kind == TERM_BLOCK || term->kind == TERM_SHARED || term->kind == TERM_TYPED)
        return term_offers_absent(term->args.items[0]);
    if (term->kind == TERM_VARIABLE)
        return term->variable->definition && term->variable->optional;
    return term_is_absent(term);
}

bool same_literal(const Literal *a, const Literal *b) {
    return a->kind == b->kind && a->integer == b->integer && a->real == b->real &&
           (a->kind != LITERAL_TEXT || text_equal(a->text, b->text));
}

bool term_is_element_test(const Term *term) {
    return term->kind == TERM_LIST && term->sort == SORT_TRUTH;
}

bool term_is_optional(const Term *term) {
    return term->kind == TERM_VARIABLE
               ? term->variable->optional
               : (term->kind == TERM_TYPED && term->optional) || term_offers_absent(term);
}

bool call_gives(const Term *call, const char *label) {
    vec_each(arg, &call->args)
        if ((*arg)->label && text_equal((*arg)->label, label))
            return true;
    return false;
}

// Versions replaced by then are in no model, and they would let Concat go without an axis.
enum { OLDEST_OPSET_IN_USE = 7 };

bool version_in_use(const Op *op, const OpSchema *schema) {
    return schema == newest_version(op) || schema[1].since > OLDEST_OPSET_IN_USE;
}

Attributes passable_attributes(Arena *arena, const Op *op) {
    Attributes attrs = {0};
    for (int version = op->version_count; version-- && version_in_use(op, &op->versions[version]);)
        for (int i = 0; i < op->versions[version].attr_count; i++) {
            const AttrSchema *attr = &op->versions[version].attrs[i];
            bool is_new = attr_sort(attr->kind) != SORT_ANY;
            vec_each(known, &attrs)
                is_new &= !text_equal((*known)->name, attr->name);
            if (is_new)
                vec_push(arena, &attrs, attr);
        }
    return attrs;
}

bool term_calls(const Term *term, BuiltinId builtin) {
    return term->kind == TERM_BUILTIN && term->builtin->id == builtin;
}

bool term_compares(const Term *term) {
    static const BuiltinId COMPARISONS[] = {BUILTIN_equal,   BUILTIN_not_equal, BUILTIN_less, BUILTIN_at_most,
                                            BUILTIN_greater, BUILTIN_at_least,  BUILTIN_in};
    for (size_t i = 0; i < COUNT_OF(COMPARISONS); i++)
        if (term_calls(term, COMPARISONS[i]))
            return true;
    return false;
}

// The answer for a name made by `let` is remembered, since names that use each other twice would be
// exponential.
bool term_reads_elements(const Term *term) {
    bool reads = term_calls(term, BUILTIN_all_of) || term_calls(term, BUILTIN_any_of) ||
                 (term->variable && term->variable->reads_elements);
    vec_each(arg, &term->args)
        reads = reads || term_reads_elements(*arg);
    return reads;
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
        if (only || (*term)->divides || (*term)->subtracted)
            return NULL;
        only = *term;
    }
    return chain_needs_coefficient(chain) ? NULL : only;
}

const Term *term_inner(const Term *term) {
    if (term->kind == TERM_VARIABLE)
        return term->variable->definition ? term->variable->definition->value : NULL;
    bool wraps = term->kind == TERM_TYPED || term->kind == TERM_SHARED || term->kind == TERM_BLOCK ||
                 term->kind == TERM_REPEAT;
    return wraps && term->args.count ? term->args.items[0] : NULL;
}

const char *operand_name(const Op *op, size_t index) {
    const OpSchema *newest = newest_version(op);
    bool named = index < (size_t)newest->input_count && newest->inputs[index].arity != OPERAND_VARIADIC;
    return named ? newest->inputs[index].name : NULL;
}

int positional_count(const Term *call) {
    int count = 0;
    vec_each(arg, &call->args)
        count += !(*arg)->label;
    return count;
}

int repeat_index(const Term *term, int count) {
    for (int i = count; i--;)
        if (term->args.items[i]->kind == TERM_REPEAT)
            return i;
    return count;
}

static size_t commuting_ops(const Term *call) {
    if (call->at_root || call->args.count != 2 || call->args.items[0]->kind == TERM_REPEAT ||
        call->args.items[1]->kind == TERM_REPEAT || call->args.items[1]->label)
        return 0;
    size_t count = 0;
    vec_each(op, &call->ops)
        count += op_has((*op)->versions->op, TRAIT_COMMUTES | TRAIT_COMMUTES_BY_VALUE);
    return count;
}

bool call_commutes(const Term *call) {
    return commuting_ops(call) == call->ops.count;
}

bool call_may_commute(const Term *call) {
    return commuting_ops(call);
}

static double calculate(BuiltinId builtin, double a, double b) {
    switch (builtin) {
    case BUILTIN_add:
        return a + b;
    case BUILTIN_subtract:
        return a - b;
    case BUILTIN_multiply:
        return a * b;
    case BUILTIN_divide:
        return a / b;
    case BUILTIN_negate:
        return -a;
    case BUILTIN_sqrt:
        return sqrt(a);
    default:
        return NAN;
    }
}

bool term_number(const Term *term, double *value) {
    if (term->kind == TERM_LITERAL && term->sort == SORT_NUMBER) {
        *value = term->literal.kind == LITERAL_REAL ? term->literal.real : (double)term->literal.integer;
        return true;
    }
    double a, b = 0;
    if (term->kind != TERM_BUILTIN || !term->args.count || !term_number(term->args.items[0], &a) ||
        (term->args.count > 1 && !term_number(term->args.items[1], &b)))
        return false;
    *value = calculate(term->builtin->id, a, b);
    return !isnan(*value);
}

ElemType stated_elem(const TensorType *type) {
    bool stated = type && type->elem && type->elem->literal.kind == LITERAL_ELEM;
    return stated ? (ElemType)type->elem->literal.integer : ELEM_UNKNOWN;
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
