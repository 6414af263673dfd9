// Checks of what a rule computes, which say what they wanted and what they found.
#include "match/state.h"

static const char *reason_for(Item verdict) {
    return verdict.kind == ITEM_TRUTH ? "guard" : "unknown";
}

// `sides` are those of a comparison, or NULL.
static bool describe_condition(State *state, Item verdict, const Item *sides) {
    Text text = {.arena = state->scratch};
    text_add(&text, "the condition %s %s", state->routine->steps[state->head.step].text,
             verdict.kind == ITEM_TRUTH ? "does not hold" : "cannot be proved");
    if (sides)
        text_add(&text, ": it compares %s and %s", item_text(state, sides[0]), item_text(state, sides[1]));
    miss_set_detail(state, &text, true);
    if (!state->miss.remedy)
        state->miss.remedy = folding_remedy(state);
    return false;
}

bool match_guard(Match *m, Item condition) {
    return is_true(condition) || (miss_is_wanted(state_of(m), reason_for(condition)) &&
                                  describe_condition(state_of(m), condition, NULL));
}

bool match_comparison(Match *m, Item (*compare)(Match *, const Item *), const Item *sides) {
    Item verdict = compare(m, sides);
    return is_true(verdict) || (miss_is_wanted(state_of(m), reason_for(verdict)) &&
                                describe_condition(state_of(m), verdict, sides));
}

// The compiler lists alternatives from the last to the first.
static const char *choices_text(State *state, Item choices) {
    Text text = {.arena = state->scratch};
    for (int i = choices.kind == ITEM_LIST ? choices.count : 0; i--;)
        text_add(&text, "%s%s", text.length ? " or " : "", item_text(state, choices.items[i]));
    return text.length ? text.chars : item_text(state, choices);
}

bool match_part(Match *m, Item found, Item wanted, bool one_of) {
    State *state = state_of(m);
    Item verdict = one_of ? CALL(in, found, wanted) : CALL(equal, found, wanted);
    return is_true(verdict) ||
           MISS(state, reason_for(verdict), "expected %s, found %s%s",
                (one_of ? choices_text : item_text)(state, wanted), item_text(state, found),
                verdict.kind == ITEM_TRUTH ? "" : ", which is not proved to fit");
}
