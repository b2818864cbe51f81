/* Threads claim tasks from one counter, the caller too. A worker that gets no core claims
 * nothing, so a busy machine slows a job down but does not stall it. */
#include "pool.h"

#include "alloc.h"
#include "mlp/runtime.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>

/* The next job of a training step comes sooner than a sleeping thread wakes. */
static const double SECONDS_BEFORE_SLEEP = 200e-6;

static atomic_size_t wanted_threads; /* 0 until chosen */

static struct {
    pthread_mutex_t owner; /* held by the caller whose job this is */
    size_t workers;
    atomic_size_t ranks_taken;
    /* Written before `unclaimed` is raised, and read only by a thread that holds a task. */
    mlp_job_part *task;
    void *context;
    size_t count;
    atomic_size_t unclaimed, finished;

    pthread_mutex_t sleep_lock;
    pthread_cond_t wake;
    atomic_size_t sleepers;
} pool = {
    .owner = PTHREAD_MUTEX_INITIALIZER,
    .sleep_lock = PTHREAD_MUTEX_INITIALIZER,
    .wake = PTHREAD_COND_INITIALIZER,
};

size_t mlp_threads(void) {
    if (wanted_threads == 0)
        mlp_set_threads(mlp_usable_cores());
    return wanted_threads;
}

void mlp_set_threads(size_t count) {
    wanted_threads = mlp_max(1, mlp_min(count, MLP_MAX_THREADS));
}

static void run_tasks(void) {
    size_t left = pool.unclaimed;
    while (left > 0) {
        if (!atomic_compare_exchange_weak(&pool.unclaimed, &left, left - 1))
            continue;
        pool.task(pool.context, pool.count - left);
        pool.finished++;
        left = pool.unclaimed;
    }
}

static bool has_work(size_t rank) {
    return pool.unclaimed > 0 && rank < wanted_threads;
}

static void await_work(size_t rank) {
    double bedtime = mlp_clock() + SECONDS_BEFORE_SLEEP;
    while (mlp_clock() < bedtime) {
        if (has_work(rank))
            return;
        sched_yield();
    }
    pthread_mutex_lock(&pool.sleep_lock);
    pool.sleepers++;
    while (!has_work(rank))
        pthread_cond_wait(&pool.wake, &pool.sleep_lock);
    pool.sleepers--;
    pthread_mutex_unlock(&pool.sleep_lock);
}

static void *work(void *unused) {
    size_t rank = ++pool.ranks_taken; /* the caller is rank 0 */
    for (;;) {
        await_work(rank);
        run_tasks();
    }
    return unused;
}

/* A forked child has none of its parent's threads. */
static void forget_workers(void) {
    pool.workers = 0;
    pool.sleepers = 0;
    pool.ranks_taken = 0;
    pthread_mutex_init(&pool.sleep_lock, NULL);
    pthread_cond_init(&pool.wake, NULL);
}

static void watch_forks(void) {
    pthread_atfork(NULL, NULL, forget_workers);
}

/* Workers block all signals, so handlers run on the host's threads. */
static void start_workers(size_t count) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    while (pool.workers < count && pthread_create(&thread, NULL, work, NULL) == 0) {
        pthread_detach(thread);
        pool.workers++;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void mlp_parallel(mlp_job_part *task, void *context, size_t count) {
    size_t threads = count > 1 ? mlp_min(mlp_threads(), count) : 1;
    if (threads == 1 || pthread_mutex_trylock(&pool.owner) != 0) {
        for (size_t index = 0; index < count; index++)
            task(context, index);
        return;
    }
    if (pool.workers < threads - 1)
        start_workers(threads - 1);
    pool.task = task;
    pool.context = context;
    pool.count = count;
    pool.finished = 0;
    pool.unclaimed = count;
    if (pool.sleepers > 0) {
        pthread_mutex_lock(&pool.sleep_lock);
        pthread_cond_broadcast(&pool.wake);
        pthread_mutex_unlock(&pool.sleep_lock);
    }
    run_tasks();
    while (pool.finished < count)
        sched_yield();
    pthread_mutex_unlock(&pool.owner);
}
