/* A net as C99 that needs only <math.h>: constant weights, no heap, and no state. */
#include "export.h"
#include "fail.h"
#include "mlp/file.h"
#include "mlp/runtime.h"

#include <glib.h>
#include <string.h>

typedef struct {
    const mlp_export *export;
    GString *header, *source;
    char *prefix, *capitals; /* of the public names */
    size_t flash;            /* bytes of constants */
} writer;

/* A string literal that is also safe inside a comment. Compilers need not take a long one. */
static void append_literal(GString *out, const char *text, bool is_comment) {
    bool is_long = strlen(text) > 4000 && !is_comment;
    g_string_append(out, is_long ? "(const char[]){" : "\"");
    for (const char *at = text; *at; at++) {
        unsigned char byte = (unsigned char)*at;
        bool is_plain = byte >= ' ' && byte < 127 && !strchr("\"\\?*", byte);
        bool is_readable = is_comment && byte >= 128 &&
                           g_unichar_isalnum(g_utf8_get_char(g_utf8_prev_char(at + 1)));
        g_string_append_printf(out,
                               is_long                   ? "'\\%03o',"
                               : is_plain || is_readable ? "%c"
                                                         : "\\%03o",
                               byte);
    }
    g_string_append(out, is_long ? "0}" : "\"");
}

/* Nine digits give the same float back. */
static void append_float(writer *w, double value, size_t place) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    float rounded = (float)value;
    g_ascii_formatd(text, sizeof text, "%.9g", isnormal(rounded) ? rounded : 0);
    g_string_append_printf(w->source, "%s%s%sf,", place % 6 ? " " : "\n    ", text,
                           strpbrk(text, ".e") ? "" : ".0");
    w->flash += sizeof(float);
}

static void add_names(writer *w, const char *name, const mlp_word *words, size_t count,
                      size_t stride) {
    if (count == 0)
        return;
    g_string_append_printf(w->header, "extern const char *const %s_%s[%zu];\n", w->prefix, name,
                           count);
    g_string_append_printf(w->source, "const char *const %s_%s[%zu] = {", w->prefix, name, count);
    for (size_t i = 0; i < count; i++) {
        const char *text = ((const mlp_word *)((const char *)words + i * stride))->text;
        g_string_append(w->source, "\n    ");
        append_literal(w->source, text, false);
        g_string_append_c(w->source, ',');
        w->flash += strlen(text) + 1 + sizeof(char *);
    }
    g_string_append(w->source, "\n};\n\n");
}

static void list_fields(GString *out, const char *array, const mlp_field *fields, size_t count) {
    for (size_t i = 0; i < count; i++) {
        g_string_append_printf(out, " *   %s[%zu]  ", array, i);
        append_literal(out, fields[i].name.text, true);
        for (size_t c = 0; c < fields[i].categories.count; c++) {
            g_string_append_printf(out, "\n *       %zu = ", c);
            append_literal(out, fields[i].categories.items[c].text, true);
        }
        g_string_append_c(out, '\n');
    }
}

static void explain_rows(GString *out, const mlp_export *export) {
    const mlp_encoding *e = export->encoding;
    const mlp_words *labels = mlp_encoding_labels(e);
    g_string_append(
        out,
        " *\n * The inputs are raw values: a category is its number below, and a gap is NAN.\n");
    if (e->image_width)
        g_string_append_printf(out, " *   in[]  the %zu by %zu pixels, from 0 to 255\n",
                               e->image_height, e->image_width);
    else
        list_fields(out, "in", e->fields, e->feature_count);
    g_string_append(out, labels ? " *\n * The outputs are the probabilities of these labels.\n"
                                : " *\n * The outputs are in the targets' own units.\n");
    if (!labels)
        list_fields(out, "out", e->fields + e->feature_count, e->target_count);
    for (size_t j = 0; labels && j < export->outputs; j++) {
        g_string_append_printf(out, " *   out[%zu]  ", j);
        append_literal(out, labels->items[export->outputs == 1 ? 1 : j].text, true);
        g_string_append_c(out, '\n');
    }
}

static void add_encoding(writer *w) {
    const mlp_encoding *e = w->export->encoding;
    const mlp_words *labels = mlp_encoding_labels(e);
    if (!e->image_width)
        add_names(w, "input_names", &e->fields->name, e->feature_count, sizeof *e->fields);
    for (size_t i = 0; i < e->feature_count; i++) {
        char name[40];
        g_snprintf(name, sizeof name, "categories_%zu", i);
        add_names(w, name, e->fields[i].categories.items, e->fields[i].categories.count,
                  sizeof(mlp_word));
    }
    if (labels)
        add_names(w, "labels", labels->items, labels->count, sizeof(mlp_word));
    g_string_append(
        w->source, "/* An input is 1 for its category, or if it has none (-1) a scaled number. */\n"
                   "static const struct {\n    unsigned long column;\n    float offset, "
                   "offset_rest, factor, category, if_gap;\n} encoding[] = {");
    for (size_t i = 0; i < w->export->net->config.inputs; i++) {
        const mlp_export_input *input = &w->export->inputs[i];
        const float values[] = {input->offset, input->offset_rest, input->factor, input->category,
                                input->if_gap};
        g_string_append_printf(w->source, "\n    {%zu,", input->column);
        for (size_t k = 0; k < G_N_ELEMENTS(values); k++)
            append_float(w, values[k], 1);
        g_string_overwrite(w->source, w->source->len - 1, "},");
        w->flash += 12; /* the column and the padding, at most */
    }
    g_string_append(w->source, "\n};\n\n");
}

static void add_parameters(writer *w, size_t l) {
    const mlp_net *net = w->export->net;
    const mlp_layer *layer = &net->layers[l];
    g_string_append_printf(w->source, "static const float layer%zu[] = {", l);
    for (size_t j = 0; j < layer->units; j++)
        for (size_t i = 0; i <= layer->inputs; i++)
            append_float(w,
                         i < layer->inputs
                             ? mlp_export_parameter(net, layer->weights_at + i * layer->units + j)
                         : net->config.no_bias ? 0
                                               : mlp_export_parameter(net, layer->bias_at + j),
                         i);
    g_string_append(w->source, "\n};\n\n");
}

static const char DENSE[] =
    "/* Each unit has its weights and then its bias. */\n"
    "static void dense(const float *p, const float *x, size_t inputs, float *z, size_t units) {\n"
    "    for (size_t j = 0; j < units; j++) {\n"
    "        float sum = 0;\n"
    "        for (size_t i = 0; i < inputs; i++)\n"
    "            sum += x[i] * *p++;\n"
    "        z[j] = sum + *p++;\n"
    "    }\n"
    "}\n\n";

static const char SOFTMAX[] = "static void softmax(float *z, size_t count) {\n"
                              "    float largest = z[0], sum = 0;\n"
                              "    for (size_t i = 1; i < count; i++)\n"
                              "        largest = z[i] > largest ? z[i] : largest;\n"
                              "    for (size_t i = 0; i < count; i++)\n"
                              "        sum += z[i] = expf(z[i] - largest);\n"
                              "    for (size_t i = 0; i < count; i++)\n"
                              "        z[i] /= sum;\n"
                              "}\n\n";

static const char ENCODE[] = "    for (size_t i = 0; i < %zu; i++) {\n"
                             "        float cell = in[encoding[i].column];\n"
                             "        if (isnan(cell))\n"
                             "            a[0][i] = encoding[i].if_gap;\n"
                             "        else if (encoding[i].category >= 0)\n"
                             "            a[0][i] = cell == encoding[i].category ? 1.0f : 0.0f;\n"
                             "        else\n"
                             "            a[0][i] = (cell - encoding[i].offset - "
                             "encoding[i].offset_rest) * encoding[i].factor;\n"
                             "    }\n";

static void add_layer_call(writer *w, size_t l) {
    const mlp_layer *layer = &w->export->net->layers[l];
    const char *from = l == 1 && !w->export->inputs ? "in"
                       : l % 2                      ? "a[0]"
                                                    : "a[1]",
               *to = l % 2 ? "a[1]" : "a[0]";
    g_string_append_printf(w->source, "    dense(layer%zu, %s, %zu, %s, %zu);\n", l, from,
                           layer->inputs, to, layer->units);
    if (layer->activation == MLP_SOFTMAX)
        g_string_append_printf(w->source, "    softmax(%s, %zu);\n", to, layer->units);
    else if (mlp_activations[layer->activation].c_formula)
        g_string_append_printf(w->source,
                               "    for (size_t i = 0; i < %zu; i++) { /* %s */\n        float z = "
                               "%s[i];\n        %s[i] = %s;\n    }\n",
                               layer->units, mlp_activation_names[layer->activation], to, to,
                               mlp_activations[layer->activation].c_formula);
}

static void add_function(writer *w, size_t widest) {
    const mlp_export *export = w->export;
    const mlp_net *net = export->net;
    if (export->encoding && export->scales_outputs) {
        g_string_append(w->source, "static const float scale_and_offset[] = {");
        for (size_t j = 0; j < export->outputs; j++) {
            append_float(w, 1 / export->encoding->fields[export->columns + j].factor, 0);
            append_float(w, export->encoding->fields[export->columns + j].offset, 1);
        }
        g_string_append(w->source, "\n};\n\n");
    }
    g_string_append_printf(
        w->source, "%s%svoid %s_predict(const float *in, float *out) {\n    float a[2][%zu];\n",
        DENSE, mlp_output_layer(net)->activation == MLP_SOFTMAX ? SOFTMAX : "", w->prefix, widest);
    if (export->inputs)
        g_string_append_printf(w->source, ENCODE, net->config.inputs);
    for (size_t l = 1; l <= net->config.depth; l++)
        add_layer_call(w, l);
    g_string_append_printf(
        w->source, "    for (size_t i = 0; i < %zu; i++)\n        out[i] = a[%zu][i]%s;\n}\n",
        export->outputs, net->config.depth % 2,
        export->scales_outputs ? " * scale_and_offset[2 * i] + scale_and_offset[2 * i + 1]" : "");
}

static void write_both(writer *w, const char *stem) {
    const mlp_export *export = w->export;
    const mlp_net *net = export->net;
    size_t widest = export->encoding ? net->config.inputs : 1;
    g_string_append_printf(w->source,
                           "/* Written by mlp " MLP_VERSION
                           ". */\n#include \"%s.h\"\n\n#include <math.h>\n#include <stddef.h>\n\n",
                           stem);
    if (export->encoding)
        add_encoding(w);
    for (size_t l = 1; l <= net->config.depth; l++) {
        add_parameters(w, l);
        widest = mlp_max(widest, net->layers[l].units);
    }
    add_function(w, widest);

    GString *opening = g_string_new(NULL);
    g_string_printf(opening,
                    "/* A neural network, written by mlp " MLP_VERSION
                    ". It is C99 and needs only the math library.\n *\n"
                    " * Flash: about %zu bytes of constants. RAM: %zu bytes of stack for its "
                    "buffers, and no heap.\n",
                    w->flash, 2 * widest * sizeof(float));
    if (export->encoding)
        explain_rows(opening, export);
    g_string_append_printf(
        opening,
        " */\n#ifndef %s_MODEL_H\n#define %s_MODEL_H\n\n#ifdef __cplusplus\nextern \"C\" "
        "{\n#endif\n\n#define %s_INPUTS %zu\n#define %s_OUTPUTS %zu\n\n"
        "void %s_predict(const float *in, float *out);\n\n",
        w->capitals, w->capitals, w->capitals, export->columns, w->capitals, export->outputs,
        w->prefix);
    g_string_prepend(w->header, opening->str);
    g_string_append(w->header, "\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n");
    g_string_free(opening, TRUE);
}

bool mlp_export_c(const mlp_export *export, const char *path, mlp_error *error) {
    char *stem = g_path_get_basename(path), *header_path = g_strdup(path);
    stem[strlen(stem) - 2] = '\0';
    header_path[strlen(path) - 1] = 'h';
    writer w = {export, g_string_new(NULL), g_string_new(NULL),
                g_strconcat(g_ascii_isalpha(*stem) ? "" : "model_", stem, NULL), .flash = 0};
    g_strcanon(w.prefix, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    w.capitals = g_ascii_strup(w.prefix, -1);
    bool ok = (!strpbrk(stem, "\"\\\r\n") && !strstr(stem, "??")) ||
              MLP_REFUSE(error,
                         "cannot export to %s: #include cannot name a file with a quote, a "
                         "backslash or ?? in it",
                         path);
    if (ok)
        write_both(&w, stem);
    ok = ok && mlp_check_writable(header_path, error) &&
         mlp_write_file(path, w.source->str, w.source->len, error) &&
         mlp_write_file(header_path, w.header->str, w.header->len, error);
    g_string_free(w.header, TRUE);
    g_string_free(w.source, TRUE);
    g_free(w.prefix);
    g_free(w.capitals);
    g_free(stem);
    g_free(header_path);
    return ok;
}
