/* A figure as text: Braille dots where Unicode and colour allow, otherwise a mark per curve. */
#include "alloc.h"
#include "layout.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char MARKS[MLP_MAX_CURVES + 1] = "*o+x#@%=";

typedef struct {
    unsigned char dots; /* as in the Braille block of Unicode */
    unsigned char curve;
} cell;

typedef struct {
    const mlp_figure *figure;
    mlp_terminal terminal;
    mlp_layout layout;
    bool braille;
    int margin, columns, rows; /* the tick labels' width, and the size of the plot area */
    cell *cells;
    unsigned char curve; /* being drawn */
    double pen_x, pen_y;
    GString *out;
} canvas;

/* An axis runs from the middle of its first cell to the middle of its last. */
static int dot_at(double position, int cells, int dots_per_cell) {
    int dot = (int)floor((0.5 + position * (cells - 1)) * dots_per_cell);
    return CLAMP(dot, 0, cells * dots_per_cell - 1);
}

static void put_dot(canvas *c, double x, double y) {
    static const unsigned char BITS[4][2] = {{1, 8}, {2, 16}, {4, 32}, {64, 128}};
    int across = dot_at(x, c->columns, 2), down = dot_at(1 - y, c->rows, 4);
    cell *at = &c->cells[down / 4 * c->columns + across / 2];
    at->dots |= BITS[down % 4][across % 2];
    at->curve = c->curve;
}

static void draw_to(void *context, double x, double y, bool joined) {
    canvas *c = context;
    double dx = c->pen_x - x, dy = c->pen_y - y;
    int steps = joined ? (int)ceil(fmax(fabs(dx) * c->columns * 2, fabs(dy) * c->rows * 4)) : 0;
    put_dot(c, x, y);
    for (int i = 1; i < steps; i++)
        put_dot(c, x + dx * i / steps, y + dy * i / steps);
    c->pen_x = x;
    c->pen_y = y;
}

static void write_cell(canvas *c, cell at) {
    if (!at.dots) {
        g_string_append_c(c->out, ' ');
        return;
    }
    if (c->terminal.colour) {
        unsigned rgb = mlp_curve_colour(at.curve);
        unsigned cube = 36 * (((rgb >> 16) + 25) / 51) + 6 * (((rgb >> 8 & 255) + 25) / 51) +
                        ((rgb & 255) + 25) / 51;
        g_string_append_printf(c->out, "\033[38;5;%um", 16 + cube);
    }
    g_string_append_unichar(c->out, c->braille ? 0x2800U + at.dots : (gunichar)MARKS[at.curve]);
    g_string_append(c->out, c->terminal.colour ? "\033[0m" : "");
}

static void end_line(canvas *c) {
    while (c->out->len > 0 && c->out->str[c->out->len - 1] == ' ')
        g_string_truncate(c->out, c->out->len - 1);
    g_string_append_c(c->out, '\n');
}

/* A line of the user's text, if there is any, centred on `middle` as far as it can be. */
static void write_caption(canvas *c, const char *text, int middle) {
    if (!*text)
        return;
    char *line = mlp_printable(text);
    int indent = middle - (int)MIN(g_utf8_strlen(line, -1), 1000) / 2;
    g_string_append_printf(c->out, "%*s%s", MAX(indent, 0), "", line);
    end_line(c);
    g_free(line);
}

static const char *glyph(const canvas *c, const char *unicode, const char *ascii) {
    return c->terminal.unicode ? unicode : ascii;
}

static void write_row(canvas *c, int row) {
    const mlp_axis *y = &c->layout.y;
    const char *label = "";
    for (size_t i = 0; i < y->tick_count; i++)
        if (dot_at(1 - mlp_axis_position(y, y->ticks[i].value), c->rows, 1) == row)
            label = y->ticks[i].label;
    g_string_append_printf(c->out, "%*s %s", c->margin, label,
                           *label ? glyph(c, "┤", "+") : glyph(c, "│", "|"));
    for (int column = 0; column < c->columns; column++)
        write_cell(c, c->cells[row * c->columns + column]);
    end_line(c);
}

static int tick_column(const canvas *c, size_t i) {
    return dot_at(mlp_axis_position(&c->layout.x, c->layout.x.ticks[i].value), c->columns, 1);
}

static void write_x_axis(canvas *c) {
    const mlp_axis *x = &c->layout.x;
    g_string_append_printf(c->out, "%*s %s", c->margin, "", glyph(c, "└", "+"));
    for (int column = 0; column < c->columns; column++) {
        bool has_tick = false;
        for (size_t i = 0; i < x->tick_count; i++)
            has_tick = has_tick || tick_column(c, i) == column;
        g_string_append(c->out, has_tick ? glyph(c, "┬", "+") : glyph(c, "─", "-"));
    }
    end_line(c);
    int written = 0;
    for (size_t i = 0; i < x->tick_count; i++) {
        int length = (int)strlen(x->ticks[i].label);
        int start = c->margin + 2 + tick_column(c, i) - length / 2;
        if (start > written) {
            g_string_append_printf(c->out, "%*s%s", start - written, "", x->ticks[i].label);
            written = start + length;
        }
    }
    end_line(c);
}

static void write_legend(canvas *c) {
    for (size_t i = 0; c->figure->curve_count > 1 && i < c->figure->curve_count; i++) {
        g_string_append_printf(c->out, "%*s", c->margin + 2, "");
        for (int repeat = 0; repeat < 3; repeat++)
            write_cell(c, (cell){.dots = 2 | 16, .curve = (unsigned char)i});
        g_string_append_c(c->out, ' ');
        write_caption(c, *c->figure->curves[i].name ? c->figure->curves[i].name : " ", 0);
    }
}

static void write_figure(canvas *c) {
    int middle = c->margin + 2 + c->columns / 2;
    write_caption(c, c->figure->title, middle);
    write_caption(c, c->figure->ylabel, c->margin / 2);
    for (int row = 0; row < c->rows; row++)
        write_row(c, row);
    write_x_axis(c);
    write_caption(c, c->figure->xlabel, middle);
    write_legend(c);
    write_caption(c, c->layout.note, middle);
}

/* The height is a whole number of rows per tick, so that even ticks are evenly spaced. */
static void choose_size(canvas *c, int width) {
    const mlp_axis *y = &c->layout.y;
    for (size_t i = 0; i < y->tick_count; i++)
        c->margin = MAX(c->margin, (int)strlen(y->ticks[i].label));
    c->columns = MAX(width - c->margin - 7, 10);
    int spaces = MAX((int)y->tick_count - 1, 1);
    int room = (int)CLAMP(c->terminal.rows, 16, 30) - 9;
    c->rows = MAX(room / spaces, 1) * spaces + 1;
}

char *mlp_figure_text(const mlp_figure *figure, mlp_terminal terminal, mlp_error *error) {
    canvas c = {
        .figure = figure,
        .terminal = terminal,
        .braille = terminal.unicode && (terminal.colour || figure->curve_count == 1),
    };
    size_t width = CLAMP(terminal.columns, 24, 120);
    if (!mlp_lay_out(figure, width / 12, 6, &c.layout, error))
        return NULL;
    choose_size(&c, (int)width);
    c.cells = mlp_alloc_zeroed((size_t)c.rows * (size_t)c.columns, sizeof *c.cells, error);
    if (!c.cells)
        return NULL;
    for (; c.curve < figure->curve_count; c.curve++)
        mlp_trace_curve(&c.layout, &figure->curves[c.curve], 2 * (size_t)c.columns, draw_to, &c);
    c.out = g_string_new(NULL);
    write_figure(&c);
    free(c.cells);
    return g_string_free(c.out, FALSE); /* GLib allocates with malloc */
}
