#include "buffer.h"

#include "alloc.h"

#include <string.h>

void *mlp_buffer_reserve(mlp_buffer *buffer, size_t more, mlp_error *error) {
    if (!buffer->has_failed && (!buffer->bytes || more > buffer->capacity - buffer->size)) {
        size_t capacity = buffer->size + mlp_max(more, buffer->size / 2);
        void *bytes = mlp_resize(buffer->bytes, capacity, 1, error);
        buffer->has_failed = !bytes;
        if (bytes) {
            buffer->bytes = bytes;
            buffer->capacity = capacity;
        }
    }
    return buffer->has_failed ? NULL : (char *)buffer->bytes + buffer->size;
}

bool mlp_buffer_add(mlp_buffer *buffer, const void *bytes, size_t size, mlp_error *error) {
    void *room = mlp_buffer_reserve(buffer, size, error);
    if (!room)
        return false;
    memcpy(room, bytes, size);
    buffer->size += size;
    return true;
}
