/* The parts of the picture back end. */
#ifndef MLP_PICTURE_H
#define MLP_PICTURE_H

#include "layout.h"
#include "painter.h"

/* A panel's place in the picture. */
typedef struct {
    const mlp_painter *painter;
    const mlp_figure *figure;
    const mlp_panel *panel;
    mlp_layout layout;
    double left, top, width, height; /* its plot area */
    bool slants_names;               /* of the slots of x */
    double above, below;             /* what its titles and its x axis take */
    double y_label_x;
} mlp_plot_area;

static inline double mlp_area_x(const mlp_plot_area *area, double position) {
    return area->left + position * area->width;
}

static inline double mlp_area_y(const mlp_plot_area *area, double position) {
    return area->top + (1 - position) * area->height;
}

/* Plans a panel between `left` and `right`. The caller then sets its top. */
mlp_plot_area mlp_plan_panel(const mlp_painter *p, const mlp_figure *figure, const mlp_panel *panel,
                             double left, double right);
void mlp_paint_panel(const mlp_plot_area *area);
void mlp_paint_marks(const mlp_plot_area *area);

enum { MLP_SWATCH_WIDTH = 22 };
void mlp_paint_swatch(const mlp_painter *p, const mlp_key *key, double left, double y);
void mlp_paint_ramp(const mlp_painter *p, bool is_signed, double left, double top, mlp_size size);

mlp_size mlp_diagram_size(const mlp_figure *figure);
void mlp_paint_diagram(const mlp_painter *p, const mlp_figure *figure, double left, double top);

#endif
