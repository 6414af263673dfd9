// The signatures, limits and bodies of declared operators.
#include "compiler/resolve/resolver.h"

// An internal operator is of no use without its body.
static void drop_body(OpDecl *op) {
    op->body.count = op->uses.count = 0;
    op->broken |= op->domain.internal;
    op->domain.internal = false;
    op->file->adapted = true;
}

static Variable *attr_variable(Resolver *resolver, OpDecl *op, Span span) {
    const AttrSchema *schema = &op->schema.attrs[op->attrs.count];
    Sort sort = attr_sort(schema->kind);
    Variable *variable = variable_new(resolver, schema->name, span, sort == SORT_LIST ? SORT_NUMBER : sort);
    variable->list = sort == SORT_LIST;
    variable->bindings++;
    vec_push(resolver->program->arena, &op->attrs, variable);
    return variable;
}

static void declare_attr(Resolver *resolver, Scope *scope, OpDecl *op, const Binder *binder) {
    Entry *entry = scope_add(resolver, scope, binder->name, binder->span);
    const Op *source = attributes_source(resolver->program, binder);
    if (!source) {
        entry->variable = attr_variable(resolver, op, binder->span);
        return;
    }
    entry->variable = variable_new(resolver, binder->name, binder->span, SORT_ATTRIBUTES);
    entry->variable->bindings++;
    for (size_t i = passable_attributes(resolver->program->arena, source).count; i--;)
        add_member(resolver, scope, entry->variable, attr_variable(resolver, op, binder->span));
}

static void resolve_op(Program *program, OpDecl *op) {
    const Decl *decl = op->decl;
    Resolver resolver = {.program = program, .file = op->file, .owner = decl->name->span, .op = op};
    Scope *scope = scope_new(&resolver, op->file);
    int errors = begin_attempt(program, op->file);
    resolve_params(&resolver, scope, &decl->params, &op->inputs);
    vec_each(input, &op->inputs)
        if ((*input)->bindings++, (*input)->sort != SORT_TENSOR)
            ERROR(&resolver, (*input)->span,
                  "an operand is a tensor; attributes go in braces after the operands");
    vec_each(attr, &decl->attrs)
        declare_attr(&resolver, scope, op, attr);
    vec_each(result, &decl->results)
        vec_push(program->arena, &op->results,
                 result->type ? resolve_type(&resolver, scope, result->type, true) : NULL);
    op->limits = decl->value ? resolve_guard(&resolver, scope, decl->value) : NULL;
    if (decl->body.count)
        resolve_graph(&resolver, scope, decl, &op->body);
    if (op->body.count && op->body.count != decl->results.count)
        ERROR(&resolver, decl->name->span, "the body must return %zu value%s, one for each output",
              decl->results.count, decl->results.count == 1 ? "" : "s");
    if (errors == program->diagnostics.count)
        check_variables(&resolver);
    if (!end_attempt(program, errors))
        drop_body(op);
    op->elementwise = has_elementwise_body(program->arena, op);
    op->resolved = true;
}

// In the order written, imports first, so that a body can use only what is complete and none can recurse.
static void resolve_ops_of(Program *program, File *file) {
    if (file->ops_resolved)
        return;
    file->ops_resolved = true;
    vec_each(import, &file->imports)
        resolve_ops_of(program, import->file);
    vec_each(decl, &file->decls)
        for (size_t i = 0; (*decl)->kind == DECL_OP && i < program->ops.count; i++)
            if (program->ops.items[i]->decl == *decl)
                resolve_op(program, program->ops.items[i]);
}

static bool uses_itself(Program *program, const OpDecl *op) {
    Ops queue = {0};
    vec_push(program->arena, &queue, &op->op);
    program->visits++;
    while (queue.count) {
        const OpDecl *user = vec_pop(&queue)->declared;
        vec_each(used, &user->uses)
            if ((*used)->declared->visit != program->visits) {
                (*used)->declared->visit = program->visits;
                vec_push(program->arena, &queue, *used);
            }
    }
    return op->visit == program->visits;
}

static const Op *broken_use(const OpDecl *op) {
    vec_each(used, &op->uses)
        if ((*used)->declared->broken)
            return *used;
    return NULL;
}

// A user's replacement may be written in terms of a library operator that is written in terms of it.
static void drop_unfit_bodies(Program *program) {
    for (bool changed = true; changed;) {
        changed = false;
        vec_each(op, &program->ops)
            if ((*op)->file->in_library && (broken_use(*op) || uses_itself(program, *op))) {
                drop_body(*op);
                changed = true;
            }
    }
    vec_each(op, &program->ops)
        if (broken_use(*op) && !program->diagnostics.count)
            use_op(&(Resolver){.program = program, .file = (*op)->file}, broken_use(*op),
                   (*op)->decl->name->span);
}

void resolve_ops(Program *program) {
    Files files = library_first(program);
    vec_each(file, &files)
        resolve_ops_of(program, *file);
    if (program->library_altered)
        drop_unfit_bodies(program);
}
