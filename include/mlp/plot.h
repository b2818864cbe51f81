/* Line charts: one description, drawn as text or as a picture. */
#ifndef MLP_PLOT_H
#define MLP_PLOT_H

#include "mlp/error.h"

#include <stdbool.h>
#include <stddef.h>

#define MLP_MAX_CURVES 8

/* Point i is (first_x + i * x_step, y[i]). A value that the axis cannot show leaves a gap. */
typedef struct {
    const char *name;
    const double *y;
    size_t count;
    double first_x, x_step;
} mlp_curve;

/* Texts are UTF-8, and may be empty but not NULL. */
typedef struct {
    const char *title, *xlabel, *ylabel;
    bool log; /* the y axis */
    size_t curve_count;
    mlp_curve curves[MLP_MAX_CURVES];
} mlp_figure;

typedef struct {
    size_t columns, rows;
    bool unicode, colour;
} mlp_terminal;

/* Lines of text. The caller frees them. */
char *mlp_figure_text(const mlp_figure *figure, mlp_terminal terminal, mlp_error *error);

/* The path ends in .png, .svg or .pdf. */
bool mlp_figure_save(const mlp_figure *figure, const char *path, mlp_error *error);

#endif
