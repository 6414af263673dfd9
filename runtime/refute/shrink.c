// Makes a counterexample plainer while it stays one: first its choices, and then its numbers.
#include "refute/search.h"

enum { FEEDS = 24, MAX_ROUNDS = 6, MAX_TRIES = 1500, MAX_ELEMENT_TRIES = 600 };

typedef struct {
    const Search *search;
    Arena *scratch;
    Origin origin;
    size_t bulk;
    int tries;
} Shrinker;

static size_t bulk_of(const Example *example) {
    size_t bulk = 16 * example->operations.count;
    vec_each(wire, &example->sources)
        bulk += wire_count(*wire);
    return bulk;
}

static bool accept(Shrinker *shrinker, Origin origin) {
    arena_reset(shrinker->scratch);
    if (++shrinker->tries > MAX_TRIES)
        return false;
    Attempt attempt = make_attempt(shrinker->scratch, shrinker->search, &origin, FEEDS, NULL);
    if (attempt.finding.kind != FINDING_WRONG || bulk_of(attempt.trial.example) > shrinker->bulk)
        return false;
    shrinker->bulk = bulk_of(attempt.trial.example);
    origin.recipe = chooser_recipe(attempt.chooser, shrinker->search->arena);
    shrinker->origin = origin;
    return true;
}

static bool lower_pick(Shrinker *shrinker, size_t index) {
    Origin origin = shrinker->origin;
    Recipe *recipe = &origin.recipe;
    recipe->items = arena_copy(shrinker->search->arena, recipe->items, recipe->count, sizeof(Pick));
    int old = recipe->items[index].value;
    for (int value = 0; value < old; value += 1 + value / 2) {
        recipe->items[index].value = value;
        if (accept(shrinker, origin))
            return true;
    }
    return false;
}

static Origin plainest_origin(const Search *search, Origin origin) {
    Shrinker shrinker = {search, arena_new(search->arena), origin, SIZE_MAX, 0};
    origin.salt = 0;
    bool progress = accept(&shrinker, origin);
    origin = shrinker.origin;
    origin.target = NULL;
    accept(&shrinker, origin);
    for (int round = 0; progress && round < MAX_ROUNDS; round++) {
        progress = false;
        for (size_t i = 0; i < shrinker.origin.recipe.count; i++)
            progress |= lower_pick(&shrinker, i);
    }
    arena_free(shrinker.scratch);
    return shrinker.origin;
}

// A constant may change what the rule does, so the graphs are built again.
static bool is_still_wrong(Shrinker *shrinker, Trial trial) {
    Example *example = trial.example;
    Arena *lasting = example->arena;
    example->arena = shrinker->scratch;
    bool wrong = ++shrinker->tries <= MAX_ELEMENT_TRIES && apply_rule(&trial, NULL) &&
                 judge_as_fed(&trial).kind == FINDING_WRONG;
    example->arena = lasting;
    arena_reset(shrinker->scratch);
    return wrong;
}

static double rounded_to(double number, int digits) {
    double unit = pow(10, floor(log10(fabs(number))) + 1 - digits);
    return isnormal(number) ? round(number / unit) * unit : number;
}

// From the plainest.
typedef enum { TO_ZERO, TO_ONE, TO_WHOLE, TO_ONE_DIGIT, TO_TWO_DIGITS, TO_THREE_DIGITS } Rounding;

static double simplified(double number, Rounding way) {
    if (way == TO_ZERO || way == TO_ONE)
        return way == TO_ONE;
    // Adding 0 turns -0 into 0.
    return way == TO_WHOLE ? round(number) + 0.0 : rounded_to(number, (int)way - TO_WHOLE);
}

// The elements from `first` up to `end` all become 0, or 1, or lose digits.
static void simplify_elements(Shrinker *shrinker, Trial trial, Wire *wire, size_t first, size_t end) {
    const Tensor *old = wire->data;
    for (Rounding way = TO_ZERO; way <= TO_THREE_DIGITS && shrinker->tries < MAX_ELEMENT_TRIES; way++) {
        Tensor *tensor = editable_copy(shrinker->search->arena, old);
        for (size_t i = first; i < end; i++)
            tensor_set_float(tensor, i, held_as(simplified(tensor_float(old, i), way), old->elem));
        wire->data = tensor;
        if (tensor_equal(tensor, old) ? way != TO_WHOLE : is_still_wrong(shrinker, trial))
            return;
        wire->data = old;
    }
}

Attempt shrink(const Search *search, Origin origin) {
    origin = plainest_origin(search, origin);
    Attempt attempt = make_attempt(search->arena, search, &origin, FEEDS, NULL);
    Shrinker shrinker = {.search = search, .scratch = arena_new(search->arena)};
    const Wires *sources = &attempt.trial.example->sources;
    vec_each(wire, sources)
        if ((*wire)->data->count && ((*wire)->contents != CONTENTS_GIVEN || elem_is_float((*wire)->elem)))
            simplify_elements(&shrinker, attempt.trial, *wire, 0, (*wire)->data->count);
    vec_each(wire, sources)
        for (size_t i = 0; (*wire)->contents != CONTENTS_GIVEN && i < (*wire)->data->count; i++)
            simplify_elements(&shrinker, attempt.trial, *wire, i, i + 1);
    apply_rule(&attempt.trial, NULL);
    attempt.finding = judge_as_fed(&attempt.trial);
    return attempt;
}
