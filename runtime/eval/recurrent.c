// RNN, GRU and LSTM, with their usual activations.
#include "eval/kernel.h"

enum { INPUT, WEIGHTS, RECURRENCE, BIAS, LENGTHS, FIRST_HIDDEN, FIRST_CELL, PEEPHOLES };
enum { FORWARD, REVERSE, BOTH };
static const char *const DIRECTIONS[] = {"forward", "reverse", "bidirectional", NULL};

typedef struct {
    Call *call;
    int64_t steps, batch, width, size, gates, directions;
    bool batch_first, reverses;
    Tensor *outputs[3]; // all hidden states, the last, and the last cell
    // Of the sequence at hand:
    int64_t direction, input;
    double *hidden, *cell, *next, *gated;
} Network;

static Extent state_extent(const Network *net) {
    return net->batch_first ? (Extent){3, {net->batch, net->directions, net->size}}
                            : (Extent){3, {net->directions, net->batch, net->size}};
}

static bool read_network(Call *call, Network *net) {
    const Node *node = call->node;
    const Tensor *x = call->inputs[INPUT], *recurrence = call->inputs[RECURRENCE];
    int direction;
    REQUIRE(call_choice(call, "direction", DIRECTIONS, &direction) && x->rank == 3 && recurrence->rank == 3);
    SUPPORTED(call, !node_attr(node, "activations") && !node_attr(node, "clip") &&
                        !node_int(node, "input_forget", 0));
    bool batch_first = node_int(node, "layout", 0);
    *net = (Network){.call = call,
                     .steps = x->dims[batch_first],
                     .batch = x->dims[!batch_first],
                     .width = x->dims[2],
                     .size = recurrence->dims[2],
                     .gates = node->op == OP_LSTM  ? 4
                              : node->op == OP_GRU ? 3
                                                   : 1,
                     .directions = direction == BOTH ? 2 : 1,
                     .batch_first = batch_first,
                     .reverses = direction == REVERSE};
    int64_t count = net->directions, rows = net->gates * net->size;
    Extent extents[] = {extent_of(x),
                        {3, {count, rows, net->width}},
                        {3, {count, rows, net->size}},
                        {2, {count, 2 * rows}},
                        {1, {net->batch}},
                        state_extent(net),
                        state_extent(net),
                        {2, {count, 3 * net->size}}};
    for (int i = 0; i < (int)COUNT_OF(extents); i++) {
        const Tensor *operand = call_input(call, i);
        REQUIRE(!operand || extent_matches(&extents[i], operand));
        AGREED(call, !operand || (operand->count && all_finite(operand)));
    }
    REQUIRE(net->size > 0 && node_int(node, "hidden_size", net->size) == net->size);
    return call_affords(call, (double)(net->steps * net->batch),
                        (double)(count * rows) * (double)(net->width + net->size));
}

static double optional(const Network *net, int input, int64_t at) {
    const Tensor *tensor = call_input(net->call, input);
    return tensor ? get(tensor, at) : 0;
}

// What the input adds to one unit of a gate.
static double from_input(const Network *net, int64_t gate, int64_t unit) {
    int64_t rows = net->gates * net->size, row = gate * net->size + unit;
    double sum = optional(net, BIAS, 2 * net->direction * rows + row);
    for (int64_t i = 0; i < net->width; i++)
        sum += optional(net, INPUT, net->input + i) *
               optional(net, WEIGHTS, (net->direction * rows + row) * net->width + i);
    return sum;
}

static double from_state(const Network *net, int64_t gate, int64_t unit, const double *state) {
    int64_t rows = net->gates * net->size, row = gate * net->size + unit;
    double sum = optional(net, BIAS, (2 * net->direction + 1) * rows + row);
    for (int64_t i = 0; i < net->size; i++)
        sum += state[i] * optional(net, RECURRENCE, (net->direction * rows + row) * net->size + i);
    return sum;
}

static double gate_sum(const Network *net, int64_t gate, int64_t unit) {
    return from_input(net, gate, unit) + from_state(net, gate, unit, net->hidden);
}

static double lstm_gate(const Network *net, int64_t gate, int64_t unit) {
    double peephole = optional(net, PEEPHOLES, (3 * net->direction + gate) * net->size + unit);
    return sigmoid(gate_sum(net, gate, unit) + peephole * net->cell[unit]);
}

static double lstm_unit(Network *net, int64_t unit) {
    enum { ADMIT, EMIT, KEEP, CANDIDATE };
    net->cell[unit] = lstm_gate(net, KEEP, unit) * net->cell[unit] +
                      lstm_gate(net, ADMIT, unit) * tanh(gate_sum(net, CANDIDATE, unit));
    return lstm_gate(net, EMIT, unit) * tanh(net->cell[unit]);
}

enum { GRU_UPDATE, GRU_RESET, GRU_CANDIDATE };

static double gru_unit(const Network *net, int64_t unit) {
    double recalled =
        node_int(net->call->node, "linear_before_reset", 0)
            ? sigmoid(gate_sum(net, GRU_RESET, unit)) * from_state(net, GRU_CANDIDATE, unit, net->hidden)
            : from_state(net, GRU_CANDIDATE, unit, net->gated);
    double update = sigmoid(gate_sum(net, GRU_UPDATE, unit));
    return (1 - update) * tanh(from_input(net, GRU_CANDIDATE, unit) + recalled) + update * net->hidden[unit];
}

static void advance(Network *net) {
    OpId op = net->call->node->op;
    for (int64_t i = 0; op == OP_GRU && i < net->size; i++)
        net->gated[i] = sigmoid(gate_sum(net, GRU_RESET, i)) * net->hidden[i];
    for (int64_t i = 0; i < net->size; i++)
        net->next[i] = op == OP_LSTM  ? lstm_unit(net, i)
                       : op == OP_GRU ? gru_unit(net, i)
                                      : tanh(gate_sum(net, 0, i));
    memcpy(net->hidden, net->next, (size_t)net->size * sizeof *net->next);
}

static void put_state(const Network *net, int output, int64_t row, const double *state) {
    for (int64_t i = 0; net->outputs[output] && i < net->size; i++)
        put(net->outputs[output], row * net->size + i, state[i]);
}

static bool run_sequence(Network *net, int64_t item) {
    const Tensor *lengths = call_input(net->call, LENGTHS);
    int64_t length = lengths ? get_int(lengths, item) : net->steps, direction = net->direction;
    int64_t row = net->batch_first ? item * net->directions + direction : direction * net->batch + item;
    REQUIRE(length >= 0 && length <= net->steps);
    AGREED(net->call, length > 0);
    for (int64_t i = 0; i < net->size; i++) {
        net->hidden[i] = optional(net, FIRST_HIDDEN, row * net->size + i);
        net->cell[i] = optional(net, FIRST_CELL, row * net->size + i);
    }
    for (int64_t done = 0; done < length; done++) {
        int64_t t = net->reverses || direction ? length - 1 - done : done;
        int64_t place = net->batch_first ? item * net->steps + t : t * net->batch + item;
        net->input = place * net->width;
        advance(net);
        put_state(net, 0,
                  net->batch_first ? place * net->directions + direction
                                   : t * net->directions * net->batch + row,
                  net->hidden);
    }
    put_state(net, 1, row, net->hidden);
    put_state(net, 2, row, net->cell);
    return true;
}

bool eval_recurrent(Call *call) {
    Network net;
    REQUIRE(read_network(call, &net));
    Extent last = state_extent(&net);
    Extent all = net.batch_first ? (Extent){4, {net.batch, net.steps, net.directions, net.size}}
                                 : (Extent){4, {net.steps, net.directions, net.batch, net.size}};
    for (int i = 0; i < (int)COUNT_OF(net.outputs); i++)
        REQUIRE(!node_output(call->node, i) ||
                (net.outputs[i] = call_output(call, i, call->inputs[INPUT]->elem, i ? &last : &all)));
    double **vectors[] = {&net.hidden, &net.cell, &net.next, &net.gated};
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        *vectors[i] = NEW_ARRAY(call->scratch, double, (size_t)net.size);
    for (net.direction = 0; net.direction < net.directions; net.direction++)
        for (int64_t item = 0; item < net.batch; item++)
            REQUIRE(run_sequence(&net, item));
    return true;
}
