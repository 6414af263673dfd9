// --show: each graph, or the part of it around some values, as a `test` block. What is left out, or cannot be
// said in the language, becomes a comment, and what it makes becomes an input.
#include <inttypes.h>

#include "show/region.h"

enum { DEFAULT_RADIUS = 3, MOST_READERS = 8 };

// ---- Which nodes

typedef struct {
    Viewer *viewer;
    uint32_t chosen; // a mark
    NodeList nodes;
} Reach;

static void reach_node(Reach *reach, Node *node, const Graph *graph) {
    if (!node || node->graph != graph || node->op == OP_RETURN || node->mark == reach->chosen)
        return;
    node->mark = reach->chosen;
    vec_push(reach->viewer->arena, &reach->nodes, node);
}

// A mask that every layer reads would otherwise bring them all in.
static void reach_readers(Reach *reach, const Value *value) {
    int readers = 0;
    for (const Use *use = value ? value->uses : NULL; use && readers++ < MOST_READERS; use = use->next)
        reach_node(reach, use->node, value->producer ? value->graph : use->node->graph);
}

static void spread(Reach *reach, int steps, bool upwards) {
    for (size_t next = 0, end = reach->nodes.count; steps-- && next < end; end = reach->nodes.count)
        for (; next < end; next++) {
            Node *node = reach->nodes.items[next];
            for (int i = 0; upwards && i < node->input_count; i++)
                reach_node(reach, node_input(node, i) ? node_input(node, i)->producer : NULL, node->graph);
            for (int i = 0; !upwards && i < node->output_count; i++)
                reach_readers(reach, node->outputs[i]);
        }
}

// Returns the mark of the nodes within so many steps above or below the values.
static uint32_t mark_around(Viewer *viewer, const ValueList *values) {
    int radius = viewer->view->radius ? viewer->view->radius : DEFAULT_RADIUS;
    NodeList found = {0};
    for (int upwards = 0; upwards < 2; upwards++) {
        Reach reach = {.viewer = viewer, .chosen = model_new_mark(viewer->model)};
        vec_each(value, values)
            if (upwards)
                reach_node(&reach, (*value)->producer, (*value)->graph);
            else
                reach_readers(&reach, *value);
        spread(&reach, radius - 1, upwards);
        vec_each(node, &reach.nodes)
            vec_push(viewer->arena, &found, *node);
    }
    uint32_t chosen = model_new_mark(viewer->model);
    vec_each(node, &found)
        (*node)->mark = chosen;
    return chosen;
}

// ---- One block

typedef struct {
    Viewer *viewer;
    Text *text;
    NodeList said;
    Names comments; // before each of those nodes, and after the last
    Region *region;
    Sample sample;
    bool is_test;  // its sizes are chosen so that it runs
    bool is_fixed; // and are all written as numbers
} Block;

static const char *type_comment(Viewer *viewer, Value *value) {
    return text_printable(viewer->arena, type_text(viewer->model, viewer->arena, type_of(value)));
}

// The model's own name, where ours is another.
static const char *name_comment(Viewer *viewer, const Value *value) {
    bool differs = value->name && !text_equal(value->name, value_name(viewer, value));
    return differs ? text_printable(viewer->arena, text_quoted(viewer->arena, value->name)) : NULL;
}

// On every line of a whole graph, the model's names would bury the maths.
static void add_results_comment(const Block *block, Text *text, const Node *node) {
    Viewer *viewer = block->viewer;
    const char *joint = "  // ";
    const char *name = block->is_test && node_output(node, 0) ? name_comment(viewer, node->outputs[0]) : NULL;
    for (int i = 0; i < node->output_count; i++)
        if (node->outputs[i] && node->outputs[i]->uses) {
            text_add(text, "%s%s", joint, type_comment(viewer, node->outputs[i]));
            joint = ", ";
        }
    text_add(text, "%s%s\n", name ? " " : "", name ? name : "");
}

static void take_node(Block *block, Text *comment, Node *node) {
    Viewer *viewer = block->viewer;
    if (why_unsayable(viewer, node)) {
        text_add(comment, "  // let %s;", node_text(viewer, node));
        add_results_comment(block, comment, node);
        return;
    }
    vec_push(viewer->arena, &block->said, node);
    vec_push(viewer->arena, &block->comments, text_string(comment));
    *comment = (Text){.arena = viewer->arena};
}

static void take_nodes(Block *block, NodeList nodes) {
    Layers layers = block->is_test ? (Layers){0} : find_layers(block->viewer, &nodes);
    Text comment = {.arena = block->viewer->arena};
    size_t place = 0;
    vec_each(layer, &layers) {
        while (place < layer->first)
            take_node(block, &comment, nodes.items[place++]);
        text_add(&comment, "%s  // A layer of %zu node%s, %zu times:\n", place && !comment.length ? "\n" : "",
                 layer->length, layer->length == 1 ? "" : "s", layer->count);
        while (place < layer->first + layer->length)
            take_node(block, &comment, nodes.items[place++]);
        text_add(&comment, "  // The layer ends here, and its copies are left out.\n\n");
        place += layer->length * (layer->count - 1);
    }
    while (place < nodes.count)
        take_node(block, &comment, nodes.items[place++]);
    vec_push(block->viewer->arena, &block->comments, text_string(&comment));
}

// Adds to `options` the size that a test feeds for each name.
static const char *input_text(Block *block, const Wire *input, Text *options) {
    Viewer *viewer = block->viewer;
    Type type = sample_type(&block->sample, input);
    bool is_constant =
        input->value->constant || (block->is_fixed && sample_contents(&block->sample, input->value));
    Text text = {.arena = viewer->arena};
    text_add(&text, "%s: %s%s[", input->name, is_constant ? "const " : "", elem_name(type.elem));
    for (int i = 0; i < type.rank; i++) {
        const char *size = arena_printf(viewer->arena, "%" PRId64, sample_size(&block->sample, type.dims[i]));
        const char *name = block->is_fixed || dim_static(viewer->model, type.dims[i], &(int64_t){0})
                               ? NULL
                               : size_name(viewer, type.dims[i]);
        text_add(&text, "%s%s", i ? "," : "", name ? name : size);
        if (name && block->is_test &&
            !strstr(text_string(options), arena_printf(viewer->arena, " %s=", name)))
            text_add(options, "%s %s=%s", options->length ? "," : " with", name, size);
    }
    bool states_data = block->is_test || input->value->constant;
    text_add(&text, "]%s", states_data ? sample_data(&block->sample, input) : "");
    return text.chars;
}

// Its true type, where the declaration cannot show that.
static const char *input_comment(Block *block, const Wire *input) {
    Viewer *viewer = block->viewer;
    const Type *type = type_of(input->value);
    bool is_shown = type->elem && type->rank != RANK_UNKNOWN;
    int64_t size;
    for (int i = 0; i < type->rank; i++)
        is_shown &= dim_static(viewer->model, type->dims[i], &size)
                        ? sample_size(&block->sample, type->dims[i]) == size
                        : !block->is_fixed && dim_name(viewer->model, type->dims[i]);
    const char *name = name_comment(viewer, input->value);
    return is_shown ? name
                    : arena_printf(viewer->arena, "%s%s%s", type_comment(viewer, input->value),
                                   name ? " " : "", name ? name : "");
}

static void add_inputs(Block *block, const char *title) {
    Arena *arena = block->viewer->arena;
    Names inputs = {0}, comments = {0};
    Text options = {.arena = arena};
    if (only_opset(block->region))
        text_add(&options, " with opset=%d", only_opset(block->region));
    vec_each(input, &block->region->inputs) {
        vec_push(arena, &inputs, input_text(block, *input, &options));
        vec_push(arena, &comments, input_comment(block, *input));
    }
    add_heading(block->text, arena_printf(arena, "test \"%s\" ", title), &inputs, comments.items,
                arena_printf(arena, "%s {", text_string(&options)));
}

static void add_body(Block *block) {
    const Region *region = block->region;
    const char **formulas = spell_lines(region, &block->sample, INLINE_MATHS);
    for (size_t i = 0; i < region->lines.count; i++) {
        const Line *line = &region->lines.items[i];
        text_add(block->text, "%s", block->comments.items[i]);
        if (!formulas[i])
            continue;
        text_add(block->text, "  let %s = %s;", results_text(block->viewer->arena, line), formulas[i]);
        add_results_comment(block, block->text, line->node);
    }
    text_add(block->text, "%s", vec_last(&block->comments));
    vec_each(output, &region->outputs)
        text_add(block->text, "%s%s", output == region->outputs.items ? "  return " : ", ", (*output)->name);
    text_add(block->text, ";\n  expect rewritten;\n}\n");
}

// A test's named sizes know nothing of each other. Where the model's do, or an operator has limits to prove,
// only numbers let a test prove as much as the model.
static bool needs_fixed_sizes(const Region *region) {
    Model *model = region->viewer->model;
    bool needs = false;
    vec_each(line, &region->lines)
        needs |= line->node->op >= OP_STANDARD_COUNT;
    vec_each(input, &region->inputs) {
        const Type *type = type_of((*input)->value);
        needs |= type->elements && !(*input)->value->constant;
        for (int i = 0; i < type->rank; i++)
            needs |= !dim_static(model, type->dims[i], &(int64_t){0}) && !dim_name(model, type->dims[i]);
    }
    return needs;
}

static void choose_sample(Block *block) {
    block->sample = (Sample){.region = block->region};
    block->is_fixed = block->is_test && needs_fixed_sizes(block->region);
    if (block->is_test && !find_sample(block->region, FOR_LISTING, &block->sample))
        text_add(block->text, "// No sizes and data were found on which this runs as a test.\n");
    else if (block->sample.shrunk.count)
        text_add(block->text,
                 "// The sizes are made smaller, to suit a test. The comments have the true ones.\n");
}

static void add_block(Block *block, NodeList nodes, const char *title, const ValueList *centres) {
    Viewer *viewer = block->viewer;
    take_nodes(block, nodes);
    text_add(block->text, "\n");
    if (!block->said.count) {
        text_add(block->text, "// In %s:\n%s", title, vec_last(&block->comments));
        return;
    }
    block->region = region_of(viewer, &block->said, fits_as_literal);
    vec_each(wire, &block->region->wires)
        vec_each(centre, centres)
            (*wire)->stays_named |= (*wire)->value == *centre;
    choose_sample(block);
    add_inputs(block, title);
    add_body(block);
}

// ---- All graphs

static const char *title_of(Viewer *viewer, const Graph *graph, const ValueList *centres) {
    vec_each(centre, centres)
        if ((*centre)->graph == graph)
            return arena_printf(viewer->arena, "around %s", value_name(viewer, *centre));
    const Node *owner = graph->owner;
    if (!owner)
        return "the main graph";
    const char *role = "subgraph";
    for (int i = 0; owner->schema && i < owner->attr_count; i++)
        if (owner->attrs[i].kind == ATTR_GRAPH && owner->attrs[i].graph == graph)
            role = owner->attrs[i].name;
    return arena_printf(viewer->arena, "the %s of %s", role,
                        node_output(owner, 0) ? value_name(viewer, owner->outputs[0]) : "a node");
}

const char *list_graph(Viewer *viewer) {
    ValueList centres = {0};
    if (!find_values(viewer, "around", &viewer->view->around, &centres))
        return NULL;
    uint32_t chosen = centres.count ? mark_around(viewer, &centres) : 0;
    Text text = {.arena = viewer->arena};
    text_add(&text, "// The graph %s, at opset %d.\n", view_moment(viewer),
             imports_version(&viewer->model->imports, ""));
    vec_each(graph, &viewer->graphs) {
        NodeList nodes = {0};
        for_each_node(node, *graph)
            if (!chosen || node->mark == chosen)
                vec_push(viewer->arena, &nodes, node);
        if (nodes.count)
            add_block(&(Block){.viewer = viewer, .text = &text, .is_test = chosen}, nodes,
                      title_of(viewer, *graph, &centres), &centres);
    }
    return text.chars;
}
