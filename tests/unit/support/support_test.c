#include <criterion/criterion.h>

#include "support/error.h"
#include "support/map.h"
#include "support/text.h"

static Arena *arena;

static void start(void) {
    arena = arena_new(NULL);
}
static void finish(void) {
    arena_free(arena);
}

TestSuite(support, .init = start, .fini = finish, .timeout = 30);

Test(support, a_map_keeps_its_entries_as_it_grows) {
    Map map = {.arena = arena};
    for (int i = 0; i < 1000; i++) {
        char *key = arena_printf(arena, "key%d", i);
        *map_put_text(&map, key) = key;
    }
    cr_assert_str_eq(map_get_text(&map, "key0"), "key0");
    cr_assert_str_eq(map_get_text(&map, "key999"), "key999");
    cr_assert_null(map_get_text(&map, "key1000"));
}

Test(support, exhaustion_in_a_child_reaches_the_root_handler) {
    jmp_buf handler;
    arena_on_exhaustion(arena, &handler);
    if (!setjmp(handler)) {
        arena_alloc(arena_new(arena), SIZE_MAX, 2);
        cr_assert_fail("the allocation returned");
    }
}

Test(support, an_error_keeps_its_first_message_on_one_line) {
    Error error = {.arena = arena};
    fail(&error, "bad name %s", "a\nb");
    fail(&error, "a consequence");
    cr_assert_str_eq(error.message, "bad name a\\x0ab");
}

Test(support, only_a_close_name_is_suggested) {
    Suggestion suggestion = {.wanted = "Sigmod"};
    suggestion_offer(&suggestion, "Softmax");
    cr_assert_null(suggestion.best);
    suggestion_offer(&suggestion, "Sigmoid");
    cr_assert_str_eq(suggestion.best, "Sigmoid");
}
