// Writes a region as an operator, a rule and a test. All three hold the same formulas, so the rule is right
// if its pattern matches nothing but those.
#include <ctype.h>
#include <inttypes.h>

#include "show/region.h"

static const char PREFIX[] = "my", DOMAIN[] = "com.example";

enum { MOST_NAMED_OPS = 4, LONG_NAME = 20 };

// ---- Infix or call

static int chain_kind(const Line *line) {
    OpId op = line->node->op;
    return op == OP_Add || op == OP_Sub ? OP_Add : op == OP_Mul || op == OP_Div ? OP_Mul : OP_OTHER;
}

static bool is_one_number(const Value *value) {
    return value->constant && value->constant->count == 1;
}

// An infix pattern also matches other groupings. That must not let it overflow where the model does not, nor
// take a number that differs between the sites for a part of its coefficient.
static bool may_be_infix(const Line *line, int *numbers) {
    ElemType elem = type_of(line->node->outputs[0])->elem;
    for (int i = 0; i < 2; i++) {
        const Wire *wire = line->operands[i];
        const Line *inner = wire ? wire->maker : NULL;
        if (wire && is_one_number(wire->value))
            return false;
        *numbers += !wire;
        if (!inner || inner->is_call || chain_kind(inner) != chain_kind(line) || wire->readers > 1)
            continue;
        if (elem_bits(elem) < 32 || line->node->op == OP_Div || inner->node->op == OP_Div ||
            !may_be_infix(inner, numbers))
            return false;
    }
    return elem_is_float(elem) && *numbers < 2;
}

// ---- Names

static const char *role_of(const Region *region, const Wire *input) {
    const Line *line = region->lines.items;
    while (input->place >= line->first_operand + line->node->input_count)
        line++;
    const OperandSchema *operand = schema_input(line->node->schema, input->place - line->first_operand);
    const Tensor *constant = input->value->constant;
    if (input->place > line->first_operand && operand->arity != OPERAND_VARIADIC && islower(*operand->name) &&
        strlen(operand->name) > 1)
        return operand->name;
    if (!constant)
        return "x";
    if (constant->count > 1 && constant->rank > 1 && !op_has(line->node->op, TRAIT_ELEMENTWISE))
        return "w";
    bool is_bias =
        line->node->op == OP_Add || text_equal(operand->name, "B") || text_equal(operand->name, "C");
    return is_bias ? "b" : "k";
}

// Wires of one role are numbered, if there are several.
static void name_by_role(Arena *arena, const Wires *wires) {
    Map totals = {.arena = arena}, counts = {.arena = arena};
    vec_each(wire, wires) {
        void **total = map_put_text(&totals, (*wire)->name);
        *total = (void *)((uintptr_t)*total + 1);
    }
    vec_each(wire, wires) {
        void **count = map_put_text(&counts, (*wire)->name);
        *count = (void *)((uintptr_t)*count + 1);
        if ((uintptr_t)map_get_text(&totals, (*wire)->name) > 1)
            (*wire)->name = arena_printf(arena, "%s%zu", (*wire)->name, (size_t)(uintptr_t)*count);
    }
}

// An inner value needs a name only if its reader's line would be too long. So the lines are first spelled
// with unnumbered names, and the values that were not written out are then numbered.
static void name_wires(Draft *draft) {
    Region *region = draft->region;
    Wires named = {0};
    vec_each(wire, &region->wires)
        (*wire)->name = (*wire)->is_output ? "y" : (*wire)->maker ? "h" : role_of(region, *wire);
    const char **formulas = spell_lines(region, &draft->sample, INLINE_SHORT);
    vec_each(wire, &region->wires) {
        (*wire)->stays_named = !(*wire)->maker || formulas[(*wire)->maker - region->lines.items];
        if ((*wire)->stays_named)
            vec_push(region->viewer->arena, &named, *wire);
    }
    name_by_role(region->viewer->arena, &named);
}

static Names operator_names(const Region *region) {
    Names names = {0};
    Map seen = {.arena = region->viewer->arena};
    vec_each(line, &region->lines)
        if (map_add_text(&seen, line->node->kind->name))
            vec_push(seen.arena, &names, line->node->kind->name);
    return names;
}

// A rule, stage or operator of the same name would replace one that is there.
static void take_known_names(Viewer *viewer, Map *taken) {
    const RuleSet *rules = viewer->rules;
    for (int i = 0; i < rules->rule_count; i++)
        take_name(taken, rules->rules[i].rule->name);
    for (int i = 0; i < rules->stage_count; i++)
        take_name(taken, rules->stages[i].name);
    for (int i = 0; i < rules->op_count; i++)
        if (text_equal(rules->ops[i]->schema.domain, DOMAIN))
            take_name(taken, rules->ops[i]->schema.name);
    vec_each(graph, &viewer->graphs)
        for_each_node(node, *graph)
            if (text_equal(node->kind->domain, DOMAIN))
                take_name(taken, node->kind->name);
}

static void name_draft(Draft *draft, Map *taken) {
    Viewer *viewer = draft->region->viewer;
    if (!taken->count)
        take_known_names(viewer, taken);
    Names names = operator_names(draft->region);
    Text op = {.arena = viewer->arena}, rule = {.arena = viewer->arena};
    for (size_t i = 0; i < names.count && i < MOST_NAMED_OPS && op.length < LONG_NAME; i++) {
        text_add(&op, "%s", names.items[i]);
        text_add(&rule, "%s", i ? "_" : names.count == 1 ? "fused_" : "");
        for (const char *c = names.items[i]; *c; c++)
            text_add(&rule, "%c", tolower(*c));
    }
    draft->op = unused_name(taken, text_string(&op));
    draft->rule = unused_name(taken, text_string(&rule));
}

Draft *draft_new(Viewer *viewer, size_t count, Sites sites) {
    Draft *draft = NEW(viewer->arena, Draft);
    draft->region = region_new(viewer, count, sites, is_draft_literal);
    vec_each(line, &draft->region->lines)
        line->is_call = !chain_kind(line) || !may_be_infix(line, &(int){0});
    draft->is_tried = find_sample(draft->region, FOR_DRAFT, &draft->sample);
    name_wires(draft);
    return draft;
}

// ---- Text

static const char *names_of(Arena *arena, const Wires *wires) {
    Text text = {.arena = arena};
    vec_each(wire, wires)
        text_add(&text, "%s%s", text.length ? ", " : "", (*wire)->name);
    return text_string(&text);
}

// Neighbours of one type share it: `a, b: float[N]`.
static Names declarations(Arena *arena, const Wires *wires, const char *const *types) {
    Names items = {0};
    for (size_t first = 0, end = 0; first < wires->count; first = end) {
        while (++end < wires->count && text_equal(types[end], types[first]) && !strchr(types[end], '='))
            continue;
        Wires alike = {wires->items + first, end - first, 0};
        vec_push(arena, &items, arena_printf(arena, "%s: %s", names_of(arena, &alike), types[first]));
    }
    return items;
}

typedef struct {
    Draft *draft;
    Region *region;
    Arena *arena;
    Text *text;
    const char **types;    // of the inputs, and then of the outputs
    const char **formulas; // for each line
} Writer;

static void add_lines(Writer *writer, const char *keyword, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (writer->formulas[i])
            text_add(writer->text, "  %s%s = %s;\n", keyword,
                     results_text(writer->arena, &writer->region->lines.items[i]), writer->formulas[i]);
}

static void add_computation(Writer *writer) {
    const Region *region = writer->region;
    size_t last = region->lines.count - 1;
    bool is_returned = region->outputs.count == 1 && region->lines.items[last].node->output_count == 1;
    add_lines(writer, "let ", last + !is_returned);
    text_add(writer->text, "  return %s;\n",
             is_returned ? writer->formulas[last] : names_of(writer->arena, &region->outputs));
}

static void add_operator(Writer *writer) {
    const Region *region = writer->region;
    Arena *arena = writer->arena;
    Names operands = declarations(arena, &region->inputs, writer->types);
    Names outputs = declarations(arena, &region->outputs, writer->types + region->inputs.count);
    Text tail = {.arena = arena};
    vec_each(output, &outputs)
        text_add(&tail, "%s%s", tail.length ? ", " : " -> (", *output);
    text_add(&tail, ") {");
    add_heading(writer->text, arena_printf(arena, "op %s.%s", PREFIX, writer->draft->op), &operands, NULL,
                tail.chars);
    add_computation(writer);
    text_add(writer->text, "}\n");
}

static const char *call_of(const Writer *writer) {
    return arena_printf(writer->arena, "%s.%s(%s)", PREFIX, writer->draft->op,
                        names_of(writer->arena, &writer->region->inputs));
}

static const char *stage_clause(const Writer *writer) {
    const Viewer *viewer = writer->region->viewer;
    int stage = viewer->view->stage;
    const char *name =
        stage < viewer->rules->stage_count ? viewer->rules->stages[stage].name : writer->draft->rule;
    return text_equal(name, "custom") ? " {" : arena_printf(writer->arena, " in %s {", name);
}

static void add_rule(Writer *writer) {
    const Wires *inputs = &writer->region->inputs;
    Arena *arena = writer->arena;
    const char **types = NEW_ARRAY(arena, const char *, inputs->count);
    for (size_t i = 0; i < inputs->count; i++)
        types[i] =
            arena_printf(arena, "%s%s", inputs->items[i]->value->constant ? "const " : "", writer->types[i]);
    Names names = operator_names(writer->region), parameters = declarations(arena, inputs, types);
    text_add(writer->text, "\n// Fuses %s.\n", text_listed(arena, names.items, names.count));
    add_heading(writer->text, arena_printf(arena, "rule %s", writer->draft->rule), &parameters, NULL,
                stage_clause(writer));
    add_lines(writer, "", writer->region->lines.count);
    text_add(writer->text, "  %s => %s;\n}\n", names_of(arena, &writer->region->outputs), call_of(writer));
}

// Sizes that the model computes are constants here, so that the test's shapes are known.
static const char *test_type(Writer *writer, const Wire *input) {
    Sample *sample = &writer->draft->sample;
    Type type = sample_type(sample, input);
    Text text = {.arena = writer->arena};
    text_add(&text, "%s%s[", input->value->constant || sample_contents(sample, input->value) ? "const " : "",
             elem_name(type.elem));
    for (int i = 0; i < type.rank; i++)
        text_add(&text, "%s%" PRId64, i ? "," : "", sample_size(sample, type.dims[i]));
    text_add(&text, "]%s", sample_data(sample, input));
    return text.chars;
}

static void add_test(Writer *writer) {
    const Region *region = writer->region;
    Names types = {0};
    vec_each(input, &region->inputs)
        vec_push(writer->arena, &types, test_type(writer, *input));
    Names inputs = declarations(writer->arena, &region->inputs, types.items);
    text_add(writer->text, "\n%s",
             writer->draft->is_tried ? "" : "// No sizes and data were found on which this runs.\n");
    int opset = only_opset(region);
    add_heading(writer->text, "test \"as in the model\" ", &inputs, NULL,
                opset ? arena_printf(writer->arena, " with opset=%d {", opset) : " {");
    add_computation(writer);
    text_add(writer->text, "  expect %s;\n}\n", region->outputs.count == 1 ? call_of(writer) : "rewritten");
}

// ---- The file

// Each rule that must see the end of the pipeline gets a stage, so that an earlier one has all its sites
// first.
static void add_preamble(Viewer *viewer, Text *text, Draft *const *drafts, size_t count) {
    text_add(text, "domain %s = \"%s\";\n", PREFIX, DOMAIN);
    for (size_t i = 0; viewer->view->stage == viewer->rules->stage_count && i < count; i++)
        text_add(text, "%sstage %s;\n", i ? "" : "\n// These run after the standard stages, in this order.\n",
                 drafts[i]->rule);
    const Target *target = engine_target(viewer->engine);
    const char *name = text_quoted(viewer->arena, target->name);
    if (target->lowers && target->in_library)
        text_add(text,
                 "\n// Take this to say that the runtime has the new operators.\ntarget %s extends %s {\n  "
                 "also %s.*;\n}\n",
                 name, name, PREFIX);
}

void add_drafts(Viewer *viewer, Text *text, Draft *const *drafts, size_t count) {
    Map taken = {.arena = viewer->arena};
    for (size_t i = 0; i < count; i++)
        name_draft(drafts[i], &taken);
    add_preamble(viewer, text, drafts, count);
    for (size_t i = 0; i < count; i++) {
        Draft *draft = drafts[i];
        Writer writer = {draft,
                         draft->region,
                         viewer->arena,
                         text,
                         general_types(draft->region),
                         spell_lines(draft->region, &draft->sample, INLINE_ALL)};
        text_add(text, "\n// %s\n", draft->comment);
        add_operator(&writer);
        add_rule(&writer);
        add_test(&writer);
    }
}
