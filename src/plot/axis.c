#include "axis.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double SLACK = 1e-9; /* forgives the rounding of a quotient that should be whole */

bool mlp_axis_can_show(double value, bool log) {
    return fabs(value) <= 1e250 && (!log || value >= 1e-250);
}

double mlp_axis_position(const mlp_axis *axis, double value) {
    if (axis->log)
        return (log(value) - log(axis->low)) / (log(axis->high) - log(axis->low));
    return (value - axis->low) / (axis->high - axis->low);
}

/* The least 1, 2 or 5 times a power of ten that is at least `size`. */
static double round_step(double size) {
    double unit = pow(10, floor(log10(size)));
    double multiple = size / unit - SLACK;
    return unit * (multiple <= 1 ? 1 : multiple <= 2 ? 2 : multiple <= 5 ? 5 : 10);
}

/* `step` is the distance that the label must resolve. */
static void add_tick(mlp_axis *axis, double value, double step) {
    if (axis->tick_count == MLP_MAX_TICKS)
        return;
    mlp_tick *tick = &axis->ticks[axis->tick_count++];
    tick->value = value + 0.0; /* no "-0" */
    int last_place = (int)floor(log10(step) + SLACK);
    double size = fmax(fabs(value), step);
    if (value == 0 && (last_place < -4 || step >= 1e7))
        snprintf(tick->label, sizeof tick->label, "0");
    else if (size < 1e7 && (last_place >= -4 || size >= 1e-3))
        snprintf(tick->label, sizeof tick->label, "%.*f", last_place < 0 ? -last_place : 0,
                 tick->value);
    else
        snprintf(tick->label, sizeof tick->label, "%.*e",
                 (int)floor(log10(size) + SLACK) - last_place, tick->value);

    /* 1e-05 becomes 1e-5, and the point is a point in every locale. */
    char *exponent = strchr(tick->label, 'e');
    if (exponent)
        snprintf(exponent + 1, 6, "%d", (short)strtol(exponent + 1, NULL, 10) % 1000);
    char *comma = strchr(tick->label, ',');
    if (comma)
        *comma = '.';
}

static void add_even_ticks(mlp_axis *axis, double step) {
    double first = ceil(axis->low / step - SLACK);
    for (int i = 0; i < MLP_MAX_TICKS && first + i <= axis->high / step + 1e-3; i++)
        add_tick(axis, (first + i) * step, step);
}

static mlp_axis linear_axis(double min, double max, size_t intervals) {
    double size = fmax(fabs(min), fabs(max));
    if (max - min <= fmax(size * 1e-10, 1e-290)) {
        double margin = size > 1e-280 ? size / 10 : 1;
        min -= margin;
        max += margin;
    }
    double step = round_step((max - min) / (double)intervals);
    mlp_axis axis = {.low = floor(min / step + SLACK) * step,
                     .high = ceil(max / step - SLACK) * step};
    add_even_ticks(&axis, step);
    return axis;
}

/* Rung n of the ladder ... 0.5, 1, 2, 5, 10 ... */
static double rung(int n) {
    static const double WITHIN_DECADE[] = {1, 2, 5};
    int within = (n % 3 + 3) % 3, decade = (n - within) / 3;
    return WITHIN_DECADE[within] * pow(10, decade);
}

static mlp_axis log_axis(double min, double max, size_t intervals) {
    int first = 3 * (int)floor(log10(min) + SLACK), last = 3 * (int)ceil(log10(max) - SLACK);
    int low = first, high = last, stride = 1;
    while (rung(low + 1) <= min)
        low++;
    while (rung(high - 1) >= max)
        high--;
    if (high - low > (int)intervals) {
        stride = 3 * (int)ceil((last - first) / (3 * (double)intervals));
        low = first;
        high = first + (last - first + stride - 1) / stride * stride;
    }
    mlp_axis axis = {.low = rung(low), .high = rung(high), .log = true};
    for (int n = low; n <= high; n += stride)
        add_tick(&axis, rung(n), rung(n));
    return axis;
}

mlp_axis mlp_value_axis(double min, double max, bool log, size_t intervals) {
    if (!log)
        return linear_axis(min, max, intervals);
    /* Over a narrow range, even ticks say more than one or two rungs would. */
    mlp_axis even = linear_axis(min, max, intervals);
    even.log = true;
    return even.high < 6 * even.low ? even : log_axis(min, max, intervals);
}

mlp_axis mlp_counting_axis(double min, double max, size_t intervals) {
    if (min == max) {
        min--;
        max++;
    }
    double step = fmax(1, round_step((max - min) / (double)intervals));
    double tick_below = floor(min / step) * step;
    mlp_axis axis = {.low = min - tick_below < step / 4 ? tick_below : min, .high = max};
    add_even_ticks(&axis, step);
    return axis;
}

mlp_axis mlp_range_axis(double low, double high, size_t intervals) {
    mlp_axis axis = {.low = low, .high = high};
    add_even_ticks(&axis, round_step((high - low) / (double)intervals));
    return axis;
}
