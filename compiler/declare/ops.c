// Domains and `op` declarations become entries like those of the standard operator table.
#include <ctype.h>
#include <stdlib.h>

#include "compiler/ir/terms.h"

static int version_in(Program *program, const Expr *version) {
    if (version->kind == EXPR_INTEGER && version->integer >= 1 && version->integer <= INT32_MAX)
        return (int)version->integer;
    report(&program->diagnostics, version->span, "a version is a whole number from 1");
    return 1;
}

static void declare_domain(Program *program, const Decl *decl) {
    check_options(program, decl, (const char *const[]){"version", "target", NULL});
    const Expr *version = find_option(decl, "version"), *target = find_option(decl, "target");
    Domain *domain = NEW(program->arena, Domain);
    const char *owner = target ? title_text(program, target) : NULL;
    owner = owner && !text_equal(owner, "onnx") ? find_family(program, owner, target->span) : NULL;
    *domain = (Domain){decl->value->text, 1,
                       owner && text_equal(owner, "ort") ? "OP_FOR_ORT" : "OP_FOR_ANY_TARGET", owner};
    if (version)
        domain->version = version_in(program, version);
    if (!*domain->name || text_equal(domain->name, "ai.onnx"))
        report(&program->diagnostics, decl->value->span, "the standard domain cannot be given new operators");
    const Domain *known = map_get_text(&program->domains, decl->name->text);
    if (known && (!text_equal(known->name, domain->name) || known->version != domain->version ||
                  !text_equal(known->target ? known->target : "", owner ? owner : "")))
        report(&program->diagnostics, decl->name->span, "'%s' is already another domain", decl->name->text);
    if (owner && !known)
        vec_push(program->arena, &program->owned_domains, domain);
    *map_put_text(&program->domains, decl->name->text) = domain;
}

// A prefix that no `domain` declares is the domain's own name.
Domain domain_of(Program *program, const char *qualified) {
    const char *prefix =
        arena_strndup(program->arena, qualified, (size_t)(strrchr(qualified, '.') - qualified));
    const Domain *known = map_get_text(&program->domains, prefix);
    return known ? *known
                 : (Domain){prefix, 1, text_equal(prefix, "internal") ? "OP_INTERNAL" : "OP_FOR_ANY_TARGET",
                            NULL};
}

static OpDecl **find_declared(Program *program, const char *qualified) {
    const char *domain = domain_of(program, qualified).name, *name = strrchr(qualified, '.') + 1;
    vec_each(op, &program->ops)
        if (text_equal((*op)->schema.name, name) && text_equal((*op)->schema.domain, domain))
            return op;
    return NULL;
}

static const Op *standard_op(Program *program, OpId id) {
    const char *name = standard_op_name(id);
    void **place = map_put_text(&program->standard_ops, name);
    if (!*place) {
        Op *op = NEW(program->arena, Op);
        *op = (Op){.name = name, .symbol = arena_printf(program->arena, "OP_%s", name)};
        op->versions = standard_op_versions(id, &op->version_count);
        *place = op;
    }
    return *place;
}

const Op *find_op(Program *program, const char *name, Suggestion *suggestion) {
    OpDecl **declared = strchr(name, '.') ? find_declared(program, name) : NULL;
    if (declared)
        return &(*declared)->op;
    if (standard_op_named(name))
        return standard_op(program, standard_op_named(name));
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
               "an attribute's type is int, float, string, ints or floats");
    else if (binder->fallback)
        set_default(program, &attr, binder->fallback);
    return attr;
}

static void fill_schema(Program *program, OpDecl *op) {
    const Decl *decl = op->decl;
    OpSchema *schema = &op->schema;
    *schema = (OpSchema){.domain = op->domain.name,
                         .name = strrchr(decl->name->text, '.') + 1,
                         .since = op->domain.version,
                         .input_count = (int)decl->params.count,
                         .output_count = (int)decl->results.count,
                         .attr_count = (int)decl->attrs.count};
    Strings groups = {0};
    schema->inputs = operand_schemas(program, &decl->params, &groups, &schema->min_inputs);
    schema->outputs = operand_schemas(program, &decl->results, &groups, &schema->min_outputs);
    AttrSchema *attrs = NEW_ARRAY(program->arena, AttrSchema, decl->attrs.count);
    for (size_t i = 0; i < decl->attrs.count; i++)
        attrs[i] = attr_schema(program, &decl->attrs.items[i]);
    schema->attrs = attrs;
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
    OpDecl *op = NEW(program->arena, OpDecl), **known = find_declared(program, name);
    *op = (OpDecl){.decl = decl,
                   .file = file,
                   .op = {name, NULL, &op->schema, 1, op},
                   .domain = domain_of(program, name)};
    if (decl->since)
        op->domain.version = version_in(program, decl->since);
    check_version(program, op);
    fill_schema(program, op);
    if (text_equal(op->domain.scope, "OP_INTERNAL") && !decl->body.count)
        report(&program->diagnostics, decl->name->span,
               "an internal operator needs a body, to stand in for it where no rule takes it");
    if (!known) {
        vec_push(program->arena, &program->ops, op);
    } else if ((*known)->file->in_library && !file->in_library) {
        *known = op;
        program->replaces_library_op = true;
    } else {
        report(&program->diagnostics, decl->name->span, "%s is already declared in %s", name,
               (*known)->file->source->name);
    }
}

// The library's come first, so their ids are those that its compiled rules use.
static int compare_ops(const void *a, const void *b) {
    const OpDecl *x = *(OpDecl *const *)a, *y = *(OpDecl *const *)b;
    return x->file->in_library != y->file->in_library ? y->file->in_library - x->file->in_library
                                                      : strcmp(x->op.name, y->op.name);
}

static void number_ops(Program *program) {
    if (program->ops.count)
        qsort(program->ops.items, program->ops.count, sizeof(OpDecl *), compare_ops);
    Map symbols = {.arena = program->arena};
    for (size_t i = 0; i < program->ops.count; i++) {
        OpDecl *op = program->ops.items[i];
        char *symbol = arena_printf(program->arena, "OP_%s", op->op.name);
        for (char *dot; (dot = strchr(symbol, '.'));)
            *dot = '_';
        while (map_get_text(&symbols, symbol))
            symbol = arena_printf(program->arena, "%s_", symbol);
        op->op.symbol = *map_put_text(&symbols, symbol) = symbol;
        op->schema.op = OP_STANDARD_COUNT + (int)i;
    }
}

void declare_ops(Program *program) {
    vec_each(file, &program->files)
        vec_each(decl, &(*file)->decls)
            if ((*decl)->kind == DECL_DOMAIN)
                declare_domain(program, *decl);
    vec_each(file, &program->files)
        vec_each(decl, &(*file)->decls)
            if ((*decl)->kind == DECL_OP)
                declare_op(program, *file, *decl);
    number_ops(program);
}
