#include <criterion/criterion.h>
#include <stdlib.h>

#include "dsl/ast.h"

static Arena *arena;
static Diagnostics diagnostics;
static char *messages;
static size_t messages_length;

static void start(void) {
    arena = arena_new(NULL);
    diagnostics = (Diagnostics){.arena = arena, .stream = open_memstream(&messages, &messages_length)};
}
static void finish(void) {
    fclose(diagnostics.stream);
    free(messages);
    arena_free(arena);
}

TestSuite(dsl, .init = start, .fini = finish, .timeout = 30);

static Decls parse(const char *text) {
    Decls decls = parse_source(arena, source_new(arena, "a/t.fuse", text, strlen(text)), &diagnostics);
    fflush(diagnostics.stream);
    return decls;
}

static const Expr *expression(const char *text) {
    Decls decls = parse(arena_printf(arena, "pattern p() = %s;", text));
    cr_assert_str_empty(messages);
    return decls.items[0]->body.items[0].values.items[0];
}

static const char *bracketed(const Expr *expr) {
    if (!expr->args.count)
        return span_text(arena, expr->span);
    Text text = {.arena = arena};
    text_add(&text, "(%s", expr->kind == EXPR_EITHER ? "|" : expr->text);
    vec_each(arg, &expr->args)
        text_add(&text, " %s", bracketed(*arg));
    return arena_printf(arena, "%s)", text.chars);
}

Test(dsl, operators_bind_as_documented) {
    cr_assert_str_eq(bracketed(expression("a - b - c * -d / e")), "(- (- a b) (/ (* c (unary - d)) e))");
    cr_assert_str_eq(bracketed(expression("a + b | F(c | d)")), "(| (+ a b) (F (| c d)))");
    cr_assert_str_eq(bracketed(expression("not a in b or c and d < e + 1")),
                     "(or (not (in a b)) (and c (< d (+ e 1))))");
}

Test(dsl, numbers_are_read_in_every_spelling) {
    const char *const halves[] = {"0.5", ".5", "5e-1", "5.e-1", "0.05E+1"};
    for (size_t i = 0; i < COUNT_OF(halves); i++)
        cr_assert_eq(expression(halves[i])->real, 0.5, "%s", halves[i]);
    cr_assert_eq(expression("2.")->real, 2);
    cr_assert_eq(expression("9223372036854775807")->integer, INT64_MAX);
    const Expr *run = expression("[2...]")->args.items[0];
    cr_assert(run->kind == EXPR_REPEAT && run->args.items[0]->integer == 2);
}

Test(dsl, a_string_loses_its_quotes_and_escapes) {
    cr_assert_str_eq(expression("\"a \\\"b\\\" \\\\ // c\"")->text, "a \"b\" \\ // c");
}

Test(dsl, a_type_reaches_back_and_its_default_only_to_what_is_optional) {
    Binders params = parse("rule r(a: any, b, c?, d?: scalar = 1, e) {}").items[0]->params;
    cr_assert_str_eq(params.items[0].type->text, "any");
    cr_assert_str_eq(params.items[1].type->text, "scalar");
    cr_assert_null(params.items[1].fallback);
    cr_assert_eq(params.items[2].fallback->integer, 1);
    cr_assert_null(params.items[4].type);
}

Test(dsl, parsing_goes_on_after_an_error) {
    Decls decls = parse("rule a(x) { y = ; y => x; }\npattern ) (;\nrule b(x) { y = F(x); y => x; }");
    cr_assert_eq(diagnostics.count, 2);
    cr_assert_str_eq(vec_last(&decls)->name->text, "b");
    cr_assert_eq(vec_last(&decls)->body.count, 2);
}

Test(dsl, a_column_counts_characters_after_any_line_ending) {
    parse("\xef\xbb\xbf// a\r\n// b\rimport \"\xc3\xa9\" x;");
    cr_assert_str_eq(messages, "a/t.fuse:3:12: error: expected ';', found 'x'\n  import \"\xc3\xa9\" x;\n"
                               "             ^\n");
}

Test(dsl, control_characters_do_not_reach_the_terminal) {
    parse("\x1b[2J");
    cr_assert_eq(diagnostics.count, 1);
    cr_assert_null(strchr(messages, '\x1b'));
}

Test(dsl, the_comment_above_a_declaration_is_joined) {
    Decls decls = parse("// other\n\n// One,\n//   two.\nstage s;");
    cr_assert_str_eq(span_comment(arena, decls.items[0]->span), "One, two.");
}

Test(dsl, a_declaration_that_is_cut_anywhere_is_an_error) {
    const char *text = "op d.F(x?: const T[..., 2|N]) {s: string = \"\\\\\"} -> (y) since 1 { let z = G?(x, "
                       "a=[1.5]); return z; }";
    for (size_t length = 1; length <= strlen(text); length++) {
        int before = diagnostics.count;
        parse(arena_strndup(arena, text, length));
        cr_assert_eq(diagnostics.count == before, length == strlen(text), "%zu", length);
    }
}
