// Decides which bodies one function can serve, and finds the features that tell their calls apart.
#include <float.h>

#include "graph/attr.h"
#include "match/functions/formulas.h"
#include "match/functions/variants.h"

enum { MAX_VARIANTS = 16, MAX_CASES = 64, OPSET_WITH_EQUAL_STRINGS = 19 };

Attr absent_attr(const AttrSchema *schema) {
    static const int64_t ZERO[] = {0};
    if (is_list_attr(schema))
        return (Attr){.name = schema->name, .kind = schema->kind, .count = 1, .ints = ZERO};
    return schema->kind == ATTR_INT     ? attr_of_int(schema->name, INT32_MIN)
           : schema->kind == ATTR_FLOAT ? attr_of_float(schema->name, -FLT_MIN)
                                        : attr_of_string(schema->name, "absent");
}

static Item attr_value(Model *model, const Node *call, const AttrSchema *schema) {
    Attr absent = absent_attr(schema);
    if (schema->kind == ATTR_INT)
        return INTEGER(node_int(call, schema->name, absent.i));
    if (schema->kind == ATTR_FLOAT) {
        double real = node_float(call, schema->name, absent.f);
        return isnan(real) ? UNKNOWN : REAL(real);
    }
    bool comparable = schema->kind == ATTR_STRING && model_opset(model) >= OPSET_WITH_EQUAL_STRINGS;
    return comparable ? TEXT(node_string(call, schema->name, absent.s)) : UNKNOWN;
}

Item feature_value(Model *model, const Node *call, Feature feature) {
    if (feature.attr)
        return attr_value(model, call, feature.attr);
    Value *input = node_input(call, feature.input);
    int rank = input ? type_of(input)->rank : RANK_UNKNOWN;
    if (rank == RANK_UNKNOWN || feature.is_rank)
        return rank == RANK_UNKNOWN ? UNKNOWN : INTEGER(rank);
    int64_t size;
    bool known =
        rank + feature.axis >= 0 && dim_static(model, type_of(input)->dims[rank + feature.axis], &size);
    return known ? INTEGER(size) : UNKNOWN;
}

static bool agree_in(Model *model, const Node *a, const Node *b, Feature feature) {
    Item x = feature_value(model, a, feature), y = feature_value(model, b, feature);
    return x.kind == y.kind && (x.kind == ITEM_TEXT   ? text_equal(x.text, y.text)
                                : x.kind == ITEM_REAL ? x.real == y.real
                                                      : x.integer == y.integer);
}

static bool is_known_in_all(Model *model, const Selection *selection, Feature feature) {
    vec_each(variant, &selection->variants)
        vec_each(call, &(*variant)->calls)
            if (feature_value(model, *call, feature).kind == ITEM_UNKNOWN)
                return false;
    return true;
}

static bool add_if_it_parts(Model *model, Selection *selection, const Node *a, const Node *b,
                            Feature feature) {
    if (agree_in(model, a, b, feature) || !is_known_in_all(model, selection, feature))
        return false;
    vec_push(model->arena, &selection->features, feature);
    return true;
}

// What a body's structure is likeliest to depend on is tried first.
static bool tell_apart(Model *model, Selection *selection, const Node *a, const Node *b) {
    static const AttrKind KINDS[] = {ATTR_INT, ATTR_STRING, ATTR_FLOAT};
    for (size_t k = 0; k < COUNT_OF(KINDS); k++)
        for (const AttrSchema *attr = a->schema->attrs;
             attr && attr < a->schema->attrs + a->schema->attr_count; attr++)
            if (attr->kind == KINDS[k] && add_if_it_parts(model, selection, a, b, (Feature){.attr = attr}))
                return true;
    for (int axis = 0; axis >= -MAX_RANK; axis--)
        for (int i = 0; i < a->input_count; i++)
            if (add_if_it_parts(model, selection, a, b, (Feature){NULL, i, axis, axis == 0}))
                return true;
    return false;
}

static const struct Case *case_of(Model *model, const Selection *selection, const Node *call) {
    vec_each(each, &selection->cases) {
        bool agrees = true;
        vec_each(feature, &selection->features)
            agrees = agrees && agree_in(model, each->call, call, *feature);
        if (agrees)
            return each;
    }
    return NULL;
}

// Starts again, with one more feature, whenever calls of two variants fall into one case.
static bool find_cases(Model *model, Selection *selection) {
    selection->cases.count = 0;
    vec_each(variant, &selection->variants)
        vec_each(call, &(*variant)->calls) {
            const struct Case *known = case_of(model, selection, *call);
            if (known && known->variant != *variant)
                return tell_apart(model, selection, known->call, *call) && find_cases(model, selection);
            if (!known && selection->cases.count == MAX_CASES)
                return false;
            if (!known)
                vec_push(model->arena, &selection->cases, (struct Case){*call, *variant});
        }
    return true;
}

static ElemType elem_at(const Node *node, int index) {
    return node_input(node, index) ? type_of(node_input(node, index))->elem : ELEM_COUNT;
}

// A branch that is not taken must still find its inputs, and have the right types.
static bool has_interface_of(const Variant *variant, const Variant *first) {
    const Node *ours = variant->body->sink, *theirs = first->body->sink;
    bool same =
        variant->body->inputs.count == first->body->inputs.count && ours->input_count == theirs->input_count;
    for (int i = 0; same && i < ours->input_count; i++)
        same = elem_at(ours, i) == elem_at(theirs, i);
    vec_each(call, &variant->calls)
        for (int i = 0; same && i < (int)first->body->inputs.count; i++)
            same = elem_at(*call, i) == elem_at(first->calls.items[0], i);
    return same;
}

unsigned uses_of_attr(const Graph *body, const char *name) {
    unsigned uses = 0;
    for_each_node(node, body) {
        for (int i = 0; i < node->attr_count; i++)
            if (node->attrs[i].reference && text_equal(node->attrs[i].reference, name))
                uses |= node->op == OP_Constant ? ATTR_IS_READ : ATTR_IS_PASSED_ON;
        Graph *inner;
        for (int i = 0; (inner = node_subgraph(node, i)); i++)
            uses |= uses_of_attr(inner, name);
    }
    return uses;
}

// A Constant needs a stand-in for a list that some call lacks, and that must not reach another node.
static bool would_pass_stand_in(const Selection *selection) {
    const OpSchema *schema = selection->variants.items[0]->calls.items[0]->schema;
    for (int i = 0; i < schema->attr_count; i++) {
        unsigned uses = 0;
        bool lacking = false;
        vec_each(variant, &selection->variants) {
            uses |= uses_of_attr((*variant)->body, schema->attrs[i].name);
            vec_each(call, &(*variant)->calls)
                lacking |= !node_attr(*call, schema->attrs[i].name);
        }
        if (is_list_attr(&schema->attrs[i]) && lacking && uses == (ATTR_IS_READ | ATTR_IS_PASSED_ON))
            return true;
    }
    return false;
}

bool selection_add(Model *model, Selection *selection, Variant *variant) {
    Selection wider = {.call_count = selection->call_count + variant->calls.count};
    vec_each(known, &selection->variants)
        vec_push(model->arena, &wider.variants, *known);
    vec_push(model->arena, &wider.variants, variant);
    const Variant *first = wider.variants.items[0];
    if (variant != first && (wider.variants.count > MAX_VARIANTS || model_opset(model) < OPSET_FOR_FORMULAS ||
                             !has_interface_of(first, first) || !has_interface_of(variant, first) ||
                             would_pass_stand_in(&wider) || !find_cases(model, &wider)))
        return false;
    *selection = wider;
    return true;
}
