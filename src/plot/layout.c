#include "layout.h"

#include "fail.h"

#include <glib.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>

static double x_of(const mlp_curve *curve, size_t i) {
    return curve->first_x + (double)i * curve->x_step;
}

bool mlp_lay_out(const mlp_figure *figure, size_t x_intervals, size_t y_intervals,
                 mlp_layout *layout, mlp_error *error) {
    double left = INFINITY, right = -INFINITY, low = INFINITY, high = -INFINITY;
    size_t hidden = 0;
    for (size_t c = 0; c < figure->curve_count; c++) {
        const mlp_curve *curve = &figure->curves[c];
        if (!(curve->x_step > 0 && fabs(curve->first_x) + x_of(curve, curve->count) < 1e14))
            return MLP_REFUSE(error, "x must grow from point to point, and stay below 1e14");
        for (size_t i = 0; i < curve->count; i++) {
            left = fmin(left, x_of(curve, i));
            right = fmax(right, x_of(curve, i));
            if (mlp_axis_can_show(curve->y[i], figure->log)) {
                low = fmin(low, curve->y[i]);
                high = fmax(high, curve->y[i]);
            } else {
                hidden++;
            }
        }
    }
    if (low > high)
        return MLP_REFUSE(error, figure->log ? "a log axis needs a value above 0; plot without log"
                                             : "there is no finite value to plot");
    layout->x = mlp_counting_axis(left, right, x_intervals);
    layout->y = mlp_value_axis(low, high, figure->log, y_intervals);
    layout->note[0] = '\0';
    if (hidden > 0)
        snprintf(layout->note, sizeof layout->note, "not drawn: %zu value%s that %s", hidden,
                 hidden == 1 ? "" : "s",
                 figure->log ? "a log axis cannot show" : "the axis cannot show");
    return true;
}

void mlp_trace_curve(const mlp_layout *layout, const mlp_curve *curve, size_t columns, mlp_pen *pen,
                     void *context) {
    const double *y = curve->y;
    size_t per_column = curve->count / (2 * columns) + 1;
    bool joined = false;
    for (size_t first = 0; first < curve->count; first += per_column) {
        size_t start = SIZE_MAX, lowest = 0, highest = 0, end = 0;
        for (size_t i = first; i < first + per_column && i < curve->count; i++) {
            if (!mlp_axis_can_show(y[i], layout->y.log))
                continue;
            if (start == SIZE_MAX)
                start = lowest = highest = i;
            lowest = y[i] < y[lowest] ? i : lowest;
            highest = y[i] > y[highest] ? i : highest;
            end = i;
        }
        size_t in_order[] = {start, MIN(lowest, highest), MAX(lowest, highest), end};
        for (size_t k = 0; start != SIZE_MAX && k < 4; k++)
            if (k == 0 || in_order[k] != in_order[k - 1])
                pen(context, mlp_axis_position(&layout->x, x_of(curve, in_order[k])),
                    mlp_axis_position(&layout->y, y[in_order[k]]), joined || k > 0);
        joined = start != SIZE_MAX;
    }
}

char *mlp_printable(const char *text) {
    char *valid = g_utf8_make_valid(text, -1);
    GString *line = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        g_string_append_unichar(line, g_unichar_iscntrl(letter) ? ' ' : letter);
    }
    g_free(valid);
    return g_string_free(line, FALSE);
}

unsigned mlp_curve_colour(size_t index) {
    static const unsigned COLOURS[MLP_MAX_CURVES] = {
        0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x777777, 0xc9bc1e,
    };
    return COLOURS[index];
}
