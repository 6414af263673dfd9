// `pattern...`: a loop that matches each item of a list, and gathers what its list variables hold.
#include "compiler/lower/lowering.h"

static void reserve_outer_slots(Lowering *lowering, const Term *term);

static void reserve_for_type(Lowering *lowering, const TensorType *type) {
    if (type && type->elem)
        reserve_outer_slots(lowering, type->elem);
    if (type && type->dims)
        reserve_outer_slots(lowering, type->dims);
}

static void reserve_for_block(Lowering *lowering, const Block *block) {
    vec_each(definition, &block->definitions) {
        reserve_outer_slots(lowering, (*definition)->value);
        vec_each(name, &(*definition)->names)
            reserve_for_type(lowering, *name ? (*name)->type : NULL);
    }
    vec_each(guard, &block->guards)
        reserve_outer_slots(lowering, *guard);
}

// A name that is not one of the lists must be the same for every item, so its slot lies outside the loop.
static void reserve_outer_slots(Lowering *lowering, const Term *term) {
    if (term->variable && !term->variable->in_repeat)
        mention(lowering, term->variable);
    vec_each(arg, &term->args)
        reserve_outer_slots(lowering, *arg);
    if (term->coefficient)
        reserve_outer_slots(lowering, term->coefficient);
    reserve_for_type(lowering, term->type);
    if (term->block)
        reserve_for_block(lowering, term->block);
}

// While the loop is lowered, each list variable's slot is that of one item.
void lower_repeat(Lowering *lowering, const Term *repeat, Place list) {
    reserve_outer_slots(lowering, repeat);
    lowering->mentions.count = 0;
    size_t count = repeat->lists.count, late = lowering->late.count;
    int *whole = NEW_ARRAY(lowering->arena, int, count), *gathered = NEW_ARRAY(lowering->arena, int, count);
    for (size_t i = 0; i < count; i++)
        gathered[i] = slot_new(lowering, NULL);
    Loop loop = begin_loop(lowering, repeat->span, list);
    lowering->repeating = true;
    for (size_t i = 0; i < count; i++) {
        Progress *progress = progress_of(lowering, repeat->lists.items[i]);
        if (progress->itemwise)
            report(&lowering->program->diagnostics, repeat->span,
                   "'%s' has one item for each root, so it cannot be matched here too",
                   repeat->lists.items[i]->name);
        whole[i] = progress->slot;
        progress->slot = slot_new(lowering, repeat->lists.items[i]->name);
    }
    lower_pattern(lowering, repeat->args.items[0], loop.element);
    lower_late(lowering, late);
    for (size_t i = 0; i < count; i++) {
        Progress *progress = progress_of(lowering, repeat->lists.items[i]);
        ADD_STEP(STEP_COLLECT, .span = repeat->span, .slot = gathered[i], .from = place_of(progress->slot));
        progress->slot = whole[i];
    }
    lowering->repeating = false;
    end_loop(lowering, repeat->span, loop);
    for (size_t i = 0; i < count; i++)
        bind_variable(lowering, repeat->lists.items[i], repeat->span,
                      part_of(gathered[i], PLACE_GATHERED, 0));
}

void lower_list(Lowering *lowering, const Definition *definition, int subject) {
    const Term *value = definition->value;
    if (value->kind != TERM_REPEAT)
        lower_all_outputs(lowering, definition, subject);
    else if (progress_of(lowering, definition->names.items[0])->itemwise)
        lower_pattern(lowering, value->args.items[0], subject);
    else
        lower_repeat(lowering, value, place_of(subject));
}
