/* C objects behind userdata. Any allocation may run a finalizer, so two rules keep an object still
 * while a binding uses it: one whose own finalizer is due is refused, and a finalizer changes none.
 */
#include "bind.h"

/* Its address is the key of a weak table, which loses an owner as soon as its finalizer is due. */
static const char LIVING;

/* The collector stands still meanwhile, and says so in this way since Lua 5.4.4. */
static bool is_in_finalizer(lua_State *L) {
    return lua_gc(L, LUA_GCISRUNNING) < 0;
}

static void push_living(lua_State *L) {
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &LIVING) != LUA_TNIL)
        return;
    lua_pop(L, 1);
    lua_newtable(L);
    lua_newtable(L);
    bind_set_string(L, "__mode", "v");
    lua_setmetatable(L, -2);
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &LIVING);
}

bind_owner *bind_new_owner(lua_State *L, const char *type, void (*destroy)(void *), int anchors) {
    bind_owner *owner = lua_newuserdatauv(L, sizeof *owner, anchors);
    *owner = (bind_owner){NULL, destroy, type};
    luaL_setmetatable(L, type);
    push_living(L);
    lua_pushvalue(L, -2);
    lua_rawsetp(L, -2, owner);
    lua_pop(L, 1);
    return owner;
}

void *bind_owned(lua_State *L, int index, const char *type) {
    const bind_owner *owner = lua_touserdata(L, index);
    push_living(L);
    bool is_living = lua_rawgetp(L, -1, owner) != LUA_TNIL;
    lua_pop(L, 2);
    if (!is_living || owner->type != type) /* equal names mostly share an address */
        owner = luaL_checkudata(L, index, type);
    if (!owner->object || !(is_living || is_in_finalizer(L)))
        bind_raise(L, "this object has been collected; do not keep one from inside __gc");
    return owner->object;
}

void *bind_owned_to_change(lua_State *L, int index, const char *type) {
    if (is_in_finalizer(L))
        bind_raise(L, "a __gc cannot change a net or use a debugger, since it may run in the "
                      "middle of any call; have it set a flag, and act on that afterwards");
    return bind_owned(L, index, type);
}

int bind_release(lua_State *L) {
    bind_owner *owner = lua_touserdata(L, 1);
    if (owner->object)
        owner->destroy(owner->object);
    owner->object = NULL;
    return 0;
}
