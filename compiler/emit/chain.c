// A pattern's sum or product as a table for the runtime.
#include "compiler/emit/writer.h"

static const char *term_code(const Writer *writer, const Term *term, bool flat) {
    Ops heads = {0};
    const char *count = term->kind == TERM_REPEAT ? "MANY" : term_is_optional(term) ? "MAYBE" : "ONCE";
    return FORMAT("{.count = TERM_%s,%s%s .heads = %s}", count,
                  term->divides || (flat && term->subtracted) ? " .inverse = true," : "",
                  term->takes_sign ? " .takes_sign = true," : "",
                  term_heads(writer->program, term, &heads) ? ops_code(writer, &heads) : "NULL");
}

static const char *table_code(const Writer *writer, const char *op, const Term *chain, size_t count,
                              const Text *terms, const char *more) {
    const char *coefficient = !chain->coefficient              ? "NEVER"
                              : chain_needs_coefficient(chain) ? "ONCE"
                                                               : "MAYBE";
    return FORMAT(
        "&(const Chain){.op = %s, .coefficient = TERM_%s, .shared = %s,%s .term_count = %zu, .terms = %s}",
        op, coefficient, c_bool(writer->step->shared), more, count,
        count ? FORMAT("(const ChainTerm[]){%s}", terms->chars) : "NULL");
}

// A Sub, a Neg or a sum within the sum, as the rule has it.
static const char *written_code(const Writer *writer, const Term *sum, const Term *link) {
    Text terms = {.arena = writer->arena};
    vec_each(arg, &link->args) {
        bool is_term = false;
        vec_each(term, &sum->args)
            is_term |= *term == *arg;
        text_add(&terms, "%s%s", terms.length ? ", " : "",
                 *arg == sum->coefficient ? "{.count = TERM_NEVER}"
                 : is_term                ? term_code(writer, *arg, false)
                           : FORMAT("{.count = TERM_ONCE, .inner = %s}", written_code(writer, sum, *arg)));
    }
    return table_code(writer, link->infix ? op_symbol(writer->arena, link->ops.items[0]) : "OP_Add", link,
                      link->args.count, &terms, "");
}

static const char *chain_code(const Writer *writer, const Term *chain) {
    Text terms = {.arena = writer->arena}, more = {.arena = writer->arena};
    vec_each(term, &chain->args)
        text_add(&terms, "%s%s", terms.length ? ", " : "", term_code(writer, *term, true));
    emit_number_field(&more, "through_signs", chain->through_signs);
    emit_number_field(&more, "takes_sign", chain->takes_sign);
    emit_number_field(&more, "either_sign", chain->parity == PARITY_EVEN);
    emit_number_field(&more, "subtracts", chain->coefficient && chain->coefficient->subtracted);
    if (chain->written)
        text_add(&more, " .written = %s,", written_code(writer, chain, chain->written));
    return table_code(writer, chain->product ? "OP_Mul" : "OP_Add", chain, chain->args.count, &terms,
                      text_string(&more));
}

// The operand of an odd call has the sign that its result was given.
static const char *signed_code(const Writer *writer, const char *value) {
    const Step *step = writer->step, *call = step;
    if (step->term->parity != PARITY_ODD)
        return value;
    while (call > writer->routine->steps.items && (call->kind != STEP_PRODUCER || !call->term->args.count ||
                                                   call->term->args.items[0] != step->term))
        call--;
    return call->kind == STEP_PRODUCER
               ? FORMAT("with_sign_of(%s, %s)", slot_code(writer, call->from.slot), value)
               : value;
}

const char *match_chain_code(const Writer *writer, const char *slot, const char *value) {
    return FORMAT("match_chain(m, %s, %s, %s)", slot, signed_code(writer, value),
                  chain_code(writer, writer->step->term));
}
