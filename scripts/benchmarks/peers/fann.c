/* FANN on the tiny workload. compare.py describes the protocol. */
#include <doublefann.h>
#include <time.h>

int main(void) {
    enum { STEPS = 1000000 };
    fann_type x[] = {0.05, 0.1}, y[] = {0.1, 0.99};
    for (char line[16]; fgets(line, sizeof line, stdin);) {
        struct fann *net = fann_create_standard(3, 2, 2, 2);
        fann_set_activation_function_hidden(net, FANN_SIGMOID);
        fann_set_activation_function_output(net, FANN_SIGMOID);
        fann_set_train_error_function(net, FANN_ERRORFUNC_LINEAR);
        fann_set_learning_rate(net, 0.1F);
        clock_t started = clock();
        for (int step = 0; step < STEPS; step++)
            fann_train(net, x, y);
        printf("%g\n", (double)(clock() - started) / CLOCKS_PER_SEC / STEPS);
        fflush(stdout);
        fann_destroy(net);
    }
    return 0;
}
