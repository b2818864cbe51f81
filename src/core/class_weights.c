#include "class_weights.h"

#include "fail.h"

#include <math.h>
#include <stdlib.h>

/* As in scikit-learn: rows / (classes × rows of the class), so each class counts the same. */
static void balance(const mlp_feed *feed, double *weights, size_t classes) {
    double present = 0;
    for (size_t row = 0; row < feed->data.rows; row++)
        present += weights[mlp_feed_class(feed, row)]++ == 0;
    for (size_t c = 0; c < classes; c++)
        weights[c] = weights[c] > 0 ? (double)feed->data.rows / (present * weights[c]) : 1;
}

static size_t find_class(const mlp_feed *feed, size_t classes, double label) {
    size_t low = 0, high = classes - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (mlp_feed_label(feed, middle) < label)
            low = middle + 1;
        else
            high = middle;
    }
    return mlp_feed_label(feed, low) == label ? low : classes;
}

/* Whether the labels are 1, 2, 3 and so on, as the places of a list would be. */
static bool looks_like_list(const mlp_train_options *options) {
    for (size_t i = 0; i < options->class_weight_count; i++)
        if (options->class_weights[i].label != (double)i + 1)
            return false;
    return true;
}

static bool assign(const mlp_feed *feed, const mlp_train_options *options, double *weights,
                   size_t classes, mlp_error *error) {
    size_t count = options->class_weight_count;
    bool is_list = looks_like_list(options) && count > 1;
    if (is_list && count != classes && mlp_feed_label(feed, 0) != 1)
        return MLP_REFUSE(
            error,
            "class_weight lists %zu weights, but there are %zu classes; list them all, or give "
            "them by label and name the first too, as in {[%.15g] = 1, ...}",
            count, classes, mlp_feed_label(feed, 0));
    is_list = is_list && count == classes;
    for (size_t c = 0; c < classes; c++)
        weights[c] = 1;
    for (size_t i = 0; i < count; i++) {
        mlp_class_weight given = options->class_weights[i];
        size_t c = is_list ? (size_t)given.label - 1 : find_class(feed, classes, given.label);
        if (c == classes)
            return MLP_REFUSE(error,
                              "class_weight names the label %.15g, but the %zu labels run "
                              "from %.15g to %.15g",
                              given.label, classes, mlp_feed_label(feed, 0),
                              mlp_feed_label(feed, classes - 1));
        if (!(given.weight >= 0 && isfinite(given.weight)))
            return MLP_REFUSE(error, "a class weight must be finite and not negative, not %g",
                              given.weight);
        weights[c] = given.weight;
    }
    return true;
}

double *mlp_weigh_classes(const mlp_feed *feed, const mlp_train_options *options,
                          mlp_error *error) {
    size_t classes = mlp_feed_classes(feed);
    if (classes == 0) {
        mlp_describe_failure(error, MLP_INVALID,
                             "class_weight has no effect, because the targets are not classes "
                             "(labels, one-hot rows, or one column of 0 and 1)");
        return NULL;
    }
    double *weights = mlp_alloc_zeroed(classes, sizeof *weights, error);
    if (weights && options->balances_classes) {
        balance(feed, weights, classes);
    } else if (weights && !assign(feed, options, weights, classes, error)) {
        free(weights);
        return NULL;
    }
    return weights;
}
