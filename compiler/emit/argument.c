// What a pattern says of a named argument, as items for the runtime to compare it with.
#include "compiler/emit/writer.h"

static const char ANYTHING[] = "(Item){0}";

static void add_item(Text *items, const char *code) {
    text_add(items, "%s{.item = %s}", items->length ? ", " : "", code);
}

static const char *list_of(const Writer *writer, const Text *items) {
    return items->length ? FORMAT("build_list(m, ARGUMENTS(%s))", items->chars)
                         : "build_list(m, NO_ARGUMENTS)";
}

// In an alternative that is a list, `_` is any item.
static const char *option_code(Writer *writer, const Term *option) {
    bool has_blank = false, has_run = false;
    vec_each(item, &option->args) {
        has_blank |= term_is_absent(*item);
        has_run |= (*item)->kind == TERM_REPEAT;
    }
    if (option->kind != TERM_LIST || !has_blank || has_run)
        return value_code(writer, option);
    Text items = {.arena = writer->arena};
    vec_each(item, &option->args)
        add_item(&items, term_is_absent(*item) ? ANYTHING : value_code(writer, *item));
    return list_of(writer, &items);
}

const char *options_code(Writer *writer, const Term *term) {
    Text items = {.arena = writer->arena};
    add_lets(writer, term);
    // The resolver lists alternatives from the last to the first.
    for (size_t i = term->kind == TERM_EITHER ? term->args.count : 1; i--;)
        add_item(&items, option_code(writer, term->kind == TERM_EITHER ? term->args.items[i] : term));
    return list_of(writer, &items);
}

static bool is_fixed(const Term *term) {
    vec_each(option, &term->args)
        if (term->kind == TERM_EITHER && !is_fixed(*option))
            return false;
    return term->kind == TERM_EITHER || term_number(term, &(double){0});
}

// Only the items that are plain numbers are known before the others are bound.
static const char *by_parts_code(Writer *writer, const Term *list) {
    Text items = {.arena = writer->arena};
    ptrdiff_t run = -1;
    vec_each(item, &list->args)
        if ((*item)->kind == TERM_REPEAT)
            run = item - list->args.items;
        else
            add_item(&items, is_fixed(*item) ? options_code(writer, *item) : ANYTHING);
    return FORMAT("%s, %td", list_of(writer, &items), run);
}

const char *bound_argument_code(Writer *writer, const Binding *binding) {
    const Variable *variable = binding->variable;
    const char *argument = FORMAT("m, %s, %s", slot_code(writer, binding->from.slot),
                                  c_string(writer->arena, binding->from.name));
    if (!variable)
        return FORMAT("argument_by_parts(%s, %s)", argument, by_parts_code(writer, writer->step->term));
    return FORMAT("argument_for_name(%s, %s, %s)", argument, slot_code(writer, binding->slot),
                  c_bool(!variable->optional && !variable->implicit));
}
