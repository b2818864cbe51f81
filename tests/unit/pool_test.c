/* The thread pool. CI also runs this under ThreadSanitizer. */
#include "mlp/runtime.h"
#include "pool.h"
#include "support.h"

#include <pthread.h>
#include <time.h>

enum { MOST_TASKS = 37 };

/* Not atomic: the pool must order one job's tasks before the next job's. */
static void count_visit(void *visits, size_t index) {
    ((size_t *)visits)[index]++;
}

static void *run_jobs(void *has_failed) {
    size_t visits[MOST_TASKS] = {0}, wanted[MOST_TASKS] = {0};
    for (size_t job = 0; job < 3000; job++) {
        size_t count = job * 7 % (MOST_TASKS + 1);
        if (job % 100 == 0) /* long enough for the workers to fall asleep */
            nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        mlp_set_threads(1 + job % 5);
        mlp_parallel(count_visit, visits, count);
        for (size_t i = 0; i < MOST_TASKS; i++)
            *(bool *)has_failed |= visits[i] != (wanted[i] += i < count);
    }
    return NULL;
}

TEST(each_task_runs_once_also_with_two_callers) {
    bool has_failed[2] = {false, false};
    pthread_t other;
    run_jobs(&has_failed[0]);
    assert_int_equal(pthread_create(&other, NULL, run_jobs, &has_failed[1]), 0);
    run_jobs(&has_failed[0]);
    pthread_join(other, NULL);
    assert_false(has_failed[0] || has_failed[1]);
}

static void start_inner_job(void *visits, size_t index) {
    mlp_parallel(count_visit, (size_t *)visits + 3 * index, 3);
}

TEST(a_task_can_start_a_job) {
    size_t visits[12] = {0};
    mlp_set_threads(3);
    mlp_parallel(start_inner_job, visits, 4);
    for (size_t i = 0; i < COUNT(visits); i++)
        assert_int_equal(visits[i], 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_task_runs_once_also_with_two_callers),
        cmocka_unit_test(a_task_can_start_a_job),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
