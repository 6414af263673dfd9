// `op` declarations become entries like those of the standard operator table.
#include <ctype.h>
#include <stdlib.h>

#include "compiler/declare/declare.h"

typedef Vec(AttrSchema) AttrSchemas;

static OpDecl **find_declared(Program *program, const File *file, const char *qualified) {
    const char *domain = domain_of(program, file, qualified).name, *name = strrchr(qualified, '.') + 1;
    vec_each(op, &program->ops)
        if (text_equal((*op)->schema.name, name) && text_equal((*op)->schema.domain, domain))
            return op;
    return NULL;
}

const Op *find_op(Program *program, const File *file, const char *name, Suggestion *suggestion) {
    OpDecl **declared = strchr(name, '.') ? find_declared(program, file, name) : NULL;
    if (declared)
        return &(*declared)->op;
    if (standard_op_named(name))
        return &program->standard_ops[standard_op_named(name)];
    for (OpId id = OP_RETURN + 1; suggestion && id < OP_STANDARD_COUNT; id++)
        suggestion_offer(suggestion, standard_op_name(id));
    for (size_t i = 0; suggestion && i < program->ops.count; i++) {
        const OpDecl *op = program->ops.items[i];
        suggestion_offer(suggestion, op->op.name);
        if (text_equal(op->schema.name, name))
            *suggestion = (Suggestion){name, op->op.name, 0};
    }
    return NULL;
}

// The name before the brackets of a tensor type.
static const char *elem_word(const Expr *type) {
    while (type && (type->kind == EXPR_CONST || type->kind == EXPR_INDEX))
        type = type->args.count ? type->args.items[0] : NULL;
    return type && type->kind == EXPR_NAME ? type->text : "";
}

static const OperandSchema *operand_schemas(Program *program, const Binders *binders, Strings *groups,
                                            int *required) {
    OperandSchema *operands = NEW_ARRAY(program->arena, OperandSchema, binders->count);
    for (size_t i = 0; i < binders->count; i++) {
        const Binder *binder = &binders->items[i];
        const char *word = elem_word(binder->type);
        size_t group = 0;
        while (group < groups->count && !text_equal(groups->items[group], word))
            group++;
        if (group == groups->count)
            vec_push(program->arena, groups, word);
        operands[i] = (OperandSchema){binder->name,
                                      binder->list       ? OPERAND_VARIADIC
                                      : binder->optional ? OPERAND_OPTIONAL
                                                         : OPERAND_REQUIRED,
                                      isupper((unsigned char)*word) ? (int)group + 1 : 0,
                                      elem_named(word) ? ELEM_BIT(elem_named(word)) : ~(ElemSet)0};
        *required = binder->optional ? *required : (int)i + 1;
        if (binder->list && i + 1 < binders->count)
            report(&program->diagnostics, binder->span, "only the last operand may be a list");
    }
    return operands;
}

static void set_default(Program *program, AttrSchema *attr, const Expr *value) {
    bool negated = value->kind == EXPR_CALL && text_equal(value->text, "unary -");
    const Expr *literal = negated ? value->args.items[0] : value;
    attr->presence = ATTR_DEFAULTED;
    if (attr->kind == ATTR_STRING && value->kind == EXPR_STRING)
        attr->text = value->text;
    else if ((attr->kind == ATTR_INT || attr->kind == ATTR_FLOAT) && literal->kind == EXPR_INTEGER &&
             literal->integer <= INT32_MAX)
        attr->number = (double)(negated ? -literal->integer : literal->integer);
    else if (attr->kind == ATTR_FLOAT && literal->kind == EXPR_REAL)
        attr->number = negated ? -literal->real : literal->real;
    else
        report(&program->diagnostics, value->span,
               "a default is a plain number or string of the attribute's type");
}

static AttrSchema attr_schema(Program *program, const Binder *binder) {
    AttrSchema attr = {binder->name, ATTR_UNDEFINED, binder->optional ? ATTR_OPTIONAL : ATTR_REQUIRED, 0,
                       NULL};
    for (AttrKind kind = ATTR_FLOAT; kind <= ATTR_INTS; kind++)
        if (binder->type && binder->type->kind == EXPR_NAME && attr_sort(kind) != SORT_ANY &&
            text_equal(binder->type->text, attr_kind_name(kind)))
            attr.kind = kind;
    if (!attr.kind)
        report(&program->diagnostics, binder->span,
               "an attribute's type is int, float, string, ints or floats; attributes(Conv) stands for all "
               "those of a standard operator");
    else if (binder->fallback)
        set_default(program, &attr, binder->fallback);
    return attr;
}

const Op *attributes_source(Program *program, const Binder *binder) {
    const Expr *type = binder->type;
    if (!type || type->kind != EXPR_CALL || !text_equal(type->text, "attributes") || type->args.count != 1 ||
        type->args.items[0]->kind != EXPR_NAME || binder->fallback)
        return NULL;
    OpId op = standard_op_named(type->args.items[0]->text);
    return op ? &program->standard_ops[op] : NULL;
}

static void add_attr(Program *program, OpSchema *schema, AttrSchemas *attrs, AttrSchema attr, Span span) {
    if (schema_attr(schema, attr.name))
        report(&program->diagnostics, span, "the attribute '%s' is declared twice", attr.name);
    vec_push(program->arena, attrs, attr);
    schema->attrs = attrs->items;
    schema->attr_count++;
}

static void fill_attrs(Program *program, OpSchema *schema, const Binders *binders) {
    AttrSchemas attrs = {0};
    vec_each(binder, binders) {
        const Op *source = attributes_source(program, binder);
        Attributes taken = source ? passable_attributes(program->arena, source) : (Attributes){0};
        if (!source)
            add_attr(program, schema, &attrs, attr_schema(program, binder), binder->span);
        vec_each(each, &taken) {
            AttrSchema attr = **each;
            // Only an older version has it.
            if (!schema_attr(newest_version(source), attr.name))
                attr.presence = ATTR_OPTIONAL;
            add_attr(program, schema, &attrs, attr, binder->span);
        }
    }
}

static void fill_schema(Program *program, OpDecl *op) {
    const Decl *decl = op->decl;
    OpSchema *schema = &op->schema;
    *schema = (OpSchema){.domain = op->domain.name,
                         .name = strrchr(decl->name->text, '.') + 1,
                         .since = op->domain.version,
                         .input_count = (int)decl->params.count,
                         .output_count = (int)decl->results.count};
    Strings groups = {0};
    schema->inputs = operand_schemas(program, &decl->params, &groups, &schema->min_inputs);
    schema->outputs = operand_schemas(program, &decl->results, &groups, &schema->min_outputs);
    fill_attrs(program, schema, &decl->attrs);
    if (!decl->results.count || decl->results.items[0].optional || vec_last(&decl->results).list)
        report(&program->diagnostics, decl->name->span,
               "an operator has a first output that is not optional, and no list of outputs");
}

// A model imports each domain at one version.
static void check_version(Program *program, const OpDecl *op) {
    vec_each(other, &program->ops)
        if (text_equal((*other)->domain.name, op->domain.name) &&
            (*other)->domain.version != op->domain.version) {
            report(&program->diagnostics, op->decl->name->span,
                   "the operators of a domain have one version: this has %d, and %s has %d",
                   op->domain.version, (*other)->op.name, (*other)->domain.version);
            return;
        }
}

static void declare_op(Program *program, File *file, const Decl *decl) {
    const char *name = decl->name->text;
    if (!strchr(name, '.')) {
        report(&program->diagnostics, decl->name->span,
               standard_op_named(name) ? "%s is a standard operator, and needs no declaration"
                                       : "an operator is declared with its domain, as in acme.%s",
               name);
        return;
    }
    OpDecl *op = NEW(program->arena, OpDecl), **known = find_declared(program, file, name);
    *op = (OpDecl){.decl = decl,
                   .file = file,
                   .op = {name, &op->schema, 1, op},
                   .domain = domain_of(program, file, name)};
    if (decl->since)
        op->domain.version = version_in(program, decl->since);
    check_version(program, op);
    fill_schema(program, op);
    if (op->domain.internal && !decl->body.count)
        report(&program->diagnostics, decl->name->span,
               "an internal operator needs a body, to stand in for it where no rule takes it");
    if (!known) {
        vec_push(program->arena, &program->ops, op);
    } else if ((*known)->file->in_library && !file->in_library) {
        op->original = *known;
        *known = op;
        program->library_altered = true;
    } else {
        report(&program->diagnostics, decl->name->span, "%s is already declared in %s", name,
               (*known)->file->source->name);
    }
}

// The library's come first, and a replacement keeps its place, so ids are those that its compiled rules use.
static int compare_ops(const void *a, const void *b) {
    const OpDecl *x = *(OpDecl *const *)a, *y = *(OpDecl *const *)b;
    x = x->original ? x->original : x;
    y = y->original ? y->original : y;
    return x->file->in_library != y->file->in_library ? y->file->in_library - x->file->in_library
                                                      : strcmp(x->op.name, y->op.name);
}

void declare_ops(Program *program) {
    Placements found = decls_of_kind(program, DECL_OP);
    vec_each(each, &found)
        declare_op(program, each->file, each->decl);
    if (program->ops.count)
        qsort(program->ops.items, program->ops.count, sizeof(OpDecl *), compare_ops);
    for (size_t i = 0; i < program->ops.count; i++)
        program->ops.items[i]->schema.op = OP_STANDARD_COUNT + (int)i;
}
