#ifndef MLP_BIND_FIGURE_H
#define MLP_BIND_FIGURE_H

#include "bind.h"
#include "mlp/plot.h"

/* Reads an mlp.Figure, as figures.d.lua describes it. Pushes a table that keeps its parts alive. */
mlp_figure bind_figure(lua_State *L, int table);

#endif
