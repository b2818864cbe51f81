/* Lines of terminal cells that can be written in any order. Writing outside them does nothing,
 * except that the grid grows downwards. */
#ifndef MLP_GRID_H
#define MLP_GRID_H

#include "mlp/plot.h"

#include <glib.h>

/* Colours are among the terminal's 256, with 0 for its own. */
typedef struct {
    unsigned char ink, paper;
    bool bold;
} mlp_style;

typedef struct {
    char text[12];      /* a letter and its accents; empty for a blank */
    bool is_covered;    /* by the wide letter to its left */
    unsigned char dots; /* as in the Braille block of Unicode, while a line is being drawn */
    mlp_style style;
} mlp_grid_cell;

typedef struct {
    mlp_terminal terminal;
    int columns, rows;
    GArray *cells;
    mlp_grid_cell outside;
} mlp_grid;

#define MLP_PLAIN ((mlp_style){0})

mlp_grid mlp_grid_open(mlp_terminal terminal, int columns);

/* Frees the grid, and gives its lines, which the caller frees. */
char *mlp_grid_close(mlp_grid *grid);

/* Valid until the next call. */
mlp_grid_cell *mlp_grid_at(mlp_grid *grid, int row, int column);

/* Puts a glyph that is one cell wide, or where there is no Unicode its stand-in. */
void mlp_grid_put(mlp_grid *grid, int row, int column, const char *glyph, char ascii,
                  mlp_style style);

/* These take any text. It is cut with an ellipsis to `room` cells. */
int mlp_grid_measure(const mlp_grid *grid, const char *text);
int mlp_grid_write(mlp_grid *grid, int row, int column, const char *text, int room,
                   mlp_style style);

/* Centred on `middle` as far as the cells from `left` to before `right` allow. */
void mlp_grid_centre(mlp_grid *grid, int row, int middle, int left, int right, const char *text,
                     mlp_style style);

/* Adds lines at the bottom, broken at spaces and centred likewise. */
void mlp_grid_paragraph(mlp_grid *grid, int middle, const char *text, mlp_style style);

#endif
