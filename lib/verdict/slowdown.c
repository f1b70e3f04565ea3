/*
 * CPU time would miss a slowdown that is a wait, or a loss of parallelism. So the clock is the
 * wall's. If one thread does the work, its waits for a CPU are other programs' doing, and are taken
 * out. With several threads those waits may be the script's own doing, and stay in.
 */
#include "verdict/slowdown.h"

#include <math.h>
#include <sys/param.h>

/* Other threads that use less than this share of the time are only helpers. */
#define HELPERS_SHARE 0.2
/* One in this many ratios is set aside at each end, as it may have met a burst of load. */
#define TRIMMED_PARTS 8
#define INTEGRATION_STEPS 2000

static int compare_numbers(const void *one, const void *other)
{
	double a = *(const double *)one, b = *(const double *)other;

	return (a > b) - (a < b);
}

/* This sorts the numbers. */
static double median(double *numbers, size_t count)
{
	qsort(numbers, count, sizeof(*numbers), compare_numbers);
	return (numbers[(count - 1) / 2] + numbers[count / 2]) / 2;
}

static double milliseconds(struct work_time work, enum timing_clock clock)
{
	int64_t us = clock == TIMING_UNSHARED ? work.wall_us - work.waited_us : work.wall_us;

	return (double)MAX(us, 1) / 1000;
}

static bool used_other_threads(struct work_time work)
{
	return (double)work.others_us / 1000 > HELPERS_SHARE * milliseconds(work, TIMING_UNSHARED);
}

static enum timing_clock choose_clock(const struct timed_pair *pairs, size_t count)
{
	size_t threaded = 0;

	for (size_t i = 0; i < count; i++)
		threaded += used_other_threads(pairs[i].reference) ||
			    used_other_threads(pairs[i].candidate);
	return 2 * threaded >= count ? TIMING_WALL : TIMING_UNSHARED;
}

/*
 * The value that Student's t exceeds with that chance. With t = sqrt(freedom) * tan(angle), the
 * density of the angle is proportional to cos(angle) ^ (freedom - 1).
 */
static double critical_t(double chance, size_t freedom)
{
	const double step = M_PI / 2 / INTEGRATION_STEPS;
	double half = 0, tail = 0;
	int i;

	for (i = 0; i < INTEGRATION_STEPS; i++)
		half += pow(cos((i + 0.5) * step), (double)freedom - 1);
	for (i = INTEGRATION_STEPS - 1; i > 0 && tail < 2 * half * chance; i--)
		tail += pow(cos((i + 0.5) * step), (double)freedom - 1);
	return sqrt((double)freedom) * tan((i + 2) * step);
}

/* The trimmed mean of sorted logarithms of ratios, with Tukey and McLaughlin's interval. */
static void estimate_ratio(struct timing *out, const double *logs, size_t count, double chance)
{
	size_t trimmed = count / TRIMMED_PARTS, kept = count - 2 * trimmed;
	double sum = 0, clamped_sum = 0, squares = 0;

	for (size_t i = 0; i < count; i++) {
		double clamped = fmin(fmax(logs[i], logs[trimmed]), logs[count - 1 - trimmed]);

		if (i >= trimmed && i < count - trimmed)
			sum += logs[i];
		clamped_sum += clamped;
		squares += clamped * clamped;
	}

	double mean = sum / (double)kept;
	double spread = fmax(squares - clamped_sum * clamped_sum / (double)count, 0);
	double margin = critical_t(chance, kept - 1) * sqrt(spread / (double)(kept * (kept - 1)));

	out->ratio = exp(mean);
	out->low = exp(mean - margin);
	out->high = exp(fmin(mean + margin, log(1e12)));
}

static struct timing measure(const struct timed_pair *pairs, size_t count, enum timing_clock clock,
			     double chance)
{
	double reference[MOST_PAIRS], candidate[MOST_PAIRS], logs[MOST_PAIRS];
	struct timing timing = { .clock = clock, .pairs = (int64_t)count };

	for (size_t i = 0; i < count; i++) {
		reference[i] = milliseconds(pairs[i].reference, clock);
		candidate[i] = milliseconds(pairs[i].candidate, clock);
		logs[i] = log(candidate[i] / reference[i]);
	}
	timing.ms = median(candidate, count);
	timing.reference_ms = median(reference, count);
	qsort(logs, count, sizeof(*logs), compare_numbers);
	estimate_ratio(&timing, logs, count, chance);
	return timing;
}

enum slowdown slowdown_judge(struct timing *out, const struct timed_pair *pairs, size_t count,
			     double ratio, double confidence)
{
	/* Each look at the pairs is another chance to err. */
	double chance = (1 - confidence) / (MOST_PAIRS - FEWEST_PAIRS + 1);

	*out = measure(pairs, count, choose_clock(pairs, count), chance);
	if (fmax(out->ms, out->reference_ms) < SHORTEST_TIMED_MS)
		return SLOWDOWN_TOO_SHORT;
	if (out->low >= ratio)
		return SLOWDOWN_FOUND;
	if (out->high >= ratio)
		return SLOWDOWN_NOISY;
	/* With no CPU to spare, work that is shared out ends no sooner than work that is not. */
	if (measure(pairs, count, TIMING_UNSHARED, chance).ratio >= ratio)
		return SLOWDOWN_CROWDED;
	return SLOWDOWN_ABSENT;
}
