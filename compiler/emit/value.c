// Computed terms as C. Whatever adds nodes is a statement of its own, so that nodes come in the order written
// whichever way the C compiler evaluates arguments.
#include <inttypes.h>

#include "compiler/emit/writer.h"

static void add_line(Writer *writer, int change, const char *line) {
    writer->indent += change < 0 ? change : 0;
    text_add(&writer->prelude, "%*s%s\n", 8 + 4 * writer->indent, "", line);
    writer->indent += change > 0 ? change : 0;
}

const char *hold(Writer *writer, const char *code) {
    const char *name = FORMAT("e%d", ++writer->temporaries);
    add_line(writer, 0, FORMAT("Item %s = %s;", name, code));
    return name;
}

const char *slot_code(const Writer *writer, int slot) {
    return FORMAT("s[%s]", writer->slots[slot]);
}

static const char *let_code(const Writer *writer, const Variable *variable) {
    return map_get(&writer->lets, &variable->id, sizeof variable->id);
}

const char *variable_code(const Writer *writer, const Variable *variable) {
    vec_each(mention, &writer->step->mentions)
        if (mention->variable == variable && !variable->is_let)
            return slot_code(writer, mention->slot);
    return let_code(writer, variable);
}

static const char *literal_code(const Writer *writer, const Literal *literal) {
    switch (literal->kind) {
    case LITERAL_TRUTH:
        return FORMAT("TRUTH(%s)", c_bool(literal->integer));
    case LITERAL_INTEGER:
        return FORMAT("INTEGER(%" PRId64 ")", literal->integer);
    case LITERAL_REAL:
        return FORMAT("REAL(%s)", c_double(writer->arena, literal->real));
    case LITERAL_ELEM:
        return FORMAT("ELEM(ELEM_%s)", c_upper(writer->arena, elem_name((ElemType)literal->integer)));
    case LITERAL_TEXT:
        return FORMAT("TEXT(%s)", c_string(writer->arena, literal->text));
    default:
        return "ABSENT";
    }
}

const char *function_of(const Builtin *builtin) {
    static const char *const FUNCTIONS[] = {
#define BUILTIN(name, function, result, arguments) #function,
#include "ops/builtins.inc"
#undef BUILTIN
    };
    return FUNCTIONS[builtin->id];
}

static const char *use_code(Writer *writer, const Term *term) {
    Variable *variable = term->variable;
    const char *code = variable_code(writer, variable);
    if (term->element && writer->index)
        return FORMAT("CALL(index, %s, INTEGER(%s))", code, writer->index);
    return variable->fallback ? FORMAT("or_else(%s, %s)", code, value_code(writer, variable->fallback))
                              : code;
}

static const char *repeat_code(Writer *writer, const Term *repeat) {
    const Term *each = repeat->args.items[0];
    if (each->kind == TERM_VARIABLE)
        return variable_code(writer, each->variable);
    if (!repeat->lists.count)
        return value_code(writer, each);
    const char *first = variable_code(writer, repeat->lists.items[0]), *outer = writer->index;
    const char *list =
        hold(writer, FORMAT("%s.kind == ITEM_UNKNOWN ? UNKNOWN : build_list(m, NO_ARGUMENTS)", first));
    const char *index = writer->index = FORMAT("i%d", writer->temporaries);
    add_line(writer, 1,
             FORMAT("for (int %s = 0; %s < CALL(len, %s).integer; %s++) {", index, index, first, index));
    const char *item = value_code(writer, each);
    add_line(writer, 0, FORMAT("%s = list_append(m, %s, %s);", list, list, item));
    add_line(writer, -1, "}");
    writer->index = outer;
    return list;
}

// `first`, if given, is the code of the first argument.
static const char *arguments_code(Writer *writer, const Terms *terms, const char *first) {
    Text code = {.arena = writer->arena};
    vec_each(each, terms) {
        const Term *term = *each;
        bool spread = term->kind == TERM_REPEAT;
        const char *item = first && each == terms->items ? first
                           : spread                      ? repeat_code(writer, term)
                                                         : value_code(writer, term);
        text_add(&code, "%s{%s.item = %s%s}", code.length ? ", " : "",
                 term->label ? FORMAT(".label = \"%s\", ", term->label) : "", item,
                 spread ? ", .spread = true" : "");
    }
    return code.length ? FORMAT("ARGUMENTS(%s)", code.chars) : "NO_ARGUMENTS";
}

const char *list_code(Writer *writer, const Terms *terms) {
    return hold(writer, FORMAT("build_list(m, %s)", arguments_code(writer, terms, NULL)));
}

const char *call_code(Writer *writer, const Term *call, const char *outputs) {
    if (call->variable) {
        const char *arguments = arguments_code(writer, &call->args, NULL);
        return hold(writer, FORMAT("build_like(m, %s, %s, %s)", variable_code(writer, call->variable),
                                   outputs, arguments));
    }
    const char *first = call->optional ? hold(writer, value_code(writer, call->args.items[0])) : NULL;
    const char *build = FORMAT("build_op(m, %s, %s, %s)", op_symbol(writer->arena, call->ops.items[0]),
                               outputs, arguments_code(writer, &call->args, first));
    return hold(writer, first ? FORMAT("is_present(%s) ? %s : ABSENT", first, build) : build);
}

// The right side is computed only if the left leaves the answer open.
static const char *lazy_code(Writer *writer, const Term *call) {
    const char *result = hold(writer, value_code(writer, call->args.items[0]));
    add_line(writer, 1, FORMAT("if (!is_%s(%s)) {", term_calls(call, BUILTIN_or) ? "true" : "false", result));
    const char *right = value_code(writer, call->args.items[1]);
    add_line(writer, 0, FORMAT("%s = CALL(%s, %s, %s);", result, function_of(call->builtin), result, right));
    add_line(writer, -1, "}");
    return result;
}

static const char *builtin_code(Writer *writer, const Term *call) {
    if (term_calls(call, BUILTIN_and) || term_calls(call, BUILTIN_or))
        return lazy_code(writer, call);
    // has() looks past a default.
    const Variable *asked = term_calls(call, BUILTIN_has) && call->args.items[0]->kind == TERM_VARIABLE
                                ? call->args.items[0]->variable
                                : NULL;
    if (asked && asked->fallback)
        return FORMAT("CALL(has, %s)", variable_code(writer, asked));
    Text code = {.arena = writer->arena};
    text_add(&code, "CALL(%s%s", function_of(call->builtin), call->args.count ? "" : ", ABSENT");
    vec_each(arg, &call->args) {
        const char *item = value_code(writer, *arg);
        text_add(&code, ", %s", item);
    }
    text_add(&code, ")");
    return call->sort == SORT_TENSOR || call->sort == SORT_ANY ? hold(writer, code.chars) : code.chars;
}

static const char *when_code(Writer *writer, const Term *when) {
    const char *condition = hold(writer, value_code(writer, when->args.items[0])),
               *result = hold(writer, "UNKNOWN");
    for (size_t i = 1; i <= 2; i++) {
        add_line(writer, 1,
                 FORMAT(i == 1 ? "if (is_true(%s)) {" : "if (is_true(CALL(not, %s))) {", condition));
        const char *value = i < when->args.count ? value_code(writer, when->args.items[i]) : "ABSENT";
        add_line(writer, 0, FORMAT("%s = %s;", result, value));
        add_line(writer, -1, "}");
    }
    return result;
}

const char *value_code(Writer *writer, const Term *term) {
    switch (term->kind) {
    case TERM_LITERAL:
        return literal_code(writer, &term->literal);
    case TERM_VARIABLE:
        return use_code(writer, term);
    case TERM_OP:
        return call_code(writer, term, "ONE_OUTPUT");
    case TERM_BUILTIN:
        return builtin_code(writer, term);
    case TERM_WHEN:
        return when_code(writer, term);
    case TERM_LIST:
        return list_code(writer, &term->args);
    default:
        return "UNKNOWN";
    }
}

static void add_let(Writer *writer, const Definition *let) {
    add_lets(writer, let->value);
    unsigned long long wanted = 0;
    for (size_t i = 0; i < let->names.count; i++)
        wanted |= (unsigned long long)(let->names.items[i] != NULL) << i;
    bool several = let->names.count > 1;
    const char *value =
        several ? call_code(writer, let->value, FORMAT("(Outputs){%zu, %#llx}", let->names.count, wanted))
                : value_code(writer, let->value);
    for (size_t i = 0; i < let->names.count; i++) {
        const Variable *variable = let->names.items[i];
        if (!variable)
            continue;
        char *symbol = FORMAT("let%d_%s", ++writer->temporaries, variable->name);
        *map_put(&writer->lets, &variable->id, sizeof variable->id) = symbol;
        add_line(writer, 0,
                 FORMAT("MAYBE_UNUSED Item %s = %s;", symbol,
                        several ? FORMAT("CALL(index, %s, INTEGER(%zu))", value, i) : value));
    }
}

void add_lets(Writer *writer, const Term *term) {
    if (term->variable && term->variable->is_let && !let_code(writer, term->variable))
        add_let(writer, term->variable->definition);
    vec_each(arg, &term->args)
        add_lets(writer, *arg);
}
