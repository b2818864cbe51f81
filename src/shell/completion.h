#ifndef MLP_COMPLETION_H
#define MLP_COMPLETION_H

#include <lua.h>

/* Has Tab ask the session for candidates. */
void completion_install(lua_State *L);

#endif
