// Walking from values to the nodes that make them, and on to their operands and readers.
#include "graph/attr.h"
#include "match/state.h"
#include "ops/traits.h"

bool is_among(OpId op, const OpId *ops) {
    while (*ops && *ops != op)
        ops++;
    return *ops;
}

static const char *ops_text(State *state, const OpId *ops) {
    Text text = {.arena = state->scratch};
    for (; *ops; ops++)
        text_add(&text, "%s%s", text.length ? " or " : "", model_operator_by_id(state->model, *ops)->name);
    return text_string(&text);
}

static bool outputs_are_listed(const Node *node, const Value *value, int outputs) {
    if (!outputs)
        return true;
    if (outputs == 1 && node->outputs[0] != value)
        return false;
    // The count says into how many parts a Split cuts, and whether an old BatchNormalization is training.
    const OpSchema *schema = node->schema;
    bool count_matters = schema->outputs[schema->output_count - 1].arity == OPERAND_VARIADIC ||
                         node->op == OP_BatchNormalization;
    return !count_matters || node->output_count == outputs;
}

bool lowers_all_parts(const State *state, const Node *node) {
    return state->manner.lowering && node == state->root && node->op == OP_Split;
}

bool node_flattens_axes(const Node *node) {
    if ((node->op != OP_Softmax && node->op != OP_LogSoftmax && node->op != OP_Hardmax) ||
        node->schema->since >= 13)
        return false;
    int64_t axis = node_int(node, "axis", 1);
    return axis != -1 && (axis < 0 || axis != type_of(node_input(node, 0))->rank - 1);
}

bool has_old_meaning(State *state, Node *node) {
    return node_flattens_axes(node) && state->rule && !state->rule->rule->reads_version &&
           !state->manner.lowering;
}

bool match_producer(Match *m, int slot, Item value, const OpId *ops, int outputs, bool shared) {
    State *state = state_of(m);
    Node *node = value.kind == ITEM_VALUE ? value.value->producer : NULL;
    if (!node || !is_among(node->op, ops))
        return MISS(state, "structure", "expected %s, found %s", ops_text(state, ops),
                    item_text(state, node ? item_of_node(node) : value));
    if (node->graph != state->root->graph)
        return MISS(state, "structure", "%s is outside this subgraph", item_text(state, item_of_node(node)));
    if (!outputs_are_listed(node, value.value, outputs) && !(outputs == 1 && lowers_all_parts(state, node)))
        return MISS(state, "structure", "the outputs of %s are not those listed",
                    item_text(state, item_of_node(node)));
    if (has_old_meaning(state, node))
        return MISS(state, "structure", "%s works on several axes, as it did before opset 13",
                    item_text(state, item_of_node(node)));
    add_matched(state, node, shared);
    return match_same(m, slot, item_of_node(node));
}

bool match_alike(Match *m, int slot, Item node, const char *const *mentioned) {
    State *state = state_of(m);
    return match_same(m, slot, node) && (nodes_agree(m->slots[slot].node, node.node, mentioned) ||
                                         MISS(state, "attribute", "%s and %s differ in their attributes",
                                              item_text(state, m->slots[slot]), item_text(state, node)));
}

Item node_results(Match *m, Item node) {
    Item *items, list = item_new_list(state_of(m), node.node->output_count, &items);
    for (int i = 0; i < list.count; i++)
        items[i] = node_result(node, i);
    return list;
}

Item node_result(Item node, int index) {
    return item_of_value(node_output(node.node, index));
}

Item node_operand(Item node, int index) {
    return item_of_value(node_input(node.node, index < 0 ? node.node->input_count + index : index));
}

Item node_operands(Match *m, Item node, int first, int but, bool any_length) {
    int count = node.node->input_count - first - but;
    if (count < 1 || (count > MAX_LIST && !any_length))
        return ABSENT;
    Item *items, list = item_new_list(state_of(m), count, &items);
    for (int i = 0; i < count; i++)
        items[i] = node_operand(node, first + i);
    return list;
}

bool node_commutes(Item node) {
    return op_has(node.node->op, TRAIT_COMMUTES | TRAIT_COMMUTES_BY_VALUE);
}

bool match_present(Match *m, Item item) {
    return is_present(item) ||
           MISS(state_of(m), "structure", "%s, but it is omitted", state_of(m)->routine->steps[m->step].text);
}

bool match_absent(Match *m, Item item) {
    return !is_present(item) || MISS(state_of(m), "structure", "expected an absent operand, found %s",
                                     item_text(state_of(m), item));
}

bool match_arity(Match *m, Item node, int positional) {
    return node.node->input_count == positional ||
           MISS(state_of(m), "structure", "%s has %d operands, not %d", item_text(state_of(m), node),
                node.node->input_count, positional);
}

bool match_distinct(Match *m, Item a, Item b) {
    (void)m;
    return !is_present(a) || !is_present(b) || a.value->producer != b.value->producer;
}

typedef struct {
    State *state;
    uint32_t seen;
    size_t visits, limit;
    Nodes nodes;
} Search;

static void visit_readers(Search *search, const Value *value) {
    State *state = search->state;
    for (const Use *use = value->uses; use && ++search->visits <= search->limit; use = use->next) {
        Node *reader = use->node;
        if (reader->mark == search->seen || reader->graph != state->root->graph || reader->op == OP_RETURN)
            continue;
        reader->mark = search->seen;
        vec_push(state->scratch, &search->nodes, reader);
    }
}

Nodes nodes_below(State *state, Item anchor, const OpId *ops, int depth, size_t limit, size_t *visits) {
    Search search = {.state = state, .seen = model_new_mark(state->model), .limit = limit};
    if (anchor.kind == ITEM_VALUE)
        visit_readers(&search, anchor.value);
    for (size_t next = 0; --depth > 0;)
        for (size_t end = search.nodes.count; next < end; next++)
            for (int i = 0; i < search.nodes.items[next]->output_count; i++)
                if (search.nodes.items[next]->outputs[i])
                    visit_readers(&search, search.nodes.items[next]->outputs[i]);
    *visits = search.visits;
    Nodes found = {0};
    vec_each(node, &search.nodes)
        if (is_among((*node)->op, ops))
            vec_push(state->scratch, &found, *node);
    return found;
}

enum { MAX_SEARCH_VISITS = 4096 };

bool match_search(Match *m, int solutions, Item anchor, const OpId *ops, int depth) {
    State *state = state_of(m);
    size_t visits;
    Nodes found = nodes_below(state, anchor, ops, depth, MAX_SEARCH_VISITS, &visits);
    if (visits > MAX_SEARCH_VISITS)
        miss_limit(state, "readers", MAX_SEARCH_VISITS);
    if (!found.count)
        return MISS(state, "structure", "no %s reads %s", ops_text(state, ops), item_text(state, anchor));
    Item *each, list = item_new_list(state, (int)found.count, &each);
    for (size_t i = 0; i < found.count; i++) {
        Item *solution;
        each[i] = item_new_list(state, 1, &solution);
        *solution = item_of_value(found.items[i]->outputs[0]);
    }
    match_set(m, solutions, list);
    return true;
}

OpId node_op(Item node) {
    return node.kind == ITEM_NODE ? node.node->op : OP_OTHER;
}

Item operand_producer(Item node, int index) {
    const Value *operand = node_input(node.node, index);
    return item_of_node(operand ? operand->producer : NULL);
}
