#include "compiler/ir/describe.h"

#include <ctype.h>

enum { LONGEST_SUMMARY = 100 };

const char *span_summary(Arena *arena, Span span) {
    char *summary = arena_alloc(arena, LONGEST_SUMMARY + 8, 1);
    size_t length = 0, i = span.start;
    for (; i < span.end && length < LONGEST_SUMMARY; i++) {
        unsigned char c = (unsigned char)span.source->text[i];
        if (c > ' ' || (length && summary[length - 1] != ' '))
            summary[length++] = (char)(c > ' ' ? c : ' ');
    }
    if (i < span.end) {
        while (length && !isascii(summary[length - 1]))
            length--;
        memcpy(summary + length, "...", 4);
    }
    return summary;
}

const char *decl_summary(Arena *arena, const Decl *decl) {
    const char *comment = span_comment(arena, decl->span), *stop = strstr(comment, ". ");
    return stop ? arena_strndup(arena, comment, (size_t)(stop - comment) + 1) : comment;
}

const char *probe_text(Arena *arena, const Probe *probe) {
    switch (probe->kind) {
    case PROBE_ROOT:
        return probe->op->name;
    case PROBE_OPERAND:
        return arena_printf(arena, "operand %d is %s", probe->index, probe->op->name);
    case PROBE_TERM:
        return arena_printf(arena, "a %s is %s", probe->index ? "factor" : "term", probe->op->name);
    case PROBE_NUMBER:
        return arena_printf(arena, "level %d has the operand %g", probe->depth, probe->number);
    default:
        return arena_printf(arena, "level %d has the coefficient %g", probe->depth, probe->number);
    }
}

const char *step_verb(Arena *arena, const Step *step) {
    static const char *const VERBS[STEP_SUCCEED + 1] = {[STEP_IF_MET] = "if",
                                                        [STEP_EACH] = "each",
                                                        [STEP_EITHER_ORDER] = "choice",
                                                        [STEP_WITH] = "choice",
                                                        [STEP_WITHOUT] = "or",
                                                        [STEP_ROOT] = "root",
                                                        [STEP_OPERAND] = "operand",
                                                        [STEP_NEXT_READING] = "choice",
                                                        [STEP_NEXT_READER] = "choice",
                                                        [STEP_NODE] = "node",
                                                        [STEP_PRODUCER] = "producer",
                                                        [STEP_GIVEN] = "present",
                                                        [STEP_ABSENT] = "absent",
                                                        [STEP_MATCHED] = "present",
                                                        [STEP_BIND] = "bind",
                                                        [STEP_SAME] = "same",
                                                        [STEP_ARITY] = "arity",
                                                        [STEP_MIN_ARITY] = "arity",
                                                        [STEP_CHAIN] = "terms",
                                                        [STEP_SEARCH] = "reader",
                                                        [STEP_DISTINCT] = "distinct",
                                                        [STEP_DEFAULTS] = "defaults",
                                                        [STEP_ARGUMENT_PARTS] = "argument",
                                                        [STEP_ARGUMENT] = "argument",
                                                        [STEP_TYPE_PARTS] = "type",
                                                        [STEP_CONSTANT] = "type",
                                                        [STEP_SCALAR] = "scalar",
                                                        [STEP_NUMBER] = "constant",
                                                        [STEP_GUARD] = "guard",
                                                        [STEP_NOT_REFUTED] = "guard",
                                                        [STEP_HAS_OUTPUT] = "guard",
                                                        [STEP_GATHER] = "gather"};
    switch (step->kind) {
    case STEP_BRANCH:
        return step->count ? "or" : "choice";
    case STEP_PART:
        return step->type ? "type" : "argument";
    case STEP_ARM:
        return arena_printf(arena, "arm %d", step->count);
    default:
        return VERBS[step->kind];
    }
}

typedef struct {
    Arena *arena;
    const char *const *names;
    const Step *step;
    const char *slot, *from, *subject; // the step's, in words
} Wording;

#define SAY(...) arena_printf(words->arena, __VA_ARGS__)

static const char *slot_text(const Wording *words, int slot) {
    return words->names[slot] ? words->names[slot] : "the list";
}

static const char *place_text(const Wording *words, Place place) {
    const char *whole = slot_text(words, place.slot);
    switch (place.kind) {
    case PLACE_GATHERED:
        return "the list of those";
    case PLACE_OPERAND:
        return SAY("operand %d of %s", place.index, whole);
    case PLACE_SWAPPED:
        return SAY("%s operand of %s", place.index ? "the other" : "one", whole);
    case PLACE_RESULT:
        return SAY("output %d of %s", place.index, whole);
    case PLACE_RESULTS:
        return SAY("all the outputs of %s", whole);
    case PLACE_ITEM:
        return SAY("item %d of %s", place.index, whole);
    default:
        return whole;
    }
}

// The step's slots hold the coefficient, then the terms.
static const char *reading_text(const Wording *words) {
    const Term *chain = words->step->term;
    Text text = {.arena = words->arena};
    int slot = words->step->slot;
    if (chain->coefficient)
        text_add(&text, "%s%s", chain->coefficient->subtracted ? "-" : "", words->slot);
    vec_each(term, &chain->args) {
        const char *joint = !text.length ? "" : chain->product ? " * " : " + ";
        if ((*term)->divides)
            joint = text.length ? " / " : "1 / ";
        if ((*term)->subtracted)
            joint = text.length ? " - " : "-";
        const char *mark = (*term)->kind == TERM_REPEAT ? "..." : term_is_optional(*term) ? "?" : "";
        text_add(&text, "%s%s%s", joint, slot_text(words, ++slot), mark);
    }
    const char *sign = chain->parity == PARITY_EVEN ? ", or as minus that"
                       : chain->takes_sign          ? ", with any sign passed on"
                                                    : "";
    return SAY("each way to read it as %s%s", text_string(&text), sign);
}

static const char *action_text(const Wording *words) {
    const Step *step = words->step;
    switch (step->kind) {
    case STEP_IF_MET:
        return SAY("%s was met", words->from);
    case STEP_EACH:
        return SAY("%s is each item in turn", words->slot);
    case STEP_EITHER_ORDER:
        return SAY("the operands of %s in either order", words->subject);
    case STEP_WITH:
        return SAY("with the %s", ops_text(words->arena, &step->term->ops));
    case STEP_BRANCH:
        return SAY("%s is %s", words->subject, span_summary(words->arena, step->span));
    case STEP_WITHOUT:
        return SAY("without it: %s is %s", words->slot, words->subject);
    case STEP_ROOT:
        return SAY("%s is the node's output%s", words->slot, step->from.kind == PLACE_RESULTS ? "s" : "");
    case STEP_OPERAND:
        return SAY("%s is %s", words->slot, words->from);
    case STEP_NEXT_READING:
        return reading_text(words);
    case STEP_NEXT_READER:
        return SAY("%s is each of them in turn", words->slot);
    default:
        return "";
    }
}

static const char *structure_text(const Wording *words) {
    const Step *step = words->step;
    switch (step->kind) {
    case STEP_NODE:
        return SAY("the node is %s", ops_text(words->arena, &step->term->ops));
    case STEP_PRODUCER:
        return SAY("%s comes from the %s node %s", words->from, ops_text(words->arena, &step->term->ops),
                   words->slot);
    case STEP_GIVEN:
        return SAY("%s is given", words->from);
    case STEP_ABSENT:
        return SAY("%s is left out", words->from);
    case STEP_MATCHED:
        return SAY("%s is matched", words->slot);
    case STEP_BIND:
    case STEP_SAME:
        return SAY("%s is %s%s", words->slot, words->from,
                   step->term ? ", with the same attributes each time" : "");
    case STEP_ARITY:
        return SAY("%s has %d operand%s", words->from, step->count, step->count == 1 ? "" : "s");
    case STEP_MIN_ARITY:
        return SAY("%s has %d or more operands", words->from, step->count);
    case STEP_CHAIN:
        return SAY("%s is the %s %s", words->from, step->term->product ? "product" : "sum",
                   span_summary(words->arena, step->span));
    case STEP_SEARCH:
        return SAY("%s comes from one of the %s nodes downstream of %s", words->subject,
                   ops_text(words->arena, &step->ops), words->from);
    case STEP_DISTINCT:
        return SAY("it is not %s", words->subject);
    default:
        return "";
    }
}

static const char *number_text(Arena *arena, const Term *value) {
    double number;
    return term_number(value, &number) ? arena_printf(arena, "%g", number) : span_summary(arena, value->span);
}

static const char *gathering_text(const Wording *words) {
    Text shared = {.arena = words->arena};
    vec_each(mention, &words->step->mentions)
        text_add(&shared, "%s%s", shared.length ? ", " : "", mention->variable->name);
    return SAY("%s is also each other %s downstream of %s that passes the steps above with the same %s",
               words->slot, ops_text(words->arena, &words->step->ops), words->from, text_string(&shared));
}

static const char *check_text(const Wording *words) {
    const Step *step = words->step;
    const char *source = span_summary(words->arena, step->type ? step->type->span : step->span);
    switch (step->kind) {
    case STEP_DEFAULTS:
        return SAY("the other arguments of %s hold their defaults", words->subject);
    case STEP_ARGUMENT_PARTS:
    case STEP_ARGUMENT:
        return SAY("%s has %s=%s", words->subject, step->term->label, source);
    case STEP_TYPE_PARTS:
    case STEP_PART:
        return SAY(step->type ? "%s: %s" : "an argument of %s is %s", words->subject, source);
    case STEP_CONSTANT:
        return SAY("%s: const", words->subject);
    case STEP_SCALAR:
        return SAY("%s is the scalar %s", words->slot, words->subject);
    case STEP_NUMBER:
        return SAY("%s is %s", words->subject, number_text(words->arena, step->term->args.items[0]));
    case STEP_HAS_OUTPUT:
        return SAY("has(%s)", words->slot);
    case STEP_GATHER:
        return gathering_text(words);
    case STEP_RETURN:
    case STEP_SUCCEED:
        return "";
    default:
        return source;
    }
}

static const char *numbered(Map *counts, const char *word) {
    void **count = map_put_text(counts, word);
    *count = (void *)((uintptr_t)*count + 1);
    return arena_printf(counts->arena, "%s%zu", word, (size_t)(uintptr_t)*count);
}

static void name_reading(Map *counts, const char **names, const Step *step) {
    if (step->term->coefficient)
        names[step->slot] = numbered(counts, "scalar");
    for (int i = 1; i < step->count; i++)
        names[step->slot + i] = numbered(counts, step->term->product ? "factor" : "term");
}

// The slot of an optional call's first operand is filled in two ways, so it cannot be named after one.
const char *const *slot_names(Arena *arena, const Routine *routine) {
    const char **names = arena_copy(arena, routine->slots.items, routine->slots.count, sizeof *names);
    Map counts = {.arena = arena};
    names[ROOT_SLOT] = "the root";
    vec_each(step, &routine->steps)
        if (step->kind == STEP_WITHOUT && !names[step->slot])
            names[step->slot] = numbered(&counts, "inner");
    vec_each(step, &routine->steps) {
        const char **name = &names[step->slot];
        if (step->kind == STEP_NEXT_READING)
            name_reading(&counts, names, step);
        else if (!*name && step->kind == STEP_PRODUCER)
            *name = numbered(&counts,
                             step->term->ops.count == 1 ? step->term->ops.items[0]->versions->name : "node");
        else if (!*name && (step->kind == STEP_OPERAND || step->kind == STEP_COPY))
            *name = place_text(&(Wording){.arena = arena, .names = names}, step->from);
        else if (!*name &&
                 (step->kind == STEP_EACH || step->kind == STEP_NEXT_READER || step->kind == STEP_ROOT))
            *name = numbered(&counts, step->kind == STEP_EACH ? "item" : "value");
    }
    return names;
}

bool is_said_by_name(const char *const *names, const Step *step) {
    return step->kind == STEP_OPERAND &&
           (names[step->slot] == names[step->from.slot] || strchr(names[step->slot], ' '));
}

const char *step_text(Arena *arena, const char *const *names, const Step *step) {
    Wording words = {.arena = arena, .names = names, .step = step};
    words.slot = slot_text(&words, step->slot);
    words.from = place_text(&words, step->from);
    words.subject = slot_text(&words, step->subject);
    return (step->kind < STEP_NODE       ? action_text
            : step->kind < STEP_DEFAULTS ? structure_text
                                         : check_text)(&words);
}
