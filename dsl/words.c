// Some words are keywords only in certain places, and ordinary names everywhere else.
#include "parser.h"

static int keyword_here(const Parser *parser, const char *word) {
    bool starts_declaration = !parser->mid_sentence && !parser->braces;
    return starts_declaration && text_equal(word, "assume") ? TOKEN_ASSUME : TOKEN_NAME;
}

static void move_past(Parser *parser, int token) {
    parser->mid_sentence = token != ';' && token != '{' && token != '}';
    parser->braces += (token == '{') - (token == '}' && parser->braces);
    // These never stand in braces, so one that was left open ends here.
    if (token == TOKEN_RULE || token == TOKEN_PATTERN || token == TOKEN_TEST)
        parser->braces = 0;
}

int fuse_lex(FUSE_STYPE *value, Span *span, void *scanner, Parser *parser) {
    int token = scan_token(value, span, scanner);
    if (token == TOKEN_NAME)
        token = keyword_here(parser, value->TOKEN_NAME->text);
    move_past(parser, token);
    return token;
}
