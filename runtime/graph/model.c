// What a model's graphs share: operators, imports, names and notes.
#include "graph/graph.h"

#include "support/text.h"

Model *model_new(Arena *arena) {
    Model *model = NEW(arena, Model);
    model->arena = model->operators.arena = model->names.arena = arena;
    model->graph = graph_new(model, NULL);
    return model;
}

static Operator *new_operator(Model *model, Operator contents) {
    return arena_copy(model->arena, &contents, 1, sizeof contents);
}

const Operator *model_operator_by_id(Model *model, OpId op) {
    if (op >= OP_STANDARD_COUNT)
        return model->declared.items[op - OP_STANDARD_COUNT];
    if (!model->standard[op]) {
        const char *name = standard_op_name(op);
        model->standard[op] = new_operator(model, (Operator){"", name ? name : "", "", op, NULL});
    }
    return model->standard[op];
}

typedef struct Namesake {
    Operator kind;
    struct Namesake *next;
} Namesake;

static Operator *intern_operator(Model *model, const char *domain, const char *name, const char *overload) {
    for (Namesake *known = map_get_text(&model->operators, name); known; known = known->next)
        if (text_equal(known->kind.domain, domain) && text_equal(known->kind.overload, overload))
            return &known->kind;
    Arena *arena = model->arena;
    Namesake *added = NEW(arena, Namesake);
    added->kind = (Operator){arena_strdup(arena, domain), arena_strdup(arena, name),
                             arena_strdup(arena, overload), OP_OTHER, NULL};
    void **place = map_put_text(&model->operators, added->kind.name);
    added->next = *place;
    *place = added;
    return &added->kind;
}

const Operator *model_operator(Model *model, const char *domain, const char *name, const char *overload) {
    OpId op = *domain || *overload ? OP_OTHER : standard_op_named(name);
    return op ? model_operator_by_id(model, op) : intern_operator(model, domain, name, overload);
}

void model_declare_operator(Model *model, const OpSchema *schema) {
    Operator *kind = intern_operator(model, schema->domain, schema->name, "");
    kind->id = schema->op;
    kind->declaration = schema;
    vec_push(model->arena, &model->declared, kind);
}

int imports_version(const OpsetImports *imports, const char *domain) {
    vec_each(import, imports)
        if (text_equal(import->domain, domain))
            return import->version;
    return 0;
}

void imports_set(Model *model, OpsetImports *imports, const char *domain, int version) {
    vec_each(import, imports)
        if (text_equal(import->domain, domain)) {
            import->version = version;
            return;
        }
    vec_push(model->arena, imports, (OpsetImport){domain, version});
}

// Each name maps to one more than the last suffix tried on it, so that many requests for one base stay
// linear.
bool model_reserve_name(Model *model, const char *name) {
    void **place = map_put_text(&model->names, name);
    if (*place)
        return false;
    *place = (void *)1;
    return true;
}

const char *model_fresh_name(Model *model, const char *base) {
    const char *name = arena_strdup(model->arena, base);
    if (model_reserve_name(model, name))
        return name;
    uintptr_t suffix = (uintptr_t)map_get_text(&model->names, base);
    do
        name = arena_printf(model->arena, "%s_%zu", base, (size_t)suffix++);
    while (!model_reserve_name(model, name));
    *map_put_text(&model->names, base) = (void *)suffix;
    return name;
}

uint32_t model_new_mark(Model *model) {
    return ++model->marks;
}

Premise *model_premise(const Model *model, const char *name) {
    vec_each(premise, &model->premises)
        if (text_equal(premise->name, name))
            return premise;
    return NULL;
}

bool model_grants(const Model *model, const char *assumption) {
    const Premise *premise = model_premise(model, assumption);
    return premise ? premise->granted : !model->strict;
}

bool model_assumes(Model *model, const char *assumption) {
    Premise *premise = model_premise(model, assumption);
    if (premise)
        premise->used |= premise->granted;
    return model_grants(model, assumption);
}

void model_note(Model *model, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *note = text_printable(model->arena, arena_vprintf(model->arena, format, args));
    va_end(args);
    vec_each(known, &model->notes)
        if (text_equal(*known, note))
            return;
    vec_push(model->arena, &model->notes, note);
}
