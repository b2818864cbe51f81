#include "tokens.h"

#include "fail.h"

/* The end of the file reads as line feeds. */
static bool peek_byte(mlp_tokens *t, char *byte, bool *has_ended, mlp_error *error) {
    if (t->at == t->size) {
        t->at = 0;
        if (!mlp_source_read(t->source, t->bytes, sizeof t->bytes, &t->size, error))
            return false;
    }
    *has_ended = t->size == 0;
    *byte = (char)(*has_ended ? '\n' : t->bytes[t->at]);
    return true;
}

bool mlp_next_token(mlp_tokens *t, mlp_error *error) {
    bool is_comment = false, has_ended = false;
    size_t length = 0, idle = 0;
    t->starts_line = t->line == 0;
    t->line += t->line == 0;
    for (char byte; peek_byte(t, &byte, &has_ended, error); t->at++) {
        bool ends_line = byte == '\n' || byte == '\r';
        is_comment = (is_comment || byte == '#') && !ends_line;
        bool is_blank = ends_line || is_comment || byte == ' ' || byte == '\t';
        if (has_ended || (is_blank && length > 0)) {
            t->token[length] = '\0';
            return true;
        }
        if (length + 1 == sizeof t->token || byte == '\0')
            return MLP_REFUSE(error,
                              "%s, line %zu: expected a number, found a long word or binary data",
                              t->source->path, t->line);
        if (!is_blank)
            t->token[length++] = byte;
        else if (++idle > MLP_MAX_IDLE_BYTES)
            return mlp_refuse_idle(t->source, t->line, error);
        t->line += ends_line && !(byte == '\n' && t->last_byte == '\r');
        t->starts_line = t->starts_line || ends_line;
        t->last_byte = byte;
    }
    return false;
}
