// Each kind of step as a call of the runtime.
#include "compiler/emit/writer.h"

static const char *place_code(const Writer *writer, Place place) {
    const char *whole = slot_code(writer, place.slot);
    switch (place.kind) {
    case PLACE_SLOT:
    case PLACE_GATHERED:
        break;
    case PLACE_COEFFICIENT:
        return FORMAT("or_else(%s, INTEGER(%d))", whole, place.index);
    case PLACE_OPERAND:
        return FORMAT("node_operand(%s, %d)", whole, place.index);
    case PLACE_SWAPPED:
        return FORMAT("node_operand(%s, %sis_true(%s))", whole, place.index ? "!" : "",
                      slot_code(writer, place.order));
    case PLACE_OPERANDS:
        return FORMAT("node_operands(m, %s, %d, %d, %s)", whole, place.index, place.but,
                      c_bool(place.any_length));
    case PLACE_RESULTS:
        return FORMAT("node_results(m, %s)", whole);
    case PLACE_RESULT:
        return FORMAT("node_result(%s, %d)", whole, place.index);
    case PLACE_ARGUMENT:
        return FORMAT("node_argument(m, %s, %s)", whole, c_string(writer->arena, place.name));
    case PLACE_ELEM:
        return FORMAT("CALL(type, %s)", whole);
    case PLACE_SHAPE:
        return FORMAT("CALL(shape, %s)", whole);
    case PLACE_ITEM:
        return place.index < 0 ? FORMAT("%s.items[%s.count - %d]", whole, whole, -place.index)
                               : FORMAT("%s.items[%d]", whole, place.index);
    case PLACE_ITEMS:
        return FORMAT("list_part(%s, %d, %d)", whole, place.index, place.but);
    }
    return whole;
}

const char *ops_code(const Writer *writer, const Ops *ops) {
    Text code = {.arena = writer->arena};
    vec_each(op, ops)
        text_add(&code, "%s%s", code.length ? ", " : "", op_symbol(writer->arena, *op));
    return FORMAT("OPS(%s)", text_string(&code));
}

static const char *binding_code(Writer *writer, const Binding *binding) {
    const Variable *variable = binding->variable;
    const char *slot = writer->slots[binding->slot], *from = binding->from.kind == PLACE_ARGUMENT
                                                                 ? bound_argument_code(writer, binding)
                                                                 : place_code(writer, binding->from);
    if (!variable)
        return FORMAT("match_list(m, %s, %s, %d, %s)", slot, from, binding->length, c_bool(binding->open));
    if (variable->member && binding->from.kind == PLACE_ARGUMENT)
        return FORMAT("match_hold(m, %s, node_member(m, %s, %s))", slot,
                      slot_code(writer, binding->from.slot), c_string(writer->arena, binding->from.name));
    if (variable->undeclared && variable->sort == SORT_ANY)
        return FORMAT("match_hold(m, %s, %s)", slot, from);
    const char *bind = FORMAT("match_bind(m, %s, %s, %s)", slot, from, c_bool(variable->list));
    return variable->optional || variable->implicit ? bind
                                                    : FORMAT("%s && match_present(m, s[%s])", bind, slot);
}

static const char *bindings_code(Writer *writer) {
    Text code = {.arena = writer->arena};
    vec_each(binding, &writer->step->bindings)
        text_add(&code, "%s%s", code.length ? " &&\n        " : "", binding_code(writer, binding));
    return text_string(&code);
}

static const char *labels_code(const Writer *writer, const Term *call) {
    Text names = {.arena = writer->arena};
    vec_each(arg, &call->args)
        if ((*arg)->label)
            text_add(&names, "%s%s", names.length ? ", " : "", c_string(writer->arena, (*arg)->label));
    return names.length ? FORMAT("NAMES(%s)", names.chars) : "NULL";
}

static const char *defaults_code(const Writer *writer, const Term *call, const char *node) {
    int operands = positional_count(call);
    vec_each(arg, &call->args)
        operands = (*arg)->kind == TERM_REPEAT ? MAX_OPERANDS : operands;
    return FORMAT("match_defaults(m, %s, %d, %s, %s)", node, operands, labels_code(writer, call),
                  c_bool(!call->variable));
}

static const char *gathering_code(const Writer *writer, const Step *step) {
    Text lists = {.arena = writer->arena}, shared = {.arena = writer->arena};
    vec_each(list, &step->bindings)
        text_add(&lists, "%s, ", writer->slots[list->slot]);
    vec_each(mention, &step->mentions)
        text_add(&shared, "%s, ", writer->slots[mention->slot]);
    return FORMAT("match_gather(m, &(const Gathering){.anchor = %s, .depth = %d, .ops = %s, .keeps = %s,\n"
                  "        .lists = (const int[]){%s0}, .shared = (const int[]){%s0}})",
                  writer->slots[step->from.slot], step->count, ops_code(writer, &step->ops),
                  c_bool(step->shared), text_string(&lists), text_string(&shared));
}

// An absent term is unknown.
static const char *computed(Writer *writer, const Term *term) {
    if (!term)
        return "UNKNOWN";
    add_lets(writer, term);
    return term->kind == TERM_EITHER ? list_code(writer, &term->args) : value_code(writer, term);
}

static const char *guard_code(Writer *writer, const Term *guard) {
    if (term_reads_elements(guard))
        return FORMAT("match_elements_guard(m, %s)", computed(writer, guard));
    if (!term_compares(guard))
        return FORMAT("match_guard(m, %s)", computed(writer, guard));
    add_lets(writer, guard);
    const char *left = value_code(writer, guard->args.items[0]);
    return FORMAT("match_comparison(m, fuse_%s, (const Item[]){%s, %s})", function_of(guard->builtin), left,
                  value_code(writer, guard->args.items[1]));
}

static const char *output_type_code(Writer *writer, const Step *step) {
    const char *elem = computed(writer, step->type ? step->type->elem : NULL);
    const char *dims = computed(writer, step->type ? step->type->dims : NULL);
    return FORMAT("declare_output(m, %d, %s, %s)", step->count, elem, dims);
}

static const char *replaced_code(Writer *writer, const Arm *arm) {
    Text items = {.arena = writer->arena};
    for (size_t i = 0; i < arm->outputs.count; i++) {
        const char *item = arm->outputs.items[i] ? variable_code(writer, arm->outputs.items[i]) : "ABSENT";
        if (arm->optional.items[i])
            item = FORMAT("is_read_outside(m, %s) ? %s : ABSENT", item, item);
        text_add(&items, "%s{.item = %s}", i ? ", " : "", item);
    }
    return hold(writer, FORMAT("build_list(m, ARGUMENTS(%s))", text_string(&items)));
}

static const char *list_arm_code(Writer *writer, const Arm *arm) {
    const char *old = variable_code(writer, arm->outputs.items[0]);
    const Term *value = arm->values.items[0];
    add_lets(writer, value);
    const char *values = value->kind == TERM_OP
                             ? call_code(writer, value, FORMAT("(Outputs){%s.count, UINT64_MAX}", old))
                             : value_code(writer, value);
    return FORMAT("match_commit(m, %s, one_for_each(m, %s, %s), %s)", old, old, values, c_bool(arm->keeps));
}

static const char *arm_code(Writer *writer, const Arm *arm) {
    if (arm->outputs.items[0] && arm->outputs.items[0]->list)
        return list_arm_code(writer, arm);
    const char *old = replaced_code(writer, arm);
    Text wanted = {.arena = writer->arena};
    for (size_t i = 0; i < arm->outputs.count; i++)
        if (arm->outputs.items[i])
            text_add(&wanted, "%s(uint64_t)is_present(%s.items[%zu]) << %zu", wanted.length ? " | " : "", old,
                     i, i);
    vec_each(value, &arm->values)
        add_lets(writer, *value);
    bool one_call = arm->values.count < arm->outputs.count;
    const char *values =
        one_call ? call_code(writer, arm->values.items[0],
                             FORMAT("(Outputs){%zu, %s}", arm->outputs.count, text_string(&wanted)))
                 : list_code(writer, &arm->values);
    return FORMAT("match_commit(m, %s, %s, %s)", old, values, c_bool(arm->keeps));
}

static const char *return_code(Writer *writer, const Terms *values) {
    vec_each(value, values)
        add_lets(writer, *value);
    return FORMAT("match_return(m, %s)", list_code(writer, values));
}

static const char *action_code(Writer *writer, const Step *step, const char *slot, const char *from) {
    const char *source = writer->slots[step->from.slot];
    switch (step->kind) {
    case STEP_IF_MET:
        return FORMAT("!is_present(%s)", from);
    case STEP_EACH:
        return FORMAT("!match_each(m, %s, %s, %d)", source, slot, step->count);
    case STEP_TRY_ARM:
    case STEP_EITHER_ORDER:
    case STEP_WITH:
    case STEP_BRANCH:
        return step->label ? FORMAT("match_choice(m, %d)", step->label) : NULL;
    case STEP_COPY:
    case STEP_ROOT:
    case STEP_OPERAND:
        return FORMAT("match_set(m, %s, %s)", slot, from);
    case STEP_SWAP:
        return FORMAT("match_set(m, %s, TRUTH(node_commutes(%s)))", slot, from);
    case STEP_NEXT_READING:
    case STEP_NEXT_READER:
        return FORMAT("match_next(m, %d, %s, %s, %d)", step->label, source, slot, step->count);
    case STEP_COLLECT:
        return FORMAT("match_collect(m, %s, %s)", slot, source);
    case STEP_STRUCTURE_DONE:
        return "match_structure_done(m)";
    case STEP_OUTPUT_TYPE:
        return output_type_code(writer, step);
    default:
        return NULL;
    }
}

static const char *structure_code(Writer *writer, const Step *step, const char *slot, const char *from) {
    switch (step->kind) {
    case STEP_NODE:
        return FORMAT("node_op(%s) == %s && match_same(m, %s, %s)", from,
                      op_symbol(writer->arena, step->term->ops.items[0]), slot, from);
    case STEP_PRODUCER:
        return FORMAT("match_producer(m, %s, %s, %s, %d, %s)", slot, from, ops_code(writer, &step->term->ops),
                      step->count, c_bool(step->shared));
    case STEP_GIVEN:
    case STEP_MIN_ARITY:
        return FORMAT("match_present(m, %s)", from);
    case STEP_ABSENT:
        return FORMAT("match_absent(m, %s)", from);
    case STEP_MATCHED:
        return FORMAT("match_present(m, %s)", slot_code(writer, step->slot));
    case STEP_BIND:
    case STEP_SAME:
        return step->term ? FORMAT("match_alike(m, %s, %s, %s)", slot, from, labels_code(writer, step->term))
                          : FORMAT("match_same(m, %s, %s)", slot, from);
    case STEP_OMITTED:
        return FORMAT("match_same(m, %s, ABSENT)", slot);
    case STEP_ARITY:
        return FORMAT("match_arity(m, %s, %d)", from, step->count);
    case STEP_CHAIN:
        return match_chain_code(writer, slot, from);
    case STEP_SEARCH:
        return FORMAT("match_search(m, %s, %s, %s, %d)", slot,
                      step->variable->list ? FORMAT("CALL(index, %s, INTEGER(0))", from) : from,
                      ops_code(writer, &step->ops), step->count);
    case STEP_DISTINCT:
        return FORMAT("match_distinct(m, %s, %s)", from, slot_code(writer, step->subject));
    default:
        return NULL;
    }
}

static const char *comparison_code(Writer *writer, const Step *step, const char *from) {
    const Term *term = step->term;
    if (step->type)
        return FORMAT("match_part(m, %s, %s, %s)", from, computed(writer, term),
                      c_bool(term->kind == TERM_EITHER));
    const char *node = slot_code(writer, step->subject), *name = c_string(writer->arena, step->from.name);
    return step->from.kind == PLACE_ARGUMENT
               ? FORMAT("match_argument(m, %s, %s, %s)", node, name, options_code(writer, term))
               : FORMAT("match_argument_item(m, %s, %s, %s, %s)", node, name, from,
                        options_code(writer, term));
}

static const char *check_code(Writer *writer, const Step *step, const char *slot, const char *from) {
    const Term *term = step->term;
    switch (step->kind) {
    case STEP_DEFAULTS:
        return defaults_code(writer, term, from);
    case STEP_ARGUMENT_PARTS:
    case STEP_TYPE_PARTS:
        return bindings_code(writer);
    case STEP_ARGUMENT:
    case STEP_PART:
        return comparison_code(writer, step, from);
    case STEP_CONSTANT:
        return FORMAT("match_constant(m, %s)", from);
    case STEP_SCALAR:
        return FORMAT(
            "match_scalar(m, %s, %s)", slot,
            term->divides ? FORMAT("is_present(%s) ? CALL(divide, REAL(1), %s) : ABSENT", from, from) : from);
    case STEP_NUMBER:
        return FORMAT("match_number(m, %s, %s, %s)", from, computed(writer, term->args.items[0]),
                      c_double(writer->arena, term->tolerance));
    case STEP_GUARD:
        return guard_code(writer, term);
    case STEP_NOT_REFUTED:
        return FORMAT("match_%sguard(m, TRUTH(!is_false(%s)))", term_reads_elements(term) ? "elements_" : "",
                      computed(writer, term));
    case STEP_HAS_OUTPUT:
        return FORMAT("match_guard(m, CALL(has, %s))", slot_code(writer, step->slot));
    case STEP_GATHER:
        return gathering_code(writer, step);
    case STEP_ARM:
        return arm_code(writer, step->arm);
    case STEP_RETURN:
        return return_code(writer, step->values);
    default:
        return NULL;
    }
}

const char *step_code(Writer *writer) {
    const Step *step = writer->step;
    return (step->kind < STEP_NODE ? action_code
            : step->kind < STEP_DEFAULTS
                ? structure_code
                : check_code)(writer, step, writer->slots[step->slot], place_code(writer, step->from));
}
