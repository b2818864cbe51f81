/* Ctrl-C. It raises libmlp's flag, which C loops poll, and arms a hook that fails every Lua
 * instruction, so no pcall can swallow it. Both stay until interrupt_clear. */
#ifndef MLP_INTERRUPT_H
#define MLP_INTERRUPT_H

#include <lua.h>

/* Installs the handler, and has the coroutine library report which thread is running. */
void interrupt_install(lua_State *L);
void interrupt_clear(void);

/* Before the Lua state is closed. */
void interrupt_uninstall(void);

#endif
