#ifndef MLP_CLASS_WEIGHTS_H
#define MLP_CLASS_WEIGHTS_H

#include "feed.h"
#include "mlp/train.h"

/* One weight per class of the feed, as the options ask. The caller frees them. */
double *mlp_weigh_classes(const mlp_feed *feed, const mlp_train_options *options, mlp_error *error);

#endif
