/* The shell's own versions of some functions of Lua's library. */
#ifndef MLP_WRAP_H
#define MLP_WRAP_H

#include <lua.h>

/* The wrapper gets the original as its upvalue. */
static inline void wrap_function(lua_State *L, const char *library, const char *name,
                                 lua_CFunction wrapper) {
    lua_getglobal(L, library);
    lua_getfield(L, -1, name);
    lua_pushcclosure(L, wrapper, 1);
    lua_setfield(L, -2, name);
    lua_pop(L, 1);
}

/* In the wrapper's own frame, so that errors name the caller's line. */
static inline int call_original(lua_State *L) {
    return lua_tocfunction(L, lua_upvalueindex(1))(L);
}

#endif
