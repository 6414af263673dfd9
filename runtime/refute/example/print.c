// Writes an example as a `test` block.
#include <inttypes.h>
#include <stdlib.h>

#include "ops/traits.h"
#include "refute/example/example.h"
#include "support/text.h"

enum { LINE_WIDTH = 100 };

// An attribute is a float, and an operand may be a double.
static void add_literal(Text *text, Item item, ElemType elem) {
    if (item.kind == ITEM_LIST) {
        text_add(text, item.count ? "[" : "range(0)");
        for (int i = 0; i < item.count; i++) {
            add_literal(text, item.items[i], elem);
            text_add(text, i + 1 < item.count ? ", " : "]");
        }
    } else if (item.kind == ITEM_REAL) {
        const char *number = number_text(text->arena, held_as(item.real, elem), elem);
        text_add(text, strpbrk(number, ".en") ? "%s" : "%s.0", number);
    } else if (item.kind == ITEM_INTEGER) {
        text_add(text, "%" PRId64, item.integer == INT64_MIN ? INT64_MIN + 1 : item.integer);
    } else {
        text_add(text, "%s",
                 item.kind == ITEM_TEXT   ? text_quoted(text->arena, item.text)
                 : item.kind == ITEM_ELEM ? elem_name((ElemType)item.integer)
                                          : "_");
    }
}

typedef struct {
    Text text;
    const Example *example;
    const RuleSet *rules;
} Printer;

static bool is_inlined(const Printer *printer, const Operation *operation) {
    return operation->outputs.count == 1 && readers_of(printer->example, operation->outputs.items[0]) == 1 &&
           printer->example->operations.count <= 6;
}

// A constant is written as a number where the operand beside it gives the type.
static bool is_written_as_number(const Example *example, const Wire *wire) {
    if (!wire->constant || wire->rank || wire->elem == ELEM_BOOL || isnan(tensor_float(wire->data, 0)) ||
        readers_of(example, wire) != 1)
        return false;
    vec_each(each, &example->operations) {
        const Operation *operation = *each;
        const Operand *operands = operation->operands.items;
        OpId op = operation->op;
        size_t first = op == OP_Where;
        for (size_t i = first; op != OP_Pow && (op == OP_Clip || op_has(op, TRAIT_ELEMENTWISE)) &&
                               i < operation->operands.count;
             i++) {
            size_t beside = i == first ? first + 1 : first;
            const Wire *other = beside < operation->operands.count ? operands[beside].wire : NULL;
            if (operands[i].wire == wire)
                return op != OP_CastLike && other && (!other->constant || other->rank);
        }
    }
    return false;
}

static void add_call(Printer *printer, const Operation *operation);

static void add_wire(Printer *printer, const Wire *wire) {
    if (wire->maker && is_inlined(printer, wire->maker))
        add_call(printer, wire->maker);
    else if (is_written_as_number(printer->example, wire))
        text_add(&printer->text, "%s",
                 number_text(printer->text.arena, tensor_float(wire->data, 0), wire->elem));
    else
        text_add(&printer->text, "%s", wire->name);
}

static void add_call(Printer *printer, const Operation *operation) {
    Text *text = &printer->text;
    const OpSchema *schema = schema_at(printer->rules, operation->op, printer->example->opset);
    const char *joint = "";
    text_add(text, "%s%s%s(", schema->domain, *schema->domain ? "." : "", schema->name);
    vec_each(operand, &operation->operands) {
        if (operand->label && !operand->wire && !is_present(operand->literal))
            continue;
        text_add(text, operand->label ? "%s%s=" : "%s", joint, operand->label);
        if (operand->wire)
            add_wire(printer, operand->wire);
        else
            add_literal(text, operand->literal,
                        operand->label && schema_attr(schema, operand->label) ? ELEM_FLOAT : ELEM_DOUBLE);
        joint = ", ";
    }
    text_add(text, ")");
}

static void add_contents(Text *text, const Tensor *tensor) {
    bool uniform = true;
    for (size_t i = 1; i < tensor->count; i++)
        uniform &= tensor_float(tensor, i) == tensor_float(tensor, 0);
    size_t count = uniform && tensor->count ? 1 : tensor->count, line = text->length;
    for (size_t i = 0; i < count; i++) {
        bool wraps = text->length - line > LINE_WIDTH;
        line = wraps ? text->length : line;
        text_add(text, "%s%s",
                 !i      ? (uniform ? " = " : " = [")
                 : wraps ? ",\n      "
                         : ", ",
                 number_text(text->arena, tensor_float(tensor, i), tensor->elem));
    }
    text_add(text, uniform ? "" : "]");
}

static void add_inputs(Printer *printer, Text *sizes) {
    Text *text = &printer->text;
    Wires *sources = &(Wires){0};
    vec_each(wire, &printer->example->sources)
        if (!is_written_as_number(printer->example, *wire))
            vec_push(text->arena, sources, *wire);
    vec_each(each, sources) {
        const Wire *wire = *each;
        text_add(text, "%s%s: %s%s[",
                 each == sources->items ? (sources->count > 1 ? "\n    " : "") : ",\n    ", wire->name,
                 wire->constant ? "const " : "", elem_name(wire->elem));
        for (int i = 0; i < wire->rank; i++) {
            const char *symbol = size_name(printer->example, wire, i);
            text_add(text, "%s%s", i ? "," : "",
                     symbol ? symbol : arena_printf(text->arena, "%" PRId64, wire->dims[i]));
            const char *option =
                symbol ? arena_printf(text->arena, ", %s=%" PRId64, symbol, wire->dims[i]) : "";
            if (!strstr(text_string(sizes), option))
                text_add(sizes, "%s", option);
        }
        text_add(text, "]");
        add_contents(text, wire->data);
    }
}

static const char *target_text(Printer *printer) {
    const Example *example = printer->example;
    Text *text = &printer->text, name = {.arena = text->arena}, lacking = {.arena = text->arena};
    const char *target = example->target->name;
    if (!example->lacking.count)
        return text_equal(target, "ort") ? NULL : text_quoted(text->arena, target);
    vec_each(op, &example->lacking) {
        const OpSchema *schema = schema_at(printer->rules, *op, NEWEST_OPSET);
        text_add(&name, "-%s", schema->name);
        text_add(&lacking, "%s%s%s%s", lacking.length ? ", " : "", schema->domain, *schema->domain ? "." : "",
                 schema->name);
    }
    const char *own = text_quoted(text->arena, arena_printf(text->arena, "%s-without%s", target, name.chars));
    text_add(text, "target %s extends %s { without %s; }\n\n", own, text_quoted(text->arena, target),
             lacking.chars);
    return own;
}

static void add_body(Printer *printer) {
    Text *text = &printer->text;
    const Example *example = printer->example;
    vec_each(operation, &example->operations) {
        if (is_inlined(printer, *operation))
            continue;
        vec_each(wire, &(*operation)->outputs)
            text_add(text, "%s%s", wire == (*operation)->outputs.items ? "  let " : ", ",
                     *wire && readers_of(example, *wire) ? (*wire)->name : "_");
        text_add(text, " = ");
        add_call(printer, *operation);
        text_add(text, ";\n");
    }
    vec_each(wire, &example->outputs) {
        text_add(text, wire == example->outputs.items ? "  return " : ", ");
        add_wire(printer, *wire);
    }
    text_add(text, ";\n  expect rewritten;\n}\n");
}

static void add_assumptions(Text *options, const char *option, const Names *names) {
    vec_each(name, names) {
        if (name == names->items)
            text_add(options, ", %s=[", option);
        for (const char *c = *name; *c; c++)
            text_add(options, "%c", *c == '-' ? '_' : *c);
        text_add(options, name == &vec_last(names) ? "]" : ", ");
    }
}

const char *example_as_test(const Example *example, const RuleSet *rules, const Names *assumed,
                            const Names *withdrawn) {
    Printer printer = {{.arena = example->arena}, example, rules};
    Text *text = &printer.text, options = {.arena = example->arena};
    const char *target = target_text(&printer);
    if (example->max_opset == example->opset)
        text_add(&options, ", opset=%d", example->opset);
    if (target)
        text_add(&options, ", target=%s", target);
    add_assumptions(&options, "assume", assumed);
    add_assumptions(&options, "no_assume", withdrawn);
    text_add(text, "test \"a counterexample\" (");
    add_inputs(&printer, &options);
    text_add(text, ")%s%s {\n", options.length ? " with" : "", options.length ? options.chars + 1 : "");
    add_body(&printer);
    return text->chars;
}
