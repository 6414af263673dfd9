// The rules' patterns, types and conditions as tables, from which `fusec refute` makes graphs.
#include "compiler/emit/writer.h"

typedef struct {
    Arena *arena;
    const char *symbol;
    Vec(const char *) terms, variables; // their initializers
    Map places;                         // of the variables, by their ids
    Map seen;                           // literals, and the variables whose literals are collected
    Text literals;
    int literal_count;
    double tolerance;
} Outliner;

#define CODE(...) arena_printf(outliner->arena, __VA_ARGS__)

static const char *term_pointer(Outliner *outliner, const Term *term);

static void add_field(Text *c, const char *field, const char *code) {
    if (code)
        text_add(c, " .%s = %s,", field, code);
}

static const char *terms_code(Outliner *outliner, const Terms *terms) {
    Text c = {.arena = outliner->arena};
    vec_each(term, terms)
        text_add(&c, "%s, ", term_pointer(outliner, *term));
    return CODE("(const Term *const[]){%sNULL}", text_string(&c));
}

static const char *type_pointer(Outliner *outliner, const TensorType *type) {
    if (!type)
        return NULL;
    Text c = {.arena = outliner->arena};
    text_add(&c, "&(const TypeTerm){.constant = %s,", c_bool(type->constant));
    add_field(&c, "elem", term_pointer(outliner, type->elem));
    add_field(&c, "dims", term_pointer(outliner, type->dims));
    return CODE("%s}", c.chars);
}

static const char *variable_pointer(Outliner *outliner, const Variable *variable);

static const char *variables_code(Outliner *outliner, const Variables *variables) {
    Text c = {.arena = outliner->arena};
    vec_each(variable, variables)
        text_add(&c, "%s, ", *variable ? variable_pointer(outliner, *variable) : "NULL");
    return CODE("(const Variable *const[]){%sNULL}", text_string(&c));
}

static const char *variable_initializer(Outliner *outliner, const Variable *variable) {
    Text c = {.arena = outliner->arena};
    text_add(&c, ".sort = '%c',", variable->sort);
    emit_text_field(&c, "name", variable->name);
    emit_number_field(&c, "optional", variable->optional);
    emit_number_field(&c, "list", variable->list);
    emit_number_field(&c, "is_let", variable->is_let);
    emit_number_field(&c, "gathered", variable->gathered);
    emit_number_field(&c, "implicit", variable->implicit);
    emit_number_field(&c, "in_repeat", variable->in_repeat);
    add_field(&c, "type", type_pointer(outliner, variable->type));
    add_field(&c, "fallback", term_pointer(outliner, variable->fallback));
    const Definition *definition = variable->definition;
    if (definition) {
        // The names of one definition share its term, so that they lead to one node.
        const char *value = map_get(&outliner->places, &definition->id, sizeof definition->id);
        value = value ? value : term_pointer(outliner, definition->value);
        *map_put(&outliner->places, &definition->id, sizeof definition->id) = (void *)value;
        add_field(&c, "value", value);
        add_field(&c, "names", variables_code(outliner, &definition->names));
        emit_number_field(&c, "name_count", (int)definition->names.count);
    }
    return c.chars;
}

static const char *variable_pointer(Outliner *outliner, const Variable *variable) {
    const char *known = variable ? map_get(&outliner->places, &variable->id, sizeof variable->id) : NULL;
    if (known || !variable)
        return known;
    size_t place = outliner->variables.count;
    char *pointer = CODE("&variables_%s[%zu]", outliner->symbol, place);
    *map_put(&outliner->places, &variable->id, sizeof variable->id) = pointer;
    vec_push(outliner->arena, &outliner->variables, NULL);
    const char *initializer = variable_initializer(outliner, variable);
    outliner->variables.items[place] = initializer;
    return pointer;
}

static const char *item_initializer(Outliner *outliner, const Literal *literal) {
    static const char *const KINDS[] = {[LITERAL_ABSENT] = "ABSENT",
                                        [LITERAL_TRUTH] = "TRUTH",
                                        [LITERAL_INTEGER] = "INTEGER",
                                        [LITERAL_ELEM] = "ELEM"};
    if (literal->kind == LITERAL_TEXT)
        return CODE("{.kind = ITEM_TEXT, .text = %s}", c_string(outliner->arena, literal->text));
    if (literal->kind == LITERAL_REAL)
        return CODE("{.kind = ITEM_REAL, .real = %s}", c_double(outliner->arena, literal->real));
    return CODE("{.kind = ITEM_%s, .integer = %lld}", KINDS[literal->kind], (long long)literal->integer);
}

static const char *term_initializer(Outliner *outliner, const Term *term) {
    static const char *const KINDS[] = {[TERM_WILDCARD] = "WILDCARD", [TERM_LITERAL] = "LITERAL",
                                        [TERM_VARIABLE] = "VARIABLE", [TERM_OP] = "OP",
                                        [TERM_BUILTIN] = "BUILTIN",   [TERM_WHEN] = "WHEN",
                                        [TERM_LIST] = "LIST",         [TERM_REPEAT] = "REPEAT",
                                        [TERM_EITHER] = "EITHER",     [TERM_NUMBER] = "NUMBER",
                                        [TERM_CHAIN] = "CHAIN",       [TERM_TYPED] = "TYPED",
                                        [TERM_SHARED] = "SHARED",     [TERM_BLOCK] = "BLOCK"};
    Text c = {.arena = outliner->arena}, ops = {.arena = outliner->arena};
    text_add(&c, ".kind = TERM_%s,", KINDS[term->kind]);
    if (term->args.count)
        add_field(&c, "args", terms_code(outliner, &term->args));
    vec_each(op, &term->ops)
        text_add(&ops, "%s, ", op_symbol(outliner->arena, *op));
    add_field(&c, "ops", ops.length ? CODE("(const OpId[]){%sOP_OTHER}", ops.chars) : NULL);
    emit_number_field(&c, "count", (int)term->args.count);
    emit_text_field(&c, "label", term->label);
    add_field(&c, "literal", term->kind == TERM_LITERAL ? item_initializer(outliner, &term->literal) : NULL);
    add_field(&c, "variable",
              variable_pointer(outliner, term->lists.count ? term->lists.items[0] : term->variable));
    add_field(&c, "builtin", term->builtin ? CODE("BUILTIN_%s", function_of(term->builtin)) : NULL);
    emit_number_field(&c, "element", term->element);
    emit_number_field(&c, "optional", term->optional);
    emit_number_field(&c, "product", term->product);
    emit_number_field(&c, "divides", term->divides);
    emit_number_field(&c, "subtracted", term->subtracted);
    emit_number_field(&c, "through_signs", term->through_signs);
    emit_number_field(&c, "takes_sign", term->takes_sign);
    emit_number_field(&c, "either_sign", term->parity == PARITY_EVEN);
    add_field(&c, "coefficient", term_pointer(outliner, term->coefficient));
    add_field(&c, "type", type_pointer(outliner, term->type));
    add_field(&c, "guards", term->block ? terms_code(outliner, &term->block->guards) : NULL);
    return c.chars;
}

static const char *term_pointer(Outliner *outliner, const Term *term) {
    if (!term)
        return NULL;
    vec_push(outliner->arena, &outliner->terms, term_initializer(outliner, term));
    return CODE("&terms_%s[%zu]", outliner->symbol, outliner->terms.count - 1);
}

// What near() is given, in a pattern or in a condition.
static double tolerance_of(const Term *term) {
    double tolerance = term->kind == TERM_NUMBER ? term->tolerance : 0;
    bool is_near = term_calls(term, BUILTIN_near) ||
                   (term_is_element_test(term) && text_equal(term->args.items[0]->literal.text, "near"));
    return !is_near || term_number(vec_last(&term->args), &tolerance) ? tolerance : 0;
}

static void collect_literals(Outliner *outliner, const Term *term) {
    if (!term)
        return;
    LiteralKind kind = term->kind == TERM_LITERAL ? term->literal.kind : LITERAL_ABSENT;
    const char *item = kind == LITERAL_INTEGER || kind == LITERAL_REAL || kind == LITERAL_TEXT
                           ? item_initializer(outliner, &term->literal)
                           : NULL;
    if (item && map_add_text(&outliner->seen, item)) {
        text_add(&outliner->literals, "%s, ", item);
        outliner->literal_count++;
    }
    if (tolerance_of(term) > outliner->tolerance)
        outliner->tolerance = tolerance_of(term);
    const Variable *variable = term->variable;
    if (variable && map_add_text(&outliner->seen, CODE("%d", variable->id))) {
        collect_literals(outliner, variable->definition ? variable->definition->value : variable->fallback);
        collect_literals(outliner, variable->type ? variable->type->dims : NULL);
    }
    collect_literals(outliner, term->coefficient);
    for (size_t i = term_is_element_test(term); i < term->args.count; i++)
        collect_literals(outliner, term->args.items[i]);
    for (size_t i = 0; term->block && i < term->block->guards.count; i++)
        collect_literals(outliner, term->block->guards.items[i]);
}

static Outliner *begin_outline(Arena *arena, const char *symbol) {
    Outliner *outliner = NEW(arena, Outliner);
    *outliner = (Outliner){.arena = arena,
                           .symbol = symbol,
                           .places.arena = arena,
                           .seen.arena = arena,
                           .literals.arena = arena};
    return outliner;
}

// Each table ends with a blank entry, since C has no empty arrays.
static void end_outline(const Outliner *outliner, Text *c, const char *fields) {
    const char *symbol = outliner->symbol;
    size_t terms = outliner->terms.count + 1, variables = outliner->variables.count + 1;
    text_add(c, "static const Variable variables_%s[%zu];\nstatic const Term terms_%s[%zu] = {\n", symbol,
             variables, symbol, terms);
    vec_each(term, &outliner->terms)
        text_add(c, "    {%s},\n", *term);
    text_add(c, "    {0}};\nstatic const Variable variables_%s[%zu] = {\n", symbol, variables);
    vec_each(variable, &outliner->variables)
        text_add(c, "    {%s},\n", *variable);
    text_add(c,
             "    {0}};\nstatic const Outline outline_%s = {.terms = terms_%s, .variables = variables_%s, "
             ".variable_count = %zu,\n   %s};\n\n",
             symbol, symbol, symbol, variables - 1, fields);
}

static const char *arms_code(Outliner *outliner, const RuleDecl *rule) {
    Text c = {.arena = outliner->arena};
    vec_each(step, &rule->routine.steps) {
        if (step->kind != STEP_ARM)
            continue;
        text_add(&c, "{.step = %td, .line = %d,", step - rule->routine.steps.items,
                 span_line(step->arm->span));
        add_field(&c, "condition", term_pointer(outliner, step->arm->condition));
        text_add(&c, "}, ");
        collect_literals(outliner, step->arm->condition);
        vec_each(value, &step->arm->values)
            collect_literals(outliner, *value);
    }
    return CODE("(const ArmOutline[]){%s}", c.chars);
}

static void emit_rule_outline(Text *c, const RuleDecl *rule) {
    Outliner *outliner = begin_outline(c->arena, rule_symbol(c->arena, rule));
    Variables roots = {0}, replaced = {0};
    vec_each(root, &rule->roots) {
        vec_push(c->arena, &roots, (*root)->names.items[0]);
        collect_literals(outliner, (*root)->value);
    }
    vec_each(guard, &rule->block.guards)
        collect_literals(outliner, *guard);
    vec_each(arm, &rule->arms)
        vec_each(output, &arm->outputs)
            if (*output)
                vec_push(c->arena, &replaced, *output);
    Text fields = {.arena = c->arena};
    emit_number_field(&fields, "rule", rule->rank);
    emit_text_field(&fields, "file", rule->file->source->path);
    emit_number_field(&fields, "line", span_line(rule->decl->span));
    add_field(&fields, "roots", variables_code(outliner, &roots));
    add_field(&fields, "replaced", variables_code(outliner, &replaced));
    add_field(&fields, "guards", terms_code(outliner, &rule->block.guards));
    add_field(&fields, "arms", arms_code(outliner, rule));
    emit_number_field(&fields, "arm_count", (int)rule->arms.count);
    add_field(&fields, "literals", CODE("(const Item[]){%s{0}}", text_string(&outliner->literals)));
    emit_number_field(&fields, "literal_count", outliner->literal_count);
    add_field(&fields, "tolerance", c_double(c->arena, outliner->tolerance));
    end_outline(outliner, c, fields.chars);
}

static void emit_op_outline(Text *c, const OpDecl *op) {
    Outliner *outliner = begin_outline(c->arena, op_symbol(c->arena, &op->op));
    Text fields = {.arena = c->arena}, results = {.arena = c->arena};
    Terms limits = {0};
    if (op->limits)
        vec_push(c->arena, &limits, op->limits);
    add_field(&fields, "inputs", variables_code(outliner, &op->inputs));
    add_field(&fields, "attrs", variables_code(outliner, &op->attrs));
    add_field(&fields, "guards", terms_code(outliner, &limits));
    vec_each(type, &op->results)
        text_add(&results, "%s, ", *type ? type_pointer(outliner, *type) : "NULL");
    add_field(&fields, "results", CODE("(const TypeTerm *const[]){%sNULL}", text_string(&results)));
    end_outline(outliner, c, fields.chars);
}

void emit_outlines(Program *program, Text *c) {
    Text rules = {.arena = c->arena}, ops = {.arena = c->arena};
    int count = 0;
    text_add(c, "#include \"refute/example/outline.h\"\n\n");
    vec_each(op, &program->ops) {
        emit_op_outline(c, *op);
        text_add(&ops, "&outline_%s, ", op_symbol(c->arena, &(*op)->op));
    }
    vec_each(rule, &program->rules) {
        if (!(*rule)->searched)
            continue;
        emit_rule_outline(c, *rule);
        text_add(&rules, "&outline_%s, ", rule_symbol(c->arena, *rule));
        count++;
    }
    text_add(c,
             "static const Outlines OUTLINES = {(const Outline *const[]){%sNULL}, %d, (const Outline "
             "*const[]){%sNULL}};\n\n"
             "const Outlines *fusec_linked_outlines(void) {\n    return &OUTLINES;\n}\n",
             text_string(&rules), count, text_string(&ops));
}
