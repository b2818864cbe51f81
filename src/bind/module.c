/* require "mlp": the C functions, and the embedded Lua modules around them. */
#include "module.h"

#include "bind.h"

static int open_core(lua_State *L) {
    static const luaL_Reg OWNER[] = {
        {"__gc", bind_release}, {"__close", bind_release}, {NULL, NULL}};
    lua_newtable(L);
    bind_new_type(L, BIND_PRIVATE, OWNER);
    bind_open_runtime(L);
    bind_open_matrix(L);
    bind_open_data(L);
    bind_open_net(L);
    bind_open_predict(L);
    bind_open_train(L);
    bind_open_debugger(L);
    bind_open_examine(L);
    bind_open_model(L);
    bind_open_plot(L);
    bind_open_sweep(L);
    return 1;
}

/* Upvalues: the module's place in bind_sources, and its globals. */
static int load_source(lua_State *L) {
    const bind_source *source = &bind_sources[lua_tointeger(L, lua_upvalueindex(1))];
    const char *name = lua_pushfstring(L, BIND_SOURCE_PREFIX " %s", source->name);
    if (luaL_loadbufferx(L, (const char *)source->text, source->size, name, "t") != LUA_OK)
        return lua_error(L);
    lua_pushvalue(L, lua_upvalueindex(2));
    lua_setupvalue(L, -2, 1);
    lua_call(L, 0, 1);
    return 1;
}

/* The modules get a copy of the globals, so that a user's `error = y - a` cannot break them. */
static void push_private_globals(lua_State *L) {
    lua_newtable(L);
    lua_pushglobaltable(L);
    for (lua_pushnil(L); lua_next(L, -2);) {
        lua_pushvalue(L, -2);
        lua_insert(L, -2);
        lua_rawset(L, -5);
    }
    lua_pop(L, 1);
}

int luaopen_mlp(lua_State *L) {
    push_private_globals(L);
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
    for (lua_Integer i = 0; bind_sources[i].name; i++) {
        lua_pushinteger(L, i);
        lua_pushvalue(L, -3);
        lua_pushcclosure(L, load_source, 2);
        lua_setfield(L, -2, bind_sources[i].name);
    }
    lua_pushcfunction(L, open_core);
    lua_setfield(L, -2, "mlp.core");
    lua_getglobal(L, "require");
    lua_pushliteral(L, "mlp.api");
    lua_call(L, 1, 1);
    return 1;
}
