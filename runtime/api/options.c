// Parses one option at a time into the settings.
#include <errno.h>
#include <limits.h>
#include <stdlib.h>

#include "api/settings.h"
#include "support/text.h"

// One option being set.
typedef struct {
    Settings *settings;
    const char *option, *value;
    Error *error;
    void *field; // of the settings, for an option that has one
} Request;

static bool expected(const Request *request, const char *form) {
    return fail(request->error, "--%s takes %s, not '%s'", request->option, form, request->value);
}

static bool unknown(const Request *request, const char *kind, const Suggestion *suggestion) {
    if (suggestion->best)
        return fail(request->error, "--%s: no %s is called '%s'; did you mean '%s'?", request->option, kind,
                    suggestion->wanted, suggestion->best);
    return fail(request->error, "--%s: no %s is called '%s'; --list shows the names", request->option, kind,
                suggestion->wanted);
}

// Returns what follows the number, or NULL if `text` does not start with one that fits.
static const char *skip_number(const char *text, int64_t *number) {
    if (*text < '0' || *text > '9')
        return NULL;
    char *rest;
    errno = 0;
    *number = strtoll(text, &rest, 10);
    return errno ? NULL : rest;
}

static bool parse_number(const char *text, int64_t *number) {
    const char *rest = skip_number(text, number);
    return rest && !*rest;
}

static bool parse_dim(const char *text, DeclaredDim *dim) {
    *dim = (DeclaredDim){-1, NULL};
    if (strchr("+-.0123456789", *text)) // the empty string too
        return parse_number(text, &dim->size);
    dim->name = text;
    return true;
}

static Names split_at_commas(Arena *arena, const char *text) {
    Names parts = {0};
    for (char *rest = arena_strdup(arena, text); rest;)
        vec_push(arena, &parts, strsep(&rest, ","));
    return parts;
}

// Cuts at the last `separator`, since names in models may hold one. `*tail` is NULL if there is none.
static const char *split_name(const Request *request, char separator, const char **tail) {
    char *name = arena_strdup(request->settings->arena, request->value), *cut = strrchr(name, separator);
    if (cut)
        *cut++ = '\0';
    *tail = cut;
    return name;
}

static bool set_target(const Request *request) {
    const RuleSet *rules = request->settings->rules;
    const Target *target = target_named(rules, request->value);
    Suggestion suggestion = {.wanted = request->value};
    for (int i = 0; !target && i < rules->target_count; i++)
        if (!rules->targets[i].hidden)
            suggestion_offer(&suggestion, rules->targets[i].name);
    if (target)
        request->settings->target = target;
    return target || unknown(request, "target", &suggestion);
}

static bool set_opset(const Request *request) {
    int64_t opset = 0;
    if (!text_equal(request->value, "keep") &&
        (!parse_number(request->value, &opset) || opset < 1 || opset > NEWEST_OPSET))
        return expected(request,
                        arena_printf(request->error->arena, "keep or a number from 1 to %d", NEWEST_OPSET));
    request->settings->opset = (int)opset;
    return true;
}

static bool set_fold_limit(const Request *request) {
    static const char *const units[] = {"", "K", "M", "G"};
    int64_t number;
    const char *unit = skip_number(request->value, &number);
    for (size_t i = 0; unit && i < COUNT_OF(units); i++)
        if (text_equal(unit, units[i]) && (uint64_t)number <= SIZE_MAX >> (10 * i + 2)) {
            request->settings->fold_limit = (size_t)number << (10 * i);
            return true;
        }
    return expected(request, "a number of bytes, such as 4096, 64K or 2M");
}

static bool add_input_shape(const Request *request) {
    Settings *settings = request->settings;
    const char *sizes;
    InputShape shape = {.input = split_name(request, ':', &sizes)};
    bool valid = sizes && *shape.input;
    Names parts = valid && *sizes ? split_at_commas(settings->arena, sizes) : (Names){0};
    vec_each(part, &parts) {
        DeclaredDim dim;
        valid &= parse_dim(*part, &dim);
        vec_push(settings->arena, &shape.dims, dim);
    }
    if (!valid)
        return expected(request, "an input and its sizes, such as image:1,3,224,224");
    vec_push(settings->arena, &settings->input_shapes, shape);
    return true;
}

static bool add_dim(const Request *request) {
    const char *value;
    DimSetting dim = {.name = split_name(request, '=', &value)};
    if (!value || !*dim.name || !parse_dim(value, &dim.value))
        return expected(request, "NAME=SIZE or NAME=OTHER_NAME");
    vec_push(request->settings->arena, &request->settings->dims, dim);
    return true;
}

// Names from a model may hold commas, so the list is split only when the model is there.
static bool add_list(const Request *request) {
    Settings *settings = request->settings;
    vec_push(settings->arena, (Names *)request->field, arena_strdup(settings->arena, request->value));
    return true;
}

// Rules `in any` first run in the first stage, and those `in lower` after the last.
static int find_stage(const Request *request) {
    const RuleSet *rules = request->settings->rules;
    Suggestion suggestion = {.wanted = request->value};
    for (int i = 0; i < rules->stage_count; i++) {
        if (text_equal(rules->stages[i].name, request->value))
            return i;
        suggestion_offer(&suggestion, rules->stages[i].name);
    }
    if (text_equal(request->value, "any"))
        return 0;
    if (text_equal(request->value, "lower"))
        return rules->stage_count;
    unknown(request, "stage", &suggestion);
    return -1;
}

static bool set_view(const Request *request) {
    View *view = &request->settings->view;
    ViewKind kind = !request->value                       ? VIEW_SUGGEST
                    : text_equal(request->option, "show") ? VIEW_SHOW
                                                          : VIEW_DRAFT;
    if (view->kind && view->kind != kind)
        return fail(request->error, "--show, --draft and --suggest exclude each other");
    int stage = request->value ? find_stage(request) : request->settings->rules->stage_count;
    if (stage < 0)
        return false;
    view->kind = kind;
    view->stage = stage;
    return true;
}

static bool set_radius(const Request *request) {
    int64_t radius;
    if (!parse_number(request->value, &radius) || radius < 1 || radius > INT_MAX)
        return expected(request, "a number of steps, from 1");
    request->settings->view.radius = (int)radius;
    return true;
}

static bool add_slice(const Request *request) {
    OutputSlice slice;
    if (!output_slice_parse(request->settings->arena, request->value, &slice))
        return expected(request,
                        "an output with whole numbers, ranges or ... in brackets, such as logits[:,-1:]");
    vec_push(request->settings->arena, &request->settings->slices, slice);
    return true;
}

static int find_assumption(const Request *request, const char *name) {
    const RuleSet *rules = request->settings->rules;
    Suggestion suggestion = {.wanted = name};
    for (int i = 0; i < rules->assumption_count; i++) {
        if (text_equal(rules->assumptions[i].name, name))
            return i;
        suggestion_offer(&suggestion, rules->assumptions[i].name);
    }
    unknown(request, "assumption", &suggestion);
    return -1;
}

static bool choose_assumptions(const Request *request) {
    Names names = split_at_commas(request->error->arena, request->value);
    vec_each(name, &names)
        if (find_assumption(request, *name) < 0)
            return false;
    vec_each(name, &names) {
        Trust *trust = &request->settings->trust[find_assumption(request, *name)];
        *(text_equal(request->option, "assume") ? &trust->granted : &trust->withdrawn) = true;
    }
    return true;
}

// The targets say, under the assumption of this name, which operators a quantizer cannot take. The option
// does more than grant it: see `quantizable` in the settings.
static bool set_quantizable(const Request *request) {
    Settings *settings = request->settings;
    bool is_known = choose_assumptions(&(Request){settings, "assume", "quantizable", request->error, NULL});
    settings->quantizable = is_known;
    return is_known;
}

typedef Vec(Step *) Steps;

// "stage:NAME" stands for the rules of that stage that are on by default.
static bool is_called(const Step *step, const char *name) {
    static const char prefix[] = "stage:";
    if (strncmp(name, prefix, strlen(prefix)) == 0)
        return step->stage && step->by_default && text_equal(step->stage, name + strlen(prefix));
    return text_equal(step->name, name);
}

static bool find_steps(const Request *request, const char *name, bool rules_only, Steps *found) {
    Suggestion suggestion = {.wanted = name};
    size_t known = found->count;
    vec_each(step, &request->settings->steps) {
        if (rules_only && !step->stage)
            continue;
        if (is_called(step, name))
            vec_push(request->error->arena, found, step);
        suggestion_offer(&suggestion, step->name);
    }
    return found->count > known || unknown(request, rules_only ? "rule" : "rule or pass", &suggestion);
}

static bool choose_steps(const Request *request) {
    bool only = text_equal(request->option, "only"), why_not = text_equal(request->option, "why-not");
    Names names = split_at_commas(request->error->arena, request->value);
    Steps steps = {0};
    vec_each(name, &names)
        if (!find_steps(request, *name, why_not, &steps))
            return false;
    request->settings->has_only |= only;
    vec_each(step, &steps) {
        (*step)->enable |= text_equal(request->option, "enable");
        (*step)->disable |= text_equal(request->option, "disable");
        (*step)->only |= only;
        (*step)->why_not |= why_not;
    }
    return true;
}

static bool add_requirement(const Request *request) {
    const char *times, *name = split_name(request, '=', &times);
    int64_t count;
    if (!times || !parse_number(times, &count))
        return expected(request, "RULE=COUNT");
    Steps steps = {0};
    if (!find_steps(request, name, true, &steps))
        return false;
    vec_each(step, &steps)
        (*step)->required = (size_t)count;
    return true;
}

static bool place_data(const Request *request, DataPlacement placement) {
    DataPlacement *chosen = &request->settings->write.placement;
    if (*chosen != DATA_AUTO && *chosen != placement)
        return fail(request->error, "--external-data and --inline-data exclude each other");
    *chosen = placement;
    return true;
}

static bool set_external_data(const Request *request) {
    return place_data(request, DATA_EXTERNAL);
}

static bool set_inline_data(const Request *request) {
    return place_data(request, DATA_INLINE);
}

// An option with no function is a switch, which sets the field at its offset.
static const struct {
    const char *name;
    bool takes_value;
    bool (*set)(const Request *request);
    size_t field;
} options[] = {
    {"target", true, set_target, 0},
    {"opset", true, set_opset, 0},
    {"fold-limit", true, set_fold_limit, 0},
    {"input-shape", true, add_input_shape, 0},
    {"dim", true, add_dim, 0},
    {"outputs", true, add_list, offsetof(Settings, outputs)},
    {"show", true, set_view, 0},
    {"around", true, add_list, offsetof(Settings, view.around)},
    {"radius", true, set_radius, 0},
    {"draft", true, set_view, 0},
    {"from", true, add_list, offsetof(Settings, view.from)},
    {"to", true, add_list, offsetof(Settings, view.to)},
    {"suggest", false, set_view, 0},
    {"slice-output", true, add_slice, 0},
    {"assume", true, choose_assumptions, 0},
    {"no-assume", true, choose_assumptions, 0},
    {"enable", true, choose_steps, 0},
    {"disable", true, choose_steps, 0},
    {"only", true, choose_steps, 0},
    {"why-not", true, choose_steps, 0},
    {"require", true, add_requirement, 0},
    {"keep-functions", false, NULL, offsetof(Settings, keep_functions)},
    {"functions", false, NULL, offsetof(Settings, add_functions)},
    {"external-data", false, set_external_data, 0},
    {"inline-data", false, set_inline_data, 0},
    {"quantizable", false, set_quantizable, 0},
    {"no-value-info", false, NULL, offsetof(Settings, no_value_info)},
    {"details", false, NULL, offsetof(Settings, details)},
    {"strict", false, NULL, offsetof(Settings, strict)},
    {"lower", false, NULL, offsetof(Settings, lower)},
};

bool settings_set(Settings *settings, const char *option, const char *value, Error *error) {
    Suggestion suggestion = {.wanted = option};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        suggestion_offer(&suggestion, options[i].name);
        if (!text_equal(options[i].name, option))
            continue;
        if (options[i].takes_value != (value != NULL))
            return fail(error, "--%s takes %s value", option, value ? "no" : "a");
        void *field = (char *)settings + options[i].field;
        if (options[i].set)
            return options[i].set(&(Request){settings, option, value, error, field});
        *(bool *)field = true;
        return true;
    }
    if (suggestion.best)
        return fail(error, "unknown option --%s; did you mean --%s?", option, suggestion.best);
    return fail(error, "unknown option --%s", option);
}
