// --draft: the nodes on the ways from some values to others.
#include "graph/attr.h"
#include "show/region.h"

enum { MOST_DRAFTED = 100 }; // nodes

static bool is_among(const ValueList *values, const Value *value) {
    vec_each(each, values)
        if (*each == value)
            return true;
    return false;
}

static bool reads_from(const Node *node, const ValueList *starts, uint32_t mark) {
    for (int i = 0; i < node->input_count; i++) {
        const Value *value = node_input(node, i);
        if (value && (is_among(starts, value) || (value->producer && value->producer->mark == mark)))
            return true;
    }
    Graph *inner;
    for (int i = 0; (inner = node_subgraph(node, i)); i++) {
        for_each_node(each, inner)
            if (reads_from(each, starts, mark))
                return true;
        if (reads_from(inner->sink, starts, mark))
            return true;
    }
    return false;
}

// Gives a new mark to the nodes of `graph` that depend on any of the values.
static uint32_t mark_below(Graph *graph, const ValueList *values) {
    uint32_t below = model_new_mark(graph->model);
    for_each_node(node, graph)
        if (reads_from(node, values, below))
            node->mark = below;
    return below;
}

static NodeList nodes_between(Viewer *viewer, const ValueList *starts, const ValueList *ends) {
    Graph *graph = ends->items[0]->graph;
    uint32_t below = mark_below(graph, starts), between = model_new_mark(viewer->model);
    ValueList pending = {0};
    vec_each(end, ends)
        vec_push(viewer->arena, &pending, *end);
    while (pending.count) {
        Value *value = vec_pop(&pending);
        Node *node = value && !is_among(starts, value) ? value->producer : NULL;
        if (!node || node->mark != below)
            continue;
        node->mark = between;
        for (int i = 0; i < node->input_count; i++)
            vec_push(viewer->arena, &pending, node_input(node, i));
    }
    NodeList nodes = {0};
    for_each_node(node, graph)
        if (node->mark == between)
            vec_push(viewer->arena, &nodes, node);
    return nodes;
}

static bool has_value(const Wires *wires, const Value *value) {
    vec_each(wire, wires)
        if ((*wire)->value == value)
            return true;
    return false;
}

static bool check_nodes(Viewer *viewer, const NodeList *nodes) {
    if (nodes->count > MOST_DRAFTED)
        return fail(viewer->error, "--draft: %zu nodes lie between these values, and a draft has at most %d",
                    nodes->count, MOST_DRAFTED);
    vec_each(node, nodes) {
        const char *cause = why_unsayable(viewer, *node);
        if (!cause && !node_is_pure(*node))
            cause = "it may give another result each time";
        if (cause)
            return fail(viewer->error, "--draft: a rule cannot match and repeat the node %s: %s",
                        node_text(viewer, *node), cause);
    }
    return nodes->count || fail(viewer->error, "--draft: no value of --to is computed from one of --from");
}

// One node takes the place of all, so none of its operands may depend on what it makes.
static bool check_wires(Viewer *viewer, const Region *region, const ValueList *ends) {
    ValueList made = {0};
    vec_each(output, &region->outputs)
        vec_push(viewer->arena, &made, (*output)->value);
    uint32_t below = mark_below(region->lines.items[0].node->graph, &made);
    vec_each(each, &region->wires) {
        Value *value = (*each)->value;
        if (!type_of(value)->elem)
            return fail(viewer->error, "--draft: the type of '%s' is not known", value_name(viewer, value));
        if (!(*each)->maker && value->producer && value->producer->mark == below)
            return fail(viewer->error,
                        "--draft: it cannot start at '%s', which is computed from a part of it",
                        value_name(viewer, value));
    }
    vec_each(end, ends)
        if (!has_value(&region->wires, *end) || has_value(&region->inputs, *end))
            return fail(viewer->error, "--draft: '%s' is not computed from a value of --from",
                        value_name(viewer, *end));
    return region->inputs.count <= MAX_OPERANDS ||
           fail(viewer->error, "--draft: the operator would have %zu operands, and may have %d",
                region->inputs.count, MAX_OPERANDS);
}

// Whether no node but the last ends the region.
static bool has_one_root(const Region *region) {
    for (const Line *line = region->lines.items; line < &vec_last(&region->lines); line++) {
        bool is_read = false;
        for (int i = 0; i < line->node->output_count; i++)
            is_read |= line->results[i] && line->results[i]->readers;
        if (!is_read)
            return false;
    }
    return true;
}

// All sites of the region's pattern, with the region's own first. It is the only one if the search does not
// find it, which happens where it overlaps a later site.
static Sites with_repeats(Viewer *viewer, const Region *region, const NodeList *nodes) {
    if (!has_one_root(region))
        return region->sites;
    Sites sites = find_repeats(viewer, nodes, model_new_mark(viewer->model));
    vec_each(site, &sites)
        if (!memcmp(site->nodes, nodes->items, nodes->count * sizeof(Node *))) {
            *site = sites.items[0];
            sites.items[0] = region->sites.items[0];
            return sites;
        }
    return region->sites;
}

const char *draft_between(Viewer *viewer) {
    ValueList starts = {0}, ends = {0};
    if (!find_values(viewer, "from", &viewer->view->from, &starts) ||
        !find_values(viewer, "to", &viewer->view->to, &ends) || !ends.count)
        return NULL;
    NodeList nodes = nodes_between(viewer, &starts, &ends);
    if (!check_nodes(viewer, &nodes))
        return NULL;
    Region *region = region_of(viewer, &nodes, is_draft_literal);
    if (!check_wires(viewer, region, &ends))
        return NULL;
    Sites sites = with_repeats(viewer, region, &nodes);
    Draft *draft = draft_new(viewer, nodes.count, sites);
    draft->comment = arena_printf(
        viewer->arena, "%zu node%s%s.", nodes.count, nodes.count == 1 ? "" : "s",
        sites.count > 1 ? arena_printf(viewer->arena, ", which the model has %zu times", sites.count) : "");
    Text text = {.arena = viewer->arena};
    add_drafts(viewer, &text, &draft, 1);
    return text.chars;
}
