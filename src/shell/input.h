/* The two read-eval loops. Each returns the exit status. */
#ifndef MLP_INPUT_H
#define MLP_INPUT_H

#include "session.h"

enum { EXIT_WRONG_CALL = 2, EXIT_INTERRUPTED = 130 };

int exit_status_of(session_result result);

int run_prompt(lua_State *L);

/* Stops at the first error. */
int run_piped(lua_State *L, bool echo);

#endif
