#include "bundle/pack.h"

#include "base/file.h"
#include "base/units.h"

#define MOST_CHANGES_NAMED 8
#define ATTACHMENT_LIMIT (25 * MIB) /* GitHub's */

/* Write the bundle among the scratch files, open it as a stranger would, and run it. */
static int try_bundle(struct check *out, struct packing *packing, const struct pack_spec *spec,
		      struct error *err)
{
	int cancel = spec->checker->plan->cancel;
	auto_bundle struct bundle bundle = { 0 };
	auto_str struct str archive = { 0 };
	auto_scratch char *folder = NULL;

	packing_update_manifest(packing);
	if (scratch_folder_make(&folder, err) < 0)
		return -1;

	auto_free char *path = path_join(folder, "check.tar");

	if (packing_write(&archive, packing, path, err) < 0 ||
	    file_replace(path, archive.data, archive.len, 0600, err) < 0 ||
	    bundle_open(&bundle, path, NULL, &(struct strv){ 0 }, cancel, err) < 0)
		return error_wrap(err, "cannot check the bundle");
	str_clear(&archive);
	check_bundle(out, &bundle, spec->record, spec->checker);
	return pause_for(0, cancel, err);
}

/* The first few changes, in one line. */
static char *name_changes(const struct remarks *changes)
{
	struct remarks first = *changes;
	auto_strv struct strv phrases = { 0 };

	if (first.count > MOST_CHANGES_NAMED)
		first.count = MOST_CHANGES_NAMED;
	remarks_describe(&phrases, &first, messages_language());
	if (changes->count > first.count)
		strv_add_format(&phrases, _("and %zu more"), changes->count - first.count);
	return strv_join(&phrases, ", ");
}

static int refuse(const struct check *check, const struct packing *packing, const struct cell *cell,
		  struct error *err)
{
	const struct recorded_sandbox *sandbox = cell->sandbox;
	auto_free char *changes = name_changes(&packing->changes);

	if (check->result == CHECK_IMPOSSIBLE) {
		error_fill(
			err, ERROR_OTHER,
			"nothing was written: the bundle differs from the run (%s), and cannot be checked: %s",
			changes, check->why.message);
		return error_advise(err, "mend that, or pack it as unchecked with --no-check");
	}
	error_fill(
		err, ERROR_OTHER,
		"nothing was written: the bundle differs from the run (%s), and gives another result: %s",
		changes, check->why.message);
	if (sandbox && (sandbox->network || sandbox->workspace.mounts.len))
		return error_advise(
			err,
			"give the run's --network or --mount again, for the check; "
			"if a value, a variable or a file is needed and is not private, name it with --keep; "
			"otherwise run the script again without it");
	return error_advise(
		err,
		"if a value, a variable or a file is needed and is not private, name it with --keep; "
		"otherwise run the script again without it");
}

/* See that the bundle gives the recorded result. It may gain spare files and stand-ins for that. */
static int confirm(struct packing *packing, const struct pack_spec *spec, struct error *err)
{
	struct progress *progress = spec->checker->plan->progress;
	CLEANUP(check_clear) struct check check = { 0 };
	auto_free char *changes = name_changes(&packing->changes);

	progress_notice(progress, _("running the bundle, since it differs from the run: %s"),
			changes);
	if (try_bundle(&check, packing, spec, err) < 0)
		return -1;
	if (check.result == CHECK_DIFFERS && packing->spares.count) {
		progress_notice(
			progress,
			_("running it again with the files that had secrets, without those"));
		packing_take_spares(packing);
		if (try_bundle(&check, packing, spec, err) < 0)
			return -1;
	}
	if (check.result != CHECK_SAME)
		return refuse(&check, packing, record_shown_cell(spec->record), err);
	if (check.needs_stand_ins)
		cell_add_stand_ins(&packing->manifest->run);
	packing->was_checked = true;
	return 0;
}

/* Take what is private out of the gathered files, and make the manifest of the public record. */
static int make_public(struct packing *packing, const struct pack_spec *spec, struct error *err)
{
	const struct cell *cell = record_shown_cell(spec->record);
	const struct recorded_case *bug = record_case_of(spec->record, cell);
	const char *script = bug->script.data ? bug->path : NULL;
	auto_public_record struct public_record public = { 0 };
	auto_scrubber struct scrubber scrubber = { 0 };
	struct recorded_environment environment = { 0 };

	scrubber_init(&scrubber, spec->kept);
	record_teach(&scrubber, spec->record);
	packing_screen(packing, &scrubber, script != NULL);
	if (script && !(packing->files.count && streq(packing->files.items[0].path, script))) {
		error_fill(err, ERROR_OTHER,
			   "'%s' holds something private that cannot be replaced in it", script);
		return error_advise(err, "if it may be public, name it with --keep");
	}
	/* The failure is read as the script is, since a replay must match the one to the other. */
	record_scrub(&public, spec->record, &scrubber, TEXT_FILE);
	value_scrub(&environment, &recorded_environment_type, &cell->environment, &scrubber,
		    TEXT_DATA);
	check_find_changes(&packing->changes, spec->record, &public);
	packing->manifest = manifest_of_record(&public, &environment);
	value_clear(&recorded_environment_type, &environment);
	return 0;
}

/* These notes are for the packer alone, so they come after the manifest is written. */
static void note_limits(struct packing *packing, size_t archive_size)
{
	strv_foreach(option, &packing->manifest->lacks)
		remarks_add(&packing->notes, NOTE_OPTION_LACKING, *option);
	if (packing->manifest->run.environment.local_only)
		remarks_add(&packing->notes, NOTE_LOCAL_IMAGE, NULL);
	if (archive_size > ATTACHMENT_LIMIT)
		remarks_add(&packing->notes, NOTE_ATTACHMENT_LIMIT,
			    size_text(ATTACHMENT_LIMIT).text);
}

int bundle_pack(struct packing *out, const struct pack_spec *spec, struct error *err)
{
	/* An inconclusive run has no result that a check could confirm. */
	bool can_check =
		spec->checker && record_shown_cell(spec->record)->verdict != VERDICT_INCONCLUSIVE;
	auto_str struct str archive = { 0 };

	if (packing_gather(out, spec->record, spec->kept, spec->output, err) < 0 ||
	    make_public(out, spec, err) < 0)
		return -1;
	if (out->changes.count && can_check && confirm(out, spec, err) < 0)
		return -1;
	if (out->changes.count && !can_check) {
		out->manifest->unchecked = true;
		remarks_add(&out->notes, NOTE_UNCHECKED, NULL);
	}
	packing_update_manifest(out);
	if (packing_write(&archive, out, spec->output, err) < 0)
		return -1;
	note_limits(out, archive.len);
	return file_write_output(spec->output, archive.data, archive.len, 0666, err);
}
