// Computed terms as C. Whatever adds nodes is a statement of its own, so that nodes come in the order written
// whichever way the C compiler evaluates arguments.
#include "compiler/lower/lower.h"

static void add_line(Lowering *lowering, int change, const char *line) {
    lowering->indent += change < 0 ? change : 0;
    text_add(&lowering->prelude, "%*s%s\n", 8 + 4 * lowering->indent, "", line);
    lowering->indent += change > 0 ? change : 0;
}

static const char *hold(Lowering *lowering, const char *code) {
    const char *name = FORMAT("e%d", ++lowering->temporaries);
    add_line(lowering, 0, FORMAT("Item %s = %s;", name, code));
    return name;
}

static const char *let_symbol(Lowering *lowering, Variable *variable) {
    if (!variable->slot)
        variable->slot = ++lowering->temporaries;
    return FORMAT("let%d_%s", variable->slot, variable->name);
}

static const char *whole_code(Lowering *lowering, Variable *variable) {
    return variable->is_let ? let_symbol(lowering, variable)
                            : slot_item(lowering, variable_slot(lowering, variable));
}

static const char *variable_code(Lowering *lowering, const Term *term) {
    Variable *variable = term->variable;
    const char *code = whole_code(lowering, variable);
    if (term->element && lowering->index)
        return FORMAT("CALL(index, %s, INTEGER(%s))", code, lowering->index);
    return variable->fallback ? FORMAT("or_else(%s, %s)", code, value_code(lowering, variable->fallback))
                              : code;
}

static const char *repeat_code(Lowering *lowering, const Term *repeat) {
    const Term *each = repeat->args.items[0];
    if (each->kind == TERM_VARIABLE)
        return whole_code(lowering, each->variable);
    if (!repeat->lists.count)
        return value_code(lowering, each);
    const char *first = whole_code(lowering, repeat->lists.items[0]), *outer = lowering->index;
    const char *list =
        hold(lowering, FORMAT("%s.kind == ITEM_UNKNOWN ? UNKNOWN : build_list(m, NO_ARGUMENTS)", first));
    const char *index = lowering->index = FORMAT("i%d", lowering->temporaries);
    add_line(lowering, 1,
             FORMAT("for (int %s = 0; %s < CALL(len, %s).integer; %s++) {", index, index, first, index));
    const char *item = value_code(lowering, each);
    add_line(lowering, 0,
             FORMAT("%s = build_list(m, ARGUMENTS({.item = %s, .spread = true}, {.item = %s}));", list, list,
                    item));
    add_line(lowering, -1, "}");
    lowering->index = outer;
    return list;
}

// `first`, if given, is the code of the first argument.
static const char *arguments_code(Lowering *lowering, const Terms *terms, const char *first) {
    Text code = {.arena = lowering->arena};
    vec_each(each, terms) {
        const Term *term = *each;
        bool spread = term->kind == TERM_REPEAT;
        const char *item = first && each == terms->items ? first
                           : spread                      ? repeat_code(lowering, term)
                                                         : value_code(lowering, term);
        text_add(&code, "%s{%s.item = %s%s}", code.length ? ", " : "",
                 term->label ? FORMAT(".label = \"%s\", ", term->label) : "", item,
                 spread ? ", .spread = true" : "");
    }
    return code.length ? FORMAT("ARGUMENTS(%s)", code.chars) : "NO_ARGUMENTS";
}

const char *list_code(Lowering *lowering, const Terms *terms) {
    return hold(lowering, FORMAT("build_list(m, %s)", arguments_code(lowering, terms, NULL)));
}

const char *call_code(Lowering *lowering, const Term *call, size_t count, const char *wanted) {
    const char *outputs = count == 1 ? "ONE_OUTPUT" : FORMAT("(Outputs){%zu, %s}", count, wanted);
    if (call->variable) {
        const char *arguments = arguments_code(lowering, &call->args, NULL);
        return hold(lowering, FORMAT("build_like(m, %s, %s, %s)", whole_code(lowering, call->variable),
                                     outputs, arguments));
    }
    const char *first = call->optional ? hold(lowering, value_code(lowering, call->args.items[0])) : NULL;
    const char *build = FORMAT("build_op(m, %s, %s, %s)", call->ops.items[0]->symbol, outputs,
                               arguments_code(lowering, &call->args, first));
    return hold(lowering, first ? FORMAT("is_present(%s) ? %s : ABSENT", first, build) : build);
}

// The right side is computed only if the left leaves the answer open.
static const char *lazy_code(Lowering *lowering, const Term *call) {
    const char *result = hold(lowering, value_code(lowering, call->args.items[0]));
    add_line(lowering, 1,
             FORMAT("if (!is_%s(%s)) {", *call->builtin->name == 'o' ? "true" : "false", result));
    const char *right = value_code(lowering, call->args.items[1]);
    add_line(lowering, 0, FORMAT("%s = CALL(%s, %s, %s);", result, call->builtin->function, result, right));
    add_line(lowering, -1, "}");
    return result;
}

static const char *builtin_code(Lowering *lowering, const Term *call) {
    const Term *first = call->args.count ? call->args.items[0] : NULL;
    if (text_equal(call->builtin->name, "and") || text_equal(call->builtin->name, "or"))
        return lazy_code(lowering, call);
    // has() looks past a default.
    if (text_equal(call->builtin->name, "has") && first && first->kind == TERM_VARIABLE &&
        first->variable->fallback)
        return FORMAT("CALL(has, %s)", whole_code(lowering, first->variable));
    Text code = {.arena = lowering->arena};
    text_add(&code, "CALL(%s%s", call->builtin->function, first ? "" : ", ABSENT");
    vec_each(arg, &call->args) {
        const char *item = value_code(lowering, *arg);
        text_add(&code, ", %s", item);
    }
    text_add(&code, ")");
    return call->sort == SORT_TENSOR || call->sort == SORT_ANY ? hold(lowering, code.chars) : code.chars;
}

static const char *when_code(Lowering *lowering, const Term *when) {
    const char *condition = hold(lowering, value_code(lowering, when->args.items[0])),
               *result = hold(lowering, "UNKNOWN");
    for (size_t i = 1; i <= 2; i++) {
        add_line(lowering, 1,
                 FORMAT(i == 1 ? "if (is_true(%s)) {" : "if (is_true(CALL(not, %s))) {", condition));
        const char *value = i < when->args.count ? value_code(lowering, when->args.items[i]) : "ABSENT";
        add_line(lowering, 0, FORMAT("%s = %s;", result, value));
        add_line(lowering, -1, "}");
    }
    return result;
}

const char *value_code(Lowering *lowering, const Term *term) {
    switch (term->kind) {
    case TERM_LITERAL:
        return term->code;
    case TERM_VARIABLE:
        return variable_code(lowering, term);
    case TERM_OP:
        return call_code(lowering, term, 1, NULL);
    case TERM_BUILTIN:
        return builtin_code(lowering, term);
    case TERM_WHEN:
        return when_code(lowering, term);
    case TERM_LIST:
        return list_code(lowering, &term->args);
    default:
        return "UNKNOWN";
    }
}

static void add_let(Lowering *lowering, Definition *let) {
    add_lets(lowering, let->value);
    unsigned long long wanted = 0;
    for (size_t i = 0; i < let->names.count; i++)
        wanted |= (unsigned long long)(let->names.items[i] != NULL) << i;
    bool several = let->names.count > 1;
    const char *value = several ? call_code(lowering, let->value, let->names.count, FORMAT("%#llx", wanted))
                                : value_code(lowering, let->value);
    for (size_t i = 0; i < let->names.count; i++)
        if (let->names.items[i])
            add_line(lowering, 0,
                     FORMAT("MAYBE_UNUSED Item %s = %s;", let_symbol(lowering, let->names.items[i]),
                            several ? FORMAT("CALL(index, %s, INTEGER(%zu))", value, i) : value));
}

void add_lets(Lowering *lowering, const Term *term) {
    Definition *let = term->variable && term->variable->is_let ? term->variable->definition : NULL;
    int step = (int)lowering->routine->steps.count + 1;
    if (let && let->emitted != step) {
        let->emitted = step;
        add_let(lowering, let);
    }
    vec_each(arg, &term->args)
        add_lets(lowering, *arg);
}
