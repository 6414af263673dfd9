// The value of a symbolic size, once its symbols have theirs.
#include <math.h>

#include "shape/dim.h"
#include "shape/expr.h"

typedef struct {
    Shapes *shapes;
    int64_t (*size_of)(void *context, Dim symbol);
    void *context;
} Setting;

static double value_of(const Setting *setting, Dim dim);

static double atom_value(const Setting *setting, const Atom *atom) {
    if (atom->key.kind == ATOM_SYMBOL)
        return (double)setting->size_of(setting->context, atom->self);
    double a = value_of(setting, atom->key.a), b = value_of(setting, atom->key.b);
    switch (atom->key.kind) {
    case ATOM_MIN:
        return fmin(a, b);
    case ATOM_MAX:
        return fmax(a, b);
    case ATOM_BROADCAST:
        return a == 1 ? b : a;
    default:
        return b == 0 ? 0 : atom->key.kind == ATOM_FLOOR ? floor(a / b) : trunc(a / b);
    }
}

static double value_of(const Setting *setting, Dim dim) {
    double sum = 0;
    for (const Term *term = dim->terms; term < dim->terms + dim->count; term++) {
        double product = (double)term->factor;
        for (int i = 0; i < MAX_DEGREE && term->atoms[i]; i++)
            product *= atom_value(setting, atom_at(setting->shapes, term->atoms[i]));
        sum += product;
    }
    return sum;
}

int64_t dim_evaluate(Model *model, Dim dim, int64_t (*size_of)(void *context, Dim symbol), void *context) {
    double value = value_of(&(Setting){model->shapes, size_of, context}, expr_resolve(model->shapes, dim));
    return (int64_t)fmax(-0x1p62, fmin(value, 0x1p62));
}
