/* mlp's own model file; docs/files.md describes it. */
#include "description.h"
#include "fail.h"
#include "mlp/file.h"
#include "mlp/model.h"
#include "safetensors.h"

#include <stdlib.h>

static const char FORMAT_VERSION[] = "1";

/* One tensor of the file. They come plane by plane, layer by layer, the weights before the bias. */
typedef struct {
    int plane;
    size_t layer;
    bool is_bias;
    char name[48];
} slot;

/* Starts from a zeroed slot. False after the last. */
static bool next_slot(const mlp_net *net, slot *s) {
    static const char *const PREFIXES[MLP_PLANES] = {"", "optimizer.m.", "optimizer.v."};
    s->is_bias = s->layer > 0 && !s->is_bias && !net->config.no_bias;
    s->layer += !s->is_bias;
    if (s->layer > net->config.depth) {
        s->layer = 1;
        do
            s->plane++;
        while (s->plane < MLP_PLANES && !mlp_keeps_plane(&net->config.optimizer, s->plane));
    }
    if (s->plane < MLP_PLANES)
        g_snprintf(s->name, sizeof s->name, "%s%zu.%s", PREFIXES[s->plane], 2 * (s->layer - 1),
                   s->is_bias ? "bias" : "weight");
    return s->plane < MLP_PLANES;
}

static json_t *append_tensor(const mlp_net *net, const slot *s, GString *data) {
    const mlp_layer *layer = &net->layers[s->layer];
    const void *values =
        mlp_plane_at(net, net->state, s->plane, s->is_bias ? layer->bias_at : layer->weights_at);
    json_int_t begin = (json_int_t)data->len, units = (json_int_t)layer->units;
    for (size_t unit = 0; unit < layer->units; unit++)
        for (size_t input = 0; input < (s->is_bias ? 1 : layer->inputs); input++)
            mlp_append_number(data, mlp_number(net->kernels, values, input * layer->units + unit),
                              net->kernels->size);
    return json_pack("{s:s, s:o, s:[I, I]}", "dtype",
                     net->config.dtype == MLP_FLOAT32 ? "F32" : "F64", "shape",
                     s->is_bias ? json_pack("[I]", units)
                                : json_pack("[I, I]", units, (json_int_t)layer->inputs),
                     "data_offsets", begin, (json_int_t)data->len);
}

/* The header's text, or NULL for want of memory. */
static char *write_tensors(const mlp_net *net, GString *data) {
    json_t *header = json_object(), *description = mlp_describe_net(net);
    char *text = description ? json_dumps(description, JSON_COMPACT) : NULL, checksum[9];
    bool ok = text != NULL;
    for (slot s = {0}; ok && next_slot(net, &s);)
        ok = json_object_set_new(header, s.name, append_tensor(net, &s, data)) == 0;
    if (ok) {
        g_snprintf(checksum, sizeof checksum, "%08lx",
                   crc32_z(crc32_z(0, (const Bytef *)text, strlen(text)), (const Bytef *)data->str,
                           data->len));
        ok = json_object_set_new(header, "__metadata__",
                                 json_pack("{s:s, s:s, s:s, s:s}", "format", "pt", "mlp_format",
                                           FORMAT_VERSION, "mlp_net", text, "mlp_crc32",
                                           checksum)) == 0;
    }
    char *result = ok ? json_dumps(header, JSON_COMPACT) : NULL;
    free(text);
    json_decref(description);
    json_decref(header);
    return result;
}

bool mlp_net_save(const mlp_net *net, const char *path, mlp_error *error) {
    GString *data = g_string_sized_new(net->state_bytes), *start = g_string_new(NULL);
    char *header = write_tensors(net, data);
    bool ok = header || MLP_FAIL(error, MLP_NO_MEMORY, "not enough memory to save %s", path);
    if (ok && strlen(header) > MLP_MOST_HEADER_BYTES - 8)
        ok = MLP_REFUSE(error,
                        "cannot save %s: the names of its columns and categories pass the format's "
                        "limit of 100 MB",
                        path);
    if (ok) {
        size_t padded = mlp_round_up(strlen(header), 8);
        mlp_append_bits(start, padded, 8);
        g_string_append_printf(start, "%-*s", (int)padded, header);
        g_string_prepend_len(data, start->str, (gssize)start->len);
        ok = mlp_write_file(path, data->str, data->len, error);
    }
    free(header);
    g_string_free(start, TRUE);
    g_string_free(data, TRUE);
    return ok;
}

/* The checksum follows the order of the slots, so a file that another library has rewritten passes.
 */
static bool take_tensors(const mlp_archive *archive, mlp_net *net, uLong *checksum,
                         mlp_error *error) {
    GHashTable *by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < archive->count; i++)
        g_hash_table_insert(by_name, (void *)archive->tensors[i].name, &archive->tensors[i]);
    size_t count = 0;
    bool ok = true;
    for (slot s = {0}; ok && next_slot(net, &s); count++) {
        const mlp_tensor *tensor = g_hash_table_lookup(by_name, s.name);
        ok = (tensor || MLP_REFUSE(error, "it lacks the tensor '%s'", s.name)) &&
             mlp_take_tensor(archive, tensor, net, s.plane, s.layer, s.is_bias, error);
        *checksum =
            ok ? crc32_z(*checksum, archive->data + tensor->begin, tensor->end - tensor->begin) : 0;
    }
    g_hash_table_unref(by_name);
    return ok && (count == archive->count ||
                  MLP_REFUSE(error, "it has tensors that its net has no use for"));
}

static mlp_net *load_own(const mlp_archive *archive, const char *version, const char *text,
                         const char *checksum, mlp_error *error) {
    if (version && strcmp(version, FORMAT_VERSION) != 0) {
        (void)MLP_REFUSE(
            error, "it has format version %.20s, and this mlp reads up to %s; use a newer mlp",
            version, FORMAT_VERSION);
        return NULL;
    }
    json_t *description =
        version && text && checksum ? json_loads(text, JSON_REJECT_DUPLICATES, NULL) : NULL;
    mlp_net *net = mlp_net_as_described(description, archive->data_size, error);
    json_decref(description);
    uLong found = text ? crc32_z(0, (const Bytef *)text, strlen(text)) : 0;
    char spelled[9];
    if (net && checksum && take_tensors(archive, net, &found, error)) {
        g_snprintf(spelled, sizeof spelled, "%08lx", found);
        if (strcmp(spelled, checksum) == 0)
            return net;
        (void)MLP_REFUSE(error, "it is damaged: expected the checksum %.8s, found %s", checksum,
                         spelled);
    }
    mlp_net_free(net);
    return NULL;
}

mlp_net *mlp_net_load(const char *path, bool *is_state_dict, mlp_error *error) {
    const mlp_read_options plain = {0};
    mlp_source source;
    mlp_archive archive = {0};
    mlp_error cause = {0};
    mlp_net *net = NULL;
    bool is_open = mlp_source_open(&source, path, &plain, error);
    if (is_open && mlp_archive_open(&archive, &source, &cause)) {
        const char *version = json_string_value(json_object_get(archive.metadata, "mlp_format"));
        const char *text = json_string_value(json_object_get(archive.metadata, "mlp_net"));
        const char *checksum = json_string_value(json_object_get(archive.metadata, "mlp_crc32"));
        *is_state_dict = !version && !text && !checksum;
        net = *is_state_dict ? mlp_net_of_state_dict(&archive, &cause)
                             : load_own(&archive, version, text, checksum, &cause);
    }
    if (is_open && !net)
        mlp_describe_failure(error, cause.status, "cannot load %.300s: %.700s", path,
                             cause.message);
    mlp_archive_close(&archive);
    mlp_source_close(&source);
    return net;
}
