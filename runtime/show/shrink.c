// Chooses a small stand-in for each fixed size of a region, so that the sizes still fit together.
#include <stdlib.h>

#include "show/region.h"

enum {
    KEPT_SIZE = 8,           // none up to this is shrunk
    ENDLESS = INT32_MAX / 2, // from here on, a Slice's bound means "to the end"
    MOST_SHRUNK = 64,
};

int64_t shrunk_size(const Sample *sample, int64_t size) {
    vec_each(known, &sample->shrunk)
        if (known->size == size || -known->size == size)
            return size < 0 ? -known->stand_in : known->stand_in;
    return size;
}

static void note_size(Sample *sample, int64_t size, bool is_kept) {
    if (size < 2)
        return;
    is_kept |= size <= KEPT_SIZE;
    vec_each(known, &sample->shrunk)
        if (known->size == size) {
            known->stand_in = is_kept ? size : known->stand_in;
            return;
        }
    if (sample->shrunk.count < MOST_SHRUNK)
        vec_push(sample->region->viewer->arena, &sample->shrunk, (Shrunk){size, is_kept ? size : 0});
}

static void note_sizes_of(Sample *sample, Value *value) {
    Model *model = sample->region->viewer->model;
    const Type *type = type_of(value);
    int64_t size;
    for (int i = 0; i < type->rank; i++)
        if (dim_static(model, type->dims[i], &size))
            note_size(sample, size, false);
    for (int i = 0; type->elements && i < type_small_count(model, type); i++)
        if (dim_static(model, type->elements[i], &size) && size < ENDLESS)
            note_size(sample, size, false);
}

// A draft's rule has the same numbers as its test, so they cannot change. Returns the largest index
// among them.
static int64_t keep_literals(Sample *sample, const Line *line) {
    int64_t largest = 0;
    for (int i = 0; i < line->node->input_count; i++) {
        const Value *value = line->operands[i] ? NULL : node_input(line->node, i);
        for (size_t k = 0; value && value->constant->elem == ELEM_INT64 && k < value->constant->count; k++) {
            int64_t number = llabs(tensor_int(value->constant, k));
            note_size(sample, number, true);
            largest = line->node->op == OP_Gather && number > largest ? number : largest;
        }
    }
    return largest;
}

// A size that an attribute states cannot change.
static void note_sizes(Sample *sample, const Node *node) {
    for (int i = 0; i < node->input_count; i++)
        if (node_input(node, i))
            note_sizes_of(sample, node_input(node, i));
    for (int i = 0; i < node->output_count; i++)
        if (node->outputs[i])
            note_sizes_of(sample, node->outputs[i]);
    for (const Attr *attr = node->attrs; attr && attr < node->attrs + node->attr_count; attr++)
        for (size_t i = 0; i < (attr->kind == ATTR_INTS ? attr->count : attr->kind == ATTR_INT); i++)
            note_size(sample, attr->kind == ATTR_INT ? attr->i : attr->ints[i], true);
}

// A product or a sum of two smaller sizes stays one, as Reshape and Split need; 0 for any other.
static int64_t derived_stand_in(const Sample *sample, const Shrunk *wanted, bool as_sum) {
    for (const Shrunk *a = wanted; a-- > sample->shrunk.items;)
        for (const Shrunk *b = sample->shrunk.items; b <= a; b++)
            if (as_sum ? wanted->size - a->size == b->size
                       : wanted->size % a->size == 0 && wanted->size / a->size == b->size)
                return as_sum ? a->stand_in + b->stand_in : a->stand_in * b->stand_in;
    return 0;
}

static int compare_shrunk(const void *left, const void *right) {
    const Shrunk *a = left, *b = right;
    return (a->size > b->size) - (a->size < b->size);
}

void shrink_sizes(Sample *sample) {
    int64_t largest_index = 0, unrelated = 2;
    vec_each(line, &sample->region->lines) {
        note_sizes(sample, line->node);
        int64_t index = sample->use == FOR_DRAFT ? keep_literals(sample, line) : 0;
        if (index > largest_index)
            largest_index = index;
    }
    if (sample->shrunk.count)
        qsort(sample->shrunk.items, sample->shrunk.count, sizeof *sample->shrunk.items, compare_shrunk);
    vec_each(each, &sample->shrunk) {
        for (int as_sum = 0; as_sum < 2 && !each->stand_in; as_sum++)
            each->stand_in = derived_stand_in(sample, each, as_sum);
        // An axis that held the index still must.
        if (each->size > largest_index && unrelated < largest_index)
            unrelated = largest_index;
        if (!each->stand_in)
            each->stand_in = (unrelated += 2) < each->size ? unrelated : each->size;
    }
}
