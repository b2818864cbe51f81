/* The update rules of torch.optim, for one vector of parameters. */
#ifndef MLP_OPTIMIZER_H
#define MLP_OPTIMIZER_H

#include "kernels.h"
#include "vector.h"

#include <math.h>

typedef struct {
    vec w, m, v; /* the parameters, and the optimizer's two moments */
} parameters;

typedef parameters update_rule(const mlp_update_job *job, parameters p, vec gradient);

INLINE vec descend(vec w, double rate, vec direction) {
    return fused(splat(-rate), direction, w);
}

INLINE vec with_decay(const mlp_update_job *job, parameters p, vec gradient) {
    return fused(splat(job->optimizer.weight_decay), p.w, gradient);
}

INLINE vec moving_average(double memory, vec average, vec latest) {
    return fused(splat(memory), average, splat(1 - memory) * latest);
}

INLINE parameters sgd(const mlp_update_job *job, parameters p, vec gradient) {
    vec momentum = splat(job->optimizer.momentum);
    vec g = with_decay(job, p, gradient);
    p.m = fused(momentum, p.m, g);
    p.w = descend(p.w, job->optimizer.lr, job->optimizer.nesterov ? fused(momentum, p.m, g) : p.m);
    return p;
}

INLINE parameters adam_step(const mlp_update_job *job, parameters p, vec g) {
    p.m = moving_average(job->optimizer.betas[0], p.m, g);
    p.v = moving_average(job->optimizer.betas[1], p.v, g * g);
    vec spread = fused(square_root(p.v), splat(1 / sqrt(job->bias_corrections[1])),
                       splat(job->optimizer.eps));
    p.w = descend(p.w, job->optimizer.lr / job->bias_corrections[0], p.m / spread);
    return p;
}

INLINE parameters adam(const mlp_update_job *job, parameters p, vec gradient) {
    return adam_step(job, p, with_decay(job, p, gradient));
}

INLINE parameters adamw(const mlp_update_job *job, parameters p, vec gradient) {
    p.w *= splat(1 - job->optimizer.lr * job->optimizer.weight_decay);
    return adam_step(job, p, gradient);
}

INLINE parameters rmsprop(const mlp_update_job *job, parameters p, vec gradient) {
    vec g = with_decay(job, p, gradient);
    p.v = moving_average(job->optimizer.alpha, p.v, g * g);
    vec scaled = g / (square_root(p.v) + splat(job->optimizer.eps));
    p.m = fused(splat(job->optimizer.momentum), p.m, scaled);
    p.w = descend(p.w, job->optimizer.lr, p.m);
    return p;
}

INLINE parameters adagrad(const mlp_update_job *job, parameters p, vec gradient) {
    vec g = with_decay(job, p, gradient);
    p.v = fused(g, g, p.v);
    p.w = descend(p.w, job->optimizer.lr, g / (square_root(p.v) + splat(job->optimizer.eps)));
    return p;
}

/* m is the last gradient, or 0 after a change of sign; v is the step size. */
INLINE parameters rprop(const mlp_update_job *job, parameters p, vec gradient) {
    vec agreement = sign(gradient) * sign(p.m);
    vec growth = CHOOSE(agreement > 0, splat(1.2), CHOOSE(agreement < 0, splat(0.5), splat(1)));
    p.v = at_most(at_least((job->first ? splat(job->optimizer.lr) : p.v) * growth, 1e-6), 50);
    p.m = CHOOSE(agreement < 0, splat(0), gradient);
    p.w = fused(-sign(p.m), p.v, p.w);
    return p;
}

INLINE vec read_plane(const mlp_update_job *job, int plane, size_t i) {
    return job->from[plane] ? load_some((const real *)job->from[plane] + i, job->count - i)
                            : splat(0);
}

INLINE void write_plane(const mlp_update_job *job, int plane, size_t i, vec value) {
    if (job->to[plane])
        store_some((real *)job->to[plane] + i, value, job->count - i);
}

/* The job is a copy, so the compiler knows that stores leave its settings alone. */
INLINE bool apply(update_rule *rule, mlp_update_job job) {
    vec probe = splat(0);
    for (size_t i = 0; i < job.count; i += LANES) {
        vec gradient = load_some((const real *)job.gradient + i, job.count - i);
        parameters p = {read_plane(&job, MLP_PARAMETERS, i), read_plane(&job, MLP_MOMENT_M, i),
                        read_plane(&job, MLP_MOMENT_V, i)};
        p = rule(&job, p, gradient * splat(job.gradient_scale));
        write_plane(&job, MLP_PARAMETERS, i, p.w);
        write_plane(&job, MLP_MOMENT_M, i, p.m);
        write_plane(&job, MLP_MOMENT_V, i, p.v);
        probe += probe_with(probe_with(p.w * 0, p.m), p.v);
    }
    return probe_is_clean(probe);
}

static bool update(const mlp_update_job *job) {
    switch (job->optimizer.kind) {
    case MLP_ADAM: return apply(adam, *job);
    case MLP_ADAMW: return apply(adamw, *job);
    case MLP_RMSPROP: return apply(rmsprop, *job);
    case MLP_ADAGRAD: return apply(adagrad, *job);
    case MLP_RPROP: return apply(rprop, *job);
    case MLP_SGD: break;
    }
    return apply(sgd, *job);
}

#endif
