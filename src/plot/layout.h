/* What both back ends need to know about a figure. */
#ifndef MLP_LAYOUT_H
#define MLP_LAYOUT_H

#include "axis.h"
#include "mlp/plot.h"

typedef struct {
    mlp_axis x, y;
    char note[100]; /* says how many values are not drawn, or is empty */
} mlp_layout;

bool mlp_lay_out(const mlp_figure *figure, size_t x_intervals, size_t y_intervals,
                 mlp_layout *layout, mlp_error *error);

/* x and y run from 0 to 1. The pen is lifted before a point that is not `joined`. */
typedef void mlp_pen(void *context, double x, double y, bool joined);

/* Gives the pen a few points for each of `columns`, among them the extremes, so a million
 * points draw as the same line as all of them would. */
void mlp_trace_curve(const mlp_layout *layout, const mlp_curve *curve, size_t columns, mlp_pen *pen,
                     void *context);

/* The text as one line of valid UTF-8 without control characters. Release it with g_free(). */
char *mlp_printable(const char *text);

/* After Okabe and Ito: colours that colour-blind readers can tell apart, as 0xRRGGBB. */
unsigned mlp_curve_colour(size_t index);

#endif
