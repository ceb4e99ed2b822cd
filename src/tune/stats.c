#include "tune/stats.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { LATEST = 9 };

// A few samples can agree by luck, so their spread is taken to be at least this.
static const double least_spread = 0.001;
// A smaller gain is not worth a stored result.
static const double least_gain = 1.01;

double stats_median(const struct samples *samples) {
    double sorted[LATEST];
    size_t count = MIN(samples->count, LATEST);
    if (!count) return 0;
    memcpy(sorted, samples->items + samples->count - count, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, double_compare);
    return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

// The 0.999 quantile of Student's t.
static double t_quantile(size_t freedom) {
    static const double table[] = {INFINITY, 318.3, 22.33, 10.21, 7.173, 5.893, 5.208, 4.785, 4.501,
                                   4.297,    4.144, 4.025, 3.930, 3.852, 3.787, 3.733, 3.686};
    return table[MIN(freedom, COUNT_OF(table) - 1)];
}

static double mean_of_logs(const struct samples *samples, double *squares) {
    double mean = 0;
    VEC_EACH (sample, samples) mean += log(*sample) / (double)samples->count;
    VEC_EACH (sample, samples) *squares += pow(log(*sample) - mean, 2);
    return mean;
}

struct interval stats_speedup(const struct samples *baseline, const struct samples *tuned) {
    if (!baseline->count || !tuned->count) return (struct interval){1, 0, INFINITY};
    double squares = 0;
    double gap = mean_of_logs(baseline, &squares) - mean_of_logs(tuned, &squares);
    size_t freedom = baseline->count + tuned->count - 2;
    double spread = fmax(sqrt(squares / (double)MAX(freedom, 1)), least_spread);
    double margin =
        t_quantile(freedom) * spread * sqrt(1 / (double)baseline->count + 1 / (double)tuned->count);
    return (struct interval){exp(gap), exp(gap - margin), exp(gap + margin)};
}

enum verdict stats_judge(const struct samples *baseline, const struct samples *tuned) {
    if (baseline->count < 2 || tuned->count < 2) return VERDICT_UNCLEAR;
    struct interval speedup = stats_speedup(baseline, tuned);
    if (speedup.low > 1 && speedup.estimate >= least_gain) return VERDICT_GAIN;
    // Giving up wrongly costs little, so it needs less evidence.
    double hopeful = speedup.estimate * pow(speedup.high / speedup.estimate, 0.1);
    return hopeful < least_gain ? VERDICT_NO_GAIN : VERDICT_UNCLEAR;
}
