#include "unit.h"

#include "reduce/lines.h"
#include "verdict/fingerprint.h"

static bool are_alike(const char *one, const char *other)
{
	auto_free char *a = summary_without_sizes(one), *b = summary_without_sizes(other);

	return streq(a, b);
}

TEST(only_the_sizes_in_a_message_may_change)
{
	assert_true(are_alike("shapes (40,3) and (5,) differ", "shapes (2,) and (1,1) differ"));
	assert_true(are_alike("cannot multiply 64x128 and 3x2", "cannot multiply 1x2 and 1x1"));
	assert_true(are_alike("index 17 of size 12", "index 1 of size 1"));
	assert_false(are_alike("index 17 of size 12", "index 1 of size 0"));
	assert_false(are_alike("index 17", "index -1"));
	assert_false(are_alike("got float32", "got float16"));
	assert_false(are_alike("SigmoidBackward0 at version 2", "SigmoidBackward0 at version 1"));
	assert_false(are_alike("CUDA error 700", "CUDA error 2"));
	assert_false(are_alike("tolerance 0.5", "tolerance 0.25"));
}

static struct fingerprint with_marks(const char *marks)
{
	return fingerprint_of(&(struct observation){ .marks = (char *)marks },
			      &(struct judgement){ .verdict = VERDICT_REPRODUCED });
}

static bool may_follow(const char *target, const char *candidate)
{
	const struct fingerprint a = with_marks(target), b = with_marks(candidate);

	return has_same_cause(&a, &b);
}

TEST(a_candidate_must_fail_at_the_mark_on_values_no_more_degenerate)
{
	assert_true(may_follow("fails in negative\n", "fails out zeros\nfails in\n"));
	assert_false(may_follow("fails in\n", ""));
	assert_false(may_follow("fails in\n", "fails out\n"));
	assert_false(may_follow("fails in zero\n", "fails in zeros\n"));
	assert_false(may_follow("fails in nan\n", "fails in\n"));
	assert_false(may_follow("fails in nan\nspoils in\n", "fails in nan\n"));
}

static int edit(struct edits *out, void *context, const struct edits_request *request,
		struct error *err)
{
	(void)context;
	(void)err;
	lines_edit(out, request);
	return 0;
}

static int count_of(const char *text, char wanted)
{
	int count = 0;

	for (; *text; text++)
		count += *text == wanted;
	return count;
}

/* The bug needs every "X", and no candidate may lose its balance. */
static int test(size_t *first, void *needed, const struct candidates *candidates, struct error *err)
{
	(void)err;
	for (*first = 0; *first < candidates->count; ++*first) {
		const char *text = candidates->items[*first]->text;

		assert_int_equal(count_of(text, '{'), count_of(text, '}'));
		if (count_of(text, 'X') == *(int *)needed)
			break;
	}
	return 0;
}

TEST(lines_come_down_to_those_that_are_needed_at_any_width)
{
	unsigned short dice[3] = { 5 };

	for (int round = 0; round < 60; round++) {
		auto_str struct str text = { 0 }, wanted = { 0 };
		int depth = 0, needed = 0;

		for (int line = 0; line < 80 || depth; line++) {
			long roll = line < 80 ? nrand48(dice) % 20 : 0;
			bool closes = roll < 4 && depth, opens = roll >= 4 && roll < 8;

			depth += opens - closes;
			needed += roll == 8;
			str_add_format(&text,
				       closes	   ? "}\n"
				       : opens	   ? "f%d() {\n"
				       : roll == 8 ? "X%d;\n"
						   : "a%d;\n",
				       line);
			if (roll == 8)
				str_add_format(&wanted, "X%d;\n", line);
		}

		struct reduction search = { .current = lines_candidate(text.data),
					    .passes = lines_passes(),
					    .width = 1 + round % 5,
					    .context = &needed,
					    .edit = edit,
					    .test = test };

		assert_int_equal(reduce(&search, &(struct error){ 0 }), 0);
		assert_string_equal(search.current->text, str_text(&wanted));
		candidate_release(&search.current);
	}
}

static int check_start(struct edits *out, void *context, const struct edits_request *request,
		       struct error *err)
{
	int *requests = context;

	assert_int_equal(request->starts_pass, ++*requests == 1);
	return edit(out, NULL, request, err);
}

static int needs_x(size_t *first, void *context, const struct candidates *candidates,
		   struct error *err)
{
	(void)context;
	return test(first, &(int){ 1 }, candidates, err);
}

TEST(only_the_first_request_starts_a_pass)
{
	int requests = 0;
	struct reduction search = { .current = lines_candidate("a;\nb;\nX;\nc;\n"),
				    .width = 1,
				    .context = &requests,
				    .edit = check_start,
				    .test = needs_x };

	assert_int_equal(reduce_by(&search, &lines_passes().items[0], &(struct error){ 0 }), 1);
	assert_string_equal(search.current->text, "X;\n");
	assert_true(requests > 1);
	candidate_release(&search.current);
}
