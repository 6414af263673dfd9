// Built-ins on Einsum equations. In subscripts(), a letter's number is its code, and the axes under an
// ellipsis count back from -1.
#include <limits.h>

#include "match/state.h"

typedef struct {
    State *state;
    const char *next;
    int uses[CHAR_MAX + 1]; // of each letter, by the operands
    int widest;             // the most axes that an operand has under its ellipsis
} Equation;

static bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static bool skip(Equation *equation, const char *text) {
    bool found = strncmp(equation->next, text, strlen(text)) == 0;
    equation->next += found ? strlen(text) : 0;
    return found;
}

static int letter_count(const char *term) {
    int count = 0;
    for (; is_letter(*term) || *term == '.'; term++)
        count += *term != '.';
    return count;
}

// One term, of `rank` axes.
static Item read_term(Equation *equation, int rank) {
    int hidden = rank - letter_count(equation->next), count = 0;
    if (hidden < 0 || rank > MAX_LIST)
        return UNKNOWN;
    Item *items, list = item_new_list(equation->state, rank, &items);
    bool seen[CHAR_MAX + 1] = {0};
    while (is_letter(*equation->next) || *equation->next == '.') {
        if (skip(equation, "...")) {
            equation->widest = hidden > equation->widest ? hidden : equation->widest;
            for (; hidden; hidden--)
                items[count++] = INTEGER(-hidden);
            continue;
        }
        unsigned char letter = (unsigned char)*equation->next++;
        if (letter == '.' || seen[letter])
            return UNKNOWN;
        seen[letter] = true;
        equation->uses[letter]++;
        items[count++] = INTEGER(letter);
    }
    return count == rank ? list : UNKNOWN;
}

// Without an arrow, the result has the ellipsis and then the letters that occur once, in order.
static const char *implied_result(const Equation *equation) {
    Text text = {.arena = equation->state->scratch};
    text_add(&text, "->...");
    for (int letter = 0; letter <= CHAR_MAX; letter++)
        if (equation->uses[letter] == 1)
            text_add(&text, "%c", letter);
    return text_string(&text);
}

static Item read_result(Equation *equation) {
    if (!*equation->next)
        equation->next = implied_result(equation);
    if (!skip(equation, "->"))
        return UNKNOWN;
    int hidden = strchr(equation->next, '.') ? equation->widest : 0;
    Item result = read_term(equation, letter_count(equation->next) + hidden);
    return *equation->next ? UNKNOWN : result;
}

static char *without_spaces(Arena *arena, const char *text) {
    char *copy = arena_strdup(arena, text), *end = copy;
    for (; *text; text++)
        if (*text != ' ')
            *end++ = *text;
    *end = '\0';
    return copy;
}

Item fuse_subscripts(Match *m, const Item *args) {
    if (args[0].kind != ITEM_TEXT || args[1].kind != ITEM_LIST)
        return UNKNOWN;
    Equation equation = {.state = state_of(m), .next = without_spaces(state_of(m)->scratch, args[0].text)};
    int operands = args[1].count;
    Item *terms, list = item_new_list(equation.state, operands + 1, &terms);
    for (int i = 0; i < operands; i++) {
        Item rank = CALL(rank, args[1].items[i]);
        if (rank.kind != ITEM_INTEGER || (i && !skip(&equation, ",")))
            return UNKNOWN;
        if ((terms[i] = read_term(&equation, (int)rank.integer)).kind != ITEM_LIST)
            return UNKNOWN;
    }
    terms[operands] = read_result(&equation);
    return terms[operands].kind == ITEM_LIST ? list : UNKNOWN;
}

Item fuse_relettered(Match *m, const Item *args) {
    if (args[0].kind != ITEM_TEXT)
        return UNKNOWN;
    char *text = without_spaces(state_of(m)->scratch, args[0].text);
    char renamed[CHAR_MAX + 1] = {0}, next = 'a';
    for (char *c = text; *c; c++) {
        if (!is_letter(*c))
            continue;
        char *letter = &renamed[(unsigned char)*c];
        if (!*letter && next > 'z')
            return UNKNOWN;
        if (!*letter)
            *letter = next++;
        *c = *letter;
    }
    return TEXT(text);
}
