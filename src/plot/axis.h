#ifndef MLP_AXIS_H
#define MLP_AXIS_H

#include <stdbool.h>
#include <stddef.h>

enum { MLP_MAX_TICKS = 16 };

typedef struct {
    double value;
    char label[32];
} mlp_tick;

typedef struct {
    double low, high;
    bool log;
    size_t tick_count;
    mlp_tick ticks[MLP_MAX_TICKS];
} mlp_axis;

/* Each covers min..max with round ticks, about `intervals` (2 to 10) steps apart at most. A value
 * axis begins and ends on a tick; a counting axis has whole ticks and ends with the data. */
mlp_axis mlp_value_axis(double min, double max, bool log, size_t intervals);
mlp_axis mlp_counting_axis(double min, double max, size_t intervals);

/* From exactly low to exactly high, with the round ticks that lie between. */
mlp_axis mlp_range_axis(double low, double high, size_t intervals);

/* 0 at the low end and 1 at the high end. */
double mlp_axis_position(const mlp_axis *axis, double value);

bool mlp_axis_can_show(double value, bool log);

#endif
