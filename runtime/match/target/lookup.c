// Finds a target by name, and what it inherits apart from clauses: its family and its limits.
#include "match/targets.h"

const Target *target_named(const struct fusec_rules *rules, const char *name) {
    for (const Target *target = rules->targets; target < rules->targets + rules->target_count; target++)
        if (!target->hidden && text_equal(target->name, name))
            return target;
    return NULL;
}

// Bases come first, so one walk does it, however often they are shared.
bool target_is(const struct fusec_rules *rules, const Target *target, const char *name) {
    bool is[target - rules->targets + 1];
    for (const Target *each = rules->targets; each <= target; each++) {
        bool found = text_equal(each->name, name) || (each->family && text_equal(each->family, name));
        for (const int *base = each->bases; *base >= 0; base++)
            found |= is[*base];
        is[each - rules->targets] = found;
    }
    return is[target - rules->targets];
}

static int inherited_limit(const struct fusec_rules *rules, const Target *target, bool of_ir) {
    int limits[target - rules->targets + 1];
    for (const Target *each = rules->targets; each <= target; each++) {
        int own = of_ir ? each->ir : each->opset, limit = own;
        for (const int *base = each->bases; !own && *base >= 0; base++)
            if (limits[*base] && (!limit || limits[*base] < limit))
                limit = limits[*base];
        limits[each - rules->targets] = limit;
    }
    return limits[target - rules->targets];
}

int target_opset(const struct fusec_rules *rules, const Target *target) {
    return inherited_limit(rules, target, false);
}

int target_ir(const struct fusec_rules *rules, const Target *target) {
    return inherited_limit(rules, target, true);
}
