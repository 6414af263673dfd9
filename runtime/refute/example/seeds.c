// Reads the graphs of a rule's tests as examples.
#include "refute/example/example.h"
#include "support/text.h"

static bool fits_example(const Subject *subject) {
    for_each_node(node, subject->model->graph) {
        for (int i = 0; i < node->input_count; i++) {
            const Value *value = node_input(node, i);
            if (value && !value->producer &&
                (value->constant ? value->constant->rank : value->declared->rank) > MAX_AXES)
                return false;
        }
    }
    return true;
}

Seeds find_seeds(Arena *arena, const Brief *brief) {
    static const int OPSETS[] = {18, HIGHEST_TEST_OPSET, 13};
    const RuleSet *rules = brief->rules;
    Seeds seeds = {0};
    for (int i = 0; i < rules->test_count; i++) {
        const RuleTest *test = rules->tests[i];
        bool is_own = test->rule && text_equal(test->rule, searched_rule(brief)->rule->name);
        for (size_t j = 0; is_own && j < (test->opset ? 1 : COUNT_OF(OPSETS)); j++) {
            Setting setting = {rules, test, test->opset ? test->opset : OPSETS[j],
                               target_named(rules, test->target)};
            Subject *subject = subject_build(arena, setting, &(Error){.arena = arena});
            if (subject && fits_example(subject) &&
                (setting.opset == HIGHEST_TEST_OPSET || test->opset ||
                 !subject_outgrows_opset(subject, setting)))
                vec_push(arena, &seeds, (Seed){test, subject, setting.opset});
        }
    }
    return seeds;
}

static Item list_item(Arena *arena, size_t count, const int64_t *ints, const float *floats,
                      const Tensor *tensor) {
    Item *items = NEW_ARRAY(arena, Item, count);
    for (size_t i = 0; i < count; i++)
        items[i] = floats ? REAL(floats[i]) : INTEGER(tensor ? tensor_int(tensor, i) : ints[i]);
    return list_literal(items, (int)count);
}

static Operand operand_of_attr(Example *example, const Attr *attr) {
    Operand operand = {.label = attr->name};
    if (attr->kind == ATTR_TENSOR)
        operand.wire = add_constant(example, attr->name, attr->tensor);
    else if (attr->kind == ATTR_INTS || attr->kind == ATTR_FLOATS)
        operand.literal = list_item(example->arena, attr->count, attr->ints,
                                    attr->kind == ATTR_FLOATS ? attr->floats : NULL, NULL);
    else if (attr->kind == ATTR_STRING)
        operand.literal = TEXT(attr->s);
    else
        operand.literal = attr->kind == ATTR_FLOAT ? REAL(attr->f)
                          : names_elem(attr->name) ? ELEM(attr->i)
                                                   : INTEGER(attr->i);
    return operand;
}

// A list such as `axes` is given by name, so that the graph can be built at other opsets too.
static bool is_list_operand(const Node *node, int index) {
    const Value *value = node_input(node, index);
    const OperandSchema *operand = schema_input(node->schema, index);
    return index && value && value->constant && !value->name && value->constant->rank == 1 &&
           value->constant->elem == ELEM_INT64 && !(operand->types & ELEM_BIT(ELEM_FLOAT)) &&
           !text_equal(operand->name, "indices");
}

static Wire *wire_of(Example *example, Map *wires, Value *value) {
    if (!value)
        return NULL;
    void **place = map_put(wires, arena_copy(example->arena, &value, 1, sizeof(Value *)), sizeof(Value *));
    if (!*place)
        *place = value->constant ? add_constant(example, "c", value->constant) : NEW(example->arena, Wire);
    return *place;
}

static void add_node(Example *example, Map *wires, const Node *node) {
    Operation *operation = insert_operation(example, example->operations.count, node->op);
    int positional = node->input_count;
    while (positional && (!node_input(node, positional - 1) || is_list_operand(node, positional - 1)))
        positional--;
    for (int i = 0; i < node->input_count; i++) {
        const Value *value = node_input(node, i);
        if (i < positional)
            add_operand(example, operation, (Operand){.wire = wire_of(example, wires, node_input(node, i))});
        else if (value)
            add_operand(example, operation,
                        (Operand){.label = schema_input(node->schema, i)->name,
                                  .literal = list_item(example->arena, value->constant->count, NULL, NULL,
                                                       value->constant)});
    }
    for (int i = 0; i < node->attr_count; i++)
        if (!text_equal(node->attrs[i].name, "num_outputs"))
            add_operand(example, operation, operand_of_attr(example, &node->attrs[i]));
    operation->outputs.count = 0;
    for (int i = 0; i < node->output_count; i++) {
        Wire *wire = wire_of(example, wires, node->outputs[i]);
        if (wire)
            wire->maker = operation;
        vec_push(example->arena, &operation->outputs, wire);
    }
    if (node->op < OP_STANDARD_COUNT && node->opset > example->opset)
        example->opset = node->opset;
}

// Sizes of one name are a group, and so are fixed sizes that are equal.
static void add_input(Example *example, Map *wires, const Seed *seed, int index, Chooser *chooser) {
    static const int64_t SIZES[] = {1, 2, 2, 3, 3, 4, 5};
    const TestInput *input = &seed->test->inputs[index];
    const Tensor *first = input_tensor(example->arena, seed->test, index, 0);
    if (input->rank > MAX_AXES)
        return;
    Wire *wire = add_source(example, input->name, input->elem, input->rank, first->dims);
    choose_at(chooser, AT_SEED, 0);
    bool resized = choose(chooser, 3) && !input->constant && !input->data, redrawn = choose(chooser, 2);
    for (int i = 0; i < input->rank; i++) {
        wire->symbolic[i] = input->dims[i].kind == ITEM_TEXT;
        uint64_t name =
            wire->symbolic[i] ? hash_bytes(input->dims[i].text, strlen(input->dims[i].text), 0) : 0;
        wire->groups[i] =
            -1 - (int)(wire->symbolic[i] ? MAX_SIZE + 1 + name % (1 << 28) : (uint64_t)wire->dims[i]);
        choose_at(chooser, AT_SEED, name);
        wire->dims[i] = wire->symbolic[i] && resized ? CHOOSE_FROM(chooser, SIZES) : wire->dims[i];
    }
    wire->constant = input->constant;
    wire->low = input->low;
    wire->high = input->low < input->high || elem_is_float(input->elem) ? input->high : 2;
    wire->contents = input->data                  ? CONTENTS_GIVEN
                     : elem_is_float(input->elem) ? CONTENTS_FREE
                                                  : CONTENTS_IN_RANGE;
    wire->data = input->data || (input->constant && !redrawn) ? first : NULL;
    *map_put(wires, &seed->subject->inputs[index], sizeof(Value *)) = wire;
}

Example *example_of_seed(Arena *arena, const Seed *seed, Chooser *chooser) {
    Example *example = NEW(arena, Example);
    *example = (Example){.arena = arena, .opset = seed->opset};
    Map wires = {.arena = arena};
    Graph *graph = seed->subject->model->graph;
    for (int i = 0; i < seed->test->input_count; i++)
        add_input(example, &wires, seed, i, chooser);
    for_each_node(node, graph)
        add_node(example, &wires, node);
    for (int i = 0; i < graph->sink->input_count; i++)
        vec_push(arena, &example->outputs, wire_of(example, &wires, node_input(graph->sink, i)));
    return example;
}
