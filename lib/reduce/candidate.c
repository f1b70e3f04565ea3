#include "reduce/candidate.h"

struct candidate *candidate_new(const char *program, const char *text)
{
	struct candidate *candidate = xcalloc(1, sizeof(*candidate));

	candidate->program = xstrdup(program);
	candidate->text = xstrdup(text);
	candidate->references = 1;
	return candidate;
}

void candidate_assign(struct candidate **slot, struct candidate *candidate)
{
	if (candidate)
		candidate->references++;
	candidate_release(slot);
	*slot = candidate;
}

void candidate_release(struct candidate **slot)
{
	struct candidate *candidate = TAKE(*slot);

	if (!candidate || --candidate->references > 0)
		return;
	free(candidate->program);
	free(candidate->text);
	free(candidate->imports);
	free(candidate->number_cure);
	free(candidate);
}

void candidates_add(struct candidates *list, struct candidate *candidate)
{
	*APPEND(list->items, list->count) = candidate;
}

void candidates_clear(struct candidates *list)
{
	for (size_t i = 0; i < list->count; i++)
		candidate_release(&list->items[i]);
	free(list->items);
	*list = (struct candidates){ 0 };
}
