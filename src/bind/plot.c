#include "mlp/plot.h"
#include "bind.h"

#include <stdlib.h>

/* Each curve's values stay on the stack. */
static mlp_figure read_figure(lua_State *L, int table) {
    luaL_checktype(L, table, LUA_TTABLE);
    mlp_figure figure = {
        .title = bind_get_string(L, table, "title", ""),
        .xlabel = bind_get_string(L, table, "xlabel", ""),
        .ylabel = bind_get_string(L, table, "ylabel", ""),
        .log = bind_get_boolean(L, table, "log"),
        .curve_count = lua_rawlen(L, table),
    };
    if (figure.curve_count > MLP_MAX_CURVES)
        bind_raise(L, "a figure holds at most %d curves; draw several figures", MLP_MAX_CURVES);
    for (size_t i = 0; i < figure.curve_count; i++) {
        luaL_checkstack(L, LUA_MINSTACK, NULL);
        lua_rawgeti(L, table, (lua_Integer)i + 1);
        mlp_curve *curve = &figure.curves[i];
        curve->name = bind_get_string(L, -1, "name", "");
        curve->first_x = bind_get_number(L, -1, "first", 1);
        curve->x_step = bind_get_number(L, -1, "stride", 1);
        lua_getfield(L, -1, "values");
        mlp_matrix values = bind_matrix(L, -1, curve->name, false);
        if (values.rows > 1 && values.cols > 1)
            bind_raise(L, "%s must be one list of numbers, one row or one column", curve->name);
        curve->y = values.values;
        curve->count = values.rows * values.cols;
    }
    return figure;
}

static int figure_text(lua_State *L) {
    mlp_figure figure = read_figure(L, 1);
    mlp_terminal terminal = {
        .columns = (size_t)bind_get_integer(L, 2, "columns", 0),
        .rows = (size_t)bind_get_integer(L, 2, "rows", 0),
        .unicode = bind_get_boolean(L, 2, "unicode"),
        .colour = bind_get_boolean(L, 2, "colour"),
    };
    bind_owner *owner = bind_new_owner(L, BIND_PRIVATE, free, 0);
    mlp_error error;
    owner->object = mlp_figure_text(&figure, terminal, &error);
    bind_check(L, owner->object != NULL, &error);
    lua_pushstring(L, owner->object);
    return 1;
}

static int figure_save(lua_State *L) {
    const char *path = luaL_checkstring(L, 2);
    mlp_figure figure = read_figure(L, 1);
    mlp_error error;
    bind_check(L, mlp_figure_save(&figure, path, &error), &error);
    return 0;
}

void bind_open_plot(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"figure_text", figure_text}, {"figure_save", figure_save}, {NULL, NULL}};
    luaL_setfuncs(L, FUNCTIONS, 0);
}
