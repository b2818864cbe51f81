#include "description.h"

#include "fail.h"
#include "mlp/read.h"
#include "words.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Each is written and read with the same format, so the two cannot drift apart. */
#define LAYER_FORMAT "{s:I, s:s, s:b, s:b}"
#define OPTIMIZER_FORMAT "{s:s, s:f, s:f, s:b, s:[f, f], s:f, s:f, s:f}"
#define PROGRESS_FORMAT "{s:I, s:f, s:I, s:I, s:s, s:f}"
#define NET_FORMAT "{s:I, s:o, s:s, s:o, s:f, s:f, s:b, s:s, s:s, s:I, s:o, s:o}"
#define FIELD_FORMAT "{s:s, s:I, s:f, s:f, s:o, s:b, s:b, s:I}"
#define ENCODING_FORMAT "{s:o, s:o, s:I, s:b, s:b, s:[I, I]}"

/* No training gets this far, but a file may say so, and what is trained from it must load again. */
static const json_int_t MOST_STEPS = 1LL << 53;

static json_int_t steps_of(uint64_t count) {
    return count < (uint64_t)MOST_STEPS ? (json_int_t)count : MOST_STEPS;
}

static bool is_step_count(json_int_t count) {
    return count >= 0 && count <= MOST_STEPS;
}

json_t *mlp_describe_words(const mlp_words *words) {
    json_t *texts = json_array();
    for (size_t i = 0; i < words->count; i++)
        texts = mlp_json_append(texts, json_string(words->items[i].text));
    return texts;
}

/* A number's key is its plain spelling, whatever the decimal mark of its text. */
static json_t *describe_categories(const mlp_field *field) {
    json_t *list = field->is_category ? json_array() : json_null();
    for (size_t i = 0; i < field->categories.count; i++) {
        const mlp_word *word = &field->categories.items[i];
        list = mlp_json_append(list, isnan(word->number)
                                         ? json_string(word->text)
                                         : json_pack("[s, f]", word->text, word->number));
    }
    return list;
}

static json_t *describe_fields(const mlp_field *fields, size_t count) {
    json_t *list = json_array();
    for (const mlp_field *f = fields; f < fields + count; f++)
        list = mlp_json_append(list, json_pack(FIELD_FORMAT, "name", f->name.text, "column",
                                               (json_int_t)f->place, "offset", f->offset, "factor",
                                               f->factor, "categories", describe_categories(f),
                                               "numeric", f->categories.are_numbers, "gaps",
                                               f->knows_gaps, "width", (json_int_t)f->width));
    return list;
}

static json_t *describe_encoding(const mlp_encoding *e) {
    if (!e)
        return json_null();
    return json_pack(ENCODING_FORMAT, "features", describe_fields(e->fields, e->feature_count),
                     "targets", describe_fields(e->fields + e->feature_count, e->target_count),
                     "file_columns", (json_int_t)e->file_columns, "named", e->has_names,
                     "zero_based", e->is_zero_based, "image", (json_int_t)e->image_height,
                     (json_int_t)e->image_width);
}

json_t *mlp_describe_net(const mlp_net *net) {
    const mlp_net_config *c = &net->config;
    const mlp_optimizer_config *o = &c->optimizer;
    const mlp_state *s = net->state;
    json_t *layers = json_array();
    for (const mlp_layer_config *l = c->layers; l < c->layers + c->depth; l++)
        layers = mlp_json_append(
            layers, json_pack(LAYER_FORMAT, "units", (json_int_t)l->units, "activation",
                              mlp_activation_names[l->activation], "frozen_weights",
                              l->frozen_weights, "frozen_bias", l->frozen_bias));
    json_t *optimizer =
        json_pack(OPTIMIZER_FORMAT, "name", mlp_optimizer_names[o->kind], "lr", o->lr, "momentum",
                  o->momentum, "nesterov", o->nesterov, "betas", o->betas[0], o->betas[1], "alpha",
                  o->alpha, "eps", o->eps, "weight_decay", o->weight_decay);
    char source[17];
    snprintf(source, sizeof source, "%016" PRIx64, s->place.source);
    json_t *progress =
        json_pack(PROGRESS_FORMAT, "iteration", steps_of(s->iteration), "lr", s->lr, "epoch",
                  steps_of(s->place.epoch), "row", (json_int_t)s->place.row, "source", source,
                  "loss_sum", isfinite(s->place.loss_sum) ? s->place.loss_sum : 0);
    return json_pack(NET_FORMAT, "inputs", (json_int_t)c->inputs, "layers", layers, "loss",
                     mlp_loss_names[c->loss], "optimizer", optimizer, "clip", c->clip, "dropout",
                     c->dropout, "bias", !c->no_bias, "init", mlp_init_names[c->init], "dtype",
                     mlp_dtype_names[c->dtype], "seed", (json_int_t)c->seed, "progress", progress,
                     "encoding", describe_encoding(net->encoding));
}

static bool refuse(const char *part, mlp_error *error) {
    return MLP_REFUSE(error, "its description of the %s is not valid", part);
}

/* -1 for an unknown name. */
static int place_of(const char *name, const char *const names[]) {
    for (int i = 0; names[i]; i++)
        if (strcmp(name, names[i]) == 0)
            return i;
    return -1;
}

static bool is_count(json_int_t number, json_int_t least) {
    return number >= least && number <= MLP_MAX_ELEMENTS;
}

static bool read_category(json_t *item, mlp_word *word, mlp_error *error) {
    const char *text = json_string_value(item);
    char key[MLP_NUMBER_SIZE];
    double number;
    if (text) {
        bool ok = mlp_word_of_text(word, text, error);
        word->number = NAN;
        return ok;
    }
    if (json_unpack(item, "[s, f]", &text, &number) != 0)
        return refuse("categories", error);
    mlp_spell_number(number + 0.0, key);
    return mlp_word_new(word, text, key, number, error);
}

/* Looking one up relies on it. The order of texts is left alone, since a later Unicode may fold
 * them differently. */
static bool are_in_order(const mlp_words *words) {
    for (size_t i = 0; words->are_numbers && i < words->count; i++)
        if (!(words->items[i].number > (i ? words->items[i - 1].number : -INFINITY)))
            return false;
    return true;
}

static bool read_field(json_t *item, mlp_field *f, mlp_error *error) {
    const char *name;
    json_int_t place, width;
    json_t *categories;
    int are_numbers, knows_gaps;
    if (json_unpack(item, FIELD_FORMAT, "name", &name, "column", &place, "offset", &f->offset,
                    "factor", &f->factor, "categories", &categories, "numeric", &are_numbers,
                    "gaps", &knows_gaps, "width", &width) != 0 ||
        !is_count(place, 0) || !is_count(width, 0))
        return refuse("columns", error);
    size_t count = json_array_size(categories);
    f->place = (size_t)place;
    f->width = (size_t)width;
    f->is_category = json_is_array(categories);
    f->knows_gaps = knows_gaps;
    f->categories =
        (mlp_words){.items = count ? mlp_alloc_zeroed(count, sizeof(mlp_word), error) : NULL,
                    .are_numbers = are_numbers};
    if (f->is_category ? count + f->knows_gaps > f->width : f->width != 1)
        return refuse("columns", error);
    for (size_t i = 0; i < count; i++)
        if (!f->categories.items ||
            !read_category(json_array_get(categories, i),
                           &f->categories.items[f->categories.count++], error))
            return false;
    return (are_in_order(&f->categories) || refuse("categories", error)) &&
           mlp_word_of_text(&f->name, name, error);
}

/* The features are in the order of the file. An image's are all its pixels. */
static bool are_features_valid(const mlp_encoding *e) {
    bool is_image = e->image_height || e->image_width;
    for (const mlp_field *f = e->fields; f < e->fields + e->feature_count; f++)
        if (f->place >= e->file_columns || (f > e->fields && f->place <= f[-1].place) ||
            f->width == 0 || (is_image && f->is_category))
            return false;
    return !is_image || e->image_height * e->image_width == e->feature_count;
}

static bool are_targets_valid(const mlp_encoding *e, size_t outputs) {
    const mlp_words *labels = mlp_encoding_labels(e);
    const mlp_field *targets = e->fields + e->feature_count;
    for (const mlp_field *f = targets; f < targets + e->target_count; f++)
        if (f->place >= e->file_columns ||
            (f->is_category ? !labels || f->knows_gaps : f->factor == 0))
            return false;
    return labels ? labels->count == outputs || (labels->count == 2 && outputs == 1)
                  : e->target_count == outputs;
}

static bool fits_net(const mlp_net *net, const mlp_encoding *e) {
    return e->feature_count + e->target_count <= e->file_columns &&
           mlp_encoding_inputs(e) == net->config.inputs && are_features_valid(e) &&
           are_targets_valid(e, mlp_output_layer(net)->units);
}

static bool read_encoding(json_t *item, mlp_net *net, mlp_error *error) {
    json_t *features, *targets;
    json_int_t columns, height, width;
    int has_names, is_zero_based;
    if (json_unpack(item, ENCODING_FORMAT, "features", &features, "targets", &targets,
                    "file_columns", &columns, "named", &has_names, "zero_based", &is_zero_based,
                    "image", &height, &width) != 0 ||
        !is_count(columns, 1) || !is_count(height, 0) || !is_count(width, 0))
        return refuse("encoding", error);
    mlp_encoding *e = net->encoding =
        mlp_encoding_new(json_array_size(features), json_array_size(targets), error);
    if (!e)
        return false;
    e->file_columns = (size_t)columns;
    e->has_names = has_names;
    e->is_zero_based = is_zero_based;
    e->image_height = (size_t)height;
    e->image_width = (size_t)width;
    for (size_t i = 0; i < e->feature_count + e->target_count; i++)
        if (!read_field(i < e->feature_count ? json_array_get(features, i)
                                             : json_array_get(targets, i - e->feature_count),
                        &e->fields[i], error))
            return false;
    return fits_net(net, e) || refuse("encoding", error);
}

static bool read_layers(json_t *list, mlp_layer_config *layers, mlp_error *error) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_int_t units;
        const char *name;
        int frozen_weights, frozen_bias;
        if (json_unpack(json_array_get(list, i), LAYER_FORMAT, "units", &units, "activation", &name,
                        "frozen_weights", &frozen_weights, "frozen_bias", &frozen_bias) != 0 ||
            !is_count(units, 1) || place_of(name, mlp_activation_names) < 0)
            return refuse("layers", error);
        layers[i] =
            (mlp_layer_config){(size_t)units, (mlp_activation)place_of(name, mlp_activation_names),
                               frozen_weights, frozen_bias};
    }
    return true;
}

static bool read_optimizer(json_t *item, mlp_optimizer_config *o, mlp_error *error) {
    const char *name;
    int nesterov;
    if (json_unpack(item, OPTIMIZER_FORMAT, "name", &name, "lr", &o->lr, "momentum", &o->momentum,
                    "nesterov", &nesterov, "betas", &o->betas[0], &o->betas[1], "alpha", &o->alpha,
                    "eps", &o->eps, "weight_decay", &o->weight_decay) != 0 ||
        place_of(name, mlp_optimizer_names) < 0)
        return refuse("optimizer", error);
    o->kind = (mlp_optimizer)place_of(name, mlp_optimizer_names);
    o->nesterov = nesterov;
    return true;
}

static bool read_progress(json_t *item, mlp_state *s, mlp_error *error) {
    json_int_t iteration, epoch, row;
    const char *source;
    if (json_unpack(item, PROGRESS_FORMAT, "iteration", &iteration, "lr", &s->lr, "epoch", &epoch,
                    "row", &row, "source", &source, "loss_sum", &s->place.loss_sum) != 0 ||
        !is_step_count(iteration) || !is_step_count(epoch) || !is_count(row, 0) || s->lr < 0)
        return refuse("training so far", error);
    s->iteration = (uint64_t)iteration;
    s->place =
        (mlp_place){(uint64_t)epoch, (uint64_t)row, strtoull(source, NULL, 16), s->place.loss_sum};
    return true;
}

static bool has_room(const mlp_net_config *c, size_t most_bytes) {
    double weights = 0;
    for (size_t i = 0; i < c->depth; i++)
        weights += (double)(i ? c->layers[i - 1].units : c->inputs) * (double)c->layers[i].units;
    return 4 * weights <= (double)most_bytes;
}

static mlp_net *read_net(json_t *description, size_t most_bytes, mlp_error *error) {
    mlp_net_config c = {0};
    json_t *layers, *optimizer, *progress, *encoding;
    json_int_t inputs, seed;
    const char *loss, *init, *dtype;
    int has_bias;
    if (json_unpack(description, NET_FORMAT, "inputs", &inputs, "layers", &layers, "loss", &loss,
                    "optimizer", &optimizer, "clip", &c.clip, "dropout", &c.dropout, "bias",
                    &has_bias, "init", &init, "dtype", &dtype, "seed", &seed, "progress", &progress,
                    "encoding", &encoding) != 0 ||
        !is_count(inputs, 1) || place_of(loss, mlp_loss_names) < 0 ||
        place_of(init, mlp_init_names) < 0 || place_of(dtype, mlp_dtype_names) < 0) {
        (void)refuse("net", error);
        return NULL;
    }
    mlp_layer_config *list = mlp_alloc(json_array_size(layers), sizeof *list, error);
    c.inputs = (size_t)inputs;
    c.depth = json_array_size(layers);
    c.layers = list;
    c.loss = (mlp_loss)place_of(loss, mlp_loss_names);
    c.no_bias = !has_bias;
    c.init = (mlp_init)place_of(init, mlp_init_names);
    c.dtype = (mlp_dtype)place_of(dtype, mlp_dtype_names);
    c.seed = seed;
    bool ok = list && read_layers(layers, list, error) &&
              read_optimizer(optimizer, &c.optimizer, error) && mlp_check_config(&c, error) &&
              (has_room(&c, most_bytes) || refuse("layers", error));
    mlp_net *net = ok ? mlp_net_of_zeros(&c, error) : NULL;
    free(list);
    if (net && read_progress(progress, net->state, error) &&
        (json_is_null(encoding) || read_encoding(encoding, net, error)))
        return net;
    mlp_net_free(net);
    return NULL;
}

mlp_net *mlp_net_as_described(const char *text, size_t most_bytes, mlp_error *error) {
    /* Each layer, column and category takes a few values here, and at least one weight. */
    size_t most_values = 100 + 8 * most_bytes;
    json_t *description = mlp_parse_json(text, strlen(text), most_values, "description", error);
    mlp_net *net = description ? read_net(description, most_bytes, error) : NULL;
    json_decref(description);
    return net;
}
