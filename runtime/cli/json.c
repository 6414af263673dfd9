// The report as JSON. Jansson passes a failed allocation up as NULL, so only the root is checked.
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli.h"
#include "support/json_text.h"

static json_t *append(json_t *array, json_t *item) {
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

static json_t *texts(const char *const *list) {
    json_t *array = json_array();
    for_each_item(item, list)
        array = append(array, json_text(item));
    return array;
}

static json_t *change(uint64_t before, uint64_t after) {
    return json_pack("{sI sI}", "before", (json_int_t)before, "after", (json_int_t)after);
}

static json_t *near_miss(const fusec_near_miss *miss) {
    return json_pack("{so si si so si si so so so so}", "node", json_text(miss->node), "matched",
                     miss->matched, "total", miss->total, "file", json_text(miss->file), "line", miss->line,
                     "column", miss->column, "source", json_text(miss->source), "reason",
                     json_text(miss->reason), "detail", json_text(miss->detail), "remedy",
                     json_text(miss->remedy));
}

static json_t *rule_entry(const fusec_step *rule) {
    json_t *sites = json_array(), *misses = json_array();
    for_each_item(site, rule->sites)
        sites = append(
            sites, json_pack("{so so}", "replaced", texts(site->replaced), "created", texts(site->created)));
    for_each_item(miss, rule->near_misses)
        misses = append(misses, near_miss(miss));
    return json_pack("{so sb sI so so so}", "stage", json_text(rule->stage), "enabled", rule->enabled,
                     "fired", (json_int_t)rule->fired, "sites", sites, "near_misses", misses, "why_not",
                     texts(rule->why_not));
}

static json_t *put(json_t *object, const char *name, json_t *value) {
    json_t *key = json_text(name);
    bool stored = json_object_set_new(object, json_string_value(key), value) == 0;
    json_decref(key);
    if (stored)
        return object;
    json_decref(object);
    return NULL;
}

static json_t *with_demands(json_t *root, const fusec_report *report) {
    json_t *assumptions = json_array(), *targets = json_array();
    for_each_item(assumption, report->assumption_details)
        if (assumption->used)
            assumptions = append(assumptions, json_text(assumption->name));
    for_each_item(target, report->targets) {
        if (target->chosen)
            root = put(root, "target", json_text(target->name));
        if (target->runs)
            targets = append(targets, json_text(target->name));
    }
    return put(put(root, "runs_on", targets), "assumptions", assumptions);
}

static json_t *document(const fusec_report *report) {
    json_t *passes = json_object(), *rules = json_object(), *operators = json_object();
    json_t *timings = json_object();
    for_each_item(pass, report->passes)
        passes = put(passes, pass->name,
                     json_pack("{sb sI}", "enabled", pass->enabled, "fired", (json_int_t)pass->fired));
    for_each_item(rule, report->rules)
        rules = put(rules, rule->name, rule_entry(rule));
    for_each_item(op, report->operators)
        operators = put(operators, op->name, change(op->before, op->after));
    for_each_item(timing, report->timings)
        timings = put(timings, timing->name, json_real(timing->seconds));
    return json_pack("{ss so so so sf so so so so so}", "version", fusec_version(), "nodes",
                     change(report->nodes_before, report->nodes_after), "opset",
                     change(report->opset_before, report->opset_after), "bytes",
                     change(report->bytes_before, report->bytes_after), "seconds", report->seconds, "notes",
                     texts(report->notes), "operators", operators, "passes", passes, "rules", rules,
                     "timings", timings);
}

static json_t *folder_document(const fusec_report *report) {
    json_t *models = json_array();
    for_each_item(model, report->models)
        models = append(models, put(with_demands(document(model), model), "name", json_text(model->name)));
    return json_pack("{ss so so sf so}", "version", fusec_version(), "nodes",
                     change(report->nodes_before, report->nodes_after), "bytes",
                     change(report->bytes_before, report->bytes_after), "seconds", report->seconds, "models",
                     models);
}

bool write_json(int descriptor, const fusec_report *report) {
    json_t *root = *report->models ? folder_document(report) : with_demands(document(report), report);
    errno = ENOMEM;
    FILE *file = root ? fdopen(dup(descriptor), "w") : NULL;
    bool written = file && json_dumpf(root, file, JSON_INDENT(2) | JSON_REAL_PRECISION(6)) == 0;
    json_decref(root);
    return file && fclose(file) == 0 && written;
}
