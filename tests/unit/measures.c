/* Leaks, slowdowns and printed values, on made-up curves, times and outputs. */
#include <math.h>

#include "survey/printed.h"
#include "unit.h"
#include "verdict/growth.h"
#include "verdict/slowdown.h"
#include "wire/wire.h"

#define POINTS 600

/* From 0 to 1, and the same in each run of the tests. */
static double chance(void)
{
	static unsigned short state[3] = { 1, 2, 3 };

	return erand48(state);
}

/* The MiB of workers that come and go, at one moment. */
static double held_by_workers(void)
{
	static unsigned short state[3] = { 4, 5, 6 };
	double share = erand48(state);

	return 9 * (share < 0.7) + 7 * (share < 0.1);
}

/* A curve gives MiB above 300, at each share of a run of six seconds. */
static enum growth_shape shape_from_points(double (*curve)(double), int64_t count)
{
	struct memory_point points[POINTS];

	for (int64_t i = 0; i < count; i++) {
		int64_t bytes = (int64_t)((300 + curve((double)i / (double)count)) * MIB);

		points[i] = (struct memory_point){ i * 6000 / count, bytes, bytes };
	}
	return growth_of(&(struct memory_curve){ points, (size_t)count }).shape;
}

static const char *shape_of(double (*curve)(double))
{
	return growth_shape_name(shape_from_points(curve, POINTS));
}

#define CURVE(name, formula)         \
	static double name(double t) \
	{                            \
		return (formula);    \
	}

/* clang-format off */
CURVE(line, 20 * t)
CURVE(slowing_loop, 100 * sqrt(t))
CURVE(stairs, 10 * floor(t * 13))
CURVE(line_under_temporaries, 40 * t + 200 * (chance() < 0.5))
CURVE(line_then_freed, t < 0.8 ? 100 * t : 400 * (1 - t))
CURVE(filled_early, 200 * fmin(t, 0.6))
CURVE(filled_early_under_temporaries, 200 * fmin(t, 0.65) + 8 * (chance() < 0.5))
CURVE(saturating, 200 * (1 - exp(-t * 10)))
CURVE(saw, 100 * fmod(t * 7, 1))
CURVE(one_step, 30 * (t > 0.8))
CURVE(filled_late, 200 * fmin(t, 0.82))
CURVE(saturating_late, 200 * (1 - exp(-t * 4)))
CURVE(two_teeth, 100 * fmod(t * 2, 1))
CURVE(late_start, 100 * fmax(t - 0.7, 0))
CURVE(trickle, 2 * t)
CURVE(workers, t / 100 + held_by_workers())
CURVE(small_line_under_workers, 10 * t + held_by_workers())
/* clang-format on */

TEST(a_leak_is_told_from_caches_steps_and_temporaries)
{
	assert_string_equal(shape_of(line), "steady");
	assert_string_equal(shape_of(slowing_loop), "steady");
	assert_string_equal(shape_of(stairs), "steady");
	assert_string_equal(shape_of(line_under_temporaries), "steady");
	assert_string_equal(shape_of(line_then_freed), "steady");
	assert_string_equal(shape_of(filled_early), "level");
	assert_string_equal(shape_of(filled_early_under_temporaries), "level");
	assert_string_equal(shape_of(saturating), "level");
	assert_string_equal(shape_of(saw), "level");
	assert_string_equal(shape_of(one_step), "level");
}

TEST(a_curve_that_could_be_either_is_not_guessed_at)
{
	assert_string_equal(shape_of(filled_late), "uneven");
	assert_string_equal(shape_of(saturating_late), "uneven");
	assert_string_equal(shape_of(two_teeth), "uneven");
	assert_string_equal(shape_of(late_start), "uneven");
	assert_string_equal(shape_of(trickle), "slight");
}

TEST(a_small_leak_is_not_called_level_when_few_points_are_low)
{
	int missed = 0, cleared = 0;

	for (int i = 0; i < 200; i++) {
		missed += shape_from_points(small_line_under_workers, 90) == GROWTH_LEVEL;
		cleared += shape_from_points(workers, 90) == GROWTH_LEVEL;
	}
	assert_int_equal(missed, 0);
	assert_true(cleared >= 160);
}

TEST(imports_that_overlap_are_left_out_once)
{
	CLEANUP(timeline_clear) struct timeline timeline = { 0 };
	auto_str struct str report = { 0 };

	wire_put_number(&report, "ended_at", 11);
	wire_put_number(&report, "duration", 10);
	wire_put(
		&report, "clock",
		"away 0 2000\naway 5000 8000\naway 4000 6000\naway x\naway 10000 99999\nthreads 7 9\n");
	wire_put(&report, "memory",
		 "1500 1 1 1\n3000 2 2 2\n7000 3 3 3\n9000 4 4 4\n10500 5 5 5\n");
	timeline_read(&timeline, &report);
	assert_int_equal(timeline.work.wall_us, 4000);
	assert_int_equal(timeline.work.waited_us, 7);
	assert_int_equal(timeline.memory.count, 2);
	assert_int_equal(timeline.memory.points[1].ms, 3);
	assert_int_equal(timeline.memory.points[1].resident, 4);
}

/* Up to `noise` times as long, with a burst now and then. */
static struct work_time disturbed(struct work_time work, double noise)
{
	work.wall_us = (int64_t)((double)work.wall_us * pow(noise, chance()));
	if (noise > 1 && chance() < 0.03)
		work.wall_us *= 3;
	return work;
}

/* Add pairs as a bisection does. */
static enum slowdown race(struct work_time reference, struct work_time candidate, double noise)
{
	struct timed_pair pairs[MOST_PAIRS];
	enum slowdown result = SLOWDOWN_NOISY;
	struct timing timing;

	for (size_t count = 1; count <= MOST_PAIRS && result >= SLOWDOWN_NOISY; count++) {
		pairs[count - 1] = (struct timed_pair){ disturbed(reference, noise),
							disturbed(candidate, noise) };
		if (count >= FEWEST_PAIRS)
			result = slowdown_judge(&timing, pairs, count, 1.5, 0.95);
	}
	return result;
}

static struct work_time taking(int64_t ms, int64_t waited_ms, int64_t others_ms)
{
	return (struct work_time){ ms * 1000, waited_ms * 1000, others_ms * 1000 };
}

TEST(noise_is_no_slowdown_and_hides_no_doubling)
{
	int absent = 0, found = 0, undecided = 0;

	for (int i = 0; i < 40; i++) {
		absent += race(taking(500, 0, 0), taking(500, 0, 0), 1.6) == SLOWDOWN_ABSENT;
		found += race(taking(500, 0, 0), taking(1000, 0, 0), 1.6) == SLOWDOWN_FOUND;
		undecided += race(taking(500, 0, 0), taking(750, 0, 0), 1.6) == SLOWDOWN_NOISY;
	}
	assert_int_equal(absent, 40);
	assert_int_equal(found, 40);
	assert_true(undecided >= 36);
}

TEST(waits_for_a_cpu_count_only_if_the_script_has_threads_of_its_own)
{
	/* Another program took the CPU. */
	assert_int_equal(race(taking(500, 0, 0), taking(2000, 1500, 0), 1), SLOWDOWN_ABSENT);
	/* Its own threads did. */
	assert_int_equal(race(taking(500, 0, 500), taking(2000, 1500, 3000), 1), SLOWDOWN_FOUND);
	/* Two threads became one, with a CPU to spare and with none. */
	assert_int_equal(race(taking(500, 0, 500), taking(1000, 0, 0), 1), SLOWDOWN_FOUND);
	assert_int_equal(race(taking(1000, 500, 500), taking(1000, 0, 0), 1), SLOWDOWN_CROWDED);
	assert_int_equal(race(taking(2, 0, 0), taking(9, 0, 0), 1), SLOWDOWN_TOO_SHORT);
}

TEST(the_bounds_of_a_ratio_are_students)
{
	struct timed_pair pairs[5];
	struct timing timing;

	/* Logarithms of -0.2 to 0.2, with an error of 0.0707. A table gives t(4, 0.001) as 7.173.
	 */
	for (int i = 0; i < 5; i++)
		pairs[i] = (struct timed_pair){ { 1000000, 0, 0 },
						{ llround(1e6 * exp((i - 2) / 10.0)), 0, 0 } };
	slowdown_judge(&timing, pairs, 5, 1.5, 0.973);
	assert_true(fabs(log(timing.high) - 7.173 * 0.07071) < 0.004);
}

static char *values_in(const char *output)
{
	auto_printouts struct printouts printouts = { 0 };
	auto_str struct str text = { 0 };
	struct str listed = { 0 };

	str_add_text(&text, output);
	printouts_read(&printouts, &text, strstr(output, "left out"));
	for (size_t i = 0; i < printouts.count; i++) {
		auto_free char *values = strv_join(&printouts.items[i].values, " ");

		if (*values)
			str_add_format(&listed, "<%s: %s>", printouts.items[i].key, values);
	}
	return str_take(&listed);
}

TEST(values_are_read_without_their_wrapping)
{
	assert_text(values_in("np.float32(1.5) np.True_\narray([1., -2.e-3], dtype=float32)"),
		    "< 1: 1.5 True>< 2: 1. -2.e-3>");
	assert_text(
		values_in(
			"loss Tensor(shape=[1], dtype=float32, place=Place(gpu:0), stop_gradient=False,\n"
			"       [1.40901])\nloss tensor(nan, device='cuda:0', grad_fn=<Add0>)"),
		"<loss 1: 1.40901><loss 2: nan>");
	assert_text(values_in("conv2d_1 paddle.float64 (1+2j) step 3/10, cost 0.25."),
		    "<conv 1: float64 1 +2 3 10 0.25>");
	assert_text(values_in("a 1\nb 2\n[... 9 bytes left out ...]\nc 3"), "<a 1: 1>");
}

TEST(times_addresses_and_versions_are_no_values)
{
	assert_text(
		values_in(
			"2024-01-02 10:11:12,345 numpy 1.26.4 2.6.0+cu124 version: 3.0\n"
			"3.11.2 (main, Apr 28 2025, 14:11:48) [GCC 12.2.0]\n"
			"sys.version_info(major=3, minor=9) <A at 0x7f01> 140737488346112\n"
			"took 1.5, 12 ms, 0.3s, batch_cost: 0.01, 88.2 it/s, 512 MB /tmp/x-12/1.py"),
		"");
}

TEST(values_agree_as_far_as_both_were_printed)
{
	const char *const same[][2] = { { "1.", "1" },		 { "0.1", "0.10000000149011612" },
					{ "1.4090", "1.40903" }, { "1.2346e+05", "123456.7" },
					{ "-0.0", "0" },	 { "nan", "-NaN" } };
	const char *const unlike[][2] = { { "1.409", "1.416" },
					  { "0.5", "0.54" },
					  { "0.1234", "0.1235" },
					  { "inf", "1e308" },
					  { "nan", "0" },
					  { "True", "False" },
					  { "9007199254740993", "9007199254740992" } };

	for (size_t i = 0; i < COUNT(same); i++)
		assert_true(printed_values_agree(same[i][0], same[i][1]));
	for (size_t i = 0; i < COUNT(unlike); i++)
		assert_false(printed_values_agree(unlike[i][0], unlike[i][1]));
}
