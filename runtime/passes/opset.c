// Raising a model's opset. A node goes through each version of its operator in turn: by a step of
// opset_steps.c, or unchanged if the two schemas show that it keeps its meaning.
#include "passes/inline_calls.h"
#include "passes/opset_steps.h"
#include "support/text.h"

// Older versions differ in ways that their schemas do not show.
enum { OLDEST_STEP = 7 };

static const char PREVIEW_DOMAIN[] = "ai.onnx.preview";

typedef struct {
    int opset; // the highest within reach
    const Node *node;
    const char *cause;
    OpsetObjection objection; // or NULL
    void *context;
} Ceiling;

static bool is_standard(const Node *node) {
    return !*node->kind->domain && node->opset <= NEWEST_OPSET;
}

static bool same_default(const AttrSchema *a, const AttrSchema *b) {
    if (a->presence != ATTR_DEFAULTED)
        return a->presence == ATTR_REQUIRED || b->presence != ATTR_REQUIRED;
    return b->presence == ATTR_DEFAULTED && a->number == b->number &&
           (!a->text || text_equal(a->text, b->text));
}

static bool only_extends(const OpSchema *old, const OpSchema *next) {
    if (next->since < OLDEST_STEP || next->deprecated || next->min_inputs > old->min_inputs ||
        next->input_count < old->input_count || next->output_count < old->output_count)
        return false;
    for (const AttrSchema *attr = old->attrs; attr && attr < old->attrs + old->attr_count; attr++) {
        const AttrSchema *kept = schema_attr(next, attr->name);
        if (!kept || kept->kind != attr->kind || !same_default(attr, kept))
            return false;
    }
    for (int i = 0; i < next->attr_count; i++)
        if (next->attrs[i].presence == ATTR_REQUIRED && !schema_attr(old, next->attrs[i].name))
            return false;
    return true;
}

// The first version newer than `opset`, or NULL.
static const OpSchema *next_version(OpId op, int opset) {
    int count;
    const OpSchema *versions = standard_op_versions(op, &count);
    for (int i = 0; i < count; i++)
        if (versions[i].since > opset)
            return &versions[i];
    return NULL;
}

// Whether an unbound node would fit its schema at `opset` if its attributes were not references.
static bool would_bind(const Node *node, int opset) {
    Attr attrs[32];
    if ((size_t)node->attr_count > COUNT_OF(attrs))
        return false;
    Node trial = *node;
    trial.opset = opset;
    trial.attrs = attrs;
    for (int i = 0; i < node->attr_count; i++) {
        attrs[i] = node->attrs[i];
        attrs[i].reference = NULL;
    }
    return node_bind(&trial);
}

static const char *step_obstacle(const Node *node, const OpSchema *next) {
    const OpSchema *old = standard_op_at(next->op, next->since - 1);
    // A runtime may have had the operator before the standard did. It must then fit the first version.
    int opset =
        standard_op_at(next->op, node->opset) ? node->opset : next_version(next->op, node->opset)->since;
    if (!node->schema && !would_bind(node, opset))
        return "it does not fit its operator's schema";
    const OpsetStep *step = opset_step(next->op, next->since);
    if (!step)
        return !old || only_extends(old, next) ? NULL : "no conversion is known";
    if (!node->schema)
        return "its attributes are set by the function's caller";
    return step->obstacle ? step->obstacle(node) : NULL;
}

// Why a node of the standard domain cannot go from the opset before `opset` to that one, or NULL.
// The operators that replace deprecated ones need no check: what those become can take every later step.
static const char *obstacle_at(Node *node, int opset, const Ceiling *ceiling, int *next) {
    const OpSchema *version = standard_op_at(node->kind->id, opset);
    bool is_new = version && version->since == opset;
    if (version && version->deprecated)
        return is_new ? step_obstacle(node, version) : NULL;
    if (!ceiling->objection && !standard_op_at(node->kind->id, node->opset))
        return "the standard has no such operator at its opset";
    const char *cause = is_new ? step_obstacle(node, version) : NULL;
    return cause || !ceiling->objection ? cause : ceiling->objection(ceiling->context, node, opset, next);
}

static void hold(Ceiling *ceiling, int opset, const Node *node, const char *cause) {
    ceiling->opset = opset;
    ceiling->node = node;
    ceiling->cause = cause;
}

static void lower_ceiling_for_standard(Node *node, Ceiling *ceiling) {
    for (int opset = node->opset + 1, next; opset <= ceiling->opset; opset = next) {
        const OpSchema *version = next_version(node->kind->id, opset);
        next = version ? version->since : NEWEST_OPSET + 1;
        const char *cause = obstacle_at(node, opset, ceiling, &next);
        if (cause)
            hold(ceiling, opset - 1, node, cause);
    }
}

static void lower_ceiling(Node *node, Ceiling *ceiling) {
    if (is_standard(node))
        lower_ceiling_for_standard(node, ceiling);
    if (strncmp(node->kind->domain, PREVIEW_DOMAIN, strlen(PREVIEW_DOMAIN)) != 0)
        return;
    // These are defined only by bodies of standard operators, each written for one opset.
    int own = imports_version(&node->graph->model->imports, "");
    if (own && ceiling->opset > own)
        hold(ceiling, own, node, "a preview operator is tied to the opset that it was written for");
}

static void find_ceiling(const Graph *graph, Ceiling *ceiling) {
    for_each_node(node, graph) {
        lower_ceiling(node, ceiling);
        Graph *inner;
        for (int i = 0; (inner = node_subgraph(node, i)); i++)
            find_ceiling(inner, ceiling);
    }
}

bool opset_within_reach(const Graph *graph, int opset) {
    Ceiling ceiling = {.opset = opset};
    find_ceiling(graph, &ceiling);
    return !ceiling.node;
}

static const char *describe(Model *model, const Ceiling *ceiling) {
    const Node *node = ceiling->node;
    const Value *output = node_output(node, 0);
    const char *name = node->name ? node->name : output ? output->name : NULL;
    return arena_printf(model->arena, "%s%s%s%s cannot be converted to opset %d: %s", node->kind->name,
                        name ? " '" : "", name ? name : "", name ? "'" : "", ceiling->opset + 1,
                        ceiling->cause);
}

int opset_ceiling(Model *model, int wanted, OpsetObjection objection, void *context, const char **reason) {
    int own = imports_version(&model->imports, "");
    Ceiling ceiling = {
        .opset = wanted < NEWEST_OPSET ? wanted : NEWEST_OPSET, .objection = objection, .context = context};
    *reason = NULL;
    if (ceiling.opset <= own)
        return own;
    find_ceiling(model->graph, &ceiling);
    vec_each(function, &model->functions) {
        if (function_has_graph_default(*function)) {
            *reason = arena_printf(model->arena, "function '%s' has a graph as an attribute's default",
                                   (*function)->kind->name);
            return own;
        }
        find_ceiling((*function)->body, &ceiling);
    }
    *reason = ceiling.node ? describe(model, &ceiling) : NULL;
    return ceiling.opset > own ? ceiling.opset : own;
}

// The lowest opset, from `opset` up, that has the version of each node.
static int opset_needed(const Graph *graph, int opset) {
    for_each_node(node, graph) {
        const OpSchema *version = node->opset > opset ? standard_op_at(node->kind->id, node->opset) : NULL;
        if (version && version->since > opset)
            opset = version->since;
        Graph *inner;
        for (int i = 0; (inner = node_subgraph(node, i)); i++)
            opset = opset_needed(inner, opset);
    }
    return opset;
}

static void convert_node(Node *node, int target) {
    for (const OpSchema *next; (next = next_version(node->kind->id, node->opset)) && next->since <= target;) {
        const OpsetStep *step = opset_step(next->op, next->since);
        if (step && step->rewrite)
            step->rewrite(node, target);
        node->opset = next->since;
        node_bind(node);
    }
    node->opset = target;
}

static void convert_graph(Graph *graph, int target) {
    for_each_node(node, graph) {
        if (is_standard(node) && node->opset != target)
            convert_node(node, target);
        Graph *inner;
        for (int i = 0; (inner = node_subgraph(node, i)); i++)
            convert_graph(inner, target);
    }
}

// What the standard lacks has been vouched for already, in opset_ceiling.
static const char *no_objection(__attribute__((unused)) void *context, __attribute__((unused)) Node *node,
                                __attribute__((unused)) int opset, __attribute__((unused)) int *next) {
    return NULL;
}

static bool convert_root(Graph *root, OpsetImports *imports, int target, Error *error) {
    Ceiling ceiling = {.opset = target, .objection = no_objection};
    find_ceiling(root, &ceiling);
    if (ceiling.node)
        return fail(error, "%s", describe(root->model, &ceiling));
    convert_graph(root, target);
    imports_set(root->model, imports, "", target);
    return true;
}

bool opset_settle(Model *model, Error *error) {
    int own = imports_version(&model->imports, ""), target = opset_needed(model->graph, own);
    vec_each(function, &model->functions) {
        target = opset_needed((*function)->body, target);
        model_require_ir(model, (*function)->defaults.count ? IR_WITH_DEFAULTS : IR_WITH_FUNCTIONS);
    }
    // Without a standard node there is nothing to convert to, and past the table nothing to convert by.
    if (!target || target > NEWEST_OPSET)
        return true;
    if (target > own)
        model_require_ir(model, opset_ir_version(target));
    if (!convert_root(model->graph, &model->imports, target, error))
        return false;
    vec_each(place, &model->functions) {
        Function *function = *place;
        int opset = imports_version(&function->imports, "");
        if (opset > NEWEST_OPSET)
            continue;
        // A function that was already behind its model may stay there.
        bool may_stay = opset < target && target == own && opset_needed(function->body, opset) == opset;
        if (may_stay && !opset_within_reach(function->body, target))
            continue;
        if (!convert_root(function->body, &function->imports, target, error))
            return false;
    }
    return true;
}
