// Built-in functions that make lists and take them apart.
#include "match/state.h"

Item fuse_len(Match *m, const Item *args) {
    (void)m;
    return args[0].kind == ITEM_LIST ? INTEGER(args[0].count) : is_present(args[0]) ? UNKNOWN : INTEGER(0);
}

Item fuse_index(Match *m, const Item *args) {
    Item list = args[0], index = args[1];
    if (index.kind == ITEM_LIST) {
        Item *items, picked = item_new_list(state_of(m), index.count, &items);
        for (int i = 0; i < index.count; i++)
            items[i] = CALL(index, list, index.items[i]);
        return picked;
    }
    if (list.kind != ITEM_LIST || index.kind != ITEM_INTEGER)
        return is_present(list) ? UNKNOWN : ABSENT;
    int64_t at = index.integer < 0 ? index.integer + list.count : index.integer;
    return at >= 0 && at < list.count ? list.items[at] : ABSENT;
}

Item fuse_range(Match *m, const Item *args) {
    Item first = is_present(args[1]) ? args[0] : INTEGER(0), end = is_present(args[1]) ? args[1] : args[0];
    Item count = CALL(max, CALL(subtract, end, first), INTEGER(0));
    if (first.kind != ITEM_INTEGER || count.kind != ITEM_INTEGER || count.integer > MAX_LIST)
        return UNKNOWN;
    Item *items, list = item_new_list(state_of(m), (int)count.integer, &items);
    for (int i = 0; i < list.count; i++)
        items[i] = INTEGER(first.integer + i);
    return list;
}

// The first place of `item` in `list`; absent if it has none.
static Item place_in(Match *m, Item item, Item list) {
    for (int i = 0; i < list.count; i++) {
        Item same = CALL(equal, item, list.items[i]);
        if (same.kind == ITEM_UNKNOWN || is_true(same))
            return is_true(same) ? INTEGER(i) : UNKNOWN;
    }
    return ABSENT;
}

Item fuse_places(Match *m, const Item *args) {
    if (args[0].kind != ITEM_LIST || args[1].kind != ITEM_LIST)
        return UNKNOWN;
    Item *items, list = item_new_list(state_of(m), args[0].count, &items);
    for (int i = 0; i < list.count; i++)
        if ((items[i] = place_in(m, args[0].items[i], args[1])).kind == ITEM_UNKNOWN)
            return UNKNOWN;
    return list;
}

Item fuse_except(Match *m, const Item *args) {
    Item places = fuse_places(m, args);
    if (places.kind != ITEM_LIST)
        return UNKNOWN;
    Item *items, list = item_new_list(state_of(m), places.count, &items);
    list.count = 0;
    for (int i = 0; i < places.count; i++)
        if (!is_present(places.items[i]))
            items[list.count++] = args[0].items[i];
    return list;
}

Item build_list(Match *m, const Argument *arguments, int count) {
    Vec(Item) items = {0};
    for (const Argument *argument = arguments; count--; argument++) {
        Item item = argument->item;
        if (argument->spread && is_present(item) && item.kind != ITEM_LIST)
            return UNKNOWN;
        for (int i = 0; i < (argument->spread ? item.count : 1); i++)
            vec_push(state_of(m)->scratch, &items, argument->spread ? item.items[i] : item);
    }
    static const Item NO_ITEMS[1];
    return (Item){
        .kind = ITEM_LIST, .count = (int)items.count, .items = items.count ? items.items : NO_ITEMS};
}
