// The C for each operator, rule and test, under a quotation of its source.
#include "compiler/emit/emit.h"
#include "compiler/emit/writer.h"

static void emit_operands(Text *c, const char *side, const OperandSchema *operands, int count) {
    static const char *const ARITIES[] = {
        [OPERAND_REQUIRED] = "REQUIRED", [OPERAND_OPTIONAL] = "OPTIONAL", [OPERAND_VARIADIC] = "VARIADIC"};
    if (!count)
        return;
    text_add(c, "        .%s_count = %d, .%ss = (const OperandSchema[]){\n", side, count, side);
    for (int i = 0; i < count; i++)
        text_add(c, "            {.name = %s, .arity = OPERAND_%s, .type_group = %d, .types = %#x},\n",
                 c_string(c->arena, operands[i].name), ARITIES[operands[i].arity], operands[i].type_group,
                 operands[i].types);
    text_add(c, "        },\n");
}

static void emit_attrs(Text *c, const OpSchema *schema) {
    static const char *const PRESENCES[] = {
        [ATTR_REQUIRED] = "REQUIRED", [ATTR_OPTIONAL] = "OPTIONAL", [ATTR_DEFAULTED] = "DEFAULTED"};
    if (!schema->attr_count)
        return;
    text_add(c, "        .attr_count = %d, .attrs = (const AttrSchema[]){\n", schema->attr_count);
    for (const AttrSchema *attr = schema->attrs; attr < schema->attrs + schema->attr_count; attr++)
        text_add(
            c, "            {.name = %s, .kind = ATTR_%s, .presence = ATTR_%s, .number = %s, .text = %s},\n",
            c_string(c->arena, attr->name), c_upper(c->arena, attr_kind_name(attr->kind)),
            PRESENCES[attr->presence], c_double(c->arena, attr->number), c_string(c->arena, attr->text));
    text_add(c, "        },\n");
}

static void emit_schema(Text *c, const OpSchema *schema, const char *symbol) {
    text_add(c, "    .schema = {.op = %s,", symbol);
    emit_text_field(c, "domain", schema->domain);
    emit_text_field(c, "name", schema->name);
    emit_number_field(c, "since", schema->since);
    emit_number_field(c, "min_inputs", schema->min_inputs);
    emit_number_field(c, "min_outputs", schema->min_outputs);
    text_add(c, "\n");
    emit_operands(c, "input", schema->inputs, schema->input_count);
    emit_operands(c, "output", schema->outputs, schema->output_count);
    emit_attrs(c, schema);
    text_add(c, "    },\n");
}

void emit_op(Program *program, Text *c, const OpDecl *op) {
    const char *symbol = op_symbol(c->arena, &op->op);
    emit_quote(c, op->decl->span);
    const char *routine = emit_routine(program, c, &op->routine, symbol);
    text_add(c, "const DeclaredOp fuse_%s = {\n", symbol);
    emit_schema(c, &op->schema, symbol);
    text_add(c, "    .signature = %s,\n   ", routine);
    text_add(c, " .internal = %s,", c_bool(op->domain.internal));
    if (op->domain.target)
        text_add(c, " .target = %s,", c_string(c->arena, op->domain.target));
    if (op->limits)
        text_add(c, " .limits = %s,", section_symbol(c->arena, SECTION_LIMITS, symbol));
    if (op->body.count)
        text_add(c, " .body = %s,", section_symbol(c->arena, SECTION_BODY, symbol));
    emit_number_field(c, "in_library", op->file->in_library);
    text_add(c, "};\n\n");
}

static void emit_roots(Program *program, Text *c, const RuleDecl *rule) {
    Ops roots = root_heads(program, rule->roots.items[0]->value);
    vec_each(op, &roots)
        text_add(c, "%s%s", op == roots.items ? " .roots = OPS(" : ", ", op_symbol(c->arena, *op));
    text_add(c, "),");
}

void emit_rule(Program *program, Text *c, const RuleDecl *rule) {
    const char *symbol = rule_symbol(c->arena, rule);
    emit_quote(c, rule->decl->span);
    const char *routine = emit_routine(program, c, &rule->routine, symbol);
    int operators = 0;
    vec_each(definition, &rule->block.definitions)
        operators += term_operators((*definition)->value);
    text_add(c, "const Rule fuse_%s = {", symbol);
    emit_text_field(c, "name", rule->name);
    emit_text_field(c, "summary", decl_summary(c->arena, rule->decl));
    text_add(c, "\n    .routine = %s,\n   ", routine);
    emit_roots(program, c, rule);
    emit_number_field(c, "operators", operators);
    emit_number_field(c, "enabled", rule->enabled);
    emit_number_field(c, "always", rule->always);
    emit_number_field(c, "once", rule->once);
    emit_number_field(c, "reads_version", rule->reads_version);
    text_add(c, "};\n\n");
}

static void emit_names(Text *c, const char *field, const Strings *names) {
    text_add(c, "    .%s = (const char *const[]){", field);
    vec_each(name, names)
        text_add(c, "%s, ", c_string(c->arena, *name));
    text_add(c, "NULL},\n");
}

static void emit_dims(Text *c, const Terms *dims) {
    if (!dims->count)
        return;
    text_add(c, " .rank = %zu, .dims = (const Item[]){", dims->count);
    vec_each(dim, dims) {
        double size;
        if (term_number(*dim, &size))
            text_add(c, "{.kind = ITEM_INTEGER, .integer = %d}, ", (int)size);
        else
            text_add(c, "{.kind = ITEM_TEXT, .text = %s}, ", c_string(c->arena, (*dim)->variable->name));
    }
    text_add(c, "},");
}

static void emit_contents(Text *c, const TestInput *input) {
    vec_each(size, &input->sizes)
        text_add(c, "%s%d%s", size == input->sizes.items ? " .sizes = (const int64_t[]){" : "", *size,
                 size == &vec_last(&input->sizes) ? "}," : ", ");
    emit_number_field(c, "data_count", (int)input->data.count);
    vec_each(number, &input->data)
        text_add(c, "%s%s%s", number == input->data.items ? " .data = (const double[]){" : "",
                 c_double(c->arena, *number), number == &vec_last(&input->data) ? "}," : ", ");
}

static void emit_inputs(Text *c, const TestDecl *test) {
    if (!test->inputs.count)
        return;
    text_add(c, "    .input_count = %zu, .inputs = (const TestInput[]){\n", test->inputs.count);
    vec_each(input, &test->inputs) {
        const TensorType *type = input->variable->type;
        text_add(c, "        {.elem = ELEM_%s,", c_upper(c->arena, elem_name(stated_elem(type))));
        emit_text_field(c, "name", input->variable->name);
        emit_number_field(c, "constant", type->constant);
        emit_dims(c, &type->dims->args);
        emit_contents(c, input);
        text_add(c, " .low = %s, .high = %s},\n", c_double(c->arena, input->low),
                 c_double(c->arena, input->high));
    }
    text_add(c, "    },\n");
}

void emit_test(Program *program, Text *c, const TestDecl *test, size_t number) {
    Arena *arena = c->arena;
    emit_quote(c, test->decl->span);
    const char *build = emit_routine(program, c, &test->build, arena_printf(arena, "graph_%zu", number));
    const char *expect = test->expected.count ? emit_routine(program, c, &test->expect,
                                                             arena_printf(arena, "result_%zu", number))
                                              : "{0}";
    text_add(c, "const RuleTest fuse_test_%zu = {", number);
    emit_text_field(c, "name", test->decl->name->text);
    emit_text_field(c, "file", test->file->source->path);
    emit_number_field(c, "line", span_line(test->decl->span));
    emit_text_field(c, "rule", test->rule ? test->rule->name : NULL);
    emit_text_field(c, "target", test->target->name);
    emit_number_field(c, "opset", test->opset);
    emit_number_field(c, "changes", test->changes);
    emit_text_field(c, "reason", test->reason);
    text_add(c, "\n");
    emit_names(c, "also", &test->also);
    emit_names(c, "assumptions", &test->assumptions);
    emit_names(c, "withdrawn", &test->withdrawn);
    emit_inputs(c, test);
    text_add(c, "    .build = %s,\n    .expect = %s};\n\n", build, expect);
}
