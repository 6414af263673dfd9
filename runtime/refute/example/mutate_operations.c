// Changes to an example's nodes.
#include "refute/example/mutation.h"
#include "support/text.h"

static bool is_axis(const char *label) {
    return text_equal(label, "axis") || text_equal(label, "axes");
}

static Item changed_number(const Mutation *mutation, OpId op, const char *label, Item old, bool in_list) {
    static const int64_t STEPS[] = {1, -1, 2, -2};
    Chooser *chooser = mutation->chooser;
    if (old.kind == ITEM_REAL)
        return REAL((float)choose_number(chooser, mutation->brief->outline, number_kind(op, label)));
    if (is_axis(label))
        return INTEGER(choose(chooser, 8) - 4);
    if (!in_list)
        return INTEGER(choose_integer(chooser, mutation->brief->outline, label));
    bool is_far = old.integer > MAX_SIZE || old.integer < -MAX_SIZE;
    return INTEGER(is_far || choose_rarely(chooser, 3) ? choose(chooser, 5) - 1
                                                       : old.integer + CHOOSE_FROM(chooser, STEPS));
}

static Item changed_list(const Mutation *mutation, OpId op, const char *label, Item list) {
    enum { SWAP = 3, DROP, INSERT, KINDS }; // those below change one item
    Chooser *chooser = mutation->chooser;
    int kind = !list.count ? INSERT : text_equal(label, "perm") ? SWAP : choose(chooser, KINDS);
    int place = choose(chooser, list.count), other = choose(chooser, list.count), count = list.count;
    Item *items = NEW_ARRAY(mutation->example->arena, Item, (size_t)count + 1);
    for (int i = 0; i < count; i++)
        items[i] = list.items[i];
    if (kind == SWAP) {
        items[place] = list.items[other];
        items[other] = list.items[place];
    } else if (kind == DROP) {
        memmove(items + place, items + place + 1, (size_t)(--count - place) * sizeof *items);
    } else if (kind == INSERT) {
        memmove(items + place + 1, items + place, (size_t)(count++ - place) * sizeof *items);
        items[place] = list.count && list.items[0].kind == ITEM_REAL ? REAL(1) : INTEGER(1);
    } else {
        items[place] = changed_number(mutation, op, label, items[place], true);
    }
    return list_literal(items, count);
}

static Item changed(const Mutation *mutation, OpId op, const char *label, Item old) {
    if (old.kind == ITEM_LIST)
        return changed_list(mutation, op, label, old);
    if (old.kind == ITEM_ELEM)
        return text_equal(label, "to") ? ELEM(choose_elem(mutation->chooser, ~(ElemSet)0)) : old;
    if (old.kind != ITEM_TEXT)
        return changed_number(mutation, op, label, old, false);
    const char *word =
        choose_word(mutation->example->arena, mutation->chooser, mutation->brief->outline, op, label);
    return word ? TEXT(word) : old;
}

void change_argument(const Mutation *mutation) {
    Example *example = mutation->example;
    int count = 0;
    vec_each(operation, &example->operations)
        vec_each(operand, &(*operation)->operands)
            count += is_present(operand->literal);
    int chosen = choose(mutation->chooser, count);
    vec_each(operation, &example->operations)
        vec_each(operand, &(*operation)->operands)
            if (is_present(operand->literal) && !chosen-- && operand->label)
                operand->literal =
                    choose_rarely(mutation->chooser, 6)
                        ? ABSENT
                        : changed(mutation, (*operation)->op, operand->label, operand->literal);
}

void add_argument(const Mutation *mutation) {
    Example *example = mutation->example;
    Operation *operation = choose_operation(mutation);
    const OpSchema *schema =
        operation ? schema_at(mutation->brief->rules, operation->op, example->opset) : NULL;
    const AttrSchema *attr =
        schema && schema->attr_count ? &schema->attrs[choose(mutation->chooser, schema->attr_count)] : NULL;
    if (!attr || find_operand(operation, attr->name) || names_elem(attr->name))
        return;
    Item old = attr->kind == ATTR_FLOAT ? REAL(0)
               : attr->kind == ATTR_INT ? INTEGER(0)
               : attr->text             ? TEXT(attr->text)
                                        : ABSENT;
    if (is_present(old))
        add_operand(
            example, operation,
            (Operand){.label = attr->name, .literal = changed(mutation, operation->op, attr->name, old)});
}

// An operand changes places with the first, is left out, or is another source, perhaps a new one.
void rewire(const Mutation *mutation) {
    enum { SWAP, OTHER_SOURCE, NEW_SOURCE, LEAVE_OUT, KINDS };
    Example *example = mutation->example;
    Operation *operation = choose_operation(mutation);
    if (!operation || !operation->operands.count)
        return;
    Operand *first = operation->operands.items,
            *operand = first + choose(mutation->chooser, (int)operation->operands.count);
    Wire *old = operand->wire;
    int kind = choose(mutation->chooser, KINDS);
    if (!old || operand->label)
        return;
    operand->wire = kind == SWAP ? first->wire : kind == OTHER_SOURCE ? choose_source(mutation) : NULL;
    if (kind == SWAP)
        first->wire = old;
    if (kind == NEW_SOURCE && !old->maker) {
        operand->wire = add_source(example, old->name, old->elem, 0, NULL);
        uint64_t key = operand->wire->key;
        *operand->wire = *old;
        operand->wire->key = key;
    }
}

void add_reader(const Mutation *mutation) {
    Example *example = mutation->example;
    const Operation *operation = choose_operation(mutation);
    Wire *wire =
        operation ? operation->outputs.items[choose(mutation->chooser, (int)operation->outputs.count)] : NULL;
    vec_each(output, &example->outputs)
        if (*output == wire)
            return;
    if (wire)
        vec_push(example->arena, &example->outputs, wire);
}

// The size as a list of one, read from an input that has it under a name.
static Operand size_at_run_time(Example *example, Item size) {
    Item *item = arena_copy(example->arena, &size, 1, sizeof size);
    vec_each(wire, &example->sources)
        for (int i = 0; !(*wire)->constant && i < (*wire)->rank; i++) {
            if (!(*wire)->symbolic[i] || (*wire)->dims[i] != size.integer)
                continue;
            Operation *shape = insert_operation(example, 0, OP_Shape),
                      *gather = insert_operation(example, 1, OP_Gather);
            *item = INTEGER(i);
            add_operand(example, shape, (Operand){.wire = *wire});
            add_operand(example, gather, (Operand){.wire = shape->outputs.items[0]});
            add_operand(example, gather, (Operand){.literal = list_literal(item, 1)});
            return (Operand){.wire = gather->outputs.items[0]};
        }
    return (Operand){.literal = list_literal(item, 1)};
}

static void compute_operand(Example *example, Operand *operand) {
    const Tensor *data = operand->wire && operand->wire->constant ? operand->wire->data : NULL;
    size_t count = data && data->rank == 1              ? data->count
                   : operand->literal.kind == ITEM_LIST ? (size_t)operand->literal.count
                                                        : 0;
    size_t earlier = example->operations.count;
    Operation joined = {.op = OP_Concat};
    for (size_t i = 0; i < count; i++)
        add_operand(
            example, &joined,
            size_at_run_time(example, data ? INTEGER(tensor_int(data, i)) : operand->literal.items[i]));
    if (example->operations.count == earlier)
        return;
    add_operand(example, &joined, (Operand){.label = "axis", .literal = INTEGER(0)});
    Operation *concat = insert_operation(example, example->operations.count - earlier, OP_Concat);
    concat->operands = joined.operands;
    *operand = (Operand){.wire = concat->outputs.items[0], .literal = ABSENT};
}

// The targets of Reshape and Expand are computed from the inputs' shapes, as exporters do.
void compute_list(const Mutation *mutation) {
    Example *example = mutation->example;
    size_t count = example->operations.count;
    Operation **all = arena_copy(example->arena, example->operations.items, count, sizeof(Operation *));
    for (size_t i = 0; i < count; i++) {
        Operand *second = all[i]->operands.count > 1 ? &all[i]->operands.items[1] : NULL;
        if (second && (all[i]->op == OP_Reshape || all[i]->op == OP_Expand) &&
            !choose_rarely(mutation->chooser, 4))
            compute_operand(example, second);
    }
    prune_example(example);
}
