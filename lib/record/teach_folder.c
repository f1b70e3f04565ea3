/* What a run's folder tells a scrubber. The script may have printed any secret that it has. */
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "privacy/credentials.h"
#include "record/teach.h"

#define LARGEST_FILE (64 * KIB)
#define MOST_ENTRIES 2000

static void teach_file(struct scrubber *scrubber, const char *path, enum text_kind kind)
{
	auto_str struct str text = { 0 };

	if (text_read_plain_file(&text, path, LARGEST_FILE))
		scrubber_learn(scrubber, str_text(&text), text.len, kind);
}

static void teach_credential_file(struct scrubber *scrubber, const char *folder,
				  const char *relative, bool was_in_reach)
{
	auto_free char *path = path_join(folder, relative);
	auto_strv struct strv values = { 0 };

	credential_file_values(&values, path, was_in_reach);
	if (strv_has(&scrubber->kept, relative)) {
		strv_add_all(&scrubber->kept, &values);
		return;
	}
	teach_file(scrubber, path, TEXT_PROSE);
	strv_foreach(value, &values)
		scrubber_add_value(scrubber, *value);
}

void teach_credential_files(struct scrubber *scrubber, const struct record *record,
			    const struct cell *cell, const char *folder)
{
	const struct recorded_workspace *workspace =
		cell->sandbox ? &cell->sandbox->workspace : NULL;
	/* A run on the host could read them all, and so could one whose record lists none. */
	bool were_in_reach = record->diagnosis || !workspace || !workspace->withheld_files;
	auto_strv struct strv names = { 0 };
	auto_error struct error ignored = { 0 };

	for (size_t i = 0; workspace && i < workspace->allowed_files.len; i++)
		teach_credential_file(scrubber, folder, workspace->allowed_files.items[i], true);
	list_folder(&names, folder, &ignored);
	strv_foreach(name, &names)
		if (is_credential_path(folder, *name, false))
			teach_credential_file(scrubber, folder, *name, were_in_reach);
}

/* Append the entries of `relative`, but for hidden ones and those of installed packages. */
static void add_entries(struct strv *queue, const char *folder, const char *relative)
{
	auto_free char *path = path_join(folder, relative);
	auto_error struct error ignored = { 0 };
	auto_strv struct strv names = { 0 };

	list_folder(&names, path, &ignored);
	strv_foreach(name, &names)
		if (**name != '.' && !streq(*name, "site-packages") &&
		    !streq(*name, "node_modules"))
			strv_add_owned(queue,
				       *relative ? path_join(relative, *name) : xstrdup(*name));
}

void teach_small_files(struct scrubber *scrubber, const char *folder)
{
	auto_strv struct strv queue = { 0 };

	add_entries(&queue, folder, "");
	for (size_t i = 0; i < queue.len && i < MOST_ENTRIES; i++) {
		const char *relative = queue.items[i];
		auto_free char *path = path_join(folder, relative),
			       *as_folder = xformat("%s/", relative);
		struct stat status;

		if (strv_has(&scrubber->kept, relative) || strv_has(&scrubber->kept, as_folder) ||
		    lstat(path, &status) < 0)
			continue;
		if (!S_ISDIR(status.st_mode))
			teach_file(scrubber, path, file_text_kind(path));
		else if (queue.len < MOST_ENTRIES)
			add_entries(&queue, folder, relative);
	}
}
