/* An ONNX graph of IR version 7 and opset 13, which old and new runtimes load. */
#include "binary.h"
#include "description.h"
#include "export.h"
#include "fail.h"
#include "mlp/file.h"
#include "mlp/runtime.h"

#include <onnx.pb-c.h>
#include <stdlib.h>

typedef struct {
    GPtrArray *pool; /* owns every message, name and array */
    GPtrArray *nodes, *constants;
} graph;

static void *keep(graph *g, void *block) {
    g_ptr_array_add(g->pool, block);
    return block;
}

/* A message on the heap, from the macro that initializes one. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): braces cannot stand in parentheses */
#define NEW(g, type, initializer) ((type *)keep(g, g_memdup2(&(type)initializer, sizeof(type))))

static void *list_of_one(graph *g, void *item) {
    return keep(g, g_memdup2(&item, sizeof item));
}

/* Takes over the bytes. With 0 rows the tensor is a vector. Returns its name. */
static char *constant(graph *g, const char *name, int type, size_t rows, size_t cols,
                      GString *bytes) {
    Onnx__TensorProto *tensor = NEW(g, Onnx__TensorProto, ONNX__TENSOR_PROTO__INIT);
    int64_t *sizes =
        keep(g, g_memdup2((int64_t[]){(int64_t)rows, (int64_t)cols}, 2 * sizeof(int64_t)));
    tensor->name = keep(g, g_strdup_printf("%s_%u", name, g->constants->len));
    tensor->n_dims = rows ? 2 : 1;
    tensor->dims = rows ? sizes : sizes + 1;
    tensor->has_data_type = tensor->has_raw_data = true;
    tensor->data_type = type;
    tensor->raw_data.len = bytes->len;
    tensor->raw_data.data = keep(g, g_string_free(bytes, FALSE));
    g_ptr_array_add(g->constants, tensor);
    return tensor->name;
}

static char *scalar(graph *g, double value) {
    GString *bytes = g_string_new(NULL);
    mlp_append_number(bytes, value, sizeof(float));
    return constant(g, "number", ONNX__TENSOR_PROTO__DATA_TYPE__FLOAT, 0, 1, bytes);
}

static char *parameters(graph *g, const mlp_net *net, const char *name, size_t first, size_t rows,
                        size_t cols) {
    GString *bytes = g_string_new(NULL);
    for (size_t i = 0; i < mlp_max(rows, 1) * cols; i++)
        mlp_append_number(bytes, mlp_export_parameter(net, first + i), sizeof(float));
    return constant(g, name, ONNX__TENSOR_PROTO__DATA_TYPE__FLOAT, rows, cols, bytes);
}

/* Later inputs may be NULL. Returns the name of its output. */
static char *node(graph *g, const char *operation, const char *a, const char *b, const char *c) {
    Onnx__NodeProto *n = NEW(g, Onnx__NodeProto, ONNX__NODE_PROTO__INIT);
    n->op_type = (char *)operation;
    n->name = keep(g, g_strdup_printf("%s_%u", operation, g->nodes->len));
    n->n_input = c ? 3 : b ? 2 : 1;
    n->input = keep(g, g_memdup2((const char *[]){a, b, c}, 3 * sizeof(char *)));
    n->n_output = 1;
    n->output = list_of_one(g, n->name);
    g_ptr_array_add(g->nodes, n);
    return n->name;
}

static Onnx__NodeProto *last_node(const graph *g) {
    return g->nodes->pdata[g->nodes->len - 1];
}

static void set_attribute(graph *g, const char *name, int64_t value) {
    Onnx__AttributeProto *attribute = NEW(g, Onnx__AttributeProto, ONNX__ATTRIBUTE_PROTO__INIT);
    attribute->name = (char *)name;
    attribute->has_type = attribute->has_i = true;
    attribute->type = ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__INT;
    attribute->i = value;
    last_node(g)->n_attribute = 1;
    last_node(g)->attribute = list_of_one(g, attribute);
}

/* One float of each mlp_export_input. */
static char *per_input(graph *g, const mlp_export *export, const char *name, size_t offset) {
    GString *bytes = g_string_new(NULL);
    for (size_t i = 0; i < export->net->config.inputs; i++)
        mlp_append_number(bytes, *(const float *)((const char *)&export->inputs[i] + offset),
                          sizeof(float));
    return constant(g, name, ONNX__TENSOR_PROTO__DATA_TYPE__FLOAT, 0, export->net->config.inputs,
                    bytes);
}

#define PER_INPUT(field) per_input(g, export, #field, offsetof(mlp_export_input, field))

static const char *encode_categories(graph *g, const mlp_export *export, const char *cells,
                                     const char *scaled) {
    const char *category = PER_INPUT(category);
    const char *is_one = node(g, "Cast", node(g, "Equal", cells, category, NULL), NULL, NULL);
    set_attribute(g, "to", ONNX__TENSOR_PROTO__DATA_TYPE__FLOAT);
    return node(g, "Where", node(g, "Less", category, scalar(g, 0), NULL), scaled, is_one);
}

static const char *encode(graph *g, const mlp_export *export, const char *cells) {
    size_t inputs = export->net->config.inputs;
    GString *columns = g_string_new(NULL);
    bool has_categories = inputs != export->columns;
    for (size_t i = 0; i < inputs; i++) {
        mlp_append_bits(columns, export->inputs[i].column, sizeof(int64_t));
        has_categories = has_categories || export->inputs[i].category >= 0;
    }
    if (has_categories) {
        cells = node(
            g, "Gather", cells,
            constant(g, "column", ONNX__TENSOR_PROTO__DATA_TYPE__INT64, 0, inputs, columns), NULL);
        set_attribute(g, "axis", 1);
    } else {
        g_string_free(columns, TRUE);
    }
    const char *x = node(g, "Sub", cells, PER_INPUT(offset), NULL);
    x = node(g, "Sub", x, PER_INPUT(offset_rest), NULL);
    x = node(g, "Mul", x, PER_INPUT(factor), NULL);
    x = has_categories ? encode_categories(g, export, cells, x) : x;
    const char *is_gap = node(g, "IsNaN", cells, NULL, NULL);
    return node(g, "Where", is_gap, PER_INPUT(if_gap), x);
}

/* Gelu came only with opset 20. */
static const char *activate(graph *g, mlp_activation f, const char *z) {
    if (f == MLP_SILU)
        return node(g, "Mul", z, node(g, "Sigmoid", z, NULL, NULL), NULL);
    if (f != MLP_GELU)
        return node(g, mlp_activations[f].onnx, z, NULL, NULL);
    const char *erf = node(g, "Erf", node(g, "Div", z, scalar(g, G_SQRT2), NULL), NULL, NULL);
    const char *doubled = node(g, "Mul", z, node(g, "Add", erf, scalar(g, 1), NULL), NULL);
    return node(g, "Mul", doubled, scalar(g, 0.5), NULL);
}

static void unscale(graph *g, const mlp_export *export, const char *a) {
    GString *scales = g_string_new(NULL), *offsets = g_string_new(NULL);
    for (size_t j = 0; j < export->outputs; j++) {
        mlp_append_number(scales, 1 / export->encoding->fields[export->columns + j].factor,
                          sizeof(float));
        mlp_append_number(offsets, export->encoding->fields[export->columns + j].offset,
                          sizeof(float));
    }
    a = node(g, "Mul", a,
             constant(g, "target_scale", ONNX__TENSOR_PROTO__DATA_TYPE__FLOAT, 0, export->outputs,
                      scales),
             NULL);
    node(g, "Add", a,
         constant(g, "target_offset", ONNX__TENSOR_PROTO__DATA_TYPE__FLOAT, 0, export->outputs,
                  offsets),
         NULL);
}

static void add_nodes(graph *g, const mlp_export *export) {
    const mlp_net *net = export->net;
    const char *a = export->inputs ? encode(g, export, "input") : "input";
    for (size_t l = 1; l <= net->config.depth; l++) {
        const mlp_layer *layer = &net->layers[l];
        const char *weights =
            parameters(g, net, "weights", layer->weights_at, layer->inputs, layer->units);
        const char *bias = net->config.no_bias
                               ? NULL
                               : parameters(g, net, "bias", layer->bias_at, 0, layer->units);
        a = activate(g, layer->activation, node(g, "Gemm", a, weights, bias));
    }
    if (export->scales_outputs)
        unscale(g, export, a);
    last_node(g)->output[0] = "output";
}

/* Any number of rows of so many floats. */
static Onnx__ValueInfoProto **port(graph *g, const char *name, size_t cols) {
    Onnx__TensorShapeProto__Dimension **sizes =
        keep(g, g_new(Onnx__TensorShapeProto__Dimension *, 2));
    for (size_t i = 0; i < 2; i++)
        sizes[i] =
            NEW(g, Onnx__TensorShapeProto__Dimension, ONNX__TENSOR_SHAPE_PROTO__DIMENSION__INIT);
    sizes[0]->value_case = ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_PARAM;
    sizes[0]->dim_param = "rows";
    sizes[1]->value_case = ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_VALUE;
    sizes[1]->dim_value = (int64_t)cols;
    Onnx__TypeProto__Tensor *tensor =
        NEW(g, Onnx__TypeProto__Tensor, ONNX__TYPE_PROTO__TENSOR__INIT);
    tensor->has_elem_type = true;
    tensor->elem_type = ONNX__TENSOR_PROTO__DATA_TYPE__FLOAT;
    tensor->shape = NEW(g, Onnx__TensorShapeProto, ONNX__TENSOR_SHAPE_PROTO__INIT);
    tensor->shape->n_dim = 2;
    tensor->shape->dim = sizes;
    Onnx__ValueInfoProto *info = NEW(g, Onnx__ValueInfoProto, ONNX__VALUE_INFO_PROTO__INIT);
    info->name = (char *)name;
    info->type = NEW(g, Onnx__TypeProto, ONNX__TYPE_PROTO__INIT);
    info->type->value_case = ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE;
    info->type->tensor_type = tensor;
    return list_of_one(g, info);
}

static bool add_property(graph *g, Onnx__ModelProto *model, const char *key, json_t *value) {
    Onnx__StringStringEntryProto *entry =
        NEW(g, Onnx__StringStringEntryProto, ONNX__STRING_STRING_ENTRY_PROTO__INIT);
    entry->key = (char *)key;
    entry->value = keep(g, json_dumps(value, 0));
    json_decref(value);
    model->metadata_props[model->n_metadata_props++] = entry;
    return entry->value != NULL;
}

static bool add_metadata(graph *g, Onnx__ModelProto *model, const mlp_encoding *encoding) {
    const mlp_words *labels = mlp_encoding_labels(encoding);
    json_t *features = json_array(), *targets = json_array(), *categories = json_object();
    int failures = 0;
    for (size_t i = 0; i < encoding->feature_count + encoding->target_count; i++) {
        const mlp_field *field = &encoding->fields[i];
        failures |= json_array_append_new(i < encoding->feature_count ? features : targets,
                                          json_string(field->name.text));
        if (field->is_category && i < encoding->feature_count)
            failures |= json_object_set_new(categories, field->name.text,
                                            mlp_describe_words(&field->categories));
    }
    model->metadata_props = keep(g, g_new(Onnx__StringStringEntryProto *, 4));
    failures |= !add_property(g, model, "features", features);
    failures |= !add_property(g, model, "categories", categories);
    failures |= !add_property(g, model, "targets", targets);
    return !failures && (!labels || add_property(g, model, "labels", mlp_describe_words(labels)));
}

bool mlp_export_onnx(const mlp_export *export, const char *path, mlp_error *error) {
    graph g = {g_ptr_array_new_with_free_func(g_free), g_ptr_array_new(), g_ptr_array_new()};
    add_nodes(&g, export);
    Onnx__GraphProto body = ONNX__GRAPH_PROTO__INIT;
    body.name = "mlp";
    body.n_node = g.nodes->len;
    body.node = (Onnx__NodeProto **)g.nodes->pdata;
    body.n_initializer = g.constants->len;
    body.initializer = (Onnx__TensorProto **)g.constants->pdata;
    body.n_input = body.n_output = 1;
    body.input = port(&g, "input", export->columns);
    body.output = port(&g, "output", export->outputs);
    Onnx__OperatorSetIdProto operators = ONNX__OPERATOR_SET_ID_PROTO__INIT;
    operators.domain = "";
    operators.has_version = true;
    operators.version = 13;
    Onnx__ModelProto model = ONNX__MODEL_PROTO__INIT;
    model.has_ir_version = true;
    model.ir_version = 7;
    model.n_opset_import = 1;
    model.opset_import = list_of_one(&g, &operators);
    model.producer_name = "mlp";
    model.producer_version = MLP_VERSION;
    model.graph = &body;

    bool ok = !export->encoding || add_metadata(&g, &model, export->encoding) ||
              MLP_FAIL(error, MLP_NO_MEMORY, "not enough memory to export %s", path);
    size_t size = ok ? onnx__model_proto__get_packed_size(&model) : 0;
    ok = ok && (size <= INT32_MAX ||
                MLP_REFUSE(error, "cannot export %s: an ONNX file holds at most 2 GB", path));
    uint8_t *bytes = ok ? mlp_alloc(size, 1, error) : NULL;
    ok = bytes && mlp_write_file(path, bytes, onnx__model_proto__pack(&model, bytes), error);
    free(bytes);
    g_ptr_array_unref(g.nodes);
    g_ptr_array_unref(g.constants);
    g_ptr_array_unref(g.pool);
    return ok;
}
