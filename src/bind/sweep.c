#include "bind.h"

void bind_open_sweep(lua_State *L) {
    (void)L;
}
