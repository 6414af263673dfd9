#include "refute/example/mutation.h"

Wire *choose_source(const Mutation *mutation) {
    const Wires *sources = &mutation->example->sources;
    return sources->count ? sources->items[choose(mutation->chooser, (int)sources->count)] : NULL;
}

Operation *choose_operation(const Mutation *mutation) {
    const Example *example = mutation->example;
    return example->operations.count
               ? example->operations.items[choose(mutation->chooser, (int)example->operations.count)]
               : NULL;
}

static void change_opset(const Mutation *mutation) {
    mutation->example->opset = NEWEST_OPSET - choose(mutation->chooser, NEWEST_OPSET - OLDEST_OPSET + 1);
}

void mutate_example(Example *example, const Brief *brief, Chooser *chooser, int count) {
    static void (*const KINDS[])(const Mutation *) = {
        scale_sizes,     scale_sizes,     reshape_source,  reshape_source,  reshape_source,
        retype,          retype,          change_contents, change_contents, toggle_source,
        disguise_source, change_argument, change_argument, change_argument, add_argument,
        rewire,          add_reader,      add_reader,      compute_list,    change_opset};
    for (int i = 0; i < count; i++) {
        choose_at(chooser, AT_MUTATION, (uint64_t)i);
        int kind = choose(chooser, (int)COUNT_OF(KINDS) + 1);
        if (kind)
            KINDS[kind - 1](&(Mutation){example, brief, chooser});
    }
    prune_example(example);
}

// A size that is equal to another by design shares its name, unless it is given one of its own.
void choose_symbols(Example *example, Chooser *chooser) {
    static const int ODDS[] = {0, 0, 0, 4, 2, 2, 1};
    choose_at(chooser, AT_SYMBOLS, 0);
    int odds = CHOOSE_FROM(chooser, ODDS);
    bool apart = choose_rarely(chooser, 5), ones = choose(chooser, 2);
    vec_each(each, &example->sources)
        for (int i = 0; odds && !(*each)->constant && i < (*each)->rank; i++) {
            Wire *wire = *each;
            choose_at(chooser, AT_SYMBOLS, (uint64_t)wire->groups[i]);
            wire->symbolic[i] = choose_rarely(chooser, odds) && (ones || wire->dims[i] != 1);
            choose_at(chooser, wire->key, mix(AT_SYMBOLS, (uint64_t)i));
            wire->groups[i] = apart && choose_rarely(chooser, 3) ? ++example->groups : wire->groups[i];
        }
    if (odds && choose_rarely(chooser, 3))
        compute_list(&(Mutation){.example = example, .chooser = chooser});
}
