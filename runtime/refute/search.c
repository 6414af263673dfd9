// Tries examples until one refutes the rule or the budget is spent. Some are fresh, from the pattern or from
// a test. The others vary an earlier one: one on which the rule fired in a new way, or, for an arm that has
// not been compared yet, the one that got furthest through the matcher.
#include "refute/search.h"

enum {
    FEEDS = 5,
    MAX_POOL = 512,
    TRIES_FOR_SMALLER = 2000,
    WORK_FOR_GRAPH = 3000,   // elements that count as one more graph
    EXTRA_FOR_UNCHECKED = 8, // times the budget
    PATIENCE = 200,          // tries, after which a climb that has stalled starts again
};

// The example that is being varied towards an arm.
typedef struct {
    Origin origin;
    int score, stall;
} Climber;

typedef struct {
    Search *search;
    Outcome outcome;
    Random random;
    Vec(Origin) pool;
    Map features;
    Climber *climbers; // for each arm
} Hunt;

static Origin kept(Hunt *hunt, Origin origin, const Attempt *attempt) {
    origin.recipe = chooser_recipe(attempt->chooser, hunt->search->arena);
    return origin;
}

// With one choice drawn again, or a few.
static Origin varied(Hunt *hunt, Arena *arena, Origin origin) {
    Recipe *recipe = &origin.recipe;
    recipe->items = arena_copy(arena, recipe->items, recipe->count, sizeof(Pick));
    for (int left = 1 + random_below(&hunt->random, 2 + (int)recipe->count / 12); recipe->count && left;
         left--) {
        Pick *pick = &recipe->items[random_below(&hunt->random, (int)recipe->count)];
        pick->value = (pick->value + 1 + random_below(&hunt->random, pick->count - 1)) % pick->count;
    }
    return origin;
}

// One that lacks a comparison, if there is one.
static int neglected_arm(Hunt *hunt) {
    int count = hunt->search->brief.outline->arm_count, first = random_below(&hunt->random, count);
    for (int i = 0; i < count; i++)
        if (!hunt->outcome.arms[(first + i) % count].compared)
            return (first + i) % count;
    return -1;
}

// Any target may lack what a lowering rule makes, and the library's rules serve targets that nobody has
// written yet. Other rules are held to the targets that there are, unless those never let an arm fire.
static bool is_forced(Hunt *hunt, int arm) {
    const Search *search = hunt->search;
    const RuleEntry *entry = searched_rule(&search->brief);
    bool is_starved = !hunt->outcome.arms[arm].compared && hunt->outcome.tried > search->options->budget / 2;
    return arm && (entry->stage == LOWER_STAGE || is_starved ||
                   (entry->in_library && !random_below(&hunt->random, 3)));
}

static Origin next_origin(Hunt *hunt, Arena *arena) {
    Random *random = &hunt->random;
    const Search *search = hunt->search;
    int neglected = random_below(random, 4) ? neglected_arm(hunt) : -1, kind = random_below(random, 10);
    Origin origin = {.seed = -1,
                     .arm =
                         neglected < 0 ? random_below(random, search->brief.outline->arm_count) : neglected};
    if (kind < 4 && neglected >= 0 && hunt->climbers[neglected].score)
        origin = varied(hunt, arena, hunt->climbers[neglected].origin);
    else if (kind < 5 && hunt->pool.count)
        origin = varied(hunt, arena, hunt->pool.items[random_below(random, (int)hunt->pool.count)]);
    else if (kind < 7 && search->seeds.count)
        origin.seed = random_below(random, (int)search->seeds.count);
    origin.arm = neglected < 0 ? origin.arm : neglected;
    origin.forced |= is_forced(hunt, origin.arm);
    // It may be waiting for one target among many.
    const RuleSet *rules = search->brief.rules;
    const Target *target = &rules->targets[random_below(random, rules->target_count)];
    origin.target = neglected >= 0 && !target->hidden ? target : origin.target;
    origin.salt = random_bits(random) | 1;
    origin.feeds = random_bits(random);
    return origin;
}

static bool is_new_feature(Hunt *hunt, uint64_t feature) {
    if (map_get(&hunt->features, &feature, sizeof feature))
        return false;
    *map_put(&hunt->features, arena_copy(hunt->search->arena, &feature, 1, sizeof feature), sizeof feature) =
        hunt;
    return true;
}

// Whether the rule had not yet fired on these nodes, or with one of these types and ranks.
static bool is_novel(Hunt *hunt, const Trial *trial) {
    const Example *example = trial->example;
    uint64_t nodes = trial->arms;
    bool novel = false;
    vec_each(operation, &example->operations)
        nodes += mix((uint64_t)(*operation)->op, (*operation)->operands.count);
    vec_each(each, &example->sources) {
        const Wire *wire = *each;
        uint64_t ones = 0;
        for (int i = 0; i < wire->rank; i++)
            ones = 3 * ones + (wire->dims[i] < 2 ? 1 : 2);
        novel |= is_new_feature(hunt, mix(mix(wire->key, trial->arms), wire->elem));
        novel |= is_new_feature(hunt, mix(mix(wire->key, ones), 0));
    }
    return is_new_feature(hunt, nodes) || novel;
}

static void remember(Hunt *hunt, Origin origin, const Attempt *attempt) {
    if (hunt->pool.count < MAX_POOL)
        vec_push(hunt->search->arena, &hunt->pool, kept(hunt, origin, attempt));
    else
        hunt->pool.items[random_below(&hunt->random, MAX_POOL)] = kept(hunt, origin, attempt);
}

static void climb(Hunt *hunt, Origin origin, const Attempt *attempt) {
    Tally *tally = &hunt->outcome.arms[origin.arm];
    Climber *climber = &hunt->climbers[origin.arm];
    if (attempt->score > tally->best_score) {
        tally->best_score = attempt->score;
        tally->nearest = kept(hunt, origin, attempt);
    }
    climber->stall = attempt->score > climber->score ? 0 : climber->stall + 1;
    if (attempt->score >= climber->score || climber->stall > PATIENCE)
        *climber = (Climber){kept(hunt, origin, attempt), attempt->score,
                             climber->stall > PATIENCE ? 0 : climber->stall};
}

// Each slot keeps the example that a seeded draw ranks highest.
static void offer_sample(Hunt *hunt, Origin origin, const Attempt *attempt, int arm) {
    const Example *example = attempt->trial.example;
    if (attempt->finding.disputed || example->lacking.count)
        return;
    uint64_t rank = mix(origin.salt, origin.feeds) | 1;
    Sample *sample = &hunt->outcome.samples[arm][rank / 2 % SAMPLES_FOR_ARM];
    if (rank > sample->rank)
        *sample = (Sample){rank, kept(hunt, origin, attempt)};
}

static void record(Hunt *hunt, Origin origin, const Attempt *attempt) {
    Outcome *outcome = &hunt->outcome;
    Finding finding = attempt->finding;
    if (!outcome->arms[origin.arm].compared)
        climb(hunt, origin, attempt);
    for (int arm = 0; arm < hunt->search->brief.outline->arm_count; arm++) {
        Tally *tally = &outcome->arms[arm];
        if (!(attempt->trial.arms & arm_bit(arm)))
            continue;
        tally->fired++;
        tally->compared += finding.kind >= FINDING_SAME;
        if (finding.text && finding.kind > tally->doubt.kind)
            tally->doubt = (Finding){finding.kind, arena_strdup(hunt->search->arena, finding.text), false};
        if (finding.kind == FINDING_SAME && hunt->search->options->sample)
            offer_sample(hunt, origin, attempt, arm);
    }
    outcome->fired += finding.kind >= FINDING_SAME;
    if (finding.kind >= FINDING_SAME && is_novel(hunt, &attempt->trial))
        remember(hunt, origin, attempt);
    outcome->refuted = finding.kind == FINDING_WRONG;
    if (outcome->refuted)
        outcome->counterexample = kept(hunt, origin, attempt);
}

// An arm that fires and cannot be evaluated is not worth more effort.
static bool is_unfinished(const Hunt *hunt) {
    for (int i = 0; i < hunt->search->brief.outline->arm_count; i++)
        if (!hunt->outcome.arms[i].compared && hunt->outcome.arms[i].doubt.kind != FINDING_UNEVALUATED)
            return true;
    return false;
}

// The pattern gives smaller graphs than a test does.
static void prefer_pattern(Hunt *hunt, Arena *scratch) {
    Origin *found = &hunt->outcome.counterexample;
    for (int i = 0; found->seed >= 0 && i < TRIES_FOR_SMALLER; i++) {
        Origin origin = {.salt = random_bits(&hunt->random) | 1,
                         .feeds = found->feeds,
                         .seed = -1,
                         .arm = found->arm,
                         .forced = found->forced};
        Attempt attempt = make_attempt(scratch, hunt->search, &origin, FEEDS, NULL);
        if (attempt.finding.kind == FINDING_WRONG)
            *found = kept(hunt, origin, &attempt);
        arena_reset(scratch);
    }
}

Outcome search_rule(Search *search) {
    Arena *arena = search->arena, *scratch = arena_new(arena);
    const char *name = searched_rule(&search->brief)->rule->name;
    size_t arms = (size_t)search->brief.outline->arm_count, budget = search->options->budget, spent = 0;
    Hunt hunt = {.search = search,
                 .random = {hash_bytes(name, strlen(name), search->options->seed)},
                 .features.arena = arena};
    hunt.outcome.arms = NEW_ARRAY(arena, Tally, arms);
    hunt.outcome.samples = arena_alloc(arena, arms, sizeof *hunt.outcome.samples);
    hunt.climbers = NEW_ARRAY(arena, Climber, arms);
    for (; !hunt.outcome.refuted &&
           spent / WORK_FOR_GRAPH < (is_unfinished(&hunt) ? EXTRA_FOR_UNCHECKED : 1) * budget;
         hunt.outcome.tried++) {
        // The tests come first, as they are written.
        size_t turn = hunt.outcome.tried;
        Origin origin =
            turn < search->seeds.count ? (Origin){.seed = (int)turn} : next_origin(&hunt, scratch);
        Attempt attempt = make_attempt(scratch, search, &origin, FEEDS, NULL);
        record(&hunt, origin, &attempt);
        spent += (attempt.trial.after ? WORK_FOR_GRAPH : WORK_FOR_GRAPH / 3) + attempt.trial.work;
        arena_reset(scratch);
    }
    if (hunt.outcome.refuted)
        prefer_pattern(&hunt, scratch);
    arena_free(scratch);
    return hunt.outcome;
}
