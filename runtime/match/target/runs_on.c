// Holds a finished model against every target at once. Targets share most of their demands, so each is asked
// once for each node, and no more after a node has broken it.
#include "match/state.h"

typedef struct {
    const Demand *demand;
    Vec(int) targets;
    bool broken;
} Check;

typedef struct {
    const Operator *kind;
    Vec(Check) list;
} Checks;

typedef struct {
    Engine *engine;
    Arena *arena;
    Map by_operator;
    Fitness fitness;
} Survey;

static void add_check(Survey *survey, Checks *checks, const Demand *demand, int target) {
    Check *check = NULL;
    vec_each(known, &checks->list)
        check = demands_equal(known->demand, demand) ? known : check;
    if (!check) {
        vec_push(survey->arena, &checks->list, (Check){.demand = demand});
        check = &vec_last(&checks->list);
    }
    vec_push(survey->arena, &check->targets, target);
}

static Checks *checks_of(Survey *survey, const Operator *kind) {
    Engine *engine = survey->engine;
    Checks *checks = map_get(&survey->by_operator, &kind, sizeof(const Operator *));
    if (checks)
        return checks;
    checks = arena_copy(survey->arena, &(Checks){.kind = kind}, 1, sizeof *checks);
    *map_put(&survey->by_operator, &checks->kind, sizeof(const Operator *)) = checks;
    bool described = !*kind->domain;
    for (int i = 0; i < engine->rules->target_count; i++) {
        if (engine->rules->targets[i].hidden)
            continue;
        const Demands *demands = target_demands(&engine->targets, &engine->rules->targets[i], kind);
        described |= demands->given && engine->rules->targets[i].in_library;
        vec_each(demand, &demands->list)
            if (!demand->soft)
                add_check(survey, checks, demand, i);
    }
    if (!described)
        vec_push(engine->model->arena, &survey->fitness.foreign, kind);
    return checks;
}

static void check_node(Survey *survey, Node *node) {
    Engine *engine = survey->engine;
    bool *runs = survey->fitness.runs;
    vec_each(check, &checks_of(survey, node->kind)->list) {
        if (check->broken || !demand_is_broken(engine, check->demand, node, node->opset))
            continue;
        check->broken = true;
        vec_each(target, &check->targets)
            runs[*target] = false;
    }
    for (int i = 0; node_predates_operator(node) && i < engine->rules->target_count; i++)
        runs[i] = runs[i] && !hard_objection(engine, &engine->rules->targets[i], node);
}

Fitness engine_fitness(Engine *engine) {
    Model *model = engine->model;
    const RuleSet *rules = engine->rules;
    Survey survey = {.engine = engine, .arena = arena_new(model->arena)};
    survey.by_operator.arena = survey.arena;
    survey.fitness.runs = NEW_ARRAY(model->arena, bool, (size_t)rules->target_count);
    for (int i = 0; i < rules->target_count; i++) {
        int opset = target_opset(rules, &rules->targets[i]), ir = target_ir(rules, &rules->targets[i]);
        survey.fitness.runs[i] = !rules->targets[i].hidden && (!ir || model->ir_version <= ir) &&
                                 (!opset || imports_version(&model->imports, "") <= opset);
    }
    Nodes nodes = nodes_to_run(survey.arena, model);
    vec_each(node, &nodes)
        check_node(&survey, *node);
    arena_free(survey.arena);
    return survey.fitness;
}
