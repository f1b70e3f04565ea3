#include "bundle/remark.h"

/* A remark's subject takes the place of the %s. */
static const char *const phrases[] = {
	[CHANGE_FILE_REWRITTEN] = N_("%s was changed"),
	[CHANGE_FILE_LEFT_OUT] = N_("%s was left out"),
	[CHANGE_FILE_NEWER] = N_("%s is newer than the run"),
	[CHANGE_VALUE_WITHHELD] = N_("the value of %s was withheld"),
	[CHANGE_VALUE_REWRITTEN] = N_("the value of %s was changed"),
	[CHANGE_FOLDER_GONE] = N_("its folder is gone"),
	[CHANGE_FOLDER_ENTRIES] = N_("files were added to its folder or removed"),
	[CHANGE_ARGUMENTS] = N_("the arguments were changed"),
	[CHANGE_EXPECTATION] = N_("the expectation was changed"),
	[CHANGE_FAILURE] = N_("the failure's words were changed"),
	[NOTE_FILE_MODIFIED] = N_("%s has changed since the run"),
	[NOTE_SECRET_REPLACED] = N_("what looked like a secret was replaced in %s"),
	[NOTE_USER_REPLACED] = N_("a home folder or a user's name was replaced in %s"),
	[NOTE_OPTION_LACKING] =
		N_("this is not in the bundle, so whoever replays must give it: %s"),
	[NOTE_ATTACHMENT_LIMIT] = N_("GitHub takes attachments of up to %s"),
	[NOTE_FOLDER_GONE] = N_("the run's folder is gone, so this has only the script"),
	[NOTE_LOCAL_IMAGE] =
		N_("the image came from no registry, so others need a copy of it, or --image"),
	[NOTE_UNCHECKED] = N_(
		"it differs from the recorded run and was not checked, so it may give another result"),
};

void remarks_add(struct remarks *remarks, enum remark_kind kind, const char *subject)
{
	*APPEND(remarks->items, remarks->count) =
		(struct remark){ .kind = kind, .subject = xstrdup(subject ? subject : "") };
}

/* The remark's index; the list's count if it is not there. */
static size_t find(const struct remarks *remarks, enum remark_kind kind, const char *subject)
{
	for (size_t i = 0; i < remarks->count; i++)
		if (remarks->items[i].kind == kind && streq(remarks->items[i].subject, subject))
			return i;
	return remarks->count;
}

bool remarks_have(const struct remarks *remarks, enum remark_kind kind, const char *subject)
{
	return find(remarks, kind, subject) < remarks->count;
}

void remarks_remove(struct remarks *remarks, enum remark_kind kind, const char *subject)
{
	size_t index = find(remarks, kind, subject);

	if (index == remarks->count)
		return;
	free(remarks->items[index].subject);
	remarks->count--;
	memmove(&remarks->items[index], &remarks->items[index + 1],
		(remarks->count - index) * sizeof(*remarks->items));
}

void remarks_describe(struct strv *out, const struct remarks *remarks, enum language language)
{
	for (size_t i = 0; i < remarks->count; i++) {
		const struct remark *remark = &remarks->items[i];
		const char *phrase = translate_to(language, phrases[remark->kind]);
		const char *slot = strstr(phrase, "%s");

		if (slot)
			strv_add_format(out, "%.*s%s%s", (int)(slot - phrase), phrase,
					remark->subject, slot + strlen("%s"));
		else
			strv_add(out, phrase);
	}
}

void remarks_clear(struct remarks *remarks)
{
	for (size_t i = 0; i < remarks->count; i++)
		free(remarks->items[i].subject);
	free(remarks->items);
	*remarks = (struct remarks){ 0 };
}
