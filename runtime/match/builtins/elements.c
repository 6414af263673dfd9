// all() and any(): conditions on the elements of constants.
//
// A test comes as a list of its name and its operands. The operands are computed, and are then gone through
// side by side, so that no tensor of truths is made and the first element that settles the answer ends it.
#include <inttypes.h>

#include "eval/constants.h"
#include "eval/eval.h"
#include "graph/constant.h"
#include "match/state.h"

// The most elements that broadcasting may make, unless an operand has more itself.
enum { MAX_BROADCAST = 1 << 24 };
static const size_t MAX_RESULT_BYTES = (size_t)1 << 31;
// Each reading of a weight counts as this much of a fold's, up to a limit that keeps the work linear.
static const double READING_WEIGHT = 1.0 / 16, MAX_READS = 256;

typedef enum { NO, YES, PERHAPS } Answer;

// Those before BOTH compare two operands.
typedef enum {
    EQUAL,
    UNEQUAL,
    LESS,
    AT_MOST,
    GREATER,
    AT_LEAST,
    NEAR,
    AMONG,
    BOTH,
    EITHER,
    NOT,
    FIXED
} TestKind;

static const struct {
    const char *name;
    Item (*on_numbers)(Match *m, const Item *args);
} KINDS[FIXED] = {{"==", fuse_equal},  {"!=", fuse_not_equal}, {"<", fuse_less},    {"<=", fuse_at_most},
                  {">", fuse_greater}, {">=", fuse_at_least},  {"near", fuse_near}, {"in", fuse_in},
                  {"and", fuse_and},   {"or", fuse_or},        {"not", fuse_not}};

typedef struct {
    const Tensor *tensor;
    int64_t at, strides[MAX_RANK]; // by axis from the end
} Operand;

typedef struct Test {
    TestKind kind;
    Answer answer; // of a fixed one
    Operand *a, *b;
    double tolerance;
    const struct Test *left, *right;
} Test;

typedef struct {
    const Value *value;
    const Tensor *tensor;
} Computed;

// The work on one test. All that it makes is in its arena.
typedef struct {
    State *state;
    Arena *arena;
    Vec(Computed) computed;
    Vec(Operand *) operands;
    int rank;
    int64_t dims[MAX_RANK], place[MAX_RANK]; // by axis from the end
} Scan;

// ---- Computing the operands

static const Tensor *tensor_of(Scan *scan, Value *value);

static const Tensor *result_of(Scan *scan, const Value *value) {
    const Node *node = value->producer;
    const Tensor **inputs = NEW_ARRAY(scan->arena, const Tensor *, (size_t)node->input_count);
    const Tensor **outputs = NEW_ARRAY(scan->arena, const Tensor *, (size_t)node->output_count);
    for (int i = 0; i < node->input_count; i++)
        if (node_input(node, i) && !(inputs[i] = tensor_of(scan, node_input(node, i))))
            return NULL;
    if (eval_node(scan->arena, node, inputs, outputs, (EvalOptions){.max_bytes = MAX_RESULT_BYTES}).status) {
        UNBUILT(scan->state, "%s cannot be evaluated", node->kind->name);
        return NULL;
    }
    return outputs[value_output_index(value)];
}

static const Tensor *contents_of(Scan *scan, Value *constant) {
    if (constant->constant->bytes < COUNTED_BYTES)
        return constant->constant;
    Storage *storage = constant_storage(constant);
    if (storage->reads >= MAX_READS) {
        miss_limit(scan->state, "readings of one weight", (int)(MAX_READS / READING_WEIGHT));
        return NULL;
    }
    storage->reads += READING_WEIGHT;
    return constant->constant;
}

static const Tensor *tensor_of(Scan *scan, Value *value) {
    vec_each(known, &scan->computed)
        if (known->value == value)
            return known->tensor;
    const Tensor *tensor = value->constant ? contents_of(scan, value) : result_of(scan, value);
    vec_push(scan->arena, &scan->computed, (Computed){value, tensor});
    return tensor;
}

// A number that is not whole is rounded to the type of the floats that it is compared with, if that holds it.
static Value *value_of(State *state, Item item, Item other) {
    if (item.kind == ITEM_VALUE)
        return item.value;
    if (!is_true(fuse_static(&state->head, &item)))
        return NULL;
    if (literal_is_whole(item))
        return literal_value(state, item, ELEM_INT64);
    ElemType elem = other.kind == ITEM_VALUE ? type_of(other.value)->elem : ELEM_UNKNOWN;
    Value *rounded = elem_is_float(elem) ? literal_value(state, item, elem) : NULL;
    return rounded ? rounded : literal_value(state, item, ELEM_DOUBLE);
}

static bool is_computable(State *state, Value *value) {
    bool foldable = value && is_foldable(state, value);
    if (value && !foldable)
        UNBUILT(state, "%s is not constant", item_text(state, item_of_value(value)));
    return foldable;
}

static Operand *operand_of(Scan *scan, Value *value) {
    const Tensor *tensor = tensor_of(scan, value);
    if (!tensor || !tensor->data || tensor->rank > MAX_RANK ||
        !(elem_is_plain(tensor->elem) || elem_is_packed_integer(tensor->elem)))
        return NULL;
    Operand *operand = NEW(scan->arena, Operand);
    operand->tensor = tensor;
    vec_push(scan->arena, &scan->operands, operand);
    return operand;
}

// ---- Making the tests

static Answer answer_of(Item truth) {
    return truth.kind == ITEM_TRUTH ? (Answer)truth.integer : PERHAPS;
}

static const Test *new_test(Scan *scan, Test test) {
    return arena_copy(scan->arena, &test, 1, sizeof test);
}

static const Test *fixed(Scan *scan, Answer answer) {
    return new_test(scan, (Test){FIXED, .answer = answer});
}

// FIXED for what is no test.
static TestKind kind_of(Item item) {
    TestKind kind =
        item.kind == ITEM_LIST && item.count > 1 && item.items[0].kind == ITEM_TEXT ? EQUAL : FIXED;
    while (kind < FIXED && !text_equal(KINDS[kind].name, item.items[0].text))
        kind++;
    return kind;
}

static const Test *comparison(Scan *scan, TestKind kind, Item a, Item b, Item tolerance) {
    State *state = scan->state;
    if (!is_present(a) || !is_present(b)) {
        UNBUILT(state, "an operand of '%s' is absent; give it a default, or ask has() first",
                KINDS[kind].name);
        return fixed(scan, PERHAPS);
    }
    if (a.kind != ITEM_VALUE && b.kind != ITEM_VALUE)
        return fixed(scan, answer_of(KINDS[kind].on_numbers(&state->head, (Item[]){a, b, tolerance})));
    if (kind == AMONG) {
        const Test *test = fixed(scan, b.kind == ITEM_LIST ? NO : PERHAPS);
        for (int i = 0; b.kind == ITEM_LIST && i < b.count; i++)
            test = new_test(
                scan, (Test){EITHER, .left = test, .right = comparison(scan, EQUAL, a, b.items[i], ABSENT)});
        return test;
    }
    Value *left = value_of(state, a, b), *right = value_of(state, b, a);
    Test test = {kind, .tolerance = item_is_number(tolerance) ? item_real(tolerance) : NAN};
    bool is_ready = (kind != NEAR || test.tolerance >= 0) && is_computable(state, left) &&
                    is_computable(state, right) && (test.a = operand_of(scan, left)) &&
                    (test.b = operand_of(scan, right));
    return is_ready ? new_test(scan, test) : fixed(scan, PERHAPS);
}

static const Test *test_of(Scan *scan, Item item) {
    TestKind kind = kind_of(item);
    if (kind == FIXED)
        return item.kind == ITEM_VALUE ? comparison(scan, UNEQUAL, item, INTEGER(0), ABSENT)
                                       : fixed(scan, answer_of(item));
    if (kind < BOTH)
        return comparison(scan, kind, item.items[1], item.items[2], kind == NEAR ? item.items[3] : ABSENT);
    const Test *left = test_of(scan, item.items[1]);
    if (kind != NOT && left->kind == FIXED && left->answer == (kind == EITHER ? YES : NO))
        return left;
    return new_test(scan,
                    (Test){kind, .left = left, .right = kind == NOT ? NULL : test_of(scan, item.items[2])});
}

// ---- Going through the elements

// A long double holds every 64-bit integer, on machines where it is wider than a double.
static long double element_of(const Operand *operand) {
    const Tensor *tensor = operand->tensor;
    size_t at = (size_t)operand->at;
    return tensor->elem == ELEM_INT64    ? (long double)tensor_int(tensor, at)
           : tensor->elem == ELEM_UINT64 ? (long double)(uint64_t)tensor_int(tensor, at)
                                         : tensor_float(tensor, at);
}

static bool is_near(long double a, long double b, double tolerance) {
    return a == b || (isfinite(b) && fabsl(a - b) <= tolerance * fabsl(b));
}

static bool compares(const Test *test) {
    long double a = element_of(test->a), b = element_of(test->b);
    switch (test->kind) {
    case EQUAL:
        return a == b;
    case UNEQUAL:
        return a != b;
    case LESS:
        return a < b;
    case AT_MOST:
        return a <= b;
    case GREATER:
        return a > b;
    case AT_LEAST:
        return a >= b;
    default:
        return is_near(a, b, test->tolerance);
    }
}

static Answer negated(Answer answer) {
    return answer == PERHAPS ? PERHAPS : answer == YES ? NO : YES;
}

static Answer answer_here(const Test *test) {
    if (test->kind < BOTH)
        return compares(test) ? YES : NO;
    if (test->kind == FIXED)
        return test->answer;
    Answer left = answer_here(test->left), settling = test->kind == EITHER ? YES : NO;
    if (test->kind == NOT)
        return negated(left);
    if (left == settling)
        return left;
    Answer right = answer_here(test->right);
    return right == settling || left != PERHAPS ? right : PERHAPS;
}

// Gives the scan its shape and each operand its strides. The count is negative if they do not broadcast.
static double broadcast(Scan *scan) {
    double count = 1, most = MAX_BROADCAST;
    vec_each(operand, &scan->operands) {
        const Tensor *tensor = (*operand)->tensor;
        for (; scan->rank < tensor->rank; scan->rank++)
            scan->dims[scan->rank] = 1;
        for (int64_t axis = 0, stride = tensor->count > 0; axis < tensor->rank; axis++) {
            int64_t size = tensor->dims[tensor->rank - 1 - axis];
            if (size != 1 && scan->dims[axis] != 1 && size != scan->dims[axis])
                return -1;
            scan->dims[axis] = size == 1 ? scan->dims[axis] : size;
            (*operand)->strides[axis] = size == 1 ? 0 : stride;
            stride *= size;
        }
        most = fmax(most, (double)tensor->count);
    }
    for (int axis = 0; axis < scan->rank; axis++)
        count *= (double)scan->dims[axis];
    return count <= most ? count : -1;
}

static void advance(Scan *scan) {
    for (int axis = 0; axis < scan->rank; axis++) {
        int64_t step = scan->place[axis] + 1 < scan->dims[axis] ? 1 : -scan->place[axis];
        scan->place[axis] += step;
        vec_each(operand, &scan->operands)
            (*operand)->at += step * (*operand)->strides[axis];
        if (step == 1)
            return;
    }
}

// For --why-not: the element that settled the answer.
static void note_element(Scan *scan, const Test *test) {
    Text place = {.arena = scan->arena};
    for (int axis = scan->rank; axis--;)
        text_add(&place, "%s%" PRId64 "%s", place.length ? "," : " at [", scan->place[axis], axis ? "" : "]");
    if (test->kind < BOTH)
        UNBUILT(scan->state, "it compares %.9Lg with %.9Lg%s", element_of(test->a), element_of(test->b),
                text_string(&place));
    else if (place.length)
        UNBUILT(scan->state, "the element%s decides", place.chars);
}

// Whether some element gives the answer that is `sought`.
static Answer search(Scan *scan, const Test *test, Answer sought) {
    double count = broadcast(scan);
    Answer found = count < 0 ? PERHAPS : NO;
    if (count < 0)
        UNBUILT(scan->state, "the operands do not broadcast, or to too many elements");
    for (int64_t left = (int64_t)count; left > 0; left--, advance(scan)) {
        Answer answer = answer_here(test);
        if (answer == sought && scan->state->tracing)
            note_element(scan, test);
        if (answer == sought)
            return YES;
        found = answer == PERHAPS ? PERHAPS : found;
    }
    return found;
}

// The sides of an `and` in all(), or of an `or` in any(), need not broadcast together.
static Answer some_element(State *state, Item item, Answer sought) {
    TestKind kind = kind_of(item);
    if (kind == NOT)
        return some_element(state, item.items[1], negated(sought));
    if (kind == (sought == YES ? EITHER : BOTH)) {
        Answer left = some_element(state, item.items[1], sought);
        Answer right = left == YES ? YES : some_element(state, item.items[2], sought);
        return right == NO ? left : right;
    }
    Scan scan = {.state = state, .arena = arena_new(state->model->arena)};
    const Test *test = test_of(&scan, item);
    Answer found = test->kind == FIXED && test->answer == PERHAPS ? PERHAPS : search(&scan, test, sought);
    vec_each(known, &scan.computed)
        if (known->value->constant)
            tensor_release_pages(known->value->constant);
    arena_free(scan.arena);
    return found;
}

static Item truth_of(Answer answer) {
    return answer == PERHAPS ? UNKNOWN : TRUTH(answer == YES);
}

Item fuse_all_of(Match *m, const Item *args) {
    return truth_of(negated(some_element(state_of(m), args[0], NO)));
}

Item fuse_any_of(Match *m, const Item *args) {
    return truth_of(some_element(state_of(m), args[0], YES));
}

bool match_elements_guard(Match *m, Item condition) {
    State *state = state_of(m);
    const char *note = state->plan.failure, *earlier = state->miss.detail;
    discard_new_nodes(state);
    bool holds = match_guard(m, condition);
    if (note && state->miss.detail && state->miss.detail != earlier)
        state->miss.detail = arena_printf(state->scratch, "%s; %s", state->miss.detail, note);
    return holds;
}

Item fuse_near(Match *m, const Item *args) {
    (void)m;
    bool are_numbers = item_is_number(args[0]) && item_is_number(args[1]) && item_is_number(args[2]);
    return are_numbers ? TRUTH(is_near(item_real(args[0]), item_real(args[1]), item_real(args[2]))) : UNKNOWN;
}
