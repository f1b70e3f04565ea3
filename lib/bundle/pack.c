#include "bundle/packing.h"

#include <archive.h>
#include <archive_entry.h>

#include "base/file.h"
#include "base/units.h"

#define MOST_CHANGES_NAMED 8
#define ATTACHMENT_LIMIT (25 * MIB) /* GitHub's */

struct utf8_scope utf8_scope_enter(void)
{
	locale_t ours = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);

	return (struct utf8_scope){ ours, uselocale(ours) };
}

void utf8_scope_leave(struct utf8_scope *scope)
{
	uselocale(scope->before);
	if (scope->ours)
		freelocale(scope->ours);
}

static la_ssize_t keep(struct archive *unused, void *out, const void *bytes, size_t len)
{
	(void)unused;
	str_add(out, bytes, len);
	return (la_ssize_t)len;
}

static bool add_entry(struct archive *writer, const char *path, const char *bytes, size_t len,
		      bool executable)
{
	struct archive_entry *entry = must(archive_entry_new());

	archive_entry_copy_pathname(entry, path);
	archive_entry_set_mode(entry, AE_IFREG | (executable ? 0755 : 0644));
	archive_entry_set_size(entry, (la_int64_t)len);

	bool fine = archive_write_header(writer, entry) == ARCHIVE_OK &&
		    (!len || archive_write_data(writer, bytes, len) == (la_ssize_t)len);

	archive_entry_free(entry);
	return fine;
}

static int make_archive(struct str *out, const struct packing *packing, const char *manifest,
			const char *name, bool compress, struct error *err)
{
	CLEANUP(utf8_scope_leave)
	__attribute__((unused)) struct utf8_scope scope = utf8_scope_enter();
	struct archive *writer = must(archive_write_new());
	const char *suffix = strrchr(name, '.');

	if (suffix && strcasecmp(suffix, ".zip") == 0) {
		archive_write_set_format_zip(writer);
		archive_write_set_options(writer,
					  compress ? "compression=deflate" : "compression=store");
	} else {
		archive_write_set_format_pax_restricted(writer);
		if (compress && !ends_with(name, ".tar")) {
			archive_write_add_filter_gzip(writer);
			archive_write_set_options(writer, "gzip:!timestamp");
		}
	}
	archive_write_set_bytes_in_last_block(writer, 1);

	bool fine = archive_write_open(writer, out, NULL, keep, NULL) == ARCHIVE_OK &&
		    add_entry(writer, BUNDLE_MANIFEST, manifest, strlen(manifest), false);

	for (const struct packed *file = packing->files.items;
	     fine && file < packing->files.items + packing->files.count; file++) {
		auto_free char *path = path_join(BUNDLE_FILES, file->path);

		fine = add_entry(writer, path, file->content.data, file->content.len,
				 file->executable);
	}

	int result = fine && archive_write_close(writer) == ARCHIVE_OK
			     ? 0
			     : error_set(err, "cannot make the archive: %s",
					 archive_error_string(writer));

	archive_write_free(writer);
	return result;
}

static void note_limits(struct strv *notes, const json_t *cell, size_t size)
{
	auto_strv struct strv lacking = { 0 };

	old_record_cell_list_unrecorded(&lacking, cell);
	strv_foreach(option, &lacking)
		strv_add_owned(
			notes,
			xformat("this is not in the bundle, so whoever replays must give it: %s",
				*option));
	if (json_is_true(json_object_get(json_object_get(cell, "environment"), "local_only")))
		strv_add(
			notes,
			"the image came from no registry, so others need a copy of it, or --image");
	if (size > ATTACHMENT_LIMIT)
		strv_add_owned(notes, xformat("GitHub takes attachments of up to %s",
					      size_text(ATTACHMENT_LIMIT).text));
}

static char *manifest_text(const json_t *manifest)
{
	auto_free char *dumped = must(json_dumps(manifest, JSON_INDENT(2) | JSON_SORT_KEYS));

	return xformat("%s\n", dumped);
}

/* `cell` is the public one. */
static int write_bundle(struct packing *packing, const json_t *manifest, const json_t *cell,
			const char *output, struct error *err)
{
	auto_free char *text = manifest_text(manifest);
	auto_str struct str archive = { 0 };
	int64_t total = packing->bytes + (int64_t)strlen(text);

	if (strlen(text) > BUNDLE_LARGEST_MANIFEST)
		return error_set(
			err,
			"the run's output is too long for a bundle; run it again with a smaller --keep-output");
	if (make_archive(&archive, packing, text, output, true, err) < 0)
		return -1;
	/* Nobody would open it if it looked like a bomb. */
	if (total > BUNDLE_FREE_BYTES && total / (int64_t)archive.len >= BUNDLE_MOST_RATIO) {
		str_truncate(&archive, 0);
		if (make_archive(&archive, packing, text, output, false, err) < 0)
			return -1;
	}
	note_limits(&packing->notes, cell, archive.len);
	return file_write_output(output, archive.data, archive.len, 0666, err);
}

/* Write the bundle among the scratch files, open it as a stranger would, and run it. */
static int try_bundle(struct check *out, const struct packing *packing, json_t *manifest,
		      const struct pack_spec *spec, struct error *err)
{
	CLEANUP(bundle_clear) struct bundle bundle = { 0 };
	auto_str struct str archive = { 0 };
	auto_scratch char *folder = NULL;

	manifest_add_files(manifest, packing);
	if (scratch_folder_make(&folder, err) < 0)
		return -1;

	auto_free char *text = manifest_text(manifest), *path = path_join(folder, "check.tar");

	if (make_archive(&archive, packing, text, path, false, err) < 0 ||
	    file_replace(path, archive.data, archive.len, 0600, err) < 0 ||
	    bundle_open(&bundle, path, NULL, &(struct strv){ 0 }, spec->checker->plan->cancel,
			err) < 0)
		return error_wrap(err, "cannot check the bundle");
	str_clear(&archive);
	check_bundle(out, &bundle, spec->record, spec->checker);
	return pause_for(0, spec->checker->plan->cancel, err);
}

static char *name_changes(const struct strv *changes)
{
	auto_strv struct strv named = { 0 };

	for (size_t i = 0; i < changes->len && i < MOST_CHANGES_NAMED; i++)
		strv_add(&named, changes->items[i]);
	if (changes->len > named.len)
		strv_add_owned(&named, xformat("and %zu more", changes->len - named.len));
	return strv_join(&named, ", ");
}

static int refuse(const struct check *check, const struct packing *packing, const json_t *cell,
		  struct error *err)
{
	const json_t *sandbox = json_object_get(cell, "sandbox");
	auto_free char *changes = name_changes(&packing->changes);
	bool had_grants =
		json_is_true(json_object_get(sandbox, "network")) ||
		json_array_size(json_object_get(json_object_get(sandbox, "workspace"), "mounts"));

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
	return error_advise(
		err,
		"%sif a value, a variable or a file is needed and is not private, name it with --keep; "
		"otherwise run the script again without it",
		had_grants ? "give the run's --network or --mount again, for the check; " : "");
}

/* See that the bundle gives the recorded result. It may gain spare files and stand-ins for that. */
static int confirm(struct packing *packing, json_t *manifest, const struct pack_spec *spec,
		   struct error *err)
{
	struct progress *progress = spec->checker->plan->progress;
	CLEANUP(check_clear) struct check check = { 0 };
	auto_free char *changes = name_changes(&packing->changes);
	auto_free char *notice =
		xformat("running the bundle, since it differs from the run: %s", changes);

	progress->notice(progress, notice);
	if (try_bundle(&check, packing, manifest, spec, err) < 0)
		return -1;
	if (check.result == CHECK_DIFFERS && packing->spares.count) {
		progress->notice(progress,
				 "running it again with the files that had secrets, without those");
		packing_take_spares(packing);
		if (try_bundle(&check, packing, manifest, spec, err) < 0)
			return -1;
	}
	if (check.result != CHECK_SAME)
		return refuse(&check, packing, old_record_shown_cell(spec->record), err);
	if (check.needs_stand_ins)
		old_record_cell_add_stand_ins(manifest);
	packing->was_checked = true;
	return 0;
}

int bundle_pack(struct packing *out, json_t **manifest, const struct pack_spec *spec,
		struct error *err)
{
	const json_t *cell = old_record_shown_cell(spec->record);
	const json_t *bug = old_record_case_of(spec->record, cell);
	const char *script = json_get_string(bug, "script") ? json_get_text(bug, "path") : NULL;
	old_auto_public_record struct old_public_record public = { 0 }, environment = { 0 };
	auto_scrubber struct scrubber scrubber = { 0 };

	if (packing_gather(out, spec, err) < 0)
		return -1;
	scrubber_init(&scrubber, spec->kept);
	old_record_teach(&scrubber, spec->record);
	packing_screen(out, &scrubber, script != NULL);
	if (script && !(out->files.count && streq(out->files.items[0].path, script))) {
		error_fill(err, ERROR_OTHER,
			   "'%s' holds something private that cannot be replaced in it", script);
		return error_advise(err, "if it may be public, name it with --keep");
	}
	/* The failure is read as the script is, since a replay must match the one to the other. */
	old_record_scrub(&public, spec->record, &scrubber, TEXT_FILE);
	old_record_scrub(&environment, json_object_get(cell, "environment"), &scrubber, TEXT_DATA);
	list_case_changes(&out->changes, spec->record, &public);
	*manifest = manifest_describe(&public, environment.json);
	/* An inconclusive run has no result that a check could confirm. */
	if (out->changes.len &&
	    (!spec->checker || old_record_verdict(cell) == VERDICT_INCONCLUSIVE)) {
		json_object_set_new(*manifest, "unchecked", json_true());
		strv_add(
			&out->notes,
			"it differs from the recorded run and was not checked, so it may give another result");
	} else if (out->changes.len && confirm(out, *manifest, spec, err) < 0) {
		return -1;
	}
	manifest_add_files(*manifest, out);
	return write_bundle(out, *manifest, old_record_shown_cell(public.json), spec->output, err);
}
