// The members of a set of `attributes`, which a rule passes from one node to another.
#include "graph/attr.h"
#include "match/state.h"

// A default that depends on the rest of the node is left out: pads of 0 must not stand beside
// auto_pad="VALID".
Item node_member(Match *m, Item node, const char *name) {
    const AttrSchema *schema = schema_attr(node.node->schema, name);
    bool stated = node_attr(node.node, name) || node_named_input(node.node, name);
    return stated || (schema && schema->presence == ATTR_DEFAULTED) ? node_argument(m, node, name) : ABSENT;
}
