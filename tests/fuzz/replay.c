/* Runs a target on the files that it is given, where there is no libFuzzer. */
#include "fuzz.h"

#include <stdio.h>

int main(int count, char **paths) {
    static uint8_t bytes[1 << 16];
    fuzz_require(count > 1, "there are cases", NULL);
    for (int i = 1; i < count; i++) {
        fprintf(stderr, "%s\n", paths[i]);
        FILE *file = fopen(paths[i], "rb");
        size_t size = file ? fread(bytes, 1, sizeof bytes, file) : 0;
        fuzz_require(file && feof(file) && fclose(file) == 0, "the case can be read", NULL);
        LLVMFuzzerTestOneInput(bytes, size);
    }
    return 0;
}
