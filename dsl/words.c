// Some words are keywords only in certain places, and ordinary names everywhere else.
#include <ctype.h>

#include "parser.h"

static int keyword_here(const Parser *parser, FUSE_STYPE *value) {
    const char *word = value->TOKEN_NAME->text;
    if (!parser->braces && !parser->words)
        return text_equal(word, "assume")    ? TOKEN_ASSUME
               : text_equal(word, "target")  ? TOKEN_TARGET
               : text_equal(word, "private") ? TOKEN_PRIVATE
                                             : TOKEN_NAME;
    if (parser->after_operand && text_equal(word, "else"))
        return TOKEN_ELSE;
    if (parser->after_operand && text_equal(word, "because"))
        return TOKEN_BECAUSE;
    if (parser->in_target && !parser->braces && parser->words == 2 && text_equal(word, "extends"))
        return TOKEN_EXTENDS;
    for (ClauseKind kind = CLAUSE_ONLY; parser->in_target && !parser->words && kind <= CLAUSE_AVOID; kind++)
        if (text_equal(word, clause_word(kind))) {
            value->TOKEN_CLAUSE = kind;
            return TOKEN_CLAUSE;
        }
    return TOKEN_NAME;
}

static void move_past(Parser *parser, int token) {
    parser->words = token == ';' || token == '{' || token == '}' ? 0 : parser->words + 1;
    parser->after_operand = token == TOKEN_NAME || token == TOKEN_NUMBER || token == TOKEN_STRING ||
                            token == ')' || token == ']' || token == '_';
    parser->braces += (token == '{') - (token == '}' && parser->braces);
    // These never stand in braces, so one that was left open ends here.
    bool declares = token == TOKEN_RULE || token == TOKEN_PATTERN || token == TOKEN_TEST;
    if (declares)
        parser->braces = 0;
    if (declares || token == TOKEN_TARGET || (!parser->braces && !parser->words))
        parser->in_target = token == TOKEN_TARGET;
}

static TokenRole role_of(int token, Span span) {
    if (token == TOKEN_NAME || token == TOKEN_NUMBER || token == TOKEN_STRING ||
        token == TOKEN_WHOLE_DOMAIN || token == '_')
        return ROLE_OPERAND;
    return islower((unsigned char)span.source->text[span.start]) ? ROLE_KEYWORD : ROLE_MARK;
}

int fuse_lex(FUSE_STYPE *value, Span *span, void *scanner, Parser *parser) {
    int token = scan_token(value, span, scanner);
    if (token == TOKEN_NAME)
        token = keyword_here(parser, value);
    move_past(parser, token);
    if (parser->tokens && token != TOKEN_YYEOF && token != TOKEN_FUSE_error)
        vec_push(parser->arena, parser->tokens, (Token){*span, role_of(token, *span)});
    return token;
}
