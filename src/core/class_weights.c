#include "class_weights.h"

#include "fail.h"

#include <stdlib.h>

/* As in scikit-learn: rows / (classes × rows of the class), so each class counts the same. */
static void balance(const mlp_feed *feed, double *weights, size_t classes) {
    double present = 0;
    for (size_t row = 0; row < feed->data.rows; row++)
        present += weights[mlp_feed_class(feed, row)]++ == 0;
    for (size_t c = 0; c < classes; c++)
        weights[c] = weights[c] > 0 ? (double)feed->data.rows / (present * weights[c]) : 1;
}

static bool check_weights(const mlp_train_options *options, size_t classes, mlp_error *error) {
    if (classes == 0)
        return MLP_REFUSE(error, "class_weight has no effect, because the targets are not classes "
                                 "(labels, one-hot rows, or one column of 0 and 1)");
    if (!options->balances_classes && options->class_weight_count != classes)
        return MLP_REFUSE(error, "class_weight lists %zu weights, but there are %zu classes",
                          options->class_weight_count, classes);
    for (size_t c = 0; c < options->class_weight_count; c++)
        if (!(options->class_weights[c] >= 0 && isfinite(options->class_weights[c])))
            return MLP_REFUSE(error, "a class weight must be finite and not negative, not %g",
                              options->class_weights[c]);
    return true;
}

double *mlp_weigh_classes(const mlp_feed *feed, const mlp_train_options *options,
                          mlp_error *error) {
    size_t classes = mlp_feed_classes(feed);
    double *weights = check_weights(options, classes, error)
                          ? mlp_alloc_zeroed(classes, sizeof *weights, error)
                          : NULL;
    if (weights && options->balances_classes)
        balance(feed, weights, classes);
    for (size_t c = 0; weights && !options->balances_classes && c < classes; c++)
        weights[c] = options->class_weights[c];
    return weights;
}
