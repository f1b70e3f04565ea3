#include "verdict/timeline.h"

#include <sys/param.h>

#include "base/memory_log.h"
#include "wire/wire.h"

/* Beyond these, sums could overflow. */
#define LARGEST_NUMBER ((int64_t)100000000000000000)
#define LARGEST_MS (LARGEST_NUMBER / 1000)
/* A script that only sleeps shows nothing more about its memory. */
#define LONGEST_SLEEP_US 250000

/* In microseconds, on the clock of now_ms(). */
struct stretch {
	int64_t start, end;
};

/* The stretches in which some Python of the script's was not at its work. */
struct absences {
	struct stretch *items;
	size_t count;
};

/* Read just `count` numbers from a text, which may be NULL. */
static bool read_numbers(int64_t *out, size_t count, const char *text)
{
	auto_strv struct strv words = { 0 };

	strv_add_split(&words, text ? text : "", " ");
	for (size_t i = 0; i < words.len; i++)
		if (i >= count || !parse_integer(&out[i], words.items[i], 0, LARGEST_NUMBER))
			return false;
	return words.len == count;
}

static void list_lines(struct strv *out, const struct str *report, const char *field)
{
	if (wire_get(report, field))
		strv_add_split(out, wire_get(report, field), "\n");
}

static int compare_starts(const void *one, const void *other)
{
	const struct stretch *a = one, *b = other;

	return (a->start > b->start) - (a->start < b->start);
}

/* The lines are those of cmd/guest/python/_repro_clock.py. `away` comes out in order. */
static void read_clock(struct absences *away, struct work_time *work, const struct str *report)
{
	auto_strv struct strv lines = { 0 };
	int64_t numbers[2];

	list_lines(&lines, report, "clock");
	strv_foreach(line, &lines) {
		if (read_numbers(numbers, 2, after_prefix(*line, "away "))) {
			*APPEND(away->items, away->count) =
				(struct stretch){ numbers[0], numbers[1] };
		} else if (read_numbers(numbers, 2, after_prefix(*line, "threads "))) {
			work->waited_us = numbers[0];
			work->others_us = numbers[1];
		}
	}
	if (away->count)
		qsort(away->items, away->count, sizeof(*away->items), compare_starts);
}

/* How much of a stretch lies in none of the absences, which may overlap. */
static int64_t work_in(struct stretch rest, const struct absences *away)
{
	int64_t work = 0;

	for (size_t i = 0; i < away->count && away->items[i].start < rest.end; i++) {
		work += MAX(away->items[i].start - rest.start, 0);
		rest.start = MAX(rest.start, MAX(away->items[i].start, away->items[i].end));
	}
	return work + MAX(rest.end - rest.start, 0);
}

static void read_memory(struct memory_curve *out, const struct absences *away,
			const struct str *report)
{
	auto_strv struct strv lines = { 0 };
	struct memory_sample last = { 0 };
	int64_t worked_us = 0, slept_us = 0, numbers[4];

	list_lines(&lines, report, "memory");
	for (size_t i = 0; i < MIN(lines.len, MOST_MEMORY_SAMPLES); i++) {
		if (!read_numbers(numbers, 4, lines.items[i]) || numbers[0] <= last.time_us)
			continue;

		struct memory_sample sample = { numbers[0], numbers[1], numbers[2], numbers[3] };
		int64_t step =
			last.time_us
				? work_in((struct stretch){ last.time_us, sample.time_us }, away)
				: 0;

		if (sample.cpu_us == last.cpu_us) {
			step = MIN(step, LONGEST_SLEEP_US - slept_us);
			slept_us += step;
		} else {
			slept_us = 0;
		}
		worked_us += step;
		last = sample;
		/* A sample in the middle of an import is no point of the work. */
		if (step && work_in((struct stretch){ sample.time_us, sample.time_us + 1 }, away))
			*APPEND(out->points, out->count) =
				(struct memory_point){ worked_us / 1000, sample.resident,
						       sample.reserved };
	}
}

static int64_t microseconds_of(const struct str *report, const char *field)
{
	int64_t ms = wire_get_number(report, field, 0);

	return ms < 0 || ms > LARGEST_MS ? 0 : ms * 1000;
}

void timeline_read(struct timeline *out, const struct str *report)
{
	int64_t end = microseconds_of(report, "ended_at");
	const struct stretch run = { end - microseconds_of(report, "duration"), end };
	struct absences away = { 0 };

	read_clock(&away, &out->work, report);
	out->work.wall_us = work_in(run, &away);
	out->work.waited_us = MIN(out->work.waited_us, out->work.wall_us);
	read_memory(&out->memory, &away, report);
	free(away.items);
}

void timeline_clear(struct timeline *timeline)
{
	free(timeline->memory.points);
	*timeline = (struct timeline){ 0 };
}
