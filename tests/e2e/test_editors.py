"""The TextMate grammar. Its expressions mean the same to Python as to an editor."""

import json
import re

from harness import ROOT

EDITORS = ROOT / "tools/editors"
GRAMMAR = json.loads((EDITORS / "fuse.tmLanguage.json").read_text())


def scopes(line):
    """As an editor reads a line: the earliest match wins, and of those the first listed."""
    found, at = {}, 0
    while hits := [(hit, rule) for rule in GRAMMAR["patterns"] if (hit := re.compile(rule["match"]).search(line, at))]:
        hit, rule = min(hits, key=lambda pair: pair[0].start())
        for group, scope in rule.get("captures", {0: rule}).items():
            found[hit[int(group)]] = scope["name"].removesuffix(".fuse")
        at = hit.end()
    return found


def test_every_word_and_symbol_of_the_lexer_is_highlighted():
    tokens = re.findall(r'^"(\S+)"\s+return TOKEN_', (ROOT / "dsl/lexer.l").read_text(), re.MULTILINE)
    assert {"rule", "=>"} < set(tokens)
    assert [token for token in tokens if not scopes(token).get(token, "").startswith(("keyword", "storage"))] == []


def test_a_rule_is_highlighted():
    assert scopes('rule input(x: float[B...]) { y = ms.Gelu?(x * 1e-5, s="if \\" //"); } // not') == {
        "rule": "keyword.control",
        "input": "entity.name.function",
        "float": "storage.type",
        "B": "variable.parameter.dimension",
        "ms.Gelu": "entity.name.type.operator",
        "1e-5": "constant.numeric",
        '"if \\" //"': "string.quoted.double",
        "// not": "comment.line.double-slash",
        **dict.fromkeys(["...", "=", "?", "*"], "keyword.operator"),
    }


def test_the_words_of_targets_are_keywords_only_where_they_are_not_names():
    words = {"target", "extends", "only", "without", "also", "limit", "avoid", "assume"}
    declared = scopes('assume a; target "t" extends b { only A; without B; also C; limit D(x); avoid E; }')
    assert {word for word, scope in declared.items() if scope == "keyword.control"} == words
    named = scopes("limit = Reshape(only, target); where also in [1] and avoid or assume.x; extends => without;")
    assert not words & set(named)


def test_the_words_of_rules_are_keywords_only_where_they_are_not_names():
    words = {"private", "else", "because"}
    declared = scopes('private pattern p(v) = v if c else -v; expect unchanged because "why";')
    assert {word for word in words if declared[word] == "keyword.control"} == words
    assert not words & set(scopes("else = Relu(private); because => else;"))


def test_the_extension_names_the_grammar():
    (entry,) = json.loads((EDITORS / "package.json").read_text())["contributes"]["grammars"]
    assert json.loads((EDITORS / entry["path"]).read_text())["scopeName"] == entry["scopeName"]
