/* What the native tests share. */
#ifndef NAV_TEST_CHECK_H
#define NAV_TEST_CHECK_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK_NEAR(value, expected, tolerance)                                                     \
    check_near((double)(value), (double)(expected), (double)(tolerance), #value, __LINE__)

static inline void check_near(double value, double expected, double tolerance, const char *what,
                              int line) {
    if (!(fabs(value - expected) <= tolerance)) {
        fprintf(stderr, "line %d: %s is %g, not %g\n", line, what, value, expected);
        exit(1);
    }
}

/* From -1 to 1, the same sequence on every run. */
static inline float uniform(void) {
    return (float)(2.0 * drand48() - 1.0);
}

#endif
