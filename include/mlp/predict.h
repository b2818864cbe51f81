/* Using a net without changing it. Dropout is off. */
#ifndef MLP_PREDICT_H
#define MLP_PREDICT_H

#include "mlp/net.h"

#define MLP_MAX_CONFUSION_CLASSES 2000

/* `out` is rows × outputs. */
bool mlp_net_predict(const mlp_net *net, const mlp_data *data, mlp_matrix out, mlp_error *error);

/* One label per row. A net trained on matrices says 0 or 1 if it has one output, and otherwise
 * the number of its largest output, from 1. */
bool mlp_net_classify(const mlp_net *net, const mlp_data *data, double *labels, mlp_error *error);

typedef struct {
    double loss;
    /* The accuracy of always naming the commonest class, or else the rmse of the mean. */
    double baseline;

    size_t classes; /* 0 if the targets are not classes */
    double *labels;
    double accuracy;
    double f1;            /* the mean over classes that occur or are predicted */
    mlp_matrix confusion; /* true class × predicted; empty past MLP_MAX_CONFUSION_CLASSES */

    bool has_residuals; /* false where only the classes have a meaning */
    double rmse, mae;
    double r2; /* the mean over outputs */
} mlp_metrics;

mlp_metrics *mlp_net_evaluate(const mlp_net *net, const mlp_data *data, mlp_error *error);
void mlp_metrics_free(mlp_metrics *metrics);

#endif
