#include "dsl/ast.h"

bool is_symbol_call(const Expr *call) {
    static const char *const WORDS[] = {"unary -", "and", "or", "not", "in", "if"};
    bool found = strchr("+-*/%<>=!", *call->text);
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        found |= text_equal(call->text, WORDS[i]);
    return found;
}

const char *clause_word(ClauseKind kind) {
    static const char *const WORDS[] = {"only", "without", "also", "limit", "avoid"};
    return WORDS[kind];
}
