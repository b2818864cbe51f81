/* A figure as PNG, SVG or PDF, through cairo and pango. Lengths are in points. */
#include "fail.h"
#include "layout.h"
#include "mlp/file.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <math.h>
#include <pango/pangocairo.h>
#include <string.h>
#include <strings.h>

enum { WIDTH = 720, HEIGHT = 450, PIXELS_PER_POINT = 2, PADDING = 18 };
enum { INK = 0x222222, SOFT_INK = 0x555555, GRID = 0xe4e4e4, PAPER = 0xffffff };
enum { FEW_POINTS = 30 }; /* up to this many get a dot each */

typedef struct {
    const mlp_figure *figure;
    mlp_layout layout;
    cairo_t *cr;
    PangoLayout *text;
    double left, top, right, bottom; /* of the plot area */
} picture;

typedef struct {
    double width, height;
} extent;

static void set_colour(const picture *p, unsigned rgb) {
    cairo_set_source_rgb(p->cr, (rgb >> 16) / 255.0, (rgb >> 8 & 255) / 255.0, (rgb & 255) / 255.0);
}

/* Prepares text for place_text, cut with an ellipsis at `room`. */
static extent set_text(const picture *p, const char *text, const char *font, double room) {
    PangoFontDescription *description = pango_font_description_from_string(font);
    pango_layout_set_font_description(p->text, description);
    pango_font_description_free(description);
    char *line = mlp_printable(text);
    pango_layout_set_text(p->text, line, -1);
    g_free(line);
    pango_layout_set_width(p->text, pango_units_from_double(room));
    int width, height;
    pango_layout_get_size(p->text, &width, &height);
    return (extent){pango_units_to_double(width), pango_units_to_double(height)};
}

static void place_text(const picture *p, double x, double y, unsigned colour) {
    set_colour(p, colour);
    cairo_move_to(p->cr, x, y);
    pango_cairo_show_layout(p->cr, p->text);
    cairo_new_path(p->cr);
}

static void draw_line(const picture *p, double x0, double y0, double x1, double y1) {
    cairo_move_to(p->cr, x0, y0);
    cairo_line_to(p->cr, x1, y1);
    cairo_stroke(p->cr);
}

static const char TITLE_FONT[] = "Sans Bold 16px", LABEL_FONT[] = "Sans 13px";
static const char SMALL_FONT[] = "Sans 12px";

static double x_of(const picture *p, double position) {
    return p->left + position * (p->right - p->left);
}

static double y_of(const picture *p, double position) {
    return p->bottom - position * (p->bottom - p->top);
}

/* Each part below takes its room from one side of the plot area. */

static void reserve_tick_labels(picture *p) {
    double widest = 0;
    for (size_t i = 0; i < p->layout.y.tick_count; i++)
        widest = fmax(widest, set_text(p, p->layout.y.ticks[i].label, SMALL_FONT, WIDTH).width);
    p->left += widest + 8 + (*p->figure->ylabel ? 24 : 0);
    p->right -= 14;
}

/* `side` is &p->top or &p->bottom. */
static void draw_caption(picture *p, const char *text, const char *font, double *side) {
    if (!*text)
        return;
    extent size = set_text(p, text, font, p->right - p->left);
    bool above = side == &p->top;
    place_text(p, x_of(p, 0.5) - size.width / 2, above ? *side : *side - size.height, INK);
    *side += above ? size.height + 8 : -size.height - 4;
}

/* Above the plot area, where it can hide no curve. */
static void draw_legend(picture *p) {
    enum { SWATCH = 22, LINE_HEIGHT = 20 };
    double x = p->left;
    for (size_t i = 0; i < p->figure->curve_count; i++) {
        extent size = set_text(p, p->figure->curves[i].name, SMALL_FONT, (p->right - p->left) / 2);
        if (x + SWATCH + 6 + size.width > p->right) {
            x = p->left;
            p->top += LINE_HEIGHT;
        }
        set_colour(p, mlp_curve_colour(i));
        cairo_set_line_width(p->cr, 2.5);
        draw_line(p, x, p->top + size.height / 2, x + SWATCH, p->top + size.height / 2);
        place_text(p, x + SWATCH + 6, p->top, INK);
        x += SWATCH + size.width + 26;
    }
    p->top += LINE_HEIGHT;
}

static void draw_y_label(const picture *p) {
    extent size = set_text(p, p->figure->ylabel, LABEL_FONT, p->bottom - p->top);
    cairo_save(p->cr);
    cairo_translate(p->cr, PADDING, y_of(p, 0.5) + size.width / 2);
    cairo_rotate(p->cr, -G_PI / 2);
    place_text(p, 0, 0, INK);
    cairo_restore(p->cr);
}

static void draw_axes(const picture *p) {
    const mlp_axis *x_axis = &p->layout.x, *y_axis = &p->layout.y;
    cairo_set_line_width(p->cr, 1);
    for (size_t i = 0; i < y_axis->tick_count; i++) {
        double y = y_of(p, mlp_axis_position(y_axis, y_axis->ticks[i].value));
        set_colour(p, GRID);
        draw_line(p, p->left, y, p->right, y);
        extent size = set_text(p, y_axis->ticks[i].label, SMALL_FONT, WIDTH);
        place_text(p, p->left - 8 - size.width, y - size.height / 2, SOFT_INK);
        draw_line(p, p->left - 4, y, p->left, y);
    }
    for (size_t i = 0; i < x_axis->tick_count; i++) {
        double x = x_of(p, mlp_axis_position(x_axis, x_axis->ticks[i].value));
        set_colour(p, GRID);
        draw_line(p, x, p->top, x, p->bottom);
        extent size = set_text(p, x_axis->ticks[i].label, SMALL_FONT, WIDTH);
        place_text(p, x - size.width / 2, p->bottom + 7, SOFT_INK);
        draw_line(p, x, p->bottom, x, p->bottom + 4);
    }
    set_colour(p, SOFT_INK);
    draw_line(p, p->left, p->top, p->left, p->bottom);
    draw_line(p, p->left, p->bottom, p->right, p->bottom);
}

/* With round caps, a line of no length is a dot. */
static void extend_path(void *context, double x, double y, bool joined) {
    const picture *p = context;
    if (!joined)
        cairo_move_to(p->cr, x_of(p, x), y_of(p, y));
    cairo_line_to(p->cr, x_of(p, x), y_of(p, y));
}

static void add_dot(void *context, double x, double y, bool joined) {
    (void)joined;
    extend_path(context, x, y, false);
}

static void stroke_curve(picture *p, const mlp_curve *curve, mlp_pen *pen, double width) {
    mlp_trace_curve(&p->layout, curve, WIDTH, pen, p);
    cairo_set_line_width(p->cr, width);
    cairo_stroke(p->cr);
}

static void draw(picture *p) {
    const mlp_figure *figure = p->figure;
    set_colour(p, PAPER);
    cairo_paint(p->cr);
    cairo_set_line_cap(p->cr, CAIRO_LINE_CAP_ROUND);
    cairo_set_line_join(p->cr, CAIRO_LINE_JOIN_ROUND);
    reserve_tick_labels(p);
    draw_caption(p, figure->title, TITLE_FONT, &p->top);
    if (figure->curve_count > 1)
        draw_legend(p);
    draw_caption(p, p->layout.note, SMALL_FONT, &p->bottom);
    draw_caption(p, figure->xlabel, LABEL_FONT, &p->bottom);
    p->top += 6;
    p->bottom -= 24;
    draw_y_label(p);
    draw_axes(p);
    for (size_t i = 0; i < figure->curve_count; i++) {
        set_colour(p, mlp_curve_colour(i));
        stroke_curve(p, &figure->curves[i], extend_path, 2);
        if (figure->curves[i].count <= FEW_POINTS)
            stroke_curve(p, &figure->curves[i], add_dot, 6);
    }
}

static cairo_status_t draw_on(picture *p, cairo_surface_t *surface) {
    p->cr = cairo_create(surface);
    p->text = pango_cairo_create_layout(p->cr);
    pango_layout_set_ellipsize(p->text, PANGO_ELLIPSIZE_END);
    pango_layout_set_auto_dir(p->text, FALSE); /* right-to-left text would hug the right margin */
    pango_context_set_round_glyph_positions(pango_layout_get_context(p->text), FALSE);
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    pango_cairo_context_set_font_options(pango_layout_get_context(p->text), options);
    cairo_font_options_destroy(options);
    draw(p);
    cairo_status_t status = cairo_status(p->cr);
    g_object_unref(p->text);
    cairo_destroy(p->cr);
    return status;
}

static cairo_status_t append(void *file, const unsigned char *bytes, unsigned size) {
    g_byte_array_append(file, bytes, size);
    return CAIRO_STATUS_SUCCESS;
}

static cairo_status_t render(picture *p, const char *extension, GByteArray *file) {
    bool is_png = strcasecmp(extension, ".png") == 0;
    cairo_surface_t *surface;
    if (is_png) {
        surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH * PIXELS_PER_POINT,
                                             HEIGHT * PIXELS_PER_POINT);
        cairo_surface_set_device_scale(surface, PIXELS_PER_POINT, PIXELS_PER_POINT);
    } else if (strcasecmp(extension, ".svg") == 0) {
        surface = cairo_svg_surface_create_for_stream(append, file, WIDTH, HEIGHT);
    } else {
        surface = cairo_pdf_surface_create_for_stream(append, file, WIDTH, HEIGHT);
        /* With a fixed date, the same figure is the same file. */
        cairo_pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_CREATE_DATE, "");
    }
    cairo_status_t status = draw_on(p, surface);
    if (!status && is_png)
        status = cairo_surface_write_to_png_stream(surface, append, file);
    cairo_surface_finish(surface);
    status = status ? status : cairo_surface_status(surface);
    cairo_surface_destroy(surface);
    return status;
}

bool mlp_figure_save(const mlp_figure *figure, const char *path, mlp_error *error) {
    const char *extension = strrchr(path, '.');
    if (!extension || (strcasecmp(extension, ".png") != 0 && strcasecmp(extension, ".svg") != 0 &&
                       strcasecmp(extension, ".pdf") != 0))
        return MLP_REFUSE(error, "cannot draw into %s: the name must end in .png, .svg or .pdf",
                          path);
    picture p = {
        .figure = figure,
        .left = PADDING,
        .top = PADDING,
        .right = WIDTH - PADDING,
        .bottom = HEIGHT - PADDING / 2.0,
    };
    if (!mlp_lay_out(figure, 8, 7, &p.layout, error))
        return false;
    GByteArray *file = g_byte_array_new();
    cairo_status_t status = render(&p, extension, file);
    bool ok =
        status ? MLP_FAIL(error, MLP_IO, "cannot draw %s: %s", path, cairo_status_to_string(status))
               : mlp_write_file(path, file->data, file->len, error);
    g_byte_array_unref(file);
    return ok;
}
