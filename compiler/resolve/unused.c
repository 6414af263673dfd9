// Checks a pattern that nothing uses by using it: with made-up arguments, in each place where a pattern may
// stand. If no such use is free of errors, those of the one that got furthest are reported.
#include "compiler/resolve/unused.h"

#include <limits.h>

#include "compiler/resolve/resolver.h"
#include "dsl/walk.h"

typedef enum { AS_MATCH, AS_FORMULA, AS_CLAUSE, AS_TYPES } Usage;

// What a parameter is given. ANYTHING passes for every sort, but is not known to be a number or a list.
typedef enum { ANYTHING, NUMBER, TENSORS, NUMBERS, ATTRIBUTES, OPERATOR, FILLINGS } Filling;

typedef struct {
    Program *program;
    File *file;
    const Decl *pattern;
    OpSchema schema; // of an operator that takes whatever the pattern passes to any
    Op op;
    Vec(AttrSchema) labels;
    int budget;
} Checker;

typedef struct {
    Usage usage;
    Filling fillings[MAX_OPERANDS];
    int errors, terms;
} Use;

static void note_label(void *context, const Expr *expr) {
    Checker *checker = context;
    if (expr->label)
        vec_push(checker->program->arena, &checker->labels,
                 (AttrSchema){.name = expr->label->text, .kind = ATTR_TENSOR, .presence = ATTR_OPTIONAL});
}

static void make_up_operator(Checker *checker) {
    OperandSchema *operands = NEW_ARRAY(checker->program->arena, OperandSchema, MAX_OPERANDS);
    for (int i = 0; i < MAX_OPERANDS; i++)
        operands[i] = (OperandSchema){.name = arena_printf(checker->program->arena, "%d", i),
                                      .arity = OPERAND_OPTIONAL,
                                      .types = ~(ElemSet)0};
    walk_decl(checker->pattern, note_label, checker);
    checker->schema = (OpSchema){.domain = "",
                                 .name = "the operator",
                                 .inputs = operands,
                                 .input_count = MAX_OPERANDS,
                                 .outputs = operands,
                                 .output_count = MAX_OPERANDS,
                                 .attrs = checker->labels.items,
                                 .attr_count = (int)checker->labels.count};
    checker->op = (Op){.name = checker->schema.name, .versions = &checker->schema, .version_count = 1};
}

// No file can spell these names. One that is listed as unknown resolves, in silence, to a term of any sort.
static Expr *made_up_argument(Checker *checker, Resolver *resolver, Scope *scope, const Binder *param,
                              Filling filling) {
    Arena *arena = checker->program->arena;
    Expr *argument = NEW(arena, Expr);
    *argument = (Expr){.kind = filling == NUMBER ? EXPR_INTEGER : EXPR_NAME,
                       .span = param->span,
                       .integer = 1,
                       .text = filling == ANYTHING ? "?" : arena_printf(arena, "?%zu", scope->entries.count)};
    if (filling == ANYTHING || filling == NUMBER)
        return argument;
    static const Sort SORTS[] = {[TENSORS] = SORT_TENSOR,
                                 [NUMBERS] = SORT_NUMBER,
                                 [ATTRIBUTES] = SORT_ATTRIBUTES,
                                 [OPERATOR] = SORT_OPERATOR};
    Variable *variable = variable_new(resolver, param->name, param->span, SORTS[filling]);
    variable->list = variable->gathered = filling == TENSORS || filling == NUMBERS;
    variable->undeclared = filling == ATTRIBUTES;
    if (filling == OPERATOR)
        vec_push(arena, &variable->ops, &checker->op);
    scope_add(resolver, scope, argument->text, param->span)->variable = variable;
    return argument;
}

static void use_as_types(Checker *checker, Expr *call) {
    Expr kernel = {.kind = EXPR_CALL, .span = call->span, .text = "any.Kernel", .args = {&call, 1, 1}};
    Listed item = {.span = call->span, .head = &kernel};
    Clause syntax = {.kind = CLAUSE_ALSO, .span = call->span, .items = {&item, 1, 1}};
    resolve_listing(checker->program, checker->file, &(ClauseDecl){.syntax = &syntax});
}

// Returns how many terms it wrote out.
static int resolve_use(Checker *checker, const Use *use) {
    const Decl *pattern = checker->pattern;
    Resolver resolver = {.program = checker->program,
                         .file = checker->file,
                         .owner = pattern->name->span,
                         .clause = use->usage == AS_CLAUSE ? &(ClauseDecl){0} : NULL};
    Scope *scope = scope_new(&resolver, checker->file);
    vec_push(checker->program->arena, &resolver.unknown_names, "?");
    Expr call = {.kind = EXPR_CALL, .span = pattern->name->span, .text = pattern->name->text};
    for (size_t i = 0; i < pattern->params.count; i++)
        vec_push(checker->program->arena, &call.args,
                 made_up_argument(checker, &resolver, scope, &pattern->params.items[i], use->fillings[i]));
    resolver.variables.count = 0;
    int errors = checker->program->diagnostics.count;
    if (use->usage == AS_TYPES)
        use_as_types(checker, &call);
    else
        (use->usage == AS_FORMULA ? resolve_value : resolve_pattern)(&resolver, scope, &call);
    if (errors == checker->program->diagnostics.count)
        check_variables(&resolver);
    return resolver.terms;
}

// The program is left as it was, but for what is shown. Those are warnings, since the file works all the
// same.
static void try_use(Checker *checker, Use *use, bool show) {
    Program *program = checker->program;
    const Program saved = *program;
    program->diagnostics.muted |= !show;
    program->diagnostics.lenient = true;
    program->elem_sets = (Map){.arena = program->arena};
    use->terms = resolve_use(checker, use);
    use->errors = program->diagnostics.count - saved.diagnostics.count;
    checker->budget -= use->terms + 1;
    int warnings = program->diagnostics.warnings;
    program->diagnostics = saved.diagnostics;
    program->diagnostics.count += saved.diagnostics.strict ? warnings - saved.diagnostics.warnings : 0;
    program->diagnostics.warnings = warnings;
    program->elem_sets = saved.elem_sets;
    program->assumptions.count = saved.assumptions.count;
    program->terms = saved.terms;
}

// An error hides what is below it, so a use that resolves more terms may be better and yet have more errors.
static bool is_better(const Use *a, const Use *b) {
    if (!a->errors || !b->errors || a->usage == b->usage || a->terms == b->terms)
        return a->errors < b->errors;
    return a->terms > b->terms;
}

// Changes one argument at a time, for as long as that helps.
static Use improved(Checker *checker, Use best) {
    try_use(checker, &best, false);
    for (int before = INT_MAX; best.errors < before;) {
        before = best.errors;
        for (size_t i = 0; i < checker->pattern->params.count; i++)
            for (Filling filling = 0; filling < FILLINGS && best.errors && checker->budget > 0; filling++) {
                Use other = best;
                other.fillings[i] = filling;
                try_use(checker, &other, false);
                // Only with an operator are the arguments of a parameter that is called resolved at all.
                bool opens = filling == OPERATOR && other.terms > best.terms;
                best = opens || is_better(&other, &best) ? other : best;
            }
    }
    return best;
}

static void note_elem(void *found, const Expr *expr) {
    for (size_t i = 0; expr->kind == EXPR_EITHER && i < expr->args.count; i++)
        *(bool *)found |= expr->args.items[i]->kind == EXPR_NAME && elem_named(expr->args.items[i]->text);
}

static Use best_use(Checker *checker) {
    Use best = {.errors = INT_MAX, .terms = -1};
    for (Usage usage = AS_MATCH; usage < AS_TYPES && best.errors; usage++)
        for (Filling start = ANYTHING; start <= NUMBER && best.errors &&
                                       (usage != AS_CLAUSE || file_declares(checker->file, DECL_TARGET));
             start++) {
            Use use = {.usage = usage};
            for (size_t i = 0; i < checker->pattern->params.count; i++)
                use.fillings[i] = start;
            use = improved(checker, use);
            best = is_better(&use, &best) ? use : best;
        }
    if (!best.errors || checker->pattern->params.count)
        return best;
    bool lists_types = false;
    walk_decl(checker->pattern, note_elem, &lists_types);
    Use as_types = improved(checker, (Use){.usage = AS_TYPES});
    return lists_types || !as_types.errors ? as_types : best;
}

void check_unused_pattern(Program *program, File *file, const Decl *pattern, int *budget) {
    if (*budget <= 0 || pattern->params.count > MAX_OPERANDS)
        return;
    Checker checker = {.program = program, .file = file, .pattern = pattern, .budget = *budget};
    make_up_operator(&checker);
    Use best = best_use(&checker);
    // A search that was cut short proves nothing.
    if (best.errors && checker.budget > 0)
        try_use(&checker, &best, true);
    *budget = checker.budget;
}
