// The server's life cycle and its open documents, and which function answers which request.
#include <poll.h>

#include "compiler/lsp/framing.h"
#include "compiler/lsp/lsp.h"

enum {
    PARSE_ERROR = -32700,
    INVALID_REQUEST = -32600,
    METHOD_NOT_FOUND = -32601,
    INVALID_PARAMS = -32602,
    NOT_INITIALIZED = -32002,
};
enum { SYNC_WHOLE_TEXT = 1 };

typedef struct {
    Arena *arena, *scratch; // the second lasts for one message
    const Workspace *workspace;
    FILE *in, *out;
    Vec(Document) documents;
    bool is_initialized, is_shut_down, has_exited;
} Server;

// ---- Sending

static void send(Server *server, json_t *message) {
    json_object_set_new(message, "jsonrpc", json_string("2.0"));
    server->has_exited |= !write_message(server->out, message);
    json_decref(message);
}

static void reply(Server *server, json_t *id, json_t *result) {
    send(server, json_pack("{sO so?}", "id", id, "result", result));
}

static void refuse(Server *server, json_t *id, int code, const char *why) {
    send(server, json_pack("{sO? s{si so}}", "id", id, "error", "code", code, "message", json_text(why)));
}

// ---- Documents

static const char *uri_in(const json_t *params) {
    return json_string_value(json_object_get(json_object_get(params, "textDocument"), "uri"));
}

static Document *document_for(Server *server, const json_t *params) {
    vec_each(document, &server->documents)
        if (uri_in(params) && text_equal(document->uri, uri_in(params)))
            return document;
    return NULL;
}

static void publish(Server *server, const char *uri, json_t *diagnostics) {
    send(server, json_pack("{ss s{ss so}}", "method", "textDocument/publishDiagnostics", "params", "uri", uri,
                           "diagnostics", diagnostics));
}

static void analyze_changed(Server *server) {
    vec_each(document, &server->documents)
        if (!document->program) {
            analyze(document, server->workspace);
            publish(server, document->uri, diagnostics_of(document));
        }
}

static void renew(Server *server, Document *document, const char *text, size_t length) {
    Document old = *document;
    *document = document_new(server->arena, old.uri, text, length);
    document->may_be_stale = old.may_be_stale;
    arena_free(old.arena);
}

static void set_text(Server *server, const json_t *params, const json_t *text) {
    if (!uri_in(params) || !json_is_string(text))
        return;
    if (!document_for(server, params))
        vec_push(server->arena, &server->documents, (Document){.uri = uri_in(params)});
    renew(server, document_for(server, params), json_string_value(text), json_string_length(text));
    document_for(server, params)->may_be_stale = false;
}

// The server asks for whole texts, but some editors send a range all the same.
static void apply_change(Server *server, const json_t *params, const json_t *change) {
    const json_t *range = json_object_get(change, "range"), *text = json_object_get(change, "text");
    Document *document = document_for(server, params);
    if (!json_is_object(range)) {
        set_text(server, params, text);
    } else if (document && json_is_string(text)) {
        size_t length;
        const char *edited = edited_text(server->scratch, document, range, text, &length);
        renew(server, document, edited, length);
    }
}

// The others may import the file that was saved.
static void analyze_again(Server *server) {
    vec_each(document, &server->documents)
        renew(server, document, document->text, document->length);
}

static void close_document(Server *server, Document *document) {
    publish(server, document->uri, json_array());
    arena_free(document->arena);
    *document = vec_pop(&server->documents);
}

static void take_notification(Server *server, const char *method, const json_t *params) {
    const json_t *changes = json_object_get(params, "contentChanges");
    if (text_equal(method, "textDocument/didOpen"))
        set_text(server, params, json_object_get(json_object_get(params, "textDocument"), "text"));
    else if (text_equal(method, "textDocument/didChange"))
        for (size_t i = 0; i < json_array_size(changes); i++)
            apply_change(server, params, json_array_get(changes, i));
    else if (text_equal(method, "textDocument/didSave"))
        analyze_again(server);
    else if (text_equal(method, "textDocument/didClose") && document_for(server, params))
        close_document(server, document_for(server, params));
}

// ---- Requests

static json_t *capabilities(void) {
    json_t *sync = json_pack("{sb si sb}", "openClose", true, "change", SYNC_WHOLE_TEXT, "save", true);
    json_t *completes = json_pack("{s[s]}", "triggerCharacters", ".");
    json_t *offers = json_pack("{ss so sb sb sb so}", "positionEncoding", "utf-16", "textDocumentSync", sync,
                               "hoverProvider", true, "definitionProvider", true,
                               "documentFormattingProvider", true, "completionProvider", completes);
    return json_pack("{so s{ss ss}}", "capabilities", offers, "serverInfo", "name", "fusec", "version",
                     FUSEC_VERSION);
}

static void answer_on_document(Server *server, json_t *id, const char *method, const json_t *params) {
    static const struct {
        const char *method;
        json_t *(*answer)(Arena *arena, const Document *document, size_t offset);
    } REQUESTS[] = {{"textDocument/hover", hover},
                    {"textDocument/definition", definition},
                    {"textDocument/completion", completion},
                    {"textDocument/formatting", formatting}};
    size_t i = 0;
    while (i < COUNT_OF(REQUESTS) && !text_equal(method, REQUESTS[i].method))
        i++;
    const json_t *position = json_object_get(params, "position");
    const Document *document = document_for(server, params);
    if (i == COUNT_OF(REQUESTS))
        refuse(server, id, METHOD_NOT_FOUND,
               arena_printf(server->scratch, "fusec has no method '%s'", method));
    else if (!uri_in(params) || (REQUESTS[i].answer != formatting && !json_is_object(position)))
        refuse(server, id, INVALID_PARAMS, "the request lacks its document or its position");
    else
        reply(server, id,
              document ? REQUESTS[i].answer(server->scratch, document, offset_at(document, position)) : NULL);
}

static void answer(Server *server, json_t *id, const char *method, const json_t *params) {
    bool initializes = text_equal(method, "initialize");
    if (server->is_shut_down || (initializes && server->is_initialized)) {
        refuse(server, id, INVALID_REQUEST,
               server->is_shut_down ? "the server is shut down" : "the server is initialized already");
    } else if (initializes) {
        server->is_initialized = true;
        reply(server, id, capabilities());
    } else if (!server->is_initialized) {
        refuse(server, id, NOT_INITIALIZED, "the first request must be 'initialize'");
    } else if (text_equal(method, "shutdown")) {
        server->is_shut_down = true;
        reply(server, id, NULL);
    } else {
        answer_on_document(server, id, method, params);
    }
}

static void take_message(Server *server, const json_t *message) {
    const char *method = json_string_value(json_object_get(message, "method"));
    json_t *id = json_object_get(message, "id"), *params = json_object_get(message, "params");
    bool has_sound_id = json_is_string(id) || json_is_integer(id);
    if (!method || !text_equal(method, "textDocument/didChange"))
        analyze_changed(server);
    if (!method && (json_object_get(message, "result") || json_object_get(message, "error")))
        return;
    if (!method || (id && !has_sound_id))
        refuse(server, has_sound_id ? id : NULL, INVALID_REQUEST, "this is not a request or a notification");
    else if (id)
        answer(server, id, method, params);
    else if (text_equal(method, "exit"))
        server->has_exited = true;
    else if (server->is_initialized && !server->is_shut_down)
        take_notification(server, method, params);
}

// It may have been an edit.
static void take_unreadable(Server *server, const char *problem) {
    refuse(server, NULL, PARSE_ERROR, problem);
    vec_each(document, &server->documents)
        document->may_be_stale = true;
}

// While someone types faster than files compile, only the latest text is compiled.
static bool has_more_waiting(FILE *in) {
    struct pollfd waiting = {.fd = fileno(in), .events = POLLIN};
    return poll(&waiting, 1, 0) > 0;
}

bool serve(Arena *arena, const Workspace *workspace, FILE *in, FILE *out) {
    Server server = {
        .arena = arena, .scratch = arena_new(arena), .workspace = workspace, .in = in, .out = out};
    setvbuf(in, NULL, _IONBF, 0); // so that poll sees all that has not been read
    json_t *message;
    json_error_t problem;
    while (!server.has_exited && read_message(server.scratch, in, &message, &problem)) {
        if (message)
            take_message(&server, message);
        else
            take_unreadable(&server, problem.text);
        json_decref(message);
        if (!has_more_waiting(in))
            analyze_changed(&server);
        arena_reset(server.scratch);
    }
    analyze_changed(&server);
    return server.is_shut_down;
}
