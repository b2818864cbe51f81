#include "binary.h"

#include "alloc.h"
#include "fail.h"

#include <math.h>

uint64_t mlp_decode_bits(const uint8_t *bytes, size_t size, bool is_big_endian) {
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++)
        bits = bits << 8 | bytes[is_big_endian ? i : size - 1 - i];
    return bits;
}

static double from_float16(uint64_t bits) {
    int exponent = (int)(bits >> 10 & 31);
    double fraction = (double)(bits & 1023);
    double size = exponent == 31 ? (fraction == 0 ? INFINITY : NAN)
                                 : ldexp(exponent ? 1024 + fraction : 2 * fraction, exponent - 25);
    return bits >> 15 ? -size : size;
}

double mlp_decode(mlp_binary_type type, const uint8_t *bytes) {
    uint64_t bits = mlp_decode_bits(bytes, type.size, type.is_big_endian),
             sign = UINT64_C(1) << (8 * type.size - 1);
    if (type.kind == 'u' || type.kind == 'i')
        return type.kind == 'u' ? (double)bits : (double)(int64_t)((bits ^ sign) - sign);
    double value = ((union {
                       uint64_t bits;
                       double value;
                   }){bits})
                       .value;
    if (type.kind == 'B' || type.size == 4)
        value = ((union {
                    uint32_t bits;
                    float value;
                }){(uint32_t)(type.kind == 'B' ? bits << 16 : bits)})
                    .value;
    else if (type.size == 2)
        value = from_float16(bits);
    return isnan(value) ? NAN : value; /* a NaN's payload could pass for a cell of text */
}

void mlp_append_bits(GString *out, uint64_t bits, size_t size) {
    for (size_t i = 0; i < size; i++)
        g_string_append_c(out, (char)(bits >> 8 * i));
}

void mlp_append_number(GString *out, double value, size_t size) {
    if (size == sizeof(float))
        mlp_append_bits(out,
                        ((union {
                            float value;
                            uint32_t bits;
                        }){(float)value})
                            .bits,
                        size);
    else
        mlp_append_bits(out,
                        ((union {
                            double value;
                            uint64_t bits;
                        }){value})
                            .bits,
                        size);
}

static bool read_numbers(mlp_source *source, mlp_binary_type type, double *numbers, size_t count,
                         size_t *got, mlp_error *error) {
    uint8_t piece[1 << 14];
    size_t piece_got = sizeof piece;
    for (*got = 0; *got < count * type.size && piece_got == sizeof piece; *got += piece_got) {
        if (!mlp_source_read(source, piece, mlp_min(count * type.size - *got, sizeof piece),
                             &piece_got, error))
            return false;
        for (size_t at = 0; at + type.size <= piece_got; at += type.size)
            *numbers++ = mlp_decode(type, piece + at);
    }
    return true;
}

static bool check_end(mlp_source *source, size_t expected, size_t found, mlp_error *error) {
    if (found < expected)
        return MLP_REFUSE(
            error,
            "%s is cut short: expected %zu bytes of values, found %zu; download or copy it again",
            source->path, expected, found);
    uint8_t rest[1 << 14];
    size_t extra;
    if (!mlp_source_read(source, rest, sizeof rest, &extra, error))
        return false;
    return extra == 0 ||
           MLP_REFUSE(
               error,
               "%s is longer than its header says: expected %zu bytes of values, found %s%zu",
               source->path, expected, extra == sizeof rest ? "at least " : "", found + extra);
}

bool mlp_read_array(mlp_source *source, mlp_binary_type type, const double *sizes,
                    size_t dimensions, mlp_block *block, mlp_error *error) {
    double total = 1;
    for (size_t i = 0; i < dimensions; i++)
        total *= sizes[i];
    if (!(total > 0))
        return MLP_REFUSE(error, "%s holds no values: one of its sizes is 0", source->path);
    if (total > MLP_MAX_ELEMENTS)
        return MLP_REFUSE(error,
                          "%s announces %.3g values and the limit is %d; if that is not its true "
                          "size, its header is damaged",
                          source->path, total, MLP_MAX_ELEMENTS);
    size_t count = (size_t)total, rows = dimensions > 0 ? (size_t)sizes[0] : 1, got = 0;
    *block = (mlp_block){rows,
                         count / rows,
                         count,
                         count,
                         .dimensions = dimensions,
                         .second_size = dimensions > 1 ? (size_t)sizes[1] : 1};
    bool ok;
    if (type.kind == 'u' && type.size == 1) {
        block->bytes = mlp_alloc(count, 1, error);
        ok = block->bytes && mlp_source_read(source, block->bytes, count, &got, error);
    } else {
        block->numbers = mlp_alloc(count, sizeof *block->numbers, error);
        ok = block->numbers && read_numbers(source, type, block->numbers, count, &got, error);
    }
    return ok && check_end(source, count * type.size, got, error);
}
