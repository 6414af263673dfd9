// Checks calls against the operator table. A call is good if some version of the operator has room for it.
#include "compiler/check/check.h"
#include "compiler/ir/describe.h"

// Attributes hold element types and truths as numbers.
bool check_sort(Program *program, const Term *term, Sort sort) {
    bool as_number =
        sort == SORT_NUMBER ? term->sort == SORT_TRUTH : sort == SORT_ELEM && term->sort == SORT_NUMBER;
    if (sort == SORT_ANY || term->sort == SORT_ANY || term->sort == sort || as_number)
        return true;
    bool may_be_scalar = sort == SORT_NUMBER && term->sort == SORT_TENSOR && term->kind == TERM_VARIABLE &&
                         !term->variable->definition && !term->variable->undeclared;
    report(&program->diagnostics, term->span, "expected %s, but this is %s%s", sort_name(sort),
           sort_name(term->sort), may_be_scalar ? "; declare a one-element constant as 'scalar'" : "");
    return false;
}

static bool has_argument(const OpSchema *schema, const char *name) {
    return schema_attr(schema, name) || schema_input_index(schema, name) >= 0;
}

static const char *attribute_list(Arena *arena, const Op *op) {
    const OpSchema *newest = newest_version(op);
    Text list = {.arena = arena};
    for (int i = 0; i < newest->attr_count; i++)
        text_add(&list, "%s%s", i ? ", " : "; it has ", newest->attrs[i].name);
    return text_string(&list);
}

static void check_label(Program *program, const Op *op, const Term *arg, Span span) {
    Suggestion suggestion = {.wanted = arg->label};
    for (const OpSchema *schema = newest_version(op); schema >= op->versions; schema--) {
        const AttrSchema *attr = schema_attr(schema, arg->label);
        if (attr && arg->sort != SORT_ELEM)
            check_sort(program, arg, attr_sort(attr->kind));
        if (has_argument(schema, arg->label))
            return;
        for (int i = 0; i < schema->attr_count; i++)
            suggestion_offer(&suggestion, schema->attrs[i].name);
        for (int i = 0; i < schema->input_count; i++)
            suggestion_offer(&suggestion, schema->inputs[i].name);
        if (schema == op->versions)
            break;
    }
    report(&program->diagnostics, span, "%s has no attribute '%s'%s", op->name, arg->label,
           suggestion.best ? suggestion_text(program->arena, &suggestion)
                           : attribute_list(program->arena, op));
}

void check_labels(Program *program, const Term *call, const Term *arg, Span span) {
    vec_each(op, &call->ops)
        check_label(program, *op, arg, span);
}

// The first operand or attribute that a version requires and the call leaves out.
static const char *missing_from(const Term *call, const OpSchema *schema, int positional) {
    for (int i = positional; i < schema->input_count; i++)
        if (schema->inputs[i].arity != OPERAND_OPTIONAL && !call_gives(call, schema->inputs[i].name))
            return schema->inputs[i].name;
    for (int i = 0; !call->variable && i < schema->attr_count; i++)
        if (schema->attrs[i].presence == ATTR_REQUIRED && !call_gives(call, schema->attrs[i].name))
            return schema->attrs[i].name;
    return NULL;
}

// Whether some version has room for the operands, and lacks nothing. If not, `missing` may say what.
static bool fits_arity(const Term *call, const Op *op, const char **missing) {
    int positional = positional_count(call);
    bool open = false;
    vec_each(arg, &call->args)
        open |= (*arg)->kind == TERM_REPEAT;
    for (const OpSchema *schema = op->versions; schema <= newest_version(op); schema++) {
        if (!version_in_use(op, schema) || (positional && !schema_input(schema, positional - 1)))
            continue;
        *missing = missing_from(call, schema, open ? schema->input_count : positional);
        if (!*missing || call->open)
            return true;
    }
    return false;
}

static void check_arity(Program *program, const Term *call, const Op *op) {
    const char *missing = NULL;
    if (fits_arity(call, op, &missing))
        return;
    int most = 0;
    for (const OpSchema *schema = op->versions; schema <= newest_version(op); schema++)
        most = version_in_use(op, schema) && schema->input_count > most ? schema->input_count : most;
    if (missing)
        report(&program->diagnostics, call->span, "%s needs its argument '%s'", op->name, missing);
    else
        report(&program->diagnostics, call->span, "%s takes at most %d operand%s, not %d", op->name, most,
               most == 1 ? "" : "s", positional_count(call));
}

static const TensorType *stated_type(const Term *term) {
    return term->kind == TERM_VARIABLE ? term->variable->type : term->type;
}

static ElemSet allowed_at(const Op *op, int index, const OperandSchema *(*operand)(const OpSchema *, int)) {
    ElemSet allowed = 0;
    for (int i = 0; i < op->version_count; i++)
        allowed |= operand(&op->versions[i], index) ? operand(&op->versions[i], index)->types : 0;
    return allowed;
}

// Operands of one group have one type, which an output of that group has too.
static void check_group(Program *program, const Term *call, const OpSchema *schema,
                        const OperandSchema *member, ElemType elem, Span span) {
    for (size_t i = 0; member && member->type_group && i < call->args.count && !call->args.items[i]->label;
         i++) {
        const OperandSchema *other = schema_input(schema, (int)i);
        ElemType held = stated_elem(stated_type(call->args.items[i]));
        if (other && other->type_group == member->type_group && held && held != elem && other != member &&
            (other < member || member == schema->outputs))
            report(&program->diagnostics, span,
                   "this type cannot hold: %s needs it to be %s, like its operand '%s'", schema->name,
                   elem_name(held), other->name);
    }
}

static void check_operand_types(Program *program, const Term *call, const Op *op) {
    const OpSchema *newest = newest_version(op);
    for (size_t i = 0; i < call->args.count && !call->args.items[i]->label; i++) {
        const Term *arg = call->args.items[i];
        ElemType elem = stated_elem(stated_type(arg));
        ElemSet allowed = allowed_at(op, (int)i, schema_input);
        if (arg->sort == SORT_TEXT || arg->sort == SORT_ELEM || arg->sort == SORT_OPERATOR)
            report(&program->diagnostics, arg->span, "an operand is a tensor, but this is %s",
                   sort_name(arg->sort));
        else if (elem && allowed && !(allowed & ELEM_BIT(elem)))
            report(&program->diagnostics, arg->span, "this type cannot hold: %s never takes %s here",
                   op->name, elem_name(elem));
        else if (elem)
            check_group(program, call, newest, schema_input(newest, (int)i), elem, arg->span);
    }
}

static bool takes_argument(const Op *op, const Term *arg, int index) {
    ElemType elem = stated_elem(stated_type(arg));
    if (!arg->label)
        return !elem || allowed_at(op, index, schema_input) & ELEM_BIT(elem);
    for (const OpSchema *schema = op->versions; schema <= newest_version(op); schema++)
        if (version_in_use(op, schema) && has_argument(schema, arg->label))
            return true;
    return false;
}

static bool fits(const Term *call, const Op *op, size_t outputs) {
    for (size_t i = 0; i < call->args.count; i++)
        if (!takes_argument(op, call->args.items[i], (int)i))
            return false;
    return fits_arity(call, op, &(const char *){NULL}) && allowed_at(op, (int)outputs - 1, schema_output);
}

// Of the operators that a trait stands for, a call keeps those that it fits. False for any other call.
static bool narrow(Program *program, Term *call, size_t outputs) {
    if (!call->variable || !call->variable->by_trait)
        return false;
    Ops kept = {0};
    vec_each(op, &call->ops)
        if (fits(call, *op, outputs))
            vec_push(program->arena, &kept, *op);
    if (kept.count)
        call->ops = kept;
    else
        report(&program->diagnostics, call->span, "no operator that '%s' stands for fits this call",
               call->variable->name);
    return true;
}

static const Term *argument_named(const Term *call, const char *label) {
    const Term *found = NULL;
    vec_each(arg, &call->args)
        found = (*arg)->label == label ? *arg : found;
    return found;
}

void check_call(Program *program, Term *call, const Expr *expr) {
    if (call->args.count > MAX_OPERANDS) {
        report(&program->diagnostics, call->span, "a call has at most %d arguments", MAX_OPERANDS);
        return;
    }
    for (size_t i = 1; i < call->args.count; i++) {
        const char *label = call->args.items[i]->label;
        if (!label && call->args.items[i - 1]->label)
            report(&program->diagnostics, call->args.items[i]->span,
                   "operands come before lists and named arguments");
        for (size_t j = 0; label && j < i; j++)
            if (call->args.items[j]->label && text_equal(label, call->args.items[j]->label))
                report(&program->diagnostics, call->args.items[i]->span, "'%s' is given twice", label);
    }
    if (narrow(program, call, 1))
        return;
    vec_each(op, &call->ops) {
        int errors = program->diagnostics.count;
        vec_each(arg, &expr->args)
            if ((*arg)->label)
                check_label(program, *op, argument_named(call, (*arg)->label->text), (*arg)->label->span);
        if (errors == program->diagnostics.count)
            check_arity(program, call, *op);
        check_operand_types(program, call, *op);
    }
}

void check_outputs(Program *program, Term *value, size_t count, Span span) {
    if (count == 1 || value->kind == TERM_WILDCARD)
        return;
    if (value->kind != TERM_OP || value->optional || count > MAX_OPERANDS) {
        report(&program->diagnostics, span, "%zu outputs need a call of an operator that has so many", count);
        return;
    }
    if (narrow(program, value, count))
        return;
    vec_each(op, &value->ops)
        if (!allowed_at(*op, (int)count - 1, schema_output))
            report(&program->diagnostics, span, "%s does not have %zu outputs", (*op)->name, count);
}

static int stated_rank(const TensorType *type) {
    for (size_t i = 0; type && type->dims && i < type->dims->args.count; i++)
        if (type->dims->args.items[i]->kind == TERM_REPEAT)
            return -1;
    return type && type->dims ? (int)type->dims->args.count : -1;
}

void check_result_type(Program *program, const Term *value, const TensorType *type) {
    ElemType elem = stated_elem(type), held = stated_elem(stated_type(value));
    int rank = stated_rank(type), held_rank = stated_rank(stated_type(value));
    if ((elem && held && elem != held) || (rank >= 0 && held_rank >= 0 && rank != held_rank))
        report(&program->diagnostics, type->span, "this type cannot hold: the value is declared as %s",
               span_summary(program->arena, stated_type(value)->span));
    if (!elem || value->kind != TERM_OP || value->optional || value->ops.count != 1)
        return;
    const Op *op = value->ops.items[0];
    const OpSchema *newest = newest_version(op);
    if (!(allowed_at(op, 0, schema_output) & ELEM_BIT(elem)))
        report(&program->diagnostics, type->span, "this type cannot hold: %s never gives %s", op->name,
               elem_name(elem));
    else
        check_group(program, value, newest, newest->outputs, elem, type->span);
}
