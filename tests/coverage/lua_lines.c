/* Preloaded by scripts/coverage. It notes each line that runs in mlp's embedded Lua modules, once
 * for each process, as "MODULE LINE" in the file MLP_LUA_LINES. */
#include <dlfcn.h>
#include <fcntl.h>
#include <lua.h>
#include <lualib.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SLOTS = 1 << 20 };

static const char PREFIX[] = "=[mlp] ";
static int file;

static void note_line(lua_State *L, lua_Debug *where) {
    static uint64_t seen[SLOTS]; /* a collision only writes a line again */
    lua_getinfo(L, "S", where);
    uint64_t key = (uint64_t)(uintptr_t)where->source * 4099 + (uint64_t)where->currentline;
    if (seen[key % SLOTS] != key && strncmp(where->source, PREFIX, sizeof PREFIX - 1) == 0)
        dprintf(file, "%s %d\n", where->source + sizeof PREFIX - 1, where->currentline);
    seen[key % SLOTS] = key;
}

void luaL_openlibs(lua_State *L) {
    void (*open_libraries)(lua_State *);
    *(void **)&open_libraries = dlsym(RTLD_NEXT, "luaL_openlibs");
    open_libraries(L);
    const char *path = getenv("MLP_LUA_LINES");
    file = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (file >= 0)
        lua_sethook(L, note_line, LUA_MASKLINE, 0);
}
