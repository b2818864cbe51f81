/* A data set is an mlp_data in a userdata. Its user values keep what it points into alive. */
#include "bind.h"
#include "mlp/quantity.h"
#include "mlp/read.h"

#include <string.h>

enum { TABLE_ANCHOR = 1, PICKS_ANCHOR = 2 };

static void free_table(void *table) {
    mlp_table_free(table);
}

static const mlp_data *data_at(lua_State *L, int index) {
    const mlp_data *data = luaL_checkudata(L, index, BIND_DATA);
    lua_getiuservalue(L, index, TABLE_ANCHOR);
    bind_owned(L, -1, BIND_PRIVATE);
    lua_pop(L, 1);
    return data;
}

/* `picks` is the index of the userdata behind data.picks, or 0. */
static void push_data(lua_State *L, const mlp_data *data, int table, int picks) {
    memcpy(lua_newuserdatauv(L, sizeof *data, 2), data, sizeof *data);
    luaL_setmetatable(L, BIND_DATA);
    lua_pushvalue(L, table);
    lua_setiuservalue(L, -2, TABLE_ANCHOR);
    if (picks) {
        lua_pushvalue(L, picks);
        lua_setiuservalue(L, -2, PICKS_ANCHOR);
    }
}

mlp_matrix bind_inputs(lua_State *L, const mlp_net *net, int index) {
    return bind_matrix(L, index, "x", mlp_net_configuration(net)->inputs == 1);
}

/* For a net with labels, a flat list is one label per row, unless it can only be a one-hot row. */
static mlp_matrix targets_for(lua_State *L, const mlp_net *net, int index, size_t rows) {
    const mlp_net_config *config = mlp_net_configuration(net);
    const mlp_schema *schema = mlp_net_schema(net);
    bool is_labels = schema && schema->classes > 0 && rows > 1;
    return bind_matrix(L, index, "y", config->layers[config->depth - 1].units == 1 || is_labels);
}

mlp_matrix bind_targets(lua_State *L, const mlp_net *net, int index) {
    mlp_matrix input = {0};
    mlp_error no_pass;
    mlp_net_shape(net, (mlp_quantity){.kind = MLP_Q_A}, &input, &no_pass);
    return targets_for(L, net, index, input.rows);
}

mlp_data bind_rows(lua_State *L, const mlp_net *net, int index) {
    if (luaL_testudata(L, index, BIND_DATA))
        return *data_at(L, index);
    mlp_matrix x = bind_inputs(L, net, index), y = {0};
    if (!lua_isnoneornil(L, index + 1))
        y = targets_for(L, net, index + 1, x.rows);
    mlp_data data;
    mlp_error error;
    bind_check(L, mlp_data_of(x, y, &data, &error), &error);
    return data;
}

static int read_file(lua_State *L) {
    const char *path = luaL_checkstring(L, 1);
    mlp_read_options options = {.labels = bind_get_string(L, 2, "labels", NULL)};
    bind_owner *owner = bind_new_owner(L, BIND_PRIVATE, free_table, 0);
    mlp_error error;
    mlp_table *table = owner->object = mlp_read(path, &options, &error);
    bind_check(L, table != NULL, &error);
    push_data(L, &table->data, lua_gettop(L), 0);
    return 1;
}

static int split(lua_State *L) {
    const mlp_data *data = data_at(L, 1);
    mlp_split how = {luaL_checknumber(L, 2), bind_get_integer(L, 3, "seed", 0),
                     bind_get_boolean(L, 3, "ordered")};
    lua_getiuservalue(L, 1, TABLE_ANCHOR);
    uint32_t *picks = lua_newuserdatauv(L, data->rows * sizeof *picks, 0);
    int top = lua_gettop(L);
    mlp_data kept, held;
    mlp_error error;
    bind_check(L, mlp_data_split(data, how, picks, &kept, &held, &error), &error);
    push_data(L, &kept, top - 1, top);
    push_data(L, &held, top - 1, top);
    return 2;
}

static int describe(lua_State *L) {
    const mlp_data *data = data_at(L, 1);
    lua_newtable(L);
    bind_set_integer(L, "rows", data->rows);
    bind_set_integer(L, "features", data->features);
    bind_set_integer(L, "targets", data->targets);
    bind_set_integer(L, "image_height", data->schema->image_height);
    bind_set_integer(L, "image_width", data->schema->image_width);
    bind_push_labels(L, data->schema->labels, data->schema->classes);
    lua_setfield(L, -2, "labels");
    return 1;
}

static size_t column_at(lua_State *L, int index, const mlp_data *data) {
    lua_Integer number = luaL_checkinteger(L, index);
    luaL_argcheck(L, number >= 1 && (size_t)number <= data->features + data->targets, index,
                  "no such column");
    return (size_t)number - 1;
}

static int column(lua_State *L) {
    const mlp_data *data = data_at(L, 1);
    size_t j = column_at(L, 2, data);
    double *cells = bind_new_matrix(L, data->rows, 1).values;
    for (size_t row = 0; row < data->rows; row++)
        cells[row] = mlp_data_cell(data, row, j);
    (j < data->features ? bind_push_numbers : bind_push_labels)(L, cells, data->rows);
    return 1;
}

static int column_gaps(lua_State *L) {
    const mlp_data *data = data_at(L, 1);
    lua_pushinteger(L, (lua_Integer)mlp_data_gaps(data, column_at(L, 2, data)));
    return 1;
}

void bind_open_data(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"read", read_file},          {"split", split},
        {"describe_data", describe},  {"column", column},
        {"column_gaps", column_gaps}, {NULL, NULL},
    };
    bind_new_type(L, BIND_DATA, (luaL_Reg[]){{NULL, NULL}});
    luaL_setfuncs(L, FUNCTIONS, 0);
}
