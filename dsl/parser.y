/* Tokens to syntax tree. Actions only construct nodes, in the arena, so recovery has nothing to free. */
%require "3.8"
%define api.pure full
%define api.prefix {fuse_}
%define api.token.prefix {TOKEN_}
%define api.value.type union
%define api.location.type {Span}
%define parse.error custom
%define parse.lac full
%locations
%expect 0
%param {void *scanner}
%param {Parser *parser}
%initial-action { @$ = (Span){parser->source, 0, 0}; }

%code requires {
#include "dsl/parse.h"
}

%code provides {
// The lexer's next token; and the same for the grammar, once words.c has seen where it stands.
int scan_token(FUSE_STYPE *value, Span *span, void *scanner);
int fuse_lex(FUSE_STYPE *value, Span *span, void *scanner, Parser *parser);
}

%code {
static void fuse_error(const Span *span, void *scanner, Parser *parser, const char *message);

#define YYLLOC_DEFAULT(whole, parts, n) \
    ((whole) = (Span){parser->source, (n) ? YYRHSLOC(parts, 1).start : YYRHSLOC(parts, 0).end, YYRHSLOC(parts, n).end})
#define PUSH(vec, ...) vec_push(parser->arena, vec, __VA_ARGS__)
#define NODE(kind, span, a, b) expr_new(parser, kind, span, NULL, exprs_of(parser, a, b))
#define APPLY(symbol, span, a, b) expr_new(parser, EXPR_CALL, span, symbol, exprs_of(parser, a, b))
#define DECL(...) ((Decl *)arena_copy(parser->arena, &(Decl){__VA_ARGS__}, 1, sizeof(Decl)))
}

%token <Expr *> NAME "a name" NUMBER "a number" STRING "a string" WHOLE_DOMAIN "a domain"
%token AFTER "'after'" AND "'and'" BEFORE "'before'" CONST "'const'" DOMAIN "'domain'" EXPECT "'expect'" IF "'if'"
%token IMPORT "'import'" IN "'in'" LET "'let'" NOT "'not'" OP "'op'" OR "'or'" PATTERN "'pattern'" RETURN "'return'"
%token RULE "'rule'" SINCE "'since'" STAGE "'stage'" TEST "'test'" WHERE "'where'" WITH "'with'"
%token ASSUME "'assume'" TARGET "'target'" EXTENDS "'extends'" PRIVATE "'private'"
%token ELSE "'else'" BECAUSE "'because'"
%token <ClauseKind> CLAUSE "a clause"
%token BECOMES "'=>'" GIVES "'->'" DOTS "'...'" EQ "'=='" NE "'!='" LE "'<='" GE "'>='"
%token YYEOF 0 "the end of the file"

%type <Decl *> decl
%type <Expr *> value expr primary item argument type stage since op_guard reason fallback title outputs until
%type <Expr *> operator
%type <Exprs> values exprs items items1 arguments arguments1 names operators before after options bases titles conditions
%type <Binder> binder param target
%type <Binders> params params1 attrs targets
%type <Statement> statement
%type <Statements> statements block body op_body
%type <Listed> listed
%type <Listing> listing
%type <Clause> clause
%type <Clauses> clauses target_body
%type <bool> optional private

%left '|'
%left OR
%left AND
%precedence NOT
%nonassoc EQ NE '<' '>' LE GE IN
%left '+' '-'
%left '*' '/' '%'
%precedence NEGATE

%%

file: %empty
    | file decl   { $2->span = @2; PUSH(&parser->decls, $2); }
    | file error  { }
    ;

decl: IMPORT STRING ';'                   { $$ = DECL(.kind = DECL_IMPORT, .name = $2); }
    | ASSUME NAME options ';'             { $$ = DECL(.kind = DECL_ASSUME, .name = $2, .options = $3); }
    | STAGE names before after ';'        { $$ = DECL(.kind = DECL_STAGE, .names = $2, .before = $3, .after = $4); }
    | DOMAIN NAME '=' STRING options ';'  { $$ = DECL(.kind = DECL_DOMAIN, .name = $2, .value = $4, .options = $5); }
    | OP NAME '(' params ')' attrs GIVES '(' params ')' since op_guard op_body
        { $$ = DECL(.kind = DECL_OP, .name = $2, .params = $4, .attrs = $6, .results = $9, .since = $11,
                    .value = $12, .body = $13); }
    | private NAME '(' params ')' body
        { $$ = DECL(.kind = DECL_PATTERN, .is_private = $1, .name = $2, .params = $4, .body = $6); }
    | RULE NAME '(' params ')' stage before after options block
        { $$ = DECL(.kind = DECL_RULE, .name = $2, .params = $4, .value = $6, .before = $7, .after = $8,
                    .options = $9, .body = $10); }
    | TEST STRING '(' params ')' options block
        { $$ = DECL(.kind = DECL_TEST, .name = $2, .params = $4, .options = $6, .body = $7); }
    | TARGET title bases options target_body
        { $$ = DECL(.kind = DECL_TARGET, .name = $2, .bases = $3, .options = $4, .clauses = $5); }
    ;

private: PATTERN { $$ = false; } | PRIVATE PATTERN { $$ = true; } ;
comma: %empty | ',' ;

title: NAME | STRING ;
bases: %empty { $$ = (Exprs){0}; } | EXTENDS titles { $$ = $2; } ;
titles: title             { $$ = exprs_of(parser, $1, NULL); }
      | titles ',' title  { $$ = $1; PUSH(&$$, $3); }
      ;
target_body: '{' clauses '}'        { $$ = $2; }
           | '{' clauses error '}'  { $$ = $2; yyerrok; }
           ;
clauses: %empty             { $$ = (Clauses){0}; }
       | clauses clause     { $$ = $1; $2.span = @2; PUSH(&$$, $2); }
       | clauses error ';'  { $$ = $1; yyerrok; }
       ;
clause: CLAUSE listing ',' ';'  { $$ = (Clause){.kind = $1, .items = $2}; }
      | CLAUSE listing fallback conditions ';'
          { $$ = (Clause){.kind = $1, .items = $2, .value = $3, .conditions = $4}; }
      ;
listing: listed              { $$ = (Listing){0}; PUSH(&$$, $1); }
       | listing ',' listed  { $$ = $1; PUSH(&$$, $3); }
       ;
listed: expr outputs since until  { $$ = (Listed){.span = @$, .head = $1, .outputs = $2, .since = $3, .before = $4}; }
      | WHOLE_DOMAIN since until  { $$ = (Listed){.span = @$, .head = $1, .since = $2, .before = $3}; }
      | NAME ':' type             { $$ = (Listed){.span = @$, .head = $1, .type = $3}; }
      ;
outputs:    %empty { $$ = NULL; }        | GIVES '(' exprs comma ')'  { $$ = expr_new(parser, EXPR_LIST, @3, NULL, $3); } ;
until:      %empty { $$ = NULL; }        | BEFORE NUMBER        { $$ = $2; } ;
conditions: %empty { $$ = (Exprs){0}; }  | WHERE values comma   { $$ = $2; } ;

stage:    %empty { $$ = NULL; }          | IN NAME          { $$ = $2; } ;
before:   %empty { $$ = (Exprs){0}; }    | BEFORE names     { $$ = $2; } ;
after:    %empty { $$ = (Exprs){0}; }    | AFTER names      { $$ = $2; } ;
options:  %empty { $$ = (Exprs){0}; }    | WITH arguments1  { $$ = $2; } ;
attrs:    %empty { $$ = (Binders){0}; }  | '{' params '}'   { $$ = $2; } ;
since:    %empty { $$ = NULL; }          | SINCE NUMBER     { $$ = $2; } ;
op_guard: %empty { $$ = NULL; }          | WHERE value      { $$ = $2; } ;
op_body:  ';' { $$ = (Statements){0}; }  | body ;

names: NAME            { $$ = exprs_of(parser, $1, NULL); }
     | names ',' NAME  { $$ = $1; PUSH(&$$, $3); }
     ;

params: %empty { $$ = (Binders){0}; } | params1 comma { $$ = share_types($1); } ;
params1: param              { $$ = (Binders){0}; PUSH(&$$, $1); }
       | params1 ',' param  { $$ = $1; PUSH(&$$, $3); }
       ;
param: binder
     | binder ':' type fallback  { $$ = $1; $$.type = $3; $$.fallback = $4; }
     ;
binder: NAME optional  { $$ = (Binder){.span = @1, .name = $1->text, .optional = $2}; }
      | NAME DOTS      { $$ = (Binder){.span = @1, .name = $1->text, .list = true}; }
      ;
optional: %empty { $$ = false; } | '?' { $$ = true; } ;
fallback: %empty { $$ = NULL; } | '=' expr { $$ = $2; } ;

type: primary
    | CONST             { $$ = NODE(EXPR_CONST, @$, NULL, NULL); }
    | CONST primary     { $$ = NODE(EXPR_CONST, @$, $2, NULL); }
    | OP '(' operators comma ')'  { $$ = expr_new(parser, EXPR_CALL, @$, "op", $3); }
    ;
operators: operator                { $$ = exprs_of(parser, $1, NULL); }
         | operators ',' operator  { $$ = $1; PUSH(&$$, $3); }
         ;
operator: NAME | '_' { $$ = NODE(EXPR_WILDCARD, @$, NULL, NULL); } ;

body: block
    | '=' values ';'  { $$ = (Statements){0}; PUSH(&$$, (Statement){.kind = STATEMENT_RETURN, .span = @2, .values = $2}); }
    ;
block: '{' statements '}'        { $$ = $2; }
     | '{' statements error '}'  { $$ = $2; yyerrok; }
     ;
statements: %empty                { $$ = (Statements){0}; }
          | statements statement  { $$ = $1; $2.span = @2; PUSH(&$$, $2); }
          | statements error ';'  { $$ = $1; yyerrok; }
          ;
statement: targets '=' item ';'       { $$ = (Statement){.kind = STATEMENT_DEFINE, .names = $1, .values = exprs_of(parser, $3, NULL)}; }
         | LET targets '=' value ';'  { $$ = (Statement){.kind = STATEMENT_LET, .names = $2, .values = exprs_of(parser, $4, NULL)}; }
         | WHERE values comma ';'     { $$ = (Statement){.kind = STATEMENT_WHERE, .values = $2}; }
         | RETURN values comma ';'    { $$ = (Statement){.kind = STATEMENT_RETURN, .values = $2}; }
         | EXPECT exprs reason ';'    { $$ = (Statement){.kind = STATEMENT_EXPECT, .values = $2, .condition = $3}; }
         | targets BECOMES values ';' { $$ = arm_of($1, $3, @3); }
         ;
reason: comma { $$ = NULL; } | BECAUSE STRING { $$ = $2; } ;
targets: target              { $$ = (Binders){0}; PUSH(&$$, $1); }
       | targets ',' target  { $$ = $1; PUSH(&$$, $3); }
       ;
target: '_'                     { $$ = (Binder){.span = @1}; }
      | NAME optional           { $$ = (Binder){.span = @1, .name = $1->text, .optional = $2}; }
      | NAME optional ':' type  { $$ = (Binder){.span = @1, .name = $1->text, .optional = $2, .type = $4}; }
      | NAME DOTS               { $$ = (Binder){.span = @1, .name = $1->text, .list = true}; }
      | NAME DOTS ':' type      { $$ = (Binder){.span = @1, .name = $1->text, .list = true, .type = $4}; }
      ;

values: value             { $$ = exprs_of(parser, $1, NULL); }
      | values ',' value  { $$ = $1; PUSH(&$$, $3); }
      ;
value: expr
     | expr IF expr             { $$ = if_else(parser, @$, $3, $1, NULL); }
     | expr IF expr ELSE value  { $$ = if_else(parser, @$, $3, $1, $5); }
     ;
exprs: expr            { $$ = exprs_of(parser, $1, NULL); }
     | exprs ',' expr  { $$ = $1; PUSH(&$$, $3); }
     ;
expr: primary
    | expr '|' expr          { $$ = NODE(EXPR_EITHER, @$, $1, $3); }
    | expr OR expr           { $$ = APPLY("or", @$, $1, $3); }
    | expr AND expr          { $$ = APPLY("and", @$, $1, $3); }
    | NOT expr               { $$ = APPLY("not", @$, $2, NULL); }
    | expr EQ expr           { $$ = APPLY("==", @$, $1, $3); }
    | expr NE expr           { $$ = APPLY("!=", @$, $1, $3); }
    | expr '<' expr          { $$ = APPLY("<", @$, $1, $3); }
    | expr '>' expr          { $$ = APPLY(">", @$, $1, $3); }
    | expr LE expr           { $$ = APPLY("<=", @$, $1, $3); }
    | expr GE expr           { $$ = APPLY(">=", @$, $1, $3); }
    | expr IN expr           { $$ = APPLY("in", @$, $1, $3); }
    | expr '+' expr          { $$ = APPLY("+", @$, $1, $3); }
    | expr '-' expr          { $$ = APPLY("-", @$, $1, $3); }
    | expr '*' expr          { $$ = APPLY("*", @$, $1, $3); }
    | expr '/' expr          { $$ = APPLY("/", @$, $1, $3); }
    | expr '%' expr          { $$ = APPLY("%", @$, $1, $3); }
    | '-' expr %prec NEGATE  { $$ = APPLY("unary -", @$, $2, NULL); }
    ;
primary: NAME | NUMBER | STRING
       | '_'                             { $$ = NODE(EXPR_WILDCARD, @$, NULL, NULL); }
       | NAME optional '(' arguments ')' { $$ = expr_new(parser, EXPR_CALL, @$, $1->text, $4); $$->optional = $2; }
       | '(' value ')'                   { $$ = $2; }
       | '(' expr ':' type ')'           { $$ = NODE(EXPR_TYPED, @$, $2, $4); }
       | '[' items ']'                   { $$ = expr_new(parser, EXPR_LIST, @$, NULL, $2); }
       | primary '[' items ']'           { $$ = NODE(EXPR_INDEX, @$, $1, expr_new(parser, EXPR_LIST, @3, NULL, $3)); }
       ;

items: %empty { $$ = (Exprs){0}; } | items1 comma ;
items1: item             { $$ = exprs_of(parser, $1, NULL); }
      | items1 ',' item  { $$ = $1; PUSH(&$$, $3); }
      ;
item: value
    | DOTS       { $$ = NODE(EXPR_REPEAT, @$, NULL, NULL); }
    | expr DOTS  { $$ = NODE(EXPR_REPEAT, @$, $1, NULL); }
    ;
arguments: %empty { $$ = (Exprs){0}; } | arguments1 comma ;
arguments1: argument                 { $$ = exprs_of(parser, $1, NULL); }
          | arguments1 ',' argument  { $$ = $1; PUSH(&$$, $3); }
          ;
argument: item
        | NAME '=' value  { $$ = $3; $$->label = $1; }
        ;

%%

// Only an overflow of the parser's stack comes here.
static void fuse_error(const Span *span, void *scanner, Parser *parser, const char *message) {
    (void)scanner, (void)message;
    report(parser->diagnostics, *span, "this expression is nested more than %d deep", MAX_EXPR_DEPTH);
}

static bool is_among(yysymbol_kind_t symbol, const yysymbol_kind_t *symbols, int count) {
    while (count && symbols[count - 1] != symbol)
        count--;
    return count;
}

// After an operand any operator may follow, and listing them would bury what is likely missing.
static bool is_worth_listing(yysymbol_kind_t symbol, bool after_operand) {
    const char *name = yysymbol_name(symbol);
    return !after_operand || (strchr(";,)]{}", name[1]) && name[2] == '\'');
}

static int yyreport_syntax_error(const yypcontext_t *context, void *scanner, Parser *parser) {
    (void)scanner;
    yysymbol_kind_t expected[YYNTOKENS];
    int count = yypcontext_expected_tokens(context, expected, YYNTOKENS);
    count = count < 0 ? 0 : count;
    Text list = {.arena = parser->arena};
    if (is_among(YYSYMBOL_NUMBER, expected, count))
        text_add(&list, "an expression");
    else if (is_among(YYSYMBOL_LET, expected, count))
        text_add(&list, "a statement or '}'");
    else if (is_among(YYSYMBOL_CLAUSE, expected, count))
        text_add(&list, "'only', 'without', 'also', 'limit', 'avoid' or '}'");
    else if (is_among(YYSYMBOL_RULE, expected, count))
        text_add(&list, "'rule', 'pattern', 'op', 'test', 'import', 'stage', 'domain', 'target' or 'assume'");
    else
        for (int i = 0; i < count; i++)
            if (is_worth_listing(expected[i], is_among(YYSYMBOL_OR, expected, count)))
                text_add(&list, "%s%s", list.length ? " or " : "", yysymbol_name(expected[i]));
    Span span = *yypcontext_location(context);
    Span gap = {span.source, parser->previous_end, parser->previous_end};
    if (is_among(YYTRANSLATE(';'), expected, count) && span_line(gap) < span_line(span))
        report(parser->diagnostics, gap, "expected ';' at the end of this line");
    else if (yypcontext_token(context) == YYTRANSLATE('=') && is_among(YYSYMBOL_EQ, expected, count))
        report(parser->diagnostics, span, "unexpected '='; a comparison is written '=='");
    else if (yypcontext_token(context) == YYSYMBOL_GIVES && is_among(YYSYMBOL_BECOMES, expected, count))
        report(parser->diagnostics, span, "unexpected '->'; an arm is written 'y => ...;'");
    else if (parser->in_target && !parser->braces && yypcontext_token(context) == YYTRANSLATE('-'))
        report(parser->diagnostics, span, "a target's name that has '-' in it goes in double quotes");
    else if (span.start == span.end)
        report(parser->diagnostics, span, "expected %s, but the file ends", text_string(&list));
    else
        report(parser->diagnostics, span, "expected %s, found '%s'", text_string(&list), span_text(parser->arena, span));
    return 0;
}
