#include "reduce/search.h"

#include <sys/param.h>

/* A chunk that holds every edit, before their number is known. */
#define ALL_EDITS INT32_MAX

static void edits_clear(struct edits *edits)
{
	candidates_clear(&edits->candidates);
}

/* Try each chunk of edits once. Returns 1 if any was taken, and sets how many edits are left. */
static int try_chunks(int64_t *edit_count, struct reduction *search, struct edits_request request,
		      struct error *err)
{
	bool changed = false, has_more = true;

	while (has_more) {
		CLEANUP(edits_clear) struct edits edits = { 0 };
		const struct candidates *candidates = &edits.candidates;
		size_t passed = 0;

		request.candidate = search->current;
		if (search->edit(&edits, search->context, &request, err) < 0)
			return -1;
		if (candidates->count &&
		    search->test(&passed, search->context, candidates, err) < 0)
			return -1;
		request.starts_pass = false;
		*edit_count = edits.edit_count;
		if (passed < candidates->count) {
			/* The later edits have moved up to where the taken ones were. */
			candidate_assign(&search->current, candidates->items[passed]);
			request.first_edit = search->current->first_edit;
			has_more = !request.pass->is_once;
			changed = true;
		} else {
			request.first_edit = MAX(edits.next_edit, request.first_edit + 1);
			has_more = request.first_edit < edits.edit_count;
		}
	}
	return changed;
}

int reduce_by(struct reduction *search, const struct pass *pass, struct error *err)
{
	struct edits_request request = { .pass = pass,
					 .starts_pass = true,
					 .chunk = pass->is_chunked ? ALL_EDITS : 1,
					 .wanted = search->width };
	bool changed = false;

	for (;;) {
		int64_t edit_count = 0;
		int result = try_chunks(&edit_count, search, request, err);

		if (result < 0)
			return -1;
		changed |= result;

		int64_t largest_chunk = MIN(request.chunk, edit_count);

		if (largest_chunk <= 1)
			return changed;
		request.chunk = (largest_chunk + 1) / 2;
		request.starts_pass = false;
	}
}

int reduce(struct reduction *search, struct error *err)
{
	const struct passes *passes = &search->passes;
	bool changed = false;
	size_t next = 0;

	while (next < passes->count) {
		const struct pass *pass = &passes->items[next++];
		bool ends_tier = next == passes->count || passes->items[next].tier != pass->tier;
		int result = reduce_by(search, pass, err);

		if (result < 0)
			return -1;
		changed |= result;
		/* After a tier that changed anything, the cheaper ones may have work again. */
		if (changed && ends_tier) {
			next = 0;
			changed = false;
		}
	}
	return 0;
}
