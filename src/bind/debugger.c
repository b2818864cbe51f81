#include "mlp/debugger.h"
#include "bind.h"

/* The arguments of core.debugger, and the user values that keep them alive. */
enum { NET = 1, X, Y, OPTIONS };

static void free_debugger(void *debugger) {
    mlp_debugger_free(debugger);
}

static int new_debugger(lua_State *L) {
    mlp_net *net = bind_owned(L, NET, BIND_NET);
    mlp_data data = bind_rows(L, net, X);
    mlp_batching batching = bind_batching(L, OPTIONS);
    bind_owner *owner = bind_new_owner(L, BIND_DEBUGGER, free_debugger, Y);
    for (int anchor = NET; anchor <= Y; anchor++) {
        lua_pushvalue(L, anchor);
        lua_setiuservalue(L, -2, anchor);
    }
    mlp_error error;
    owner->object = mlp_debugger_new(net, &data, batching, &error);
    bind_check(L, owner->object != NULL, &error);
    return 1;
}

static int debugged_net(lua_State *L) {
    luaL_checkudata(L, 1, BIND_DEBUGGER);
    lua_getiuservalue(L, 1, NET);
    return 1;
}

static mlp_debugger *debugger_at(lua_State *L) {
    debugged_net(L);
    bind_owned(L, -1, BIND_NET);
    lua_pop(L, 1);
    return bind_owned(L, 1, BIND_DEBUGGER);
}

static int position(lua_State *L) {
    mlp_phase phase = mlp_debugger_position(debugger_at(L));
    lua_createtable(L, 0, 3);
    bind_set_integer(L, "iteration", phase.iteration);
    bind_set_string(L, "phase", mlp_phase_names[phase.kind]);
    if (phase.layer > 0)
        bind_set_integer(L, "layer", phase.layer);
    return 1;
}

static int next(lua_State *L) {
    mlp_error error;
    bind_check(L, mlp_debugger_next(debugger_at(L), &error), &error);
    return 0;
}

/* Returns how many of the iterations remain. */
static int run(lua_State *L) {
    uint64_t remaining = (uint64_t)luaL_checkinteger(L, 2);
    mlp_error error;
    bind_check(L, mlp_debugger_run(debugger_at(L), &remaining, &error), &error);
    lua_pushinteger(L, (lua_Integer)remaining);
    return 1;
}

static int losses(lua_State *L) {
    const mlp_trace *trace = mlp_debugger_losses(debugger_at(L));
    lua_createtable(L, 0, 3);
    bind_set_integer(L, "first", trace->first);
    bind_set_integer(L, "stride", trace->stride);
    bind_push_numbers(L, trace->values, trace->count);
    lua_setfield(L, -2, "values");
    return 1;
}

void bind_open_debugger(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"debugger", new_debugger},
        {"debugged_net", debugged_net},
        {"position", position},
        {"next", next},
        {"run", run},
        {"losses", losses},
        {NULL, NULL},
    };
    bind_new_type(L, BIND_DEBUGGER, (luaL_Reg[]){{"__gc", bind_release}, {NULL, NULL}});
    luaL_setfuncs(L, FUNCTIONS, 0);
}
