/* Putting what the search found into words, with the commands that mend it. */
#include "base/text.h"
#include "diagnose/internal.h"
#include "env/version.h"
#include "record/old.h"

static char *fix_command(const struct difference *one, const struct host *host)
{
	auto_free char *python = text_shell_word(json_get_text(host->description, "executable"));
	auto_free char *version = version_public(one->clean ? one->clean : "");
	auto_free char *name = text_shell_word(one->name);

	if (one->kind == DIFFERENT_FILE)
		return xformat("rename %s", name);
	if (one->kind == DIFFERENT_VARIABLE)
		return xformat("unset %s", name);
	return one->clean ? xformat("%s -m pip install '%s==%s'", python, one->name, version)
			  : xformat("%s -m pip uninstall %s", python, name);
}

static void add_cause(struct str *causes, struct str *cures, const struct difference *one)
{
	if (one->kind == DIFFERENT_FILE)
		str_add_format(causes, "your file %s, which hides the module of that name,",
			       one->name);
	else
		str_add_format(causes, "%s%s%s", one->name,
			       one->kind == DIFFERENT_VARIABLE ? "=" : " ", one->host);
	if (one->clean)
		str_add_format(cures, "%s%s", cures->len ? " with " : "", one->clean);
}

void culprits_announce(struct diagnosis *d, const struct differences *all, const int *cause_of)
{
	bool clean_works = old_record_verdict(d->clean_cell) == VERDICT_NOT_REPRODUCED;
	auto_str struct str causes = { 0 }, cures = { 0 };

	for (int cause = 1; cause <= MOST_CAUSES; cause++) {
		const char *link = causes.len ? " or " : "";

		for (size_t i = 0; i < all->count; i++) {
			if (cause_of[i] != cause)
				continue;
			auto_free char *fix = fix_command(&all->items[i], d->host);

			json_array_append_new(json_object_get(d->record, "culprits"),
					      difference_describe(&all->items[i]));
			str_add_text(&causes, link);
			add_cause(&causes, &cures, &all->items[i]);
			link = " with ";
			if (clean_works)
				json_array_append_new(json_object_get(d->record, "fix"),
						      json_text(fix));
		}
	}
	if (!clean_works)
		diagnosis_find(
			d, "culprit",
			"this failure comes with %s; without that the script fails in another way",
			causes.data);
	else if (cures.len)
		diagnosis_find(d, "culprit", "%s causes this; %s works", causes.data, cures.data);
	else
		diagnosis_find(d, "culprit", "%s causes this", causes.data);
}
