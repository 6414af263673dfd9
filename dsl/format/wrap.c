// Breaks a statement that is too long at its loosest joints, and fills each line. A part that is still too
// long is broken in the same way, further in.
#include "dsl/format/pieces.h"

enum { LINE_WIDTH = 120, STEP = 4, MAX_INDENT = 60 };

typedef struct {
    Text *text;
    int column;
    int indent;          // of the present line
    const Piece *placed; // its line break or space has been written
} Wrapper;

static int width_of(const char *text) {
    int width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

static bool must_break_before(const Piece *piece) {
    return piece->starts_line || piece->ends_list || piece->above.count || piece[-1].beside;
}

// Whether the pieces go on one line from that column.
static bool fits(const Piece *from, const Piece *to, int column) {
    for (const Piece *piece = from; piece < to && column <= LINE_WIDTH; piece++) {
        if (piece > from && must_break_before(piece))
            return false;
        column += (piece > from && piece->after_space) + width_of(piece->text);
    }
    return column <= LINE_WIDTH;
}

// Comments before the end of a list stand with its items.
static void break_before(Wrapper *wrapper, const Piece *piece, int indent) {
    indent = indent < MAX_INDENT ? indent : MAX_INDENT;
    vec_each(comment, &piece->above)
        text_add(wrapper->text, "\n%*s%s", indent + (piece->ends_list ? STEP : 0), "", comment->text);
    text_add(wrapper->text, "\n%*s", indent, "");
    wrapper->column = wrapper->indent = indent;
    wrapper->placed = piece;
}

static void add_piece(Wrapper *wrapper, const Piece *piece, int indent) {
    if (piece != wrapper->placed && must_break_before(piece))
        break_before(wrapper, piece, indent + (piece->ends_list ? 0 : STEP));
    bool spaced = piece != wrapper->placed && piece->after_space;
    text_add(wrapper->text, "%s%s%s%s", spaced ? " " : "", piece->text, piece->beside ? "  " : "",
             piece->beside ? piece->beside : "");
    wrapper->column += spaced + width_of(piece->text);
}

// The piece before which a break is most welcome, or NULL.
static const Piece *loosest_joint(const Piece *from, const Piece *to) {
    const Piece *best = NULL;
    for (const Piece *piece = from + 1; piece < to; piece++)
        if (piece->breaks && (!best || piece->depth < best->depth ||
                              (piece->depth == best->depth && piece->breaks < best->breaks)))
            best = piece;
    return best;
}

// Whether the piece closes a list with a line for each item, whose items `joint` separates.
static bool ends_list_of(const Piece *piece, const Piece *joint) {
    // A closing bracket is one level above its items, and a semicolon level with them.
    return piece->ends_list && joint->breaks == BREAK_COMMA &&
           piece->depth <= joint->depth - !piece_is(piece, ";");
}

// A statement is cut at all joints of one kind and depth. This is where the part that starts at `from` ends.
static const Piece *next_part(const Piece *from, const Piece *to, const Piece *joint) {
    const Piece *piece = from + 1;
    while (piece < to && !(piece->breaks == joint->breaks && piece->depth == joint->depth) &&
           !ends_list_of(piece, joint))
        piece++;
    return piece;
}

// Up to the first item of a list that has a line for each.
static const Piece *first_line_end(const Piece *from, const Piece *to) {
    const Piece *piece = from + 1;
    while (piece < to && !piece->starts_line)
        piece++;
    return piece;
}

// Up to the first place at which it can break.
static const Piece *opening_end(const Piece *from, const Piece *to) {
    const Piece *piece = from + 1;
    while (piece < to && !piece->breaks)
        piece++;
    return piece;
}

// The last term or factor hugs too, so that nested brackets make no staircase.
static bool starts_new_line(const Wrapper *wrapper, const Piece *from, const Piece *to, bool is_last,
                            int indent) {
    const Piece *end = first_line_end(from, to);
    int column = wrapper->column + from->after_space;
    if (must_break_before(from))
        return true;
    if (fits(from, end, column))
        return false;
    bool hugs = from->hugs || (is_last && (from->breaks == BREAK_SUM || from->breaks == BREAK_PRODUCT));
    return !hugs || fits(from, end, indent) || !fits(from, opening_end(from, end), column);
}

// Each case of an `else` gets a line, and so does each item where some have comments.
static bool is_one_a_line(const Piece *from, const Piece *to, const Piece *joint) {
    if (joint->breaks != BREAK_COMMA)
        return joint->breaks == BREAK_ELSE;
    for (const Piece *part = next_part(from, to, joint); part < to; part = next_part(part, to, joint))
        if (part[-1].beside)
            return true;
    return false;
}

static void add_part(Wrapper *wrapper, const Piece *from, const Piece *to) {
    int indent = wrapper->indent;
    int column = wrapper->column + (from != wrapper->placed && from->after_space);
    const Piece *joint = fits(from, to, column) ? NULL : loosest_joint(from, to);
    if (!joint) {
        for (const Piece *piece = from; piece < to; piece++)
            add_piece(wrapper, piece, indent);
        return;
    }
    bool spreads = is_one_a_line(from, to, joint);
    for (const Piece *part = from, *next; part < to; part = next) {
        next = next_part(part, to, joint);
        bool stands_apart = wrapper->indent > indent + STEP || (spreads && !part->hugs);
        if (part > from && (stands_apart || starts_new_line(wrapper, part, next, next == to, indent + STEP)))
            break_before(wrapper, part, indent + (part->ends_list ? 0 : STEP));
        add_part(wrapper, part, next);
    }
}

void wrap_line(Text *text, const Piece *first, const Piece *end, int indent) {
    text_add(text, "%*s", indent, "");
    add_part(&(Wrapper){.text = text, .column = indent, .indent = indent, .placed = first}, first, end);
    text_add(text, "\n");
}
