/* Nearly every change of bytes breaks JSON, so most of the time this swaps one value for another.
 */

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed);

static bool is_in_word(uint8_t byte) {
    return isalnum(byte) || byte == '.' || byte == '-' || byte == '_';
}

/* A number stays whole or fractional, since the reader tells the two apart. */
static const char *other_value(const uint8_t *word, size_t length, unsigned *seed) {
    static const char *const WHOLE[] = {"0",
                                        "1",
                                        "2",
                                        "3",
                                        "4",
                                        "5",
                                        "7",
                                        "-1",
                                        "1000000000",
                                        "9007199254740992",
                                        "9223372036854775807"};
    static const char *const FRACTIONS[] = {
        "0.0",      "0.5",     "1.0",    "-1.0",    "0.999999999999",
        "1.0e-320", "1.0e-45", "3.0e38", "1.7e308", "-1.7e308"};
    static const char *const NAMES[] = {
        "softmax",       "sigmoid", "relu",  "gelu",  "linear",  "mse",
        "cross_entropy", "huber",   "adamw", "rprop", "float32", "float64",
        "F16",           "a",       "y",     "2",     ""};
    size_t pick = (size_t)rand_r(seed);
    if (length == 4 && memcmp(word, "true", 4) == 0)
        return "false";
    if (length == 5 && memcmp(word, "false", 5) == 0)
        return "true";
    if (isalpha(*word))
        return NAMES[pick % (sizeof NAMES / sizeof *NAMES)];
    return memchr(word, '.', length) ? FRACTIONS[pick % (sizeof FRACTIONS / sizeof *FRACTIONS)]
                                     : WHOLE[pick % (sizeof WHOLE / sizeof *WHOLE)];
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed) {
    if (size == 0 || rand_r(&seed) % 4 == 0)
        return LLVMFuzzerMutate(bytes, size, most);
    size_t start = (size_t)rand_r(&seed) % size;
    while (start < size && bytes[start] != ':' && bytes[start] != '[')
        start++;
    while (start < size && !is_in_word(bytes[start]))
        start++;
    size_t end = start;
    while (end < size && is_in_word(bytes[end]))
        end++;
    const char *value = end > start ? other_value(bytes + start, end - start, &seed) : "";
    size_t length = strlen(value);
    if (end == start || size - (end - start) + length > most)
        return LLVMFuzzerMutate(bytes, size, most);
    memmove(bytes + start + length, bytes + end, size - end);
    for (size_t i = 0; i < length; i++)
        bytes[start + i] = (uint8_t)value[i];
    return size - (end - start) + length;
}
