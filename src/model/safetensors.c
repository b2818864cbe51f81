#include "safetensors.h"

#include "fail.h"

#include <stdlib.h>

static bool read_all(mlp_source *source, mlp_archive *archive, size_t *size, mlp_error *error) {
    size_t capacity = (size_t)source->file_bytes + 4096, got;
    for (*size = 0;; capacity *= 2) {
        uint8_t *bytes = mlp_resize(archive->bytes, capacity, 1, error);
        if (!bytes)
            return false;
        archive->bytes = bytes;
        if (!mlp_source_read(source, bytes + *size, capacity - *size, &got, error))
            return false;
        *size += got;
        if (*size < capacity)
            return true;
    }
}

static bool read_tensor(const char *name, json_t *entry, mlp_tensor *tensor, mlp_error *error) {
    static const struct {
        const char *name;
        mlp_binary_type type;
    } TYPES[] = {{"F64", {'f', 8, false}},
                 {"F32", {'f', 4, false}},
                 {"F16", {'f', 2, false}},
                 {"BF16", {'B', 2, false}}};
    const char *dtype;
    json_t *shape;
    json_int_t begin, end;
    if (json_unpack(entry, "{s:s, s:o, s:[I, I]}", "dtype", &dtype, "shape", &shape, "data_offsets",
                    &begin, &end) != 0 ||
        begin < 0 || end < begin)
        return MLP_REFUSE(error, "its entry for the tensor '%.60s' is damaged", name);
    size_t dimensions = json_array_size(shape);
    *tensor =
        (mlp_tensor){name, .dimensions = dimensions, .begin = (size_t)begin, .end = (size_t)end};
    for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++)
        tensor->type = strcmp(dtype, TYPES[i].name) == 0 ? TYPES[i].type : tensor->type;
    if (tensor->type.size == 0 || dimensions < 1 || dimensions > 2)
        return MLP_REFUSE(error,
                          "its tensor '%.60s' is not a matrix or vector of floats, so it is not "
                          "from a plain stack of Linear layers",
                          name);
    json_int_t rows = json_integer_value(json_array_get(shape, 0)),
               cols = dimensions == 2 ? json_integer_value(json_array_get(shape, 1)) : 1;
    tensor->rows = (size_t)rows;
    tensor->cols = (size_t)cols;
    return (rows > 0 && cols > 0 &&
            (double)rows * (double)cols * (double)tensor->type.size == (double)(end - begin)) ||
           MLP_REFUSE(error, "the shape of its tensor '%.60s' does not match its bytes", name);
}

static int compare_offsets(const void *left, const void *right) {
    const mlp_tensor *a = left, *b = right;
    return (a->begin > b->begin) - (a->begin < b->begin);
}

static bool list_tensors(mlp_archive *archive, mlp_error *error) {
    archive->tensors =
        mlp_alloc(json_object_size(archive->header), sizeof *archive->tensors, error);
    if (!archive->tensors)
        return false;
    const char *name;
    json_t *entry;
    json_object_foreach(archive->header, name, entry) {
        if (entry != archive->metadata &&
            !read_tensor(name, entry, &archive->tensors[archive->count++], error))
            return false;
    }
    qsort(archive->tensors, archive->count, sizeof *archive->tensors, compare_offsets);
    size_t end = 0;
    for (size_t i = 0; i < archive->count; end = archive->tensors[i++].end)
        if (archive->tensors[i].begin != end)
            return MLP_REFUSE(error, "its tensors overlap or leave a hole, at '%.60s'",
                              archive->tensors[i].name);
    return end == archive->data_size ||
           MLP_REFUSE(error, "it is %s: expected %zu bytes of tensors, found %zu",
                      end > archive->data_size ? "cut short" : "too long", end, archive->data_size);
}

bool mlp_archive_open(mlp_archive *archive, mlp_source *source, mlp_error *error) {
    *archive = (mlp_archive){0};
    const uint8_t *head = (const uint8_t *)source->head;
    size_t size, header_size = source->head_size > 8 ? mlp_decode_bits(head, 8, false) : 0;
    if (source->head_size > 8 && head[8] != '{' && (memcmp(head, "PK", 2) == 0 || head[0] == 0x80))
        return MLP_REFUSE(error, "it is a pickle, as torch.save writes, and loading one would run "
                                 "code; save the state dict with safetensors.torch.save_file");
    if (header_size == 0 || header_size > MLP_MOST_HEADER_BYTES || head[8] != '{')
        return MLP_REFUSE(error, "it is not a safetensors file%s",
                          source->head_size <= 8 ? ", or it is cut short" : "");
    source->head_used = 0; /* a length can look like a byte-order mark */
    if (!read_all(source, archive, &size, error))
        return false;
    if (size < 8 + header_size)
        return MLP_REFUSE(error, "it is cut short: expected a header of %zu bytes, found %zu",
                          header_size, size - 8);
    json_error_t problem;
    archive->header =
        json_loadb((const char *)archive->bytes + 8, header_size, JSON_REJECT_DUPLICATES, &problem);
    if (!archive->header)
        return MLP_REFUSE(error, "its header is damaged, at byte %d", problem.position + 8);
    archive->metadata = json_object_get(archive->header, "__metadata__");
    archive->data = archive->bytes + 8 + header_size;
    archive->data_size = size - 8 - header_size;
    return list_tensors(archive, error);
}

void mlp_archive_close(mlp_archive *archive) {
    free(archive->bytes);
    free(archive->tensors);
    json_decref(archive->header);
}

bool mlp_take_tensor(const mlp_archive *archive, const mlp_tensor *tensor, mlp_net *net, int plane,
                     size_t l, bool is_bias, mlp_error *error) {
    const mlp_layer *layer = &net->layers[l];
    size_t inputs = is_bias ? 1 : layer->inputs;
    if (tensor->rows != layer->units || tensor->cols != inputs ||
        tensor->dimensions != (is_bias ? 1U : 2U))
        return MLP_REFUSE(error, "its tensor '%.60s' is %zu×%zu, where layer %zu needs %zu×%zu",
                          tensor->name, tensor->rows, tensor->cols, l, layer->units, inputs);
    void *out = mlp_plane_at(net, net->state, plane, is_bias ? layer->bias_at : layer->weights_at);
    for (size_t i = 0; i < layer->units * inputs; i++) {
        double value =
            mlp_decode(tensor->type, archive->data + tensor->begin + i * tensor->type.size);
        if (!mlp_is_representable(net, value))
            return MLP_REFUSE(error, "its tensor '%.60s' holds a number that is not finite",
                              tensor->name);
        mlp_set_number(net->kernels, out, i % inputs * layer->units + i / inputs, value);
    }
    return mlp_keep_going(error);
}
