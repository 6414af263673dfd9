#include "compiler/declare/order.h"

typedef struct {
    enum { WAITING, OPEN, PLACED } state;
    size_t next;
    Vec(int) earlier;
} Sorted;

int order_by_edges(Arena *arena, int count, const Edges *edges, int *order) {
    Sorted *items = NEW_ARRAY(arena, Sorted, (size_t)count);
    vec_each(edge, edges)
        vec_push(arena, &items[edge->second].earlier, edge->first);
    Vec(int) stack = {0};
    for (int i = count; i--;)
        vec_push(arena, &stack, i);
    while (stack.count) {
        Sorted *top = &items[vec_last(&stack)];
        if (top->state != PLACED && top->next < top->earlier.count) {
            int earlier = top->earlier.items[top->next++];
            top->state = OPEN;
            if (items[earlier].state == OPEN)
                return earlier;
            vec_push(arena, &stack, earlier);
            continue;
        }
        int item = vec_pop(&stack);
        if (top->state != PLACED)
            *order++ = item;
        top->state = PLACED;
    }
    return -1;
}
