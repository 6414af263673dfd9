// Joins a set of nodes into lines and wires.
#include "show/region.h"

Value *wire_at(const Region *region, const Wire *wire, const Site *site) {
    return wire->maker ? site->nodes[wire->maker - region->lines.items]->outputs[wire->place]
                       : site->operands[wire->place];
}

typedef struct {
    Region *region;
    LiteralTest is_literal;
    Map made;   // wires, by their value
    Map inputs; // by their value at each site
} Joiner;

static Wire *add_wire(Region *region, Wire contents) {
    Wire *wire = arena_copy(region->viewer->arena, &contents, 1, sizeof contents);
    wire->name = value_name(region->viewer, wire->value);
    vec_push(region->viewer->arena, &region->wires, wire);
    return wire;
}

static bool is_same_everywhere(const Sites *sites, int place) {
    const Tensor *first = sites->items[0].operands[place]->constant;
    vec_each(site, sites)
        if (!site->operands[place]->constant || !tensor_equal(site->operands[place]->constant, first))
            return false;
    return true;
}

static Wire *input_at(Joiner *joiner, int place) {
    Region *region = joiner->region;
    Arena *arena = region->viewer->arena;
    Value **values = NEW_ARRAY(arena, Value *, region->sites.count);
    for (size_t i = 0; i < region->sites.count; i++)
        values[i] = region->sites.items[i].operands[place];
    void **known = map_put(&joiner->inputs, values, region->sites.count * sizeof(Value *));
    if (!*known) {
        *known = add_wire(region, (Wire){.value = values[0], .place = place});
        vec_push(arena, &region->inputs, *known);
    }
    return *known;
}

static void join_operands(Joiner *joiner, Line *line) {
    const Node *node = line->node;
    line->operands = NEW_ARRAY(joiner->made.arena, Wire *, (size_t)node->input_count);
    for (int i = 0, place = line->first_operand; i < node->input_count; i++, place++) {
        Value *value = node_input(node, i);
        if (!value || (joiner->is_literal(node, i) && is_same_everywhere(&joiner->region->sites, place)))
            continue;
        Wire *made = map_get(&joiner->made, &value, sizeof(Value *));
        line->operands[i] = made ? made : input_at(joiner, place);
        line->operands[i]->readers++;
    }
}

static void join_results(Joiner *joiner, Line *line) {
    const Node *node = line->node;
    line->results = NEW_ARRAY(joiner->made.arena, Wire *, (size_t)node->output_count);
    for (int i = 0; i < node->output_count; i++) {
        Value *value = node->outputs[i];
        if (!value || (!value->uses && (i || node_is_used(node))))
            continue;
        line->results[i] = add_wire(joiner->region, (Wire){.value = value, .maker = line, .place = i});
        *map_put(&joiner->made, &node->outputs[i], sizeof(Value *)) = line->results[i];
    }
}

static bool has_other_readers(const Wire *wire) {
    int readers = 0;
    for (const Use *use = wire->value->uses; use && readers <= wire->readers; use = use->next)
        readers++;
    return readers > wire->readers || !readers;
}

Region *region_new(Viewer *viewer, size_t count, Sites sites, LiteralTest is_literal) {
    Arena *arena = viewer->arena;
    Region *region = NEW(arena, Region);
    *region =
        (Region){.viewer = viewer, .lines = {NEW_ARRAY(arena, Line, count), count, count}, .sites = sites};
    Joiner joiner = {.region = region, .is_literal = is_literal, .made.arena = arena, .inputs.arena = arena};
    int operands = 0;
    vec_each(line, &region->lines) {
        *line = (Line){.node = sites.items[0].nodes[line - region->lines.items], .first_operand = operands};
        join_operands(&joiner, line);
        join_results(&joiner, line);
        operands += line->node->input_count;
    }
    vec_each(wire, &region->wires) {
        (*wire)->is_output = (*wire)->maker && has_other_readers(*wire);
        if ((*wire)->is_output)
            vec_push(arena, &region->outputs, *wire);
    }
    return region;
}

Region *region_of(Viewer *viewer, const NodeList *nodes, LiteralTest is_literal) {
    ValueList operands = {0};
    vec_each(node, nodes)
        for (int i = 0; i < (*node)->input_count; i++)
            vec_push(viewer->arena, &operands, node_input(*node, i));
    Sites sites = {0};
    vec_push(viewer->arena, &sites, (Site){nodes->items, operands.items});
    return region_new(viewer, nodes->count, sites, is_literal);
}
