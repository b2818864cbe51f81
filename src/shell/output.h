/* Standard output: what cannot be written stops the program and fails it. */
#ifndef MLP_OUTPUT_H
#define MLP_OUTPUT_H

#include <lua.h>
#include <stdbool.h>

/* Comes before any file is opened. */
void output_prepare(void);

/* Wraps print, io.write and os.exit. */
void output_install(lua_State *L);

/* False if any output has been lost so far. */
bool output_flush(void);

/* Reports any loss, and returns the status to exit with in place of `status`. */
int output_finish(int status);

#endif
