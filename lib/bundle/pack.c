#include "bundle/bundle.h"

#include <archive.h>
#include <archive_entry.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/pattern.h"
#include "base/units.h"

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

/* A copy with no secret in any string. */
static json_t *scrubbed(const json_t *value, struct scrubber *scrubber)
{
	json_t *copy = json_is_object(value)  ? json_object()
		       : json_is_array(value) ? json_array()
					      : NULL,
	       *member;
	const char *key;
	size_t i;

	if (json_is_string(value)) {
		auto_free char *text = scrub_secrets(scrubber, json_string_value(value));

		return streq(text, json_string_value(value)) ? json_deep_copy(value)
							     : json_text(text);
	}
	json_object_foreach((json_t *)value, key, member)
		json_object_set_new(copy, key, scrubbed(member, scrubber));
	json_array_foreach(value, i, member)
		json_array_append_new(copy, scrubbed(member, scrubber));
	return copy ? copy : json_deep_copy(value);
}

/* `keys` are separated by spaces. */
static json_t *pick(const json_t *object, const char *keys)
{
	auto_strv struct strv names = { 0 };
	json_t *copy = must(json_object());

	strv_add_split(&names, keys, " ");
	strv_foreach(name, &names)
		json_object_set(copy, *name, json_object_get(object, *name));
	return copy;
}

/* A logged failure is compared by the ends of its paths, and by which of them are in a library. */
static void shorten_logs(json_t *logs, struct scrubber *scrubber)
{
	static struct pattern own_part = {
		.source =
			"^.*(?=[/\\\\](?:site|dist)-packages[/\\\\])|^.*(?=/lib(?:64)?/python\\d)|^(?!.*\\.pyx$).*[/\\\\]"
	};
	json_t *log, *failure, *frame;
	size_t i, j, k;

	json_array_foreach(logs, i, log) {
		json_array_foreach(log, j, failure) {
			auto_free char *message =
					       scrub(scrubber, json_get_text(failure, "message")),
				       *rest = scrub(scrubber, json_get_text(failure, "rest"));

			json_object_set_new(failure, "message", json_text(message));
			json_object_set_new(failure, "rest", json_text(rest));
			json_array_foreach(json_object_get(failure, "frames"), k, frame) {
				auto_free char *file = pattern_replace(
					&own_part, json_get_text(frame, "file"), "");

				json_object_set_new(frame, "file", json_text(file));
			}
		}
	}
}

/* Nothing of the time or of this machine, so that the same run always gives the same bytes. */
static json_t *describe(const struct packing *packing, const json_t *record,
			struct scrubber *scrubber)
{
	const json_t *cell = record_shown_cell(record);
	json_t *files = must(json_object());
	auto_json json_t *manifest =
		pick(cell, "seed env verdict runs reproduced failure stdout stderr truncated");
	json_t *environment =
		pick(json_object_get(cell, "environment"),
		     "name base engine image digest image_id local_only python packages cuda pip");
	json_t *pip = json_deep_copy(json_object_get(environment, "pip"));
	auto_strv struct strv lacking = { 0 };
	const char *const lists[] = { "requirements", "chosen" };

	/* A wheel's path would name a folder of this machine; its version is among those installed.
	 */
	for (size_t i = 0; i < COUNT(lists); i++) {
		auto_strv struct strv all = { 0 }, plain = { 0 };

		json_get_texts(&all, pip, lists[i]);
		strv_foreach(requirement, &all)
			strv_add_owned(&plain, requirement_is_plain(*requirement)
						       ? xstrdup(*requirement)
						       : requirement_name(*requirement));
		json_object_set_new(pip, lists[i], json_texts(&plain));
	}
	json_object_set_new(environment, "pip", pip);
	json_object_set_new(manifest, "environment", environment);
	json_object_set_new(manifest, "format", json_integer(BUNDLE_FORMAT));
	json_object_set_new(manifest, "case",
			    pick(record_case_of(record, cell), "path command expect"));
	json_object_set_new(manifest, "seeding",
			    pick(json_object_get(cell, "seeding"), "deterministic"));
	json_object_set_new(manifest, "sandbox",
			    pick(json_object_get(cell, "sandbox"), "gpus network timeout_ms"));

	record_cell_list_unrecorded(&lacking, cell);
	json_object_set_new(manifest, "lacks", json_texts(&lacking));
	json_object_set_new(manifest, "notes", json_texts(&packing->notes));

	json_t *safe = scrubbed(manifest, scrubber);

	shorten_logs(
		json_object_get(json_object_get(json_object_get(safe, "case"), "expect"), "log"),
		scrubber);

	for (const struct packed *file = packing->files; file < packing->files + packing->count;
	     file++)
		json_object_set_new(
			files, file->path,
			json_string(hash_bytes(str_text(&file->content), file->content.len).hex));
	json_object_set_new(safe, "files", files);
	return safe;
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

	for (const struct packed *file = packing->files;
	     fine && file < packing->files + packing->count; file++) {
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

	record_cell_list_unrecorded(&lacking, cell);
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

int bundle_write(json_t **manifest, struct packing *packing, const json_t *record,
		 const char *output, struct scrubber *scrubber, struct error *err)
{
	auto_json json_t *described = describe(packing, record, scrubber);
	auto_free char *dumped = must(json_dumps(described, JSON_INDENT(2) | JSON_SORT_KEYS)),
		       *text = xformat("%s\n", dumped);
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
	note_limits(&packing->notes, record_shown_cell(record), archive.len);
	*manifest = TAKE(described);
	return file_write_output(output, archive.data, archive.len, 0666, err);
}
