#include "verdict/nan_trail.h"

#include "base/pattern.h"

const char *nan_kind_name(enum nan_kind kind)
{
	static const char *const names[] = { "computed", "compiled", "data", "unseen" };

	return names[kind];
}

const char *nan_phase_name(enum nan_phase phase)
{
	return phase == NAN_BACKWARD ? "backward" : "forward";
}

static void place_clear(struct nan_place *place)
{
	free(place->file);
	free(place->operation);
	*place = (struct nan_place){ 0 };
}

/* A subject reads "computed forward 18 log". Any other leaves `place` empty. */
static void read_place(struct nan_place *place, enum nan_kind *kind, const struct fact *fact)
{
	static struct pattern form = {
		.source = "^(\\w+) (forward|backward) (\\d{1,15}) (\\S{1,200})$"
	};
	auto_strv struct strv words = { 0 };

	place_clear(place);
	if (!pattern_capture(&words, &form, fact->subject))
		return;
	*kind = NAN_COMPUTED;
	while (*kind != NAN_UNSEEN && !streq(words.items[1], nan_kind_name(*kind)))
		(*kind)++;
	*place = (struct nan_place){
		.file = xstrdup(fact->file),
		.line = fact->line,
		.operation = xstrdup(words.items[4]),
		.occurrence = strtoll(words.items[3], NULL, 10),
		.phase = streq(words.items[2], "backward") ? NAN_BACKWARD : NAN_FORWARD,
	};
}

struct nan_trail *nan_trail_read(const struct facts *facts)
{
	struct nan_trail *trail = xcalloc(1, sizeof(*trail));

	facts_foreach(fact, facts) {
		if (fact->kind == FACT_NAN_ORIGIN) {
			read_place(&trail->origin, &trail->kind, fact);
			place_clear(&trail->became);
		} else if (fact->kind == FACT_NAN_BECAME) {
			read_place(&trail->became, &trail->kind, fact);
		}
	}
	if (trail->origin.file)
		return trail;
	nan_trail_free(trail);
	return NULL;
}

void nan_trail_free(struct nan_trail *trail)
{
	if (!trail)
		return;
	place_clear(&trail->origin);
	place_clear(&trail->became);
	free(trail);
}
