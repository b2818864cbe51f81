#include "history_file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <readline/history.h>

enum { ENTRIES_IN_MEMORY = 10000 };

static char path[PATH_MAX];

void history_file_load(void) {
    const char *chosen = getenv("MLP_HISTORY"), *home = getenv("HOME");
    if (chosen)
        snprintf(path, sizeof path, "%s", chosen);
    else if (home)
        snprintf(path, sizeof path, "%s/.mlp_history", home);
    /* Readline keeps an entry of several lines whole only between timestamps. */
    history_comment_char = '#';
    history_write_timestamps = 1;
    history_multiline_entries = 1;
    using_history();
    stifle_history(ENTRIES_IN_MEMORY);
    if (*path)
        read_history(path);
}

void history_file_add(const char *entry) {
    const HIST_ENTRY *last = history_get(history_base + history_length - 1);
    if (last && strcmp(last->line, entry) == 0)
        return;
    add_history(entry);
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600); /* append_history will not */
    if (file >= 0) {
        close(file);
        append_history(1, path);
    }
}
