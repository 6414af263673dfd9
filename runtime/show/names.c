// A model's names may hold anything. These are the names that stand for them in .fuse text.
#include <ctype.h>

#include "show/viewer.h"

enum { LONGEST_NAME = 24 };

// Those of the language's words that a variable cannot have, or that `expect` would misread.
static const char *const RESERVED[] = {
    "absent",    "after", "and",   "because", "before",  "const",     "domain", "else",
    "expect",    "false", "if",    "import",  "in",      "inf",       "let",    "nan",
    "not",       "op",    "opset", "or",      "pattern", "pi",        "return", "rule",
    "rewritten", "since", "stage", "test",    "true",    "unchanged", "where",  "with"};

void take_name(Map *taken, const char *name) {
    void **next = map_put_text(taken, name);
    *next = *next ? *next : (void *)2;
}

const char *unused_name(Map *taken, const char *wanted) {
    const char *name = wanted;
    uintptr_t number = (uintptr_t)map_get_text(taken, wanted);
    while (map_get_text(taken, name))
        name = arena_printf(taken->arena, "%s_%zu", wanted, (size_t)number++);
    take_name(taken, name);
    if (name != wanted)
        *map_put_text(taken, wanted) = (void *)number;
    return name;
}

static bool is_letter_or_digit(char c) {
    return isascii(c) && isalnum(c);
}

// The text's letters and digits in lower case, with one underscore for each run of anything else.
static char *words_of(Arena *arena, const char *text, size_t length) {
    char *words = arena_alloc(arena, length + 1, 1), *end = words;
    for (size_t i = 0; i < length; i++) {
        if (!is_letter_or_digit(text[i]))
            continue;
        if (end > words && !is_letter_or_digit(text[i - 1]))
            *end++ = '_';
        *end++ = (char)tolower(text[i]);
    }
    return words;
}

static const char *last_two_parts(const char *path) {
    const char *last = strrchr(path, '/');
    const char *before = last ? memrchr(path, '/', (size_t)(last - path)) : NULL;
    return before ? before + 1 : path;
}

// The last words say most: "/model/layers.0/mlp/up_proj/MatMul_output_0" gives "up_proj_matmul".
static char *shortened(Arena *arena, const char *path, const char *fallback) {
    static const char PREFIX[] = "onnx::", SUFFIX[] = "_output_0";
    const char *name = last_two_parts(path + (strncmp(path, PREFIX, strlen(PREFIX)) ? 0 : strlen(PREFIX)));
    size_t length = strlen(name), suffix = strlen(SUFFIX);
    length -= length > suffix && text_equal(name + length - suffix, SUFFIX) ? suffix : 0;
    char *words = words_of(arena, name, length);
    for (char *next; (strlen(words) > LONGEST_NAME || isdigit(*words)) && (next = strchr(words, '_'));)
        words = next + 1;
    if (!isalpha(*words))
        words = arena_printf(arena, "%s%s%s", fallback, *words ? "_" : "", words);
    return arena_strndup(arena, words, strnlen(words, LONGEST_NAME));
}

static const char *wanted_name(Viewer *viewer, const Value *value) {
    const char *kind = value->producer ? value->producer->kind->name : value->constant ? "constant" : "input";
    return shortened(viewer->arena, value->name ? value->name : "", shortened(viewer->arena, kind, "value"));
}

static void give_name(Viewer *viewer, Value *const *value, const char *name) {
    *map_put(&viewer->names, value, sizeof(Value *)) = (void *)unused_name(&viewer->taken, name);
}

// Names that need no change come first, so that none of ours is the model's name for another value.
void name_values(Viewer *viewer) {
    for (size_t i = 0; i < COUNT_OF(RESERVED); i++)
        take_name(&viewer->taken, RESERVED[i]);
    for (ElemType elem = ELEM_UNKNOWN; elem < ELEM_COUNT; elem++)
        take_name(&viewer->taken, elem_name(elem));
    vec_each(value, &viewer->values) {
        const char *name = (*value)->name;
        if (name && !map_get_text(&viewer->taken, name) && text_equal(wanted_name(viewer, *value), name))
            give_name(viewer, value, name);
    }
    vec_each(value, &viewer->values)
        if (!value_name(viewer, *value))
            give_name(viewer, value, wanted_name(viewer, *value));
}

const char *value_name(const Viewer *viewer, const Value *value) {
    return map_get(&viewer->names, &value, sizeof(Value *));
}

const char *size_name(Viewer *viewer, Dim size) {
    const char *formula = dim_text(viewer->model, viewer->arena, size);
    void **name = map_put_text(&viewer->size_names, formula);
    if (!*name) {
        char *words = shortened(viewer->arena, formula, "size");
        *words = (char)toupper(*words);
        *name = (void *)unused_name(&viewer->taken, words);
    }
    return *name;
}

// What the user may call a value. Ours comes first, as it is what --show prints.
typedef enum { BY_OURS, BY_VALUE, BY_NODE, BY_OUTPUT, NAMING_COUNT } Naming;

static const char *output_name(const Viewer *viewer, const Value *value) {
    const Graph *graph = viewer->model->graph;
    for_each_use(use, value)
        if (use->node == graph->sink)
            return graph->ports[use - graph->sink->inputs].name;
    return NULL;
}

static const char *name_by(const Viewer *viewer, const Value *value, Naming naming) {
    const char *name = naming == BY_OURS     ? value_name(viewer, value)
                       : naming == BY_VALUE  ? value->name
                       : naming == BY_OUTPUT ? output_name(viewer, value)
                       : value->producer     ? value->producer->name
                                             : NULL;
    return name ? name : "";
}

static Value *value_called(const Viewer *viewer, const char *name) {
    for (Naming naming = BY_OURS; naming < NAMING_COUNT && *name; naming++)
        vec_each(value, &viewer->values)
            if (text_equal(name_by(viewer, *value, naming), name))
                return *value;
    return NULL;
}

static bool fail_unknown(Viewer *viewer, const char *option, const char *name) {
    if (map_get_text(&viewer->model->main_names, name))
        return fail(viewer->error, "--%s: '%s' has been folded or fused away %s; --show prints what is there",
                    option, name, view_moment(viewer));
    Suggestion suggestion = {.wanted = name};
    vec_each(value, &viewer->values)
        for (Naming naming = BY_OURS; naming < NAMING_COUNT; naming++)
            if (*name_by(viewer, *value, naming))
                suggestion_offer(&suggestion, name_by(viewer, *value, naming));
    return fail(viewer->error, "--%s: no value or node is called '%s' %s%s", option, name,
                view_moment(viewer), suggestion_text(viewer->arena, &suggestion));
}

bool find_values(Viewer *viewer, const char *option, const Names *lists, ValueList *found) {
    vec_each(list, lists) {
        const char *separators = value_called(viewer, *list) ? "" : ",";
        for (char *rest = arena_strdup(viewer->arena, *list); rest;) {
            const char *name = strsep(&rest, separators);
            Value *value = value_called(viewer, name);
            if (!value)
                return fail_unknown(viewer, option, name);
            vec_push(viewer->arena, found, value);
        }
    }
    return true;
}
