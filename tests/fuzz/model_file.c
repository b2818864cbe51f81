/* The target for safetensors. The input is a whole file, or a header, a line feed and the tensors'
 * bytes, so that a change to the header need not also change its length. */
#include "fuzz.h"
#include "mlp/encoding.h"
#include "mlp/model.h"
#include "mlp/read.h"

#include <stdlib.h>
#include <string.h>

enum { LENGTH_BYTES = 8, CHECKSUM_DIGITS = 8, ROWS = 6, MOST_COLUMNS = 100 };

/* The refusal of a wrong checksum names the right one. */
static mlp_net *load_with_right_checksum(char *file, size_t size) {
    static const char KEY[] = "\"mlp_crc32\":\"";
    bool is_state_dict;
    mlp_error error = {0};
    mlp_net *net = mlp_net_load(fuzz_file(file, size), &is_state_dict, &error);
    fuzz_require(net || (error.status && *error.message), "a refusal has a reason", NULL);
    char *key = memmem(file, size, KEY, strlen(KEY));
    if (net || !strstr(error.message, "expected the checksum") || !key ||
        key + strlen(KEY) + CHECKSUM_DIGITS > file + size)
        return net;
    memcpy(key + strlen(KEY), strchr(error.message, '\0') - CHECKSUM_DIGITS, CHECKSUM_DIGITS);
    return mlp_net_load(fuzz_file(file, size), &is_state_dict, &error);
}

static void use_on_matrices(mlp_net *net) {
    static double cells[ROWS * MOST_COLUMNS] = {0, 1, 0, 1, 1, 0, 0, 0, 1};
    const mlp_net_config *config = mlp_net_configuration(net);
    const mlp_encoding *encoding = mlp_net_encoding(net);
    mlp_matrix x = {ROWS, encoding ? encoding->feature_count : config->inputs, cells};
    mlp_matrix y = {ROWS, encoding ? encoding->target_count : 0, cells};
    y.cols = y.cols ? y.cols : config->layers[config->depth - 1].units;
    mlp_data data;
    mlp_error error;
    if (x.cols <= MOST_COLUMNS && y.cols <= MOST_COLUMNS && mlp_data_of(x, y, &data, &error))
        fuzz_use(net, &data);
}

/* The kept cases were trained on these columns. */
static void use_on_table(mlp_net *net, size_t first_byte) {
    static const char TEXT[] = "a,b,c,y\n1.5,u,2,p\n2,v,4,q\n,u,2,r\n4,,4,p\n0,w,8,q\n3,v,2,r\n";
    const mlp_column_ref target = {.number = 4};
    const mlp_read_options options = {.targets = {&target, 1}};
    mlp_error error;
    mlp_table *table =
        mlp_read(fuzz_file(TEXT + first_byte, strlen(TEXT + first_byte)), &options, &error);
    fuzz_require(table != NULL, "the table reads", &error);
    fuzz_use(net, &table->data);
    mlp_table_free(table);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const uint8_t *header_end = size > 0 && *bytes == '{' ? memchr(bytes, '\n', size) : NULL;
    size_t start = header_end ? LENGTH_BYTES : 0;
    char *file = malloc(start + size + 1);
    if (!file)
        return 0;
    for (size_t i = 0; i < start; i++)
        file[i] = (char)((uint64_t)(header_end + 1 - bytes) >> 8 * i);
    memcpy(file + start, bytes, size);
    mlp_net *net = load_with_right_checksum(file, start + size);
    if (net) {
        use_on_table(net, size % 2 ? 0 : strlen("a,b,c,y\n"));
        use_on_matrices(net);
    }
    mlp_net_free(net);
    free(file);
    return 0;
}
