/* The archive of a bundle. */
#include <archive.h>
#include <archive_entry.h>

#include "base/file.h"
#include "bundle/packing.h"
#include "bundle/utf8_scope.h"

static la_ssize_t append_bytes(struct archive *unused, void *out, const void *bytes, size_t len)
{
	(void)unused;
	str_add(out, bytes, len);
	return (la_ssize_t)len;
}

static void free_writer(struct archive **writer)
{
	archive_write_free(*writer);
}

static void choose_format(struct archive *writer, const char *name, bool compress)
{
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

static int make_archive(struct str *out, const struct packed_files *files, const char *manifest,
			const char *name, bool compress, struct error *err)
{
	auto_utf8_scope struct utf8_scope scope = utf8_scope_enter();
	CLEANUP(free_writer) struct archive *writer = must(archive_write_new());

	choose_format(writer, name, compress);

	bool fine = archive_write_open(writer, out, NULL, append_bytes, NULL) == ARCHIVE_OK &&
		    add_entry(writer, BUNDLE_MANIFEST, manifest, strlen(manifest), false);

	for (size_t i = 0; fine && i < files->count; i++) {
		const struct packed *file = &files->items[i];
		auto_free char *path = path_join(BUNDLE_FILES, file->path);

		fine = add_entry(writer, path, file->content.data, file->content.len,
				 file->executable);
	}
	if (!fine || archive_write_close(writer) != ARCHIVE_OK)
		return error_set(err, "cannot make the archive: %s", archive_error_string(writer));
	return 0;
}

int packing_write(struct str *out, const struct packing *packing, const char *name,
		  struct error *err)
{
	auto_free char *manifest = manifest_text(packing->manifest);
	int64_t total = packing->bytes + (int64_t)strlen(manifest);

	if (strlen(manifest) > BUNDLE_LARGEST_MANIFEST)
		return error_set(
			err,
			"the run's output is too long for a bundle; run it again with a smaller --keep-output");
	if (make_archive(out, &packing->files, manifest, name, true, err) < 0)
		return -1;
	if (total <= BUNDLE_FREE_BYTES || total / (int64_t)out->len < BUNDLE_MOST_RATIO)
		return 0;
	/* Nobody would open it if it looked like a bomb. */
	str_truncate(out, 0);
	return make_archive(out, &packing->files, manifest, name, false, err);
}
