/* Text to tokens. Errors are reported here, and passed on as a token that the grammar recovers from silently. */
%option reentrant bison-bridge bison-locations noyywrap nounput noinput nodefault never-interactive 8bit
%option prefix="fuse_" extra-type="Parser *"

%top{
#include <errno.h>
#include <math.h>

#include "parser.h"

#define YYSTYPE FUSE_STYPE
#define YYLTYPE FUSE_LTYPE
#define YY_DECL int scan_token(YYSTYPE *yylval_param, YYLTYPE *yylloc_param, yyscan_t yyscanner)
}

%{
#define YY_USER_ACTION \
    *yylloc = (Span){yyextra->source, yyextra->offset, yyextra->offset + (size_t)yyleng}; \
    yyextra->offset = yylloc->end;
#define LEAF(kind, text) (yylval->TOKEN_NAME = expr_new(yyextra, kind, *yylloc, text, (Exprs){0}))
#define REFUSE(...) return report(yyextra->diagnostics, *yylloc, __VA_ARGS__), TOKEN_FUSE_error

static int real(Parser *parser, const char *digits, Span span, FUSE_STYPE *value) {
    value->TOKEN_NUMBER = expr_new(parser, EXPR_REAL, span, NULL, (Exprs){0});
    if (!isinf(value->TOKEN_NUMBER->real = strtod(digits, NULL)))
        return TOKEN_NUMBER;
    report(parser->diagnostics, span, "this number is too large; write inf for infinity");
    return TOKEN_FUSE_error;
}
%}

WORD      [A-Za-z_][A-Za-z0-9_]*
DIGITS    [0-9]+
EXPONENT  [eE][-+]?{DIGITS}
QUOTED    \"([^"\\\n\0]|\\["\\])*
OTHER_COMMENT  "#"[^\n\0]*|"/*"([^*\0]|"*"+[^*/\0])*"*"+"/"

%%

%{
    yyextra->previous_end = yyextra->offset;
%}

[ \t\n\f]+|"\xc2\xa0"  ;
"//"[^\n\0]*           ;

"after"    return TOKEN_AFTER;
"and"      return TOKEN_AND;
"before"   return TOKEN_BEFORE;
"const"    return TOKEN_CONST;
"domain"   return TOKEN_DOMAIN;
"expect"   return TOKEN_EXPECT;
"if"       return TOKEN_IF;
"import"   return TOKEN_IMPORT;
"in"       return TOKEN_IN;
"let"      return TOKEN_LET;
"not"      return TOKEN_NOT;
"op"       return TOKEN_OP;
"or"       return TOKEN_OR;
"pattern"  return TOKEN_PATTERN;
"return"   return TOKEN_RETURN;
"rule"     return TOKEN_RULE;
"since"    return TOKEN_SINCE;
"stage"    return TOKEN_STAGE;
"test"     return TOKEN_TEST;
"where"    return TOKEN_WHERE;
"with"     return TOKEN_WITH;
"=>"       return TOKEN_BECOMES;
"->"       return TOKEN_GIVES;
"..."      return TOKEN_DOTS;
"=="       return TOKEN_EQ;
"!="       return TOKEN_NE;
"<="       return TOKEN_LE;
">="       return TOKEN_GE;
[-+*/%<>=|?:;,(){}[\]_]  return yytext[0];

{WORD}("."{WORD})* {
    LEAF(EXPR_NAME, span_text(yyextra->arena, *yylloc));
    return TOKEN_NAME;
}
{WORD}("."{WORD})*".*" {
    LEAF(EXPR_NAME, span_text(yyextra->arena, *yylloc));
    return TOKEN_WHOLE_DOMAIN;
}
{DIGITS} {
    errno = 0;
    int64_t integer = strtoll(yytext, NULL, 10);
    if (errno)
        REFUSE("this number does not fit in 64 bits");
    LEAF(EXPR_INTEGER, NULL)->integer = integer;
    return TOKEN_NUMBER;
}
{DIGITS}?"."{DIGITS}{EXPONENT}?|{DIGITS}"."?{EXPONENT}  return real(yyextra, yytext, *yylloc, yylval);
{DIGITS}"."/[^.]                                       return real(yyextra, yytext, *yylloc, yylval);
{QUOTED}\" {
    LEAF(EXPR_STRING, unquote(yyextra, *yylloc));
    return TOKEN_STRING;
}

{QUOTED}\\[^"\\\n\0][^"\n\0]*\"?  REFUSE("a backslash in a string must come before \" or \\");
{QUOTED}\\?    REFUSE("this string is not closed on its line");
{OTHER_COMMENT} report(yyextra->diagnostics, *yylloc, "comments start with //");
"/*"           REFUSE("comments start with //");
"&&"|"||"|"!"  REFUSE("write '%s' for '%s'", *yytext == '&' ? "and" : *yytext == '|' ? "or" : "not", yytext);
"**"|"^"       REFUSE("a power is written Pow(x, y)");
'[^'\n\0]*'?   REFUSE("a string goes in double quotes");
[\x80-\xff]+   REFUSE("unexpected '%s': outside strings and comments, only ASCII is allowed", yytext);
.              REFUSE("unexpected character '%s'", yytext);
<<EOF>> {
    *yylloc = (Span){yyextra->source, yyextra->offset, yyextra->offset};
    return TOKEN_YYEOF;
}

%%

static Decls parse(Arena *arena, const Source *source, Diagnostics *diagnostics, Tokens *tokens) {
    Parser parser = {.arena = arena, .source = source, .diagnostics = diagnostics, .tokens = tokens};
    size_t nul = strlen(source->text);
    yyscan_t scanner;
    if (nul < source->length) {
        report(diagnostics, (Span){source, nul, nul}, "this is not UTF-8 text: it has a NUL byte");
    } else if (fuse_lex_init_extra(&parser, &scanner)) {
        report(diagnostics, (Span){source, 0, 0}, "out of memory");
    } else {
        fuse__scan_bytes(source->text, (int)source->length, scanner);
        fuse_parse(scanner, &parser);
        fuse_lex_destroy(scanner);
    }
    return parser.decls;
}

Decls parse_source(Arena *arena, const Source *source, Diagnostics *diagnostics) {
    return parse(arena, source, diagnostics, NULL);
}

Tokens source_tokens(Arena *arena, const Source *source, Diagnostics *diagnostics) {
    Tokens tokens = {0};
    parse(arena, source, diagnostics, &tokens);
    return tokens;
}
