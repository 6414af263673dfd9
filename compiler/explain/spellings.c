// The ways in which a model may spell a rule's pattern, in words, and how many they are at least.
#include <math.h>

#include "compiler/explain/parts.h"
#include "compiler/ir/describe.h"

typedef struct {
    Arena *arena;
    Map visited; // definitions
    bool has_sum, has_product, has_coefficient, has_number, has_alternatives, has_call;
    Strings commuting, optional, signed_calls, sentences;
} Survey;

// The orders and bracketings of so many operands.
static double arrangements(int operands) {
    double count = 1;
    for (int i = 2; i <= operands; i++)
        count *= 4 * i - 6;
    return count;
}

static double spellings(Survey *survey, const Term *term);

static double spellings_of_all(Survey *survey, const Term *term) {
    double count = 1;
    vec_each(arg, &term->args)
        count *= (*arg)->label ? 1 : spellings(survey, *arg);
    return count;
}

// x * 0.5 is also 0.5 * x and x / 2. What divides, is subtracted or may be absent is not counted.
static double chain_spellings(Survey *survey, const Term *chain) {
    bool has_coefficient = chain_needs_coefficient(chain);
    int operands = has_coefficient;
    vec_each(arg, &chain->args)
        operands += !(*arg)->divides && !(*arg)->subtracted && !term_is_optional(*arg);
    survey->has_sum |= !chain->product;
    survey->has_product |= chain->product;
    survey->has_coefficient |= chain->product && chain->coefficient;
    if (chain->coefficient)
        spellings(survey, chain->coefficient);
    bool may_divide = chain->product && has_coefficient && chain->args.count == 1 && operands == 2;
    return (arrangements(operands) + may_divide) * spellings_of_all(survey, chain);
}

static void note_operators(Survey *survey, const Term *call) {
    const Variable *variable = call->variable;
    const char *ops = variable && variable->by_trait
                          ? arena_printf(survey->arena, "any of %zu operators", call->ops.count)
                          : ops_text(survey->arena, &call->ops);
    if (variable && call->ops.count > 1)
        add_once(survey->arena, &survey->sentences,
                 arena_printf(survey->arena, "%s may be %s.", variable->name, ops));
    if (call->optional)
        add_once(survey->arena, &survey->optional,
                 variable ? variable->name : arena_printf(survey->arena, "the %s", ops));
    if (call_commutes(call))
        add_once(survey->arena, &survey->commuting, variable ? variable->name : ops);
}

static double call_spellings(Survey *survey, const Term *call) {
    note_operators(survey, call);
    survey->has_call = true;
    if (call->args.count && call->args.items[0]->parity)
        add_once(survey->arena, &survey->signed_calls, ops_text(survey->arena, &call->ops));
    return (double)(call->ops.count + call->optional) * spellings_of_all(survey, call);
}

// A definition counts where it is first met.
static double variable_spellings(Survey *survey, const Variable *variable) {
    if (variable->optional)
        add_once(survey->arena, &survey->optional, variable->name);
    const Definition *definition = variable->is_let ? NULL : variable->definition;
    if (!definition || !map_add(&survey->visited, &definition->id, sizeof definition->id))
        return 1;
    return spellings(survey, definition->value);
}

static double spellings(Survey *survey, const Term *term) {
    double count = 0;
    switch (term->kind) {
    case TERM_VARIABLE:
        return variable_spellings(survey, term->variable);
    case TERM_NUMBER:
        survey->has_number |= !term_number(term->args.items[0], &count) || count != floor(count);
        return 1;
    case TERM_OP:
        return call_spellings(survey, term);
    case TERM_CHAIN:
        return chain_spellings(survey, term);
    case TERM_EITHER:
        survey->has_alternatives = true;
        vec_each(arg, &term->args)
            count += spellings(survey, *arg);
        return count;
    default:
        return spellings_of_all(survey, term);
    }
}

static void say(Text *text, bool holds, const char *sentence) {
    if (holds)
        text_add(text, "    %s\n", sentence);
}

static void say_of(Text *text, const Strings *names, const char *before, const char *after) {
    if (names->count)
        text_add(text, "    %s%s%s\n", before, text_listed(text->arena, names->items, names->count), after);
}

void add_spellings(Text *text, const RuleDecl *rule) {
    Survey survey = {.arena = text->arena, .visited.arena = text->arena};
    double count = 1;
    vec_each(root, &rule->roots)
        count *= spellings(&survey, (*root)->value);
    if (count > 1)
        text_add(text,
                 count < 1e6 ? "    At least %.0f graphs match.\n"
                             : "    More than a million graphs match.\n",
                 count);
    say(text, survey.has_alternatives, "Where there are alternatives, each is tried in turn.");
    say(text, survey.has_sum,
        "A sum of floats may be in any order and bracketing, and may go through Sub and Neg.");
    say(text, survey.has_product,
        "A product of floats may be in any order and bracketing, and may go through Div, Reciprocal and "
        "Pow.");
    say(text, survey.has_coefficient, "Its scalar factors count as one, so x / 2 is 0.5 * x.");
    say(text, survey.has_number, "A number that is not whole may be off by its rounding.");
    say_of(text, &survey.commuting, "The operands of ", " may be in either order.");
    say_of(text, &survey.signed_calls, "A minus sign may be inside or outside ", ".");
    say_of(text, &survey.optional, "The model may lack ", ".");
    vec_each(sentence, &survey.sentences)
        say(text, true, *sentence);
    say(text, survey.has_call,
        "An argument may be an attribute or an operand. One that is not named must hold its default.");
}
