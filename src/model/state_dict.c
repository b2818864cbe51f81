/* A net from the state dict of a PyTorch model that is a stack of Linear layers. */
#include "fail.h"
#include "safetensors.h"

#include <stdlib.h>

typedef struct {
    mlp_tensor *weight, *bias;
} linear;

/* By name, with runs of digits as numbers: 2.weight comes before 10.weight. */
static int compare_layers(const void *left, const void *right) {
    const char *a = ((const linear *)left)->weight->name;
    const char *b = ((const linear *)right)->weight->name;
    for (; *a && *b; a++, b++) {
        size_t a_digits = strspn(a, "0123456789");
        size_t b_digits = strspn(b, "0123456789");
        if (a_digits && b_digits && a_digits != b_digits)
            return a_digits < b_digits ? -1 : 1;
        if (*a != *b)
            break;
    }
    return (unsigned char)*a - (unsigned char)*b;
}

static bool differ_only_in_digits(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, "0123456789");
        b += strspn(b, "0123456789");
        if (*a != *b || !*a)
            return *a == *b;
    }
}

static bool pair_up(const mlp_archive *archive, linear *layers, size_t *count, mlp_error *error) {
    const mlp_tensor *end = archive->tensors + archive->count;
    for (mlp_tensor *t = archive->tensors; t < end; t++)
        if (g_str_has_suffix(t->name, "weight") && t->dimensions == 2)
            layers[(*count)++] = (linear){t, NULL};
    for (mlp_tensor *t = archive->tensors; t < end; t++) {
        bool is_placed = g_str_has_suffix(t->name, "weight") && t->dimensions == 2;
        size_t stem = g_str_has_suffix(t->name, "bias") ? strlen(t->name) - 4 : SIZE_MAX;
        for (size_t i = 0; !is_placed && stem != SIZE_MAX && i < *count; i++) {
            is_placed = strlen(layers[i].weight->name) == stem + 6 &&
                        strncmp(layers[i].weight->name, t->name, stem) == 0;
            layers[i].bias = is_placed ? t : layers[i].bias;
        }
        if (!is_placed)
            return MLP_REFUSE(error,
                              "its tensor '%.60s' is not the weight or bias of a Linear layer, and "
                              "mlp has no other kind",
                              t->name);
    }
    return *count > 0 || MLP_REFUSE(error, "it holds no Linear layer");
}

/* Names such as hidden and output do not give the order, so the shapes must leave only one. */
static bool order_by_shapes(linear *layers, size_t count, mlp_error *error) {
    for (size_t place = count; place-- > 0;) {
        size_t last = 0, candidates = 0;
        for (size_t i = 0; i <= place; i++) {
            bool fits =
                place + 1 == count || layers[i].weight->rows == layers[place + 1].weight->cols;
            for (size_t j = 0; fits && j <= place; j++)
                fits = j == i || layers[j].weight->cols != layers[i].weight->rows;
            candidates += fits;
            last = fits ? i : last;
        }
        if (candidates != 1)
            return MLP_REFUSE(error, "neither the names nor the shapes give the order of its "
                                     "layers; number them, as torch.nn.Sequential does");
        linear moved = layers[place];
        layers[place] = layers[last];
        layers[last] = moved;
    }
    return true;
}

static bool put_in_order(linear *layers, size_t count, mlp_error *error) {
    qsort(layers, count, sizeof *layers, compare_layers);
    size_t numbered = 1;
    while (numbered < count &&
           differ_only_in_digits(layers[0].weight->name, layers[numbered].weight->name))
        numbered++;
    return numbered == count || order_by_shapes(layers, count, error);
}

static mlp_net *build(const mlp_archive *archive, const linear *layers, size_t count,
                      mlp_layer_config *list, mlp_error *error) {
    mlp_net_config config = {.inputs = layers[0].weight->cols,
                             .depth = count,
                             .layers = list,
                             .optimizer = mlp_optimizer_defaults(MLP_SGD),
                             .no_bias = true,
                             .dtype = MLP_FLOAT32};
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && layers[i].weight->cols != layers[i - 1].weight->rows) {
            (void)MLP_REFUSE(error, "its layer '%.60s' takes %zu inputs, but '%.60s' gives %zu",
                             layers[i].weight->name, layers[i].weight->cols,
                             layers[i - 1].weight->name, layers[i - 1].weight->rows);
            return NULL;
        }
        list[i] =
            (mlp_layer_config){layers[i].weight->rows, MLP_LINEAR, .frozen_bias = !layers[i].bias};
        config.no_bias = config.no_bias && !layers[i].bias;
        config.dtype = layers[i].weight->type.size == 8 ? MLP_FLOAT64 : config.dtype;
    }
    mlp_net *net = mlp_check_config(&config, error) ? mlp_net_of_zeros(&config, error) : NULL;
    bool ok = net != NULL;
    for (size_t i = 0; ok && i < count; i++)
        ok = mlp_aim_tensor(layers[i].weight, net, MLP_PARAMETERS, i + 1, false, error) &&
             (!layers[i].bias ||
              mlp_aim_tensor(layers[i].bias, net, MLP_PARAMETERS, i + 1, true, error));
    if (ok && mlp_read_tensors(archive, net, error))
        return net;
    mlp_net_free(net);
    return NULL;
}

mlp_net *mlp_net_of_state_dict(const mlp_archive *archive, mlp_error *error) {
    enum { MOST_TENSORS = 1000 }; /* keeps the search for their order quick */
    if (archive->count > MOST_TENSORS) {
        (void)MLP_REFUSE(error, "it has more than %d tensors, the limit for a state dict",
                         MOST_TENSORS);
        return NULL;
    }
    linear *layers = mlp_alloc(archive->count, sizeof *layers, error);
    mlp_layer_config *list = mlp_alloc(archive->count, sizeof *list, error);
    size_t count = 0;
    bool ok = layers && list && pair_up(archive, layers, &count, error) &&
              put_in_order(layers, count, error);
    mlp_net *net = ok ? build(archive, layers, count, list, error) : NULL;
    free(layers);
    free(list);
    return net;
}
