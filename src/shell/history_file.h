/* What was typed, kept in ~/.mlp_history or the file that MLP_HISTORY names. Where that cannot be
 * written, the history lasts for this run. */
#ifndef MLP_HISTORY_FILE_H
#define MLP_HISTORY_FILE_H

void history_file_load(void);

/* Appends at once, so a kill loses nothing and two shells keep each other's entries. */
void history_file_add(const char *entry);

#endif
