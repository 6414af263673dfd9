// Checks calls against the operator table. A call is good if some version of the operator has room for it.
#include <ctype.h>

#include "compiler/resolve/resolve.h"

Term *resolve_callee(Resolver *resolver, Scope *scope, const Expr *expr) {
    Entry *entry = scope_find(scope, expr->text);
    if (entry && !entry->variable && entry->argument->kind == EXPR_NAME) {
        Expr passed = *expr;
        passed.text = entry->argument->text;
        return resolve_callee(resolver, entry->caller, &passed);
    }
    Variable *variable =
        entry && entry->variable && entry->variable->sort == SORT_OPERATOR ? entry->variable : NULL;
    const Op *op = variable ? NULL : find_op(resolver->program, expr->text, NULL);
    if (!variable && !op)
        return NULL;
    if (variable && !variable->ops.count)
        return term_new(resolver, TERM_WILDCARD, expr->span, SORT_ANY);
    Term *call = term_new(resolver, TERM_OP, expr->span, SORT_TENSOR);
    call->variable = variable;
    call->optional = expr->optional || (variable && variable->optional);
    if (variable)
        call->ops = variable->ops;
    else
        vec_push(resolver->program->arena, &call->ops, op);
    if (call->optional &&
        (!expr->args.count || expr->args.items[0]->label || expr->args.items[0]->kind == EXPR_REPEAT ||
         expr->args.items[0]->kind == EXPR_LIST))
        return ERROR(resolver, expr->span, "an optional operator needs a first operand to stand for it");
    if (op && op->declared && resolver->in_body && !op->declared->resolved)
        return ERROR(resolver, expr->span,
                     "the body of an operator can only use operators declared above it");
    return call;
}

static const File *file_with_pattern(const Program *program, const char *name) {
    vec_each(file, &program->files)
        vec_each(pattern, &(*file)->patterns)
            if (text_equal((*pattern)->name->text, name))
                return *file;
    return NULL;
}

Term *unknown_call(Resolver *resolver, File *file, const Expr *call) {
    // Looking for a suggestion goes through every name, which is wasted on an error that is not shown.
    if (resolver->program->diagnostics.printed.count == MAX_ERRORS)
        return term_new(resolver, TERM_WILDCARD, call->span, SORT_ANY);
    Span name = {call->span.source, call->span.start, call->span.start + strlen(call->text)};
    name = name.end < call->span.end ? name : call->span;
    const File *home = file_with_pattern(resolver->program, call->text);
    if (home)
        return ERROR(resolver, name, "pattern '%s' needs 'import \"%s\";'", call->text, home->source->name);
    Suggestion *suggestion = &(Suggestion){.wanted = call->text};
    if (file)
        find_pattern(resolver->program, &file, call->text, suggestion);
    find_op(resolver->program, call->text, suggestion);
    suggest_builtins(suggestion);
    const char *likely = suggestion->best ? suggestion->best : call->text;
    bool is_op = isupper((unsigned char)*likely) || strchr(likely, '.');
    if (!suggestion->best && strchr(call->text, '.'))
        return ERROR(resolver, name, "unknown operator '%s'; declare it with 'op'", call->text);
    report_unknown(&resolver->program->diagnostics, name, is_op ? "operator" : "pattern or function",
                   suggestion);
    return term_new(resolver, TERM_WILDCARD, call->span, SORT_ANY);
}

static void check_names_in(Resolver *resolver, const Decl *pattern, const Expr *expr) {
    bool is_op = expr->kind == EXPR_CALL && (isupper((unsigned char)*expr->text) || strchr(expr->text, '.'));
    vec_each(param, &pattern->params)
        is_op = is_op && !text_equal(param->name, expr->text);
    if (is_op && !find_op(resolver->program, expr->text, NULL))
        unknown_call(resolver, NULL, expr);
    vec_each(arg, &expr->args)
        check_names_in(resolver, pattern, *arg);
}

void check_operator_names(Program *program, const Decl *pattern) {
    Resolver resolver = {.program = program};
    vec_each(statement, &pattern->body)
        vec_each(value, &statement->values)
            check_names_in(&resolver, pattern, *value);
}

static bool has_argument(const OpSchema *schema, const char *name) {
    return schema_attr(schema, name) || schema_input_index(schema, name) >= 0;
}

static const char *attribute_list(Arena *arena, const Op *op) {
    const OpSchema *newest = &op->versions[op->version_count - 1];
    Text list = {.arena = arena};
    for (int i = 0; i < newest->attr_count; i++)
        text_add(&list, "%s%s", i ? ", " : "; it has ", newest->attrs[i].name);
    return text_string(&list);
}

static void check_label(Resolver *resolver, const Op *op, Term *arg, Span span) {
    Suggestion suggestion = {.wanted = arg->label};
    for (const OpSchema *schema = &op->versions[op->version_count - 1]; schema >= op->versions; schema--) {
        const AttrSchema *attr = schema_attr(schema, arg->label);
        if (attr && arg->sort != SORT_ELEM)
            expect_sort(resolver, arg, attr_sort(attr->kind));
        if (has_argument(schema, arg->label))
            return;
        for (int i = 0; i < schema->attr_count; i++)
            suggestion_offer(&suggestion, schema->attrs[i].name);
        for (int i = 0; i < schema->input_count; i++)
            suggestion_offer(&suggestion, schema->inputs[i].name);
        if (schema == op->versions)
            break;
    }
    if (suggestion.best)
        ERROR(resolver, span, "%s has no attribute '%s'; did you mean '%s'?", op->name, arg->label,
              suggestion.best);
    else
        ERROR(resolver, span, "%s has no attribute '%s'%s", op->name, arg->label,
              attribute_list(resolver->program->arena, op));
}

static bool gives(const Term *call, const char *name) {
    vec_each(arg, &call->args)
        if ((*arg)->label && text_equal((*arg)->label, name))
            return true;
    return false;
}

// The first operand or attribute that a version requires and the call leaves out.
static const char *missing_from(const Term *call, const OpSchema *schema, int positional) {
    for (int i = positional; i < schema->input_count; i++)
        if (schema->inputs[i].arity != OPERAND_OPTIONAL && !gives(call, schema->inputs[i].name))
            return schema->inputs[i].name;
    for (int i = 0; !call->variable && i < schema->attr_count; i++)
        if (schema->attrs[i].presence == ATTR_REQUIRED && !gives(call, schema->attrs[i].name))
            return schema->attrs[i].name;
    return NULL;
}

// Versions replaced by then are in no model, and they would let Concat go without an axis.
enum { OLDEST_OPSET_IN_USE = 7 };

static void check_arity(Resolver *resolver, const Term *call, const Op *op) {
    int positional = positional_count(call), most = 0;
    bool open = false;
    vec_each(arg, &call->args)
        open |= (*arg)->kind == TERM_REPEAT;
    const char *missing = NULL;
    for (const OpSchema *schema = op->versions; schema < op->versions + op->version_count; schema++) {
        if (schema + 1 < op->versions + op->version_count && schema[1].since <= OLDEST_OPSET_IN_USE)
            continue;
        most = schema->input_count > most ? schema->input_count : most;
        if (positional && !schema_input(schema, positional - 1))
            continue;
        missing = missing_from(call, schema, open ? schema->input_count : positional);
        if (!missing || call->open)
            return;
    }
    if (missing)
        ERROR(resolver, call->span, "%s needs its argument '%s'", op->name, missing);
    else
        ERROR(resolver, call->span, "%s takes at most %d operand%s, not %d", op->name, most,
              most == 1 ? "" : "s", positional);
}

static ElemType stated_elem(const TensorType *type) {
    return type && type->elem && type->elem->kind == TERM_LITERAL && type->elem->sort == SORT_ELEM
               ? (ElemType)type->elem->number
               : ELEM_UNKNOWN;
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
static void check_group(Resolver *resolver, const Term *call, const OpSchema *schema,
                        const OperandSchema *member, ElemType elem, Span span) {
    for (size_t i = 0; member && member->type_group && i < call->args.count && !call->args.items[i]->label;
         i++) {
        const OperandSchema *other = schema_input(schema, (int)i);
        ElemType held = stated_elem(stated_type(call->args.items[i]));
        if (other && other->type_group == member->type_group && held && held != elem && other != member &&
            (other < member || member == schema->outputs))
            ERROR(resolver, span, "this type cannot hold: %s needs it to be %s, like its operand '%s'",
                  schema->name, elem_name(held), other->name);
    }
}

static void check_operand_types(Resolver *resolver, const Term *call, const Op *op) {
    const OpSchema *newest = &op->versions[op->version_count - 1];
    for (size_t i = 0; i < call->args.count && !call->args.items[i]->label; i++) {
        const Term *arg = call->args.items[i];
        ElemType elem = stated_elem(stated_type(arg));
        ElemSet allowed = allowed_at(op, (int)i, schema_input);
        if (arg->sort == SORT_TEXT || arg->sort == SORT_ELEM || arg->sort == SORT_OPERATOR)
            ERROR(resolver, arg->span, "an operand is a tensor, but this is %s", sort_name(arg->sort));
        else if (elem && allowed && !(allowed & ELEM_BIT(elem)))
            ERROR(resolver, arg->span, "this type cannot hold: %s never takes %s here", op->name,
                  elem_name(elem));
        else if (elem)
            check_group(resolver, call, newest, schema_input(newest, (int)i), elem, arg->span);
    }
}

void check_call(Resolver *resolver, const Term *call, const Expr *expr) {
    if (call->args.count > MAX_OPERANDS) {
        ERROR(resolver, call->span, "a call has at most %d arguments", MAX_OPERANDS);
        return;
    }
    for (size_t i = 1; i < call->args.count; i++) {
        const char *label = call->args.items[i]->label;
        if (!label && call->args.items[i - 1]->label)
            ERROR(resolver, call->args.items[i]->span, "operands come before lists and named arguments");
        for (size_t j = 0; label && j < i; j++)
            if (call->args.items[j]->label && text_equal(label, call->args.items[j]->label))
                ERROR(resolver, call->args.items[i]->span, "'%s' is given twice", label);
    }
    vec_each(op, &call->ops) {
        int errors = resolver->program->diagnostics.count;
        for (size_t i = 0; i < call->args.count; i++)
            if (expr->args.items[i]->label)
                check_label(resolver, *op, call->args.items[i], expr->args.items[i]->label->span);
        if (errors == resolver->program->diagnostics.count)
            check_arity(resolver, call, *op);
        check_operand_types(resolver, call, *op);
    }
}

void check_outputs(Resolver *resolver, const Term *value, size_t count, Span span) {
    if (count == 1 || value->kind == TERM_WILDCARD)
        return;
    if (value->kind != TERM_OP || value->optional || count > MAX_OPERANDS) {
        ERROR(resolver, span, "%zu outputs need a call of an operator that has so many", count);
        return;
    }
    vec_each(op, &value->ops)
        if (!allowed_at(*op, (int)count - 1, schema_output))
            ERROR(resolver, span, "%s does not have %zu outputs", (*op)->name, count);
}

static int stated_rank(const TensorType *type) {
    for (size_t i = 0; type && type->dims && i < type->dims->args.count; i++)
        if (type->dims->args.items[i]->kind == TERM_REPEAT)
            return -1;
    return type && type->dims ? (int)type->dims->args.count : -1;
}

void check_result_type(Resolver *resolver, const Term *value, const TensorType *type) {
    ElemType elem = stated_elem(type), held = stated_elem(stated_type(value));
    int rank = stated_rank(type), held_rank = stated_rank(stated_type(value));
    if ((elem && held && elem != held) || (rank >= 0 && held_rank >= 0 && rank != held_rank))
        ERROR(resolver, type->span, "this type cannot hold: the value is declared as %s",
              span_summary(resolver->program->arena, stated_type(value)->span));
    if (!elem || value->kind != TERM_OP || value->optional || value->ops.count != 1)
        return;
    const Op *op = value->ops.items[0];
    const OpSchema *newest = &op->versions[op->version_count - 1];
    if (!(allowed_at(op, 0, schema_output) & ELEM_BIT(elem)))
        ERROR(resolver, type->span, "this type cannot hold: %s never gives %s", op->name, elem_name(elem));
    else
        check_group(resolver, value, newest, newest->outputs, elem, type->span);
}
