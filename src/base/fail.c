#include "fail.h"

#include "mlp/runtime.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

static atomic_bool interrupt_flag;

void mlp_describe_failure(mlp_error *error, mlp_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error->status = status;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void mlp_set_interrupted(bool interrupted) {
    atomic_store(&interrupt_flag, interrupted);
}

bool mlp_interrupted(void) {
    return atomic_load_explicit(&interrupt_flag, memory_order_relaxed);
}

bool mlp_keep_going(mlp_error *error) {
    return !mlp_interrupted() || MLP_FAIL(error, MLP_INTERRUPTED, "interrupted");
}
