// What a model's graphs share: operators, imports, names and notes.
#include "graph/graph.h"

#include "support/text.h"

Model *model_new(Arena *arena) {
    Model *model = NEW(arena, Model);
    model->arena = model->operators.arena = model->noted.arena = arena;
    model->names.arena = model->main_names.arena = arena;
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

// The key is the three texts, each with its NUL.
static Operator *intern_operator(Model *model, const char *domain, const char *name, const char *overload) {
    size_t name_at = strlen(domain) + 1, overload_at = name_at + strlen(name) + 1;
    size_t length = overload_at + strlen(overload) + 1;
    char room[256], *key = length <= sizeof room ? room : arena_alloc(model->arena, length, 1);
    memcpy(key, domain, name_at);
    memcpy(key + name_at, name, overload_at - name_at);
    memcpy(key + overload_at, overload, length - overload_at);
    Operator *known = map_get(&model->operators, key, length);
    if (known)
        return known;
    key = key == room ? arena_copy(model->arena, key, length, 1) : key;
    known = new_operator(model, (Operator){key, key + name_at, key + overload_at, OP_OTHER, NULL});
    return *map_put(&model->operators, key, length) = known;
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

void model_require_ir(Model *model, int version) {
    if (model->ir_version < version)
        model->ir_version = version;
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
    if (map_get_text(&model->main_names, name))
        return false;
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
    const char *key = name;
    suffix += !suffix;
    do
        name = arena_printf(model->arena, "%s_%zu", base, (size_t)suffix++);
    while (!model_reserve_name(model, name));
    *map_put_text(&model->names, key) = (void *)suffix;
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

void model_record_cut(Model *model, const char *option, const char *value) {
    model->cuts = arena_printf(model->arena, "%s--%s=%s\n", model->cuts ? model->cuts : "", option, value);
}

void model_note(Model *model, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *note = text_printable(model->arena, arena_vprintf(model->arena, format, args));
    va_end(args);
    void **known = map_put_text(&model->noted, note);
    if (!*known)
        vec_push(model->arena, &model->notes, note);
    *known = model;
}
