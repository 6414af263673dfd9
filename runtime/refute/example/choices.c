#include "refute/example/choices.h"

#include <math.h>

enum { TABLE_SIZE = 2048, MAX_PICKS = TABLE_SIZE / 2 };

typedef struct {
    Pick pick;
    bool asked;
} Entry;

struct Chooser {
    Arena *arena;
    uint64_t salt, place, turn;
    Vec(Entry) entries;
    Vec(uint16_t) order;
    uint16_t table[TABLE_SIZE]; // one more than a place among the entries
};

uint64_t mix(uint64_t a, uint64_t b) {
    uint64_t bits = (a ^ a >> 29) * 0xbf58476d1ce4e5b9 + b + 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

uint64_t random_bits(Random *random) {
    return mix(random->state++, 0);
}

int random_below(Random *random, int count) {
    return (int)(random_bits(random) % (uint64_t)count);
}

double random_unit(Random *random) {
    return ldexp((double)(random_bits(random) >> 11), -53);
}

// The entry with the pick's key, added if it is new; NULL when there is no room.
static Entry *entry_for(Chooser *chooser, Pick pick) {
    size_t slot = pick.key % TABLE_SIZE;
    for (; chooser->table[slot]; slot = (slot + 1) % TABLE_SIZE)
        if (chooser->entries.items[chooser->table[slot] - 1].pick.key == pick.key)
            return &chooser->entries.items[chooser->table[slot] - 1];
    if (chooser->entries.count == MAX_PICKS)
        return NULL;
    vec_push(chooser->arena, &chooser->entries, (Entry){pick, false});
    chooser->table[slot] = (uint16_t)chooser->entries.count;
    return &vec_last(&chooser->entries);
}

Chooser *chooser_new(Arena *arena, const Recipe *given, uint64_t salt) {
    Chooser *chooser = NEW(arena, Chooser);
    chooser->arena = arena;
    chooser->salt = salt;
    vec_each(pick, given)
        entry_for(chooser, *pick);
    return chooser;
}

Recipe chooser_recipe(const Chooser *chooser, Arena *arena) {
    size_t count = chooser->order.count;
    Recipe recipe = {NEW_ARRAY(arena, Pick, count), count, count};
    for (size_t i = 0; i < count; i++)
        recipe.items[i] = chooser->entries.items[chooser->order.items[i]].pick;
    return recipe;
}

void choose_at(Chooser *chooser, uint64_t place, uint64_t part) {
    chooser->place = mix(place, part);
    chooser->turn = 0;
}

int choose(Chooser *chooser, int count) {
    uint64_t key = mix(chooser->place, chooser->turn++);
    if (count < 2)
        return 0;
    int drawn = chooser->salt ? (int)(mix(key, chooser->salt) % (uint64_t)count) : 0;
    Entry *entry = entry_for(chooser, (Pick){key, drawn, count});
    if (!entry)
        return 0;
    if (!entry->asked) {
        entry->pick = (Pick){key, entry->pick.value % count, count};
        vec_push(chooser->arena, &chooser->order, (uint16_t)(entry - chooser->entries.items));
    }
    entry->asked = true;
    return entry->pick.value % count;
}

bool choose_rarely(Chooser *chooser, int count) {
    return choose(chooser, count) == count - 1;
}
