#include "pool.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef __linux__

/* The file holds "QUOTA PERIOD", or "max PERIOD" when there is no quota. */
static size_t limit_to_quota(size_t cores) {
    FILE *file = fopen("/sys/fs/cgroup/cpu.max", "re");
    if (!file)
        return cores;
    char line[64];
    if (fgets(line, sizeof line, file)) {
        char *rest;
        size_t quota = strtoul(line, &rest, 10);
        size_t period = strtoul(rest, NULL, 10);
        if (quota > 0 && period > 0 && quota / period < cores)
            cores = (quota + period - 1) / period;
    }
    fclose(file);
    return cores;
}

size_t mlp_usable_cores(void) {
    cpu_set_t mask;
    if (sched_getaffinity(0, sizeof mask, &mask) != 0)
        return 1;
    return limit_to_quota((size_t)CPU_COUNT(&mask));
}

#else

size_t mlp_usable_cores(void) {
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 1 ? (size_t)online : 1;
}

#endif
