// Writes nodes as calls and infix maths, in a way that a test builds again and a rule matches.
#include <inttypes.h>

#include "graph/attr.h"
#include "show/region.h"

// Beyond this width, a part of a formula gets a name.
enum { LONGEST_FORMULA = 80 };

// ---- Numbers and attributes

// The least integer has no literal. It only stands in comments and in a test's data, where the next will do.
static const char *whole_text(Arena *arena, int64_t number) {
    return arena_printf(arena, "%" PRId64, number + (number == INT64_MIN));
}

static const char *element_text(Arena *arena, const Tensor *tensor, size_t index) {
    if (elem_is_float(tensor->elem))
        return number_text(arena, tensor_float(tensor, index), tensor->elem);
    int64_t number = tensor_int(tensor, index);
    return tensor->elem != ELEM_BOOL ? whole_text(arena, number) : number ? "true" : "false";
}

static const char *list_text(Arena *arena, const Tensor *tensor, const char *joint) {
    Text text = {.arena = arena};
    for (size_t i = 0; i < tensor->count; i++)
        text_add(&text, "%s%s", i ? joint : "", element_text(arena, tensor, i));
    return arena_printf(arena, "[%s]", text_string(&text));
}

const char *numbers_text(Arena *arena, const Tensor *tensor, bool as_list) {
    return as_list ? list_text(arena, tensor, ", ") : element_text(arena, tensor, 0);
}

static const char *labelled_text(Arena *arena, const Tensor *tensor) {
    return tensor->rank ? list_text(arena, tensor, ",") : element_text(arena, tensor, 0);
}

static const char *attr_text(Arena *arena, const Attr *attr) {
    if (attr->kind == ATTR_INT && names_elem(attr->name) && attr->i > 0 && attr->i < ELEM_COUNT)
        return elem_name((ElemType)attr->i);
    if (attr->kind == ATTR_STRING && !attr->reference)
        return text_quoted(arena, attr->s);
    const Tensor *tensor = attr->reference ? NULL : attr_as_tensor(arena, attr);
    bool is_short = tensor && tensor->data && elem_is_plain(tensor->elem) && tensor->count <= MAX_LISTED;
    return is_short ? labelled_text(arena, tensor) : "...";
}

static void add_attrs(Viewer *viewer, Text *text, Node *node, const char *joint) {
    for (const Attr *attr = node->attrs; attr && attr < node->attrs + node->attr_count; attr++) {
        if (!is_worth_saying(viewer, node, attr))
            continue;
        text_add(text, "%s%s=%s", joint, attr->name, attr_text(viewer->arena, attr));
        joint = ", ";
    }
    bool has_softmax_axis = node->op == OP_Softmax || node->op == OP_LogSoftmax || node->op == OP_Hardmax;
    if (has_softmax_axis && !node_attr(node, "axis"))
        text_add(text, ", axis=%" PRId64, node_int(node, "axis", -1));
}

// ---- Calls

static void add_operator(Text *text, const Node *node) {
    const Operator *kind = node->kind;
    text_add(text, "%s%s%s(", kind->domain, *kind->domain ? "." : "", kind->name);
}

const char *node_text(Viewer *viewer, Node *node) {
    Text text = {.arena = viewer->arena};
    for (int i = 0; i < node->output_count; i++)
        text_add(&text, "%s%s", node->outputs[i] ? value_name(viewer, node->outputs[i]) : "_",
                 i + 1 < node->output_count ? ", " : " = ");
    add_operator(&text, node);
    for (int i = 0; i < node->input_count; i++) {
        const Value *value = node_input(node, i);
        text_add(&text, "%s%s", i ? ", " : "",
                 !value ? "absent"
                 : has_few_numbers(value->constant)
                     ? numbers_text(viewer->arena, value->constant, value->constant->rank)
                     : value_name(viewer, value));
    }
    add_attrs(viewer, &text, node, node->input_count ? ", " : "");
    return text_printable(viewer->arena, arena_printf(viewer->arena, "%s)", text.chars));
}

typedef enum { BINDS_TIGHTLY, BINDS_AS_PRODUCT, BINDS_AS_SUM } Binding;

typedef struct {
    const Region *region;
    Sample *sample;
    Arena *arena;
    const char **formulas; // for each line
    bool *is_inner;        // likewise: its formula stands in its reader's
} Speller;

static const char *symbol_of(const Line *line) {
    OpId op = line->is_call ? OP_OTHER : line->node->op;
    return op == OP_Add ? "+" : op == OP_Sub ? "-" : op == OP_Mul ? "*" : op == OP_Div ? "/" : NULL;
}

static Binding binding_of(const Line *line) {
    const char *symbol = symbol_of(line);
    return !symbol ? BINDS_TIGHTLY : strchr("*/", *symbol) ? BINDS_AS_PRODUCT : BINDS_AS_SUM;
}

static size_t place_of(const Speller *speller, const Line *line) {
    return (size_t)(line - speller->region->lines.items);
}

static const Line *inner_line(const Speller *speller, const Wire *wire) {
    return wire && wire->maker && speller->is_inner[place_of(speller, wire->maker)] ? wire->maker : NULL;
}

// It is put in brackets if it binds more loosely than `loosest`.
static const char *operand_text(const Speller *speller, const Line *line, int index, Binding loosest) {
    const Wire *wire = line->operands[index];
    Value *value = node_input(line->node, index);
    if (!wire)
        return value ? numbers_text(speller->arena, sample_contents(speller->sample, value),
                                    !is_scalar_at(line->node, index))
                     : "absent";
    const Line *inner = inner_line(speller, wire);
    const char *text = inner ? speller->formulas[place_of(speller, inner)] : wire->name;
    return inner && binding_of(inner) > loosest ? arena_printf(speller->arena, "(%s)", text) : text;
}

// Such an operand is named, so that the text holds at every opset.
static bool was_attribute(const Node *node, int index) {
    int count;
    const OpSchema *versions = standard_op_versions(node->op, &count);
    const char *name = schema_input(node->schema, index)->name;
    while (count && !schema_attr(&versions[count - 1], name))
        count--;
    return count && node->op != OP_Reshape;
}

static const char *call_text(const Speller *speller, const Line *line) {
    Node *node = line->node;
    int positional = node->input_count;
    while (positional > 1 && !line->operands[positional - 1] &&
           (!node_input(node, positional - 1) || was_attribute(node, positional - 1) ||
            text_equal(schema_input(node->schema, positional - 1)->name, "steps")))
        positional--;
    Text text = {.arena = speller->arena};
    add_operator(&text, node);
    for (int i = 0; i < positional; i++)
        text_add(&text, "%s%s", i ? ", " : "", operand_text(speller, line, i, BINDS_AS_SUM));
    for (int i = positional; i < node->input_count; i++)
        if (node_input(node, i))
            text_add(&text, ", %s=%s", schema_input(node->schema, i)->name,
                     labelled_text(speller->arena, sample_contents(speller->sample, node_input(node, i))));
    add_attrs(speller->region->viewer, &text, node, positional ? ", " : "");
    text_add(&text, ")");
    return text.chars;
}

static const char *formula_text(const Speller *speller, const Line *line) {
    Binding own = binding_of(line);
    return own == BINDS_TIGHTLY
               ? call_text(speller, line)
               : arena_printf(speller->arena, "%s %s %s", operand_text(speller, line, 0, own),
                              symbol_of(line), operand_text(speller, line, 1, own - 1));
}

// ---- Lines

static bool is_maths(const Line *line) {
    return op_has(line->node->op, TRAIT_ELEMENTWISE | TRAIT_MAPS);
}

static bool may_stand_in(const Wire *wire, const Line *reader, Inlining inlining) {
    return wire && wire->maker && wire->readers == 1 && !wire->is_output && !wire->stays_named &&
           wire->maker->node->output_count == 1 &&
           (inlining != INLINE_MATHS || (is_maths(wire->maker) && is_maths(reader)));
}

// False if no operand is written out.
static bool name_longest_operand(Speller *speller, const Line *line) {
    size_t longest = 0, length = 0;
    for (int i = 0; i < line->node->input_count; i++) {
        const Line *inner = inner_line(speller, line->operands[i]);
        if (inner && strlen(speller->formulas[place_of(speller, inner)]) > length) {
            longest = place_of(speller, inner);
            length = strlen(speller->formulas[longest]);
        }
    }
    if (length)
        speller->is_inner[longest] = false;
    return length;
}

const char **spell_lines(const Region *region, Sample *sample, Inlining inlining) {
    Arena *arena = region->viewer->arena;
    size_t count = region->lines.count;
    Speller speller = {region, sample, arena, NEW_ARRAY(arena, const char *, count),
                       NEW_ARRAY(arena, bool, count)};
    for (size_t place = 0; place < count; place++) {
        const Line *line = &region->lines.items[place];
        for (int i = 0; i < line->node->input_count; i++)
            if (may_stand_in(line->operands[i], line, inlining))
                speller.is_inner[place_of(&speller, line->operands[i]->maker)] = true;
        do
            speller.formulas[place] = formula_text(&speller, line);
        while (inlining != INLINE_ALL && strlen(speller.formulas[place]) > LONGEST_FORMULA &&
               name_longest_operand(&speller, line));
    }
    for (size_t place = 0; place < count; place++)
        if (speller.is_inner[place])
            speller.formulas[place] = NULL;
    return speller.formulas;
}

const char *results_text(Arena *arena, const Line *line) {
    const Node *node = line->node;
    int count = node->output_count;
    while (count > 1 && !line->results[count - 1] &&
           schema_output(node->schema, count - 1)->arity != OPERAND_VARIADIC)
        count--;
    Text text = {.arena = arena};
    for (int i = 0; i < count; i++)
        text_add(&text, "%s%s", i ? ", " : "", line->results[i] ? line->results[i]->name : "_");
    return text.chars;
}

void add_heading(Text *text, const char *head, const Names *items, const char *const *remarks,
                 const char *tail) {
    Text flat = {.arena = text->arena};
    bool has_remark = false;
    for (size_t i = 0; i < items->count; i++) {
        text_add(&flat, "%s%s", i ? ", " : "", items->items[i]);
        has_remark |= remarks && remarks[i];
    }
    if (!has_remark && strlen(head) + flat.length + strlen("()") + strlen(tail) <= LINE_WIDTH) {
        text_add(text, "%s(%s)%s\n", head, text_string(&flat), tail);
        return;
    }
    text_add(text, "%s(\n", head);
    for (size_t i = 0; i < items->count; i++) {
        const char *remark = remarks ? remarks[i] : NULL;
        text_add(text, "    %s,%s%s\n", items->items[i], remark ? "  // " : "", remark ? remark : "");
    }
    text_add(text, ")%s\n", tail);
}
