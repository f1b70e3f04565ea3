#include "reduce/search.h"

#include <sys/param.h>

/* Once through the edits. Returns 1 if any was taken, and sets how many there are now. */
static int sweep(int64_t *count, struct reduction *r, const json_t *pass, int64_t chunk,
		 struct error *err)
{
	struct edits_request request = { .pass = pass, .chunk = chunk, .wanted = r->width };
	bool changed = false, has_more = true;

	while (has_more) {
		auto_json json_t *answer = NULL;
		size_t first = 0;

		request.candidate = r->current;
		if (r->edits(&answer, r->context, &request, err) < 0)
			return -1;

		const json_t *candidates = json_object_get(answer, "candidates");
		if (json_array_size(candidates) && r->test(&first, r->context, candidates, err) < 0)
			return -1;

		json_t *taken = json_array_get(candidates, first);
		*count = json_get_integer(answer, "count");
		request.at = taken ? json_get_integer(taken, "at")
				   : MAX(json_get_integer(answer, "next"), request.at + 1);
		has_more =
			taken ? !json_is_true(json_object_get(pass, "once")) : request.at < *count;
		if (taken) {
			json_assign(&r->current, taken);
			changed = true;
		}
	}
	return changed;
}

int reduce_by(struct reduction *r, const json_t *pass, struct error *err)
{
	int64_t count = 0, chunk = json_is_true(json_object_get(pass, "chunked")) ? INT32_MAX : 1;
	bool changed = false;

	for (;; chunk = (MIN(chunk, count) + 1) / 2) {
		int result = sweep(&count, r, pass, chunk, err);

		if (result < 0)
			return -1;
		changed |= result;
		if (MIN(chunk, count) <= 1)
			return changed;
	}
}

int reduce(struct reduction *r, struct error *err)
{
	size_t count = json_array_size(r->passes), at = 0;
	bool changed = false;

	/* After a tier that changed anything, the cheaper ones may have work again. */
	while (at < count) {
		const json_t *pass = json_array_get(r->passes, at++);
		int result = reduce_by(r, pass, err);

		if (result < 0)
			return -1;
		changed |= result;
		if (changed &&
		    (at == count || json_get_integer(json_array_get(r->passes, at), "tier") !=
					    json_get_integer(pass, "tier"))) {
			at = 0;
			changed = false;
		}
	}
	return 0;
}
