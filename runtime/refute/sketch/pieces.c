// The parts of a sketch: tensors, nodes, bindings and lists of unknowns.
#include "refute/sketch/sketch.h"
#include "support/text.h"

void give_up(Sketch *s) {
    s->solver.failed = true;
}

Var new_size(Sketch *s) {
    return var_whole(&s->solver, !s->may_be_empty, MAX_SIZE);
}

List *new_list(Sketch *s, int kind) {
    List *list = NEW(s->arena, List);
    list->length = var_whole(&s->solver, 0, MAX_ITEMS);
    list->kind = kind;
    return list;
}

Piece *new_piece(Sketch *s, uint64_t key, const char *name) {
    Piece *piece = NEW(s->arena, Piece);
    *piece = (Piece){.key = key, .name = name, .elem = var_any(&s->solver), .shape = new_list(s, OF_SIZES)};
    demand_length(s, piece->shape, 0, HIGHEST_RANK);
    vec_push(s->arena, &s->pieces, piece);
    return piece;
}

// A constant of one element may have axes.
Piece *new_scalar(Sketch *s, uint64_t key, Var number) {
    Piece *piece = new_piece(s, key, "c");
    piece->number = number;
    piece->constant = true;
    for (int i = 0; i < HIGHEST_RANK; i++)
        piece->shape->items[i] = var_fixed(&s->solver, 1);
    return piece;
}

Step *new_step(Sketch *s, uint64_t key, OpId op, Pieces inputs, int outputs) {
    Step *step = NEW(s->arena, Step);
    *step = (Step){.key = key, .op = op, .inputs = inputs, .scope = s->scope};
    for (int i = 0; i < outputs; i++) {
        Piece *piece = new_piece(s, mix(key, (uint64_t)i), NULL);
        piece->maker = step;
        vec_push(s->arena, &step->outputs, piece);
    }
    vec_push(s->arena, &s->steps, step);
    return step;
}

Frame *new_frame(Arena *arena, const Outline *outline, uint64_t key) {
    Frame *frame = NEW(arena, Frame);
    *frame =
        (Frame){outline, arena_alloc(arena, (size_t)outline->variable_count, sizeof *frame->bindings), key};
    return frame;
}

Binding *binding_of(Scope scope, const Variable *variable, bool element) {
    Frame *frame = scope.frame;
    return &frame->bindings[variable - frame->outline->variables]
                           [element || variable->in_repeat ? scope.item : 0];
}

uint64_t key_of(Scope scope, const Term *term) {
    uint64_t place = (uint64_t)(term - scope.frame->outline->terms);
    return mix(scope.frame->key, place * (MAX_REPEATS + 1) + (uint64_t)scope.item);
}

Var var_of_text(Sketch *s, const char *text) {
    size_t place = 0;
    while (place < s->texts.count && !text_equal(s->texts.items[place], text))
        place++;
    if (place == s->texts.count)
        vec_push(s->arena, &s->texts, text);
    return var_fixed(&s->solver, (double)place);
}

int known(Sketch *s, Var var) {
    double value = var_value(&s->solver, var);
    if (var_is_fixed(&s->solver, var) && fabs(value) <= MAX_SIZE)
        return (int)value;
    give_up(s);
    return 0;
}

int length_of(Sketch *s, const List *list) {
    int length = known(s, list->length);
    return length < 0 || length > MAX_ITEMS ? 0 : length;
}

Var item_of(Sketch *s, List *list, int index) {
    index += index < 0 ? length_of(s, list) : 0;
    if (index < 0 || index >= MAX_ITEMS || index >= var_state(&s->solver, list->length)->high) {
        give_up(s);
        return var_fixed(&s->solver, 1);
    }
    if (!list->items[index])
        list->items[index] = list->kind == OF_SIZES   ? new_size(s)
                             : list->kind == OF_REALS ? var_any(&s->solver)
                                                      : var_whole(&s->solver, -INFINITY, INFINITY);
    return list->items[index];
}

List *part_of(Sketch *s, List *list, int first, int last) {
    List *part = new_list(s, (int)list->kind);
    demand_sum(&s->solver, part->length, var_fixed(&s->solver, first + last), list->length);
    for (int i = 0; s->pass != PASS_RANKS && i < length_of(s, part); i++)
        part->items[i] = item_of(s, list, first + i);
    return part;
}

void demand_length(Sketch *s, List *list, int least, int most) {
    demand_whole(&s->solver, list->length, least, most);
}

void demand_same_lists(Sketch *s, List *a, List *b) {
    demand_same(&s->solver, a->length, b->length);
    for (int i = 0; s->pass != PASS_RANKS && var_is_fixed(&s->solver, a->length) && i < length_of(s, a); i++)
        demand_same(&s->solver, item_of(s, a, i), item_of(s, b, i));
}
