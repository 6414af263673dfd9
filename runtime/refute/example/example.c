// Making and editing examples.
#include "refute/example/example.h"

#include <ctype.h>

#include "support/text.h"

Wire *add_source(Example *example, const char *name, ElemType elem, int rank, const int64_t *dims) {
    Wire *wire = NEW(example->arena, Wire);
    *wire = (Wire){.name = name, .key = mix(example->sources.count, AT_WIRE), .elem = elem, .rank = rank};
    for (int i = 0; i < rank; i++) {
        wire->dims[i] = dims[i];
        wire->groups[i] = ++example->groups;
    }
    vec_push(example->arena, &example->sources, wire);
    return wire;
}

Wire *add_constant(Example *example, const char *name, const Tensor *tensor) {
    Wire *wire = add_source(example, name, tensor->elem, tensor->rank, tensor->dims);
    wire->constant = true;
    wire->contents = CONTENTS_GIVEN;
    wire->data = tensor;
    return wire;
}

Operation *insert_operation(Example *example, size_t place, OpId op) {
    Operation *operation = NEW(example->arena, Operation);
    Wire *result = NEW(example->arena, Wire);
    operation->op = op;
    result->maker = operation;
    vec_push(example->arena, &operation->outputs, result);
    vec_push(example->arena, &example->operations, operation);
    Operation **all = example->operations.items;
    memmove(all + place + 1, all + place, (example->operations.count - 1 - place) * sizeof(Operation *));
    return all[place] = operation;
}

void add_operand(Example *example, Operation *operation, Operand operand) {
    operand.literal = is_present(operand.literal) ? operand.literal : ABSENT;
    vec_push(example->arena, &operation->operands, operand);
}

Operand *find_operand(const Operation *operation, const char *label) {
    vec_each(operand, &operation->operands)
        if (operand->label && text_equal(operand->label, label))
            return operand;
    return NULL;
}

void redirect(Example *example, Wire *old, Wire *newer, const Operation *spared) {
    vec_each(operation, &example->operations)
        vec_each(operand, &(*operation)->operands)
            if (operand->wire == old && *operation != spared)
                operand->wire = newer;
}

size_t readers_of(const Example *example, const Wire *wire) {
    size_t count = 0;
    vec_each(operation, &example->operations)
        vec_each(operand, &(*operation)->operands)
            count += wire && operand->wire == wire;
    vec_each(output, &example->outputs)
        count += *output == wire;
    return count;
}

void prune_example(Example *example) {
    Operation **all = example->operations.items;
    for (size_t i = example->operations.count; i--;) {
        size_t readers = 0;
        vec_each(wire, &all[i]->outputs)
            readers += readers_of(example, *wire);
        if (!readers)
            memmove(all + i, all + i + 1, (--example->operations.count - i) * sizeof(Operation *));
    }
    size_t kept = 0;
    vec_each(wire, &example->sources)
        if (readers_of(example, *wire))
            example->sources.items[kept++] = *wire;
    example->sources.count = kept;
}

size_t wire_count(const Wire *wire) {
    size_t count;
    return dims_count(wire->dims, wire->rank, &count) ? count : SIZE_MAX;
}

const OpSchema *schema_at(const RuleSet *rules, OpId op, int opset) {
    return op < OP_STANDARD_COUNT ? standard_op_at(op, opset) : &rules->ops[op - OP_STANDARD_COUNT]->schema;
}

static bool is_taken(const Example *example, const char *name, const Wire *asker) {
    for (Wire *const *wire = example->sources.items; *wire != asker; wire++)
        if (text_equal((*wire)->name, name))
            return true;
    return false;
}

// Sources never have a name like the results', v1, v2 and so on.
void name_wires(Example *example) {
    vec_each(each, &example->sources) {
        Wire *wire = *each;
        const char *base =
            wire->name && !(*wire->name == 'v' && isdigit((unsigned char)wire->name[1])) ? wire->name : "t";
        wire->name = base;
        for (int number = 2; is_taken(example, wire->name, wire); number++)
            wire->name = arena_printf(example->arena, "%s_%d", base, number);
    }
    int count = 0;
    vec_each(operation, &example->operations)
        vec_each(wire, &(*operation)->outputs)
            if (*wire)
                (*wire)->name = arena_printf(example->arena, "v%d", ++count);
}

// Named after the first axis that has it.
const char *size_name(const Example *example, const Wire *wire, int axis) {
    int place = 0;
    if (example->all_fixed || wire->constant || !wire->symbolic[axis])
        return NULL;
    vec_each(each, &example->sources)
        for (int i = 0; !(*each)->constant && i < (*each)->rank; i++) {
            place += (*each)->symbolic[i];
            if ((*each)->symbolic[i] && (*each)->groups[i] == wire->groups[axis] &&
                (*each)->dims[i] == wire->dims[axis])
                return arena_printf(example->arena, "N%d", place);
        }
    return NULL;
}
