/* What a host needs from the bindings. */
#ifndef MLP_MODULE_H
#define MLP_MODULE_H

#include "mlp/error.h"

#include <lua.h>
#include <stdbool.h>

int luaopen_mlp(lua_State *L);

/* Applies MLP_ISA and MLP_THREADS. `threads` is NULL, or a count that outranks MLP_THREADS. */
bool bind_configure(const char *threads, mlp_error *error);

/* Erases the progress bar, if one is showing. */
void bind_clear_progress(void);

/* The Lua source of src/lua, which the build embeds. The list ends with a NULL name. */
typedef struct {
    const char *name;
    const unsigned char *text;
    size_t size;
} bind_source;

extern const bind_source bind_sources[];

#endif
