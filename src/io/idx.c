/* IDX: two zero bytes, a type code, the number of dimensions, each size as four bytes, and then
 * the values. Everything is big-endian. */
#include "array.h"

#include "alloc.h"
#include "fail.h"
#include "mlp/matrix.h"

enum { UINT8 = 0x08, INT8 = 0x09, INT16 = 0x0b, INT32 = 0x0c, FLOAT32 = 0x0d, FLOAT64 = 0x0e };

/* 0 for a code that IDX does not have. */
static size_t size_of(int type) {
    switch (type) {
    case UINT8:
    case INT8: return 1;
    case INT16: return 2;
    case INT32:
    case FLOAT32: return 4;
    case FLOAT64: return 8;
    default: return 0;
    }
}

static uint64_t big_endian(const uint8_t *bytes, size_t size) {
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[i];
    return value;
}

static double decode(int type, const uint8_t *bytes) {
    uint64_t bits = big_endian(bytes, size_of(type));
    switch (type) {
    case INT8: return (int8_t)bits;
    case INT16: return (int16_t)bits;
    case INT32: return (int32_t)bits;
    case FLOAT32:
        return ((union {
                   uint32_t bits;
                   float value;
               }){(uint32_t)bits})
            .value;
    default:
        return ((union {
                   uint64_t bits;
                   double value;
               }){bits})
            .value;
    }
}

static bool read_magic(mlp_source *source, int *type, size_t *dimensions, mlp_error *error) {
    uint8_t magic[4] = {0};
    size_t got;
    if (!mlp_source_read(source, magic, sizeof magic, &got, error))
        return false;
    if (got == 0)
        return MLP_REFUSE(error, "%s is empty", source->path);
    if (magic[0] == '<')
        return MLP_REFUSE(error, "%s is a saved web page, not data; download the raw file",
                          source->path);
    *type = magic[2];
    *dimensions = magic[3];
    return (magic[0] == 0 && magic[1] == 0 && size_of(*type) > 0 && *dimensions > 0) ||
           MLP_REFUSE(error,
                      "%s is not an IDX file: expected it to start with bytes such as 00 00 08 03, "
                      "found %02x %02x %02x %02x",
                      source->path, magic[0], magic[1], magic[2], magic[3]);
}

static bool read_sizes(mlp_source *source, mlp_array *array, mlp_error *error) {
    uint8_t sizes[UINT8_MAX][4];
    size_t got;
    if (!mlp_source_read(source, sizes, 4 * array->dimensions, &got, error))
        return false;
    if (got < 4 * array->dimensions)
        return MLP_REFUSE(error, "%s ends inside its header: expected %zu bytes, found %zu",
                          source->path, 4 + 4 * array->dimensions, 4 + got);
    double count = 1;
    for (size_t i = 0; i < array->dimensions; i++)
        count *= (double)big_endian(sizes[i], 4);
    if (!(count > 0))
        return MLP_REFUSE(error, "%s holds no values: one of its sizes is 0", source->path);
    if (count > MLP_MAX_ELEMENTS)
        return MLP_REFUSE(error,
                          "%s announces %.3g values and the limit is %d; if that is not its "
                          "true size, check that the header is big-endian",
                          source->path, count, MLP_MAX_ELEMENTS);
    array->rows = big_endian(sizes[0], 4);
    array->cols = (size_t)count / array->rows;
    array->second_size = array->dimensions > 1 ? big_endian(sizes[1], 4) : 1;
    return true;
}

static bool read_numbers(mlp_source *source, int type, double *numbers, size_t count, size_t *got,
                         mlp_error *error) {
    uint8_t piece[1 << 14];
    size_t size = size_of(type), piece_got = sizeof piece;
    for (*got = 0; *got < count * size && piece_got == sizeof piece; *got += piece_got) {
        if (!mlp_source_read(source, piece, mlp_min(count * size - *got, sizeof piece), &piece_got,
                             error))
            return false;
        for (size_t at = 0; at + size <= piece_got; at += size)
            *numbers++ = decode(type, piece + at);
    }
    return true;
}

static bool check_end(mlp_source *source, size_t expected, size_t found, mlp_error *error) {
    if (found < expected)
        return MLP_REFUSE(error,
                          "%s is cut short: expected %zu bytes of values, found %zu; "
                          "download or copy it again",
                          source->path, expected, found);
    uint8_t rest[1 << 14];
    size_t extra;
    if (!mlp_source_read(source, rest, sizeof rest, &extra, error))
        return false;
    return extra == 0 ||
           MLP_REFUSE(error,
                      "%s is longer than its header says: expected %zu bytes of values, "
                      "found %s%zu",
                      source->path, expected, extra == sizeof rest ? "at least " : "",
                      found + extra);
}

bool mlp_read_idx(mlp_source *source, mlp_array *array, mlp_error *error) {
    int type = 0;
    if (!read_magic(source, &type, &array->dimensions, error) || !read_sizes(source, array, error))
        return false;
    size_t count = array->rows * array->cols, got = 0;
    bool ok;
    if (type == UINT8) {
        array->bytes = mlp_alloc(count, 1, error);
        ok = array->bytes && mlp_source_read(source, array->bytes, count, &got, error);
    } else {
        array->numbers = mlp_alloc(count, sizeof *array->numbers, error);
        ok = array->numbers && read_numbers(source, type, array->numbers, count, &got, error);
    }
    return ok && check_end(source, count * size_of(type), got, error);
}
