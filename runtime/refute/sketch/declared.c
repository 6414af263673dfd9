// What a declared operator demands: the types of its signature, and its limits.
#include "refute/sketch/sketch.h"
#include "support/text.h"

static void bind_attribute(Sketch *s, Step *step, Scope scope, const Variable *variable) {
    Binding *binding = binding_of(scope, variable, false);
    vec_each(given, &step->arguments) {
        if (!text_equal(given->label, variable->name))
            continue;
        binding->list = given->list = variable->list ? new_list(s, OF_REALS) : NULL;
        binding->var = given->var = variable->list ? 0 : var_any(&s->solver);
        return;
    }
    const AttrSchema *attr = schema_attr(step->schema, variable->name);
    if (attr->presence == ATTR_DEFAULTED)
        binding->var = attr->text ? var_of_text(s, attr->text) : var_fixed(&s->solver, attr->number);
}

void draw_signature(Sketch *s, Step *step) {
    const Outline *outline = s->brief->outlines->ops[step->op - OP_STANDARD_COUNT];
    Frame *frame = step->signature = new_frame(s->arena, outline, step->key);
    size_t next = 0;
    for (const Variable *const *each = outline->inputs; *each; each++)
        for (int item = (*each)->list; next < step->inputs.count && item <= MAX_REPEATS * (*each)->list;
             item++) {
            binding_of((Scope){frame, item}, *each, item)->piece = step->inputs.items[next++];
            binding_of((Scope){frame, 0}, *each, false)->repeats = item;
        }
    for (const Variable *const *each = outline->attrs; *each; each++)
        bind_attribute(s, step, (Scope){frame, 0}, *each);
}

void guess_shape(Sketch *s, Piece *piece) {
    enum { LIKE_FIRST, BROADCASTS, LAST_AXIS, SCALAR, GUESSES = 6 }; // the others leave it open
    List *first = input(s, 0)->shape, *result = output(s, 0)->shape;
    choose_at(s->chooser, s->step->key, piece->key);
    int guess = choose(s->chooser, GUESSES);
    Mark mark = solver_mark(&s->solver);
    size_t broadcasts = s->broadcasts.count;
    if (guess == LIKE_FIRST) {
        demand_same_lists(s, piece->shape, first);
    } else if (guess == BROADCASTS) {
        demand_covered(s, piece->shape, result);
    } else if (guess == LAST_AXIS) {
        demand_rank(s, piece, 1, 1);
        if (is_sized(s))
            demand_same(&s->solver, dim(s, piece, 0), item_of(s, result, -1));
    } else if (guess == SCALAR) {
        demand_rank(s, piece, 0, 0);
    }
    if (!solver_keep(&s->solver, mark))
        s->broadcasts.count = broadcasts;
}

// The last input of a signature may be a list, whose items share its type.
static const TypeTerm *input_type(const Step *step, int index) {
    int count = step->schema->input_count;
    return step->signature->outline->inputs[index < count ? index : count - 1]->type;
}

// Limits bind only the nodes that a rule makes, but one that keeps to them is more likely to run.
void demand_signature(Sketch *s) {
    Step *step = s->step;
    const Outline *outline = step->signature->outline;
    Scope scope = {step->signature, 0};
    for (int i = 0; (size_t)i < step->inputs.count; i++) {
        const TypeTerm *type = input_type(step, i);
        if (input(s, i) && type)
            demand_type(s, scope, input(s, i), type);
    }
    for (int i = 0; i < step->schema->output_count; i++)
        if (output(s, i) && outline->results[i])
            demand_type(s, scope, output(s, i), outline->results[i]);
    for (const Term *const *limit = outline->guards; *limit; limit++)
        demand_truth(s, scope, *limit, true);
    for (int i = 1; (size_t)i < step->inputs.count; i++) {
        const TypeTerm *type = input_type(step, i);
        if (input(s, i) && !input(s, i)->maker && !(type && type->dims))
            guess_shape(s, input(s, i));
    }
}
