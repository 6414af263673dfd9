"""fusec lsp: with a real client, pytest-lsp, and with bytes that no client should send."""

import json
import re
import subprocess
from pathlib import Path

import pytest
import pytest_lsp
from authoring import SWIGLU
from harness import FUSEC, SANITIZED
from lsprotocol import types


@pytest_lsp.fixture(config=pytest_lsp.ClientServerConfig(server_command=[str(FUSEC), "lsp"]))
async def client(lsp_client: pytest_lsp.LanguageClient):
    await lsp_client.initialize_session(types.InitializeParams(capabilities=pytest_lsp.client_capabilities("neovim")))
    yield
    await lsp_client.shutdown_session()


class Editor:
    """One open file. In its text, ‸ marks the cursor."""

    def __init__(self, client, path):
        self.client, self.name, self.version = client, types.TextDocumentIdentifier(path.as_uri()), 0

    async def type(self, text):
        """Returns the diagnostics."""
        lines = re.split("\r\n|\n", text.partition("‸")[0])
        self.cursor = types.Position(len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2)
        self.version, text, uri = self.version + 1, text.replace("‸", ""), self.name.uri
        if self.version == 1:
            self.client.text_document_did_open(
                types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "fuse", 1, text))
            )
        else:
            name, change = (
                types.VersionedTextDocumentIdentifier(self.version, uri),
                types.TextDocumentContentChangeWholeDocument(text),
            )
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(name, [change]))
        return await self.diagnostics()

    async def diagnostics(self):
        await self.client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        return [(str(found.range), found.severity, found.message) for found in self.client.diagnostics[self.name.uri]]

    async def hover(self, text):
        await self.type(text)
        found = await self.client.text_document_hover_async(types.HoverParams(self.name, self.cursor))
        return found and found.contents.value

    async def definition(self, text):
        await self.type(text)
        found = await self.client.text_document_definition_async(types.DefinitionParams(self.name, self.cursor))
        return found and (found.uri, str(found.range))

    async def completions(self, text):
        await self.type(text)
        items = await self.client.text_document_completion_async(types.CompletionParams(self.name, self.cursor))
        return {item.text_edit.new_text: str(item.text_edit.range) for item in items or []}

    async def edits(self, text):
        await self.type(text)
        options = types.FormattingOptions(tab_size=8, insert_spaces=False)
        return await self.client.text_document_formatting_async(types.DocumentFormattingParams(self.name, options))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "a b é#").mkdir()
    return tmp_path / "a b é#"


@pytest.fixture
def editor(client, folder):
    return Editor(client, folder / "my.fuse")


@pytest.mark.asyncio
async def test_diagnostics_follow_the_typing(editor):
    wrong = await editor.type("rule r(x) {\n  y = Tahn(x);\n  y => x;\n}")
    assert wrong == [("1:6-1:10", 1, "unknown operator 'Tahn'; did you mean 'Tanh'?")]
    assert await editor.type("rule r(x) {\n  y = Tanh(x);\n  y => x;\n}") == []
    assert [found[:2] for found in await editor.type("private pattern p(v) = Relu(v);")] == [("0:16-0:17", 2)]
    editor.client.text_document_did_close(types.DidCloseTextDocumentParams(editor.name))
    assert await editor.diagnostics() == []


@pytest.mark.asyncio
@pytest.mark.parametrize(("start", "place"), [("", "0:35-0:39"), ("\ufeff", "0:36-0:40"), ("// é\r\n", "1:35-1:39")])
async def test_columns_are_utf16_units(editor, start, place):
    text = start + 'test "é😀" (x: float[2]) { return  ‸NAME(x); expect unchanged; }'
    assert [found[0] for found in await editor.type(text.replace("NAME", "Tahn"))] == [place]
    assert "Tanh(input) -> (output)" in await editor.hover(text.replace("NAME", "Tanh"))
    assert await editor.hover(text.replace(" ‸NAME", "‸ Tanh")) is None


@pytest.mark.asyncio
async def test_an_import_is_read_from_beside_the_file_and_its_errors_show_at_its_name(editor, folder):
    (folder / "parts.fuse").write_text("pattern broken(v) = ;")
    ((place, _, message),) = await editor.type('\nimport "parts.fuse";')
    assert place == "1:7-1:19" and message.endswith("parts.fuse:1: expected an expression, found ';'")
    (folder / "parts.fuse").write_text("// Twice.\npattern twice(v) = v + v;")
    editor.client.text_document_did_save(types.DidSaveTextDocumentParams(editor.name))
    assert await editor.diagnostics() == []
    uri = (folder / "parts.fuse").as_uri()
    assert await editor.definition('import "parts.fuse"; rule r(x) { y = tw‸ice(x); y => x; }') == (uri, "1:8-1:13")
    assert await editor.definition('import "pa‸rts.fuse";') == (uri, "0:0-0:0")


@pytest.mark.asyncio
async def test_a_missing_import_does_not_displace_the_others(editor, folder):
    (folder / "parts.fuse").write_text("pattern broken(v) = ;")
    text = 'import "missing.fuse";\nimport "pa‸rts.fuse";'
    assert [found[0] for found in await editor.type(text)] == ["0:7-0:21", "1:7-1:19"]
    assert await editor.definition(text) == ((folder / "parts.fuse").as_uri(), "0:0-0:0")


@pytest.mark.asyncio
async def test_an_edited_library_file_is_checked_as_the_editor_holds_it(client):
    path = FUSEC.parent.parent / "share/fusec/patterns/lib/common.fuse"
    editor, text = Editor(client, path), path.read_text()
    assert await editor.type(text) == []
    assert [found[0] for found in await editor.type("stage ;\n" + text)] == ["0:6-0:7"]


@pytest.mark.asyncio
async def test_saving_keeps_the_whole_text(editor):
    before = await editor.type("stage a;\0")
    editor.client.text_document_did_save(types.DidSaveTextDocumentParams(editor.name))
    assert before and await editor.diagnostics() == before


@pytest.mark.asyncio
async def test_hover(editor):
    for text, words in {
        "rule r(x) { y = Leaky‸Relu(": "LeakyRelu(X) {alpha: float = 0.01} -> (Y)",
        "rule r(x) { y = Softmax(x, ax‸is=": "axis: int = -1",
        "rule r(x) { y => ms.Quick‸Gelu(x); }": "op ms.QuickGelu(x: T) {alpha: float = 1.702}",
        "rule r(x) before layer_‸norm {": "LayerNormalization, in any order of operands",
        "// Mine.\nrule ‸r(x) { y = Relu(x); y => x; }": "Mine.",
        "rule r(x) { where ra‸nk(x)": "rank(a tensor) gives a number",
        "rule r(x) { where assume.‸nonempty": "assume nonempty",
        "rule r(gelu: float[4]) {\n y = Relu(ge‸lu)": "rule r(gelu: float[4]) {",
    }.items():
        assert words in await editor.hover(text), text
    assert await editor.hover("// Re‸lu") is None


@pytest.mark.asyncio
async def test_definition(editor):
    text = SWIGLU.read_text()
    lines = text.splitlines()
    op, rule = (next(i for i, line in enumerate(lines) if line.startswith(word)) for word in ("op", "rule"))
    assert await editor.definition(text.replace("=> acme.", "=> ac‸me.")) == (editor.name.uri, f"{op}:3-{op}:14")
    assert await editor.definition(text.replace("(a) * b", "(a) * ‸b")) == (editor.name.uri, f"{rule}:15-{rule}:16")
    assert await editor.definition(text.replace("y = a * Sig", "y = a * S‸ig")) is None
    uri, place = await editor.definition("rule r(x) { y => ms.Ge‸lu(x); }")
    assert (
        Path(uri.removeprefix("file://"))
        .read_text()
        .splitlines()[int(place.partition(":")[0])]
        .startswith("op ms.Gelu(")
    )


@pytest.mark.asyncio
async def test_completion_in_a_half_typed_rule(editor):
    start = 'import "common.fuse";\nprivate pattern own(v) = v;\nrule r(first, w: any) {\n  t = Relu(w);\n  y = '
    offered = await editor.completions(start + "Conv(Relu(first), w, str‸")
    assert {"strides=", "auto_pad=", "Softmax", "ms.Gelu", "own", "mean", "rank", "first", "t"} < set(offered)
    assert offered["strides="] == "4:27-4:30" and "axis=" not in offered
    assert "strides=" not in await editor.completions(start + "Conv(first, w) + ‸")
    assert "alpha=" in await editor.completions(start + "ms.QuickGelu(first, ‸); }")
    assert (await editor.completions(start + "ms.Ge‸"))["ms.Gelu"] == "4:6-4:11"
    assert "mean" not in await editor.completions("rule r(x) { y = ‸")
    assert await editor.completions(start + "x; // Con‸") == {}


@pytest.mark.asyncio
async def test_formatting(editor):
    (edit,) = await editor.edits("stage  a;\r\nstage b ; // 😀")
    assert (str(edit.range), edit.new_text) == ("0:0-1:15", "stage a;\nstage b;  // 😀\n")
    assert not await editor.edits("stage a;\n")
    assert await editor.edits("stage  ;") is None


# ---- Without a client


def framed(message):
    body = message if isinstance(message, bytes) else json.dumps({"jsonrpc": "2.0", **message}).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


INITIALIZE = framed({"id": "first", "method": "initialize", "params": {}})
GOODBYE = framed({"id": "last", "method": "shutdown"}) + framed({"method": "exit"})


def replies(stream, *flags, status=0):
    done = subprocess.run([FUSEC, "lsp", *flags], input=stream, capture_output=True, timeout=240, check=False)
    assert (done.returncode, done.stderr) == (status, b"")
    parts = re.split(rb"Content-Length: (\d+)\r\n\r\n", done.stdout)[1:]
    assert [int(length) for length in parts[::2]] == [len(body) for body in parts[1::2]]
    return [json.loads(body.decode()) for body in parts[1::2]]


def outcomes(stream, **options):
    return [(reply["id"], reply.get("error", {}).get("code")) for reply in replies(stream, **options) if "id" in reply]


@pytest.mark.parametrize(
    ("bad", "answer"),
    [
        (framed(b"{nonsense"), [(None, -32700)]),
        (framed(b'"\xff"'), [(None, -32700)]),
        (framed(b""), [(None, -32700)]),
        (framed(b"[1]"), [(None, -32600)]),
        (framed({"id": [], "method": "shutdown"}), [(None, -32600)]),
        (framed({"id": 1, "method": 5}), [(1, -32600)]),
        (framed({"id": 1, "method": "what"}), [(1, -32601)]),
        (framed({"id": 1, "method": "textDocument/hover", "params": []}), [(1, -32602)]),
        (framed({"id": 1, "method": "initialize"}), [(1, -32600)]),
        (framed({"id": 1, "method": "textDocument/formatting", "params": {"textDocument": {"uri": "x"}}}), [(1, None)]),
        (framed({"method": "textDocument/didOpen", "params": {"textDocument": {"uri": 1, "text": 2}}}), []),
        (framed({"method": "textDocument/didChange"}) + framed({"method": "$/cancelRequest"}), []),
        (framed({"id": 1, "result": None}), []),
        (b"Content-Length: many\r\n\r\n{}", []),
        (b"Content-Length: 99999999999999999999999\r\n\r\n", []),
        (b"Content-Length: 3\r\n\r\n{}{}{}", [(None, -32700)]),
        (b"stray words\r\n\r\n", []),
    ],
)
def test_a_bad_message_is_answered_and_the_next_is_served(bad, answer):
    assert outcomes(INITIALIZE + bad + GOODBYE) == [("first", None), *answer, ("last", None)]


def formatted_after(text, *edits):
    """What the server would make of the document, or None. Each edit is one message's changes."""
    document = {"uri": "untitled:1"}
    stream = INITIALIZE + framed(
        {"method": "textDocument/didOpen", "params": {"textDocument": {**document, "text": text}}}
    )
    for edit in edits:
        stream += framed(
            {"method": "textDocument/didChange", "params": {"textDocument": document, "contentChanges": edit}}
        )
    stream += framed({"id": 1, "method": "textDocument/formatting", "params": {"textDocument": document}})
    (result,) = [reply["result"] for reply in replies(stream + GOODBYE) if reply.get("id") == 1]
    return result and result[0]["newText"]


def test_changes_to_a_range_are_applied_in_order():
    def change(line, start, end, text):
        ends = {"start": {"line": line, "character": start}, "end": {"line": line, "character": end}}
        return {"range": ends, "text": text}

    edits = [change(1, 7, 8, "bb"), change(1, 9, 9, "c"), change(0, 6, 7, "y")]
    assert formatted_after("\ufeff// \U0001f600x\r\nstage  a;", edits) == "// \U0001f600y\nstage bbc;\n"


def test_text_that_may_be_out_of_date_is_not_formatted():
    unreadable = [{"text": "stage  b; // \ud800"}]
    assert formatted_after("stage  a;", unreadable) is None
    assert formatted_after("stage  a;", unreadable, [{"text": "stage  c;"}]) == "stage c;\n"


def test_the_life_cycle():
    assert outcomes(GOODBYE, status=1) == [("last", -32002)]
    assert outcomes(INITIALIZE + b"Content-Length: 50\r\n\r\n{", status=1) == [("first", None), (None, -32700)]
    assert outcomes(INITIALIZE + framed({"id": 1, "method": "shutdown"}) + GOODBYE)[-1] == ("last", -32600)


def test_every_request_is_answered_while_a_file_is_typed():
    text, name, messages = SWIGLU.read_text() + "\0é", {"uri": "untitled:1"}, []
    for length in range(0, len(text) + 1, 11 if SANITIZED else 3):
        lines = text[:length].split("\n")
        messages.append({"method": "textDocument/didOpen", "params": {"textDocument": {**name, "text": text[:length]}}})
        for line, column in [(len(lines) - 1, len(lines[-1])), (10**12, -1)]:
            params = {"textDocument": name, "position": {"line": line, "character": column}}
            for method in ("hover", "definition", "formatting", *(["completion"] if length % 5 == 0 else [])):
                messages.append({"id": len(messages), "method": f"textDocument/{method}", "params": params})
    answered = replies(INITIALIZE + b"".join(map(framed, messages)) + GOODBYE, "--no-stdlib")
    assert [reply["id"] for reply in answered if "result" in reply][1:-1] == [m["id"] for m in messages if "id" in m]
