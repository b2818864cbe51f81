#include "mlp/predict.h"
#include "bind.h"

#include <string.h>

static int predict(lua_State *L) {
    const mlp_net *net = bind_owned(L, 1, BIND_NET);
    const mlp_net_config *config = mlp_net_configuration(net);
    mlp_data data = bind_rows(L, net, 2);
    mlp_matrix out = bind_new_matrix(L, data.rows, config->layers[config->depth - 1].units);
    mlp_error error;
    bind_check(L, mlp_net_predict(net, &data, out, &error), &error);
    return 1;
}

static int classify(lua_State *L) {
    const mlp_net *net = bind_owned(L, 1, BIND_NET);
    mlp_data data = bind_rows(L, net, 2);
    double *labels = bind_new_matrix(L, data.rows, 1).values;
    mlp_error error;
    bind_check(L, mlp_net_classify(net, &data, labels, &error), &error);
    bind_push_labels(L, labels, data.rows);
    return 1;
}

static void free_metrics(void *metrics) {
    mlp_metrics_free(metrics);
}

static void set_class_scores(lua_State *L, const mlp_metrics *metrics) {
    bind_set_number(L, "accuracy", metrics->accuracy);
    bind_set_number(L, "f1", metrics->f1);
    bind_push_labels(L, metrics->labels, metrics->classes);
    lua_setfield(L, -2, "labels");
    mlp_matrix confusion = metrics->confusion;
    if (confusion.values) {
        memcpy(bind_new_matrix(L, confusion.rows, confusion.cols).values, confusion.values,
               confusion.rows * confusion.cols * sizeof(double));
        lua_setfield(L, -2, "confusion");
    }
}

void bind_push_evaluation(lua_State *L, const mlp_net *net, const mlp_data *data) {
    bind_owner *owner = bind_new_owner(L, BIND_PRIVATE, free_metrics, 0);
    mlp_error error;
    const mlp_metrics *metrics = owner->object = mlp_net_evaluate(net, data, &error);
    bind_check(L, metrics != NULL, &error);
    lua_newtable(L);
    bind_set_integer(L, "rows", data->rows);
    bind_set_number(L, "loss", metrics->loss);
    bind_set_number(L, "baseline", metrics->baseline);
    if (metrics->classes > 0)
        set_class_scores(L, metrics);
    if (metrics->has_residuals) {
        bind_set_number(L, "rmse", metrics->rmse);
        bind_set_number(L, "mae", metrics->mae);
        bind_set_number(L, "r2", metrics->r2);
    }
    lua_remove(L, -2);
}

static int evaluate(lua_State *L) {
    const mlp_net *net = bind_owned(L, 1, BIND_NET);
    mlp_data data = bind_rows(L, net, 2);
    bind_push_evaluation(L, net, &data);
    return 1;
}

void bind_open_predict(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"predict", predict}, {"classify", classify}, {"evaluate", evaluate}, {NULL, NULL}};
    luaL_setfuncs(L, FUNCTIONS, 0);
}
