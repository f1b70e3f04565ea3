#include "survey/downloads.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdio.h>

#include "base/file.h"
#include "runner/identity.h"

#define BLOCK_SIZE (64 * KIB)

/* The script, its arguments and its environment decide what it downloads; the expectation does not.
 */
static char *archive_path(const struct cell_request *request)
{
	struct bug_case bug = *request->bug;

	bug.expect = (struct expectation){ 0 };

	auto_free char *variables = strv_join(&request->settings->env, "\n");
	auto_free char *key =
		xformat("%s %s %s", identity_of_case(&(struct cell_request){ .bug = &bug }).hex,
			identity_of_environment(request->environment).hex, variables);
	auto_free char *name = xformat("downloads/%.32s.tar", hash_text(key).hex);

	return user_path(FOLDER_CACHE, name);
}

/* With the network granted, such an error is no obstacle to a verdict; but it ended a download. */
static bool lost_connection(const struct cell *cell)
{
	static struct pattern words = {
		.source =
			"IncompleteRead|ContentTooShort|ChunkedEncoding|Connect(?:ion)?\\w*(?:Error|Timeout)|"
			"RemoteDisconnected|RemoteProtocolError|URLError|ReadTimeout|SSLError|timed out|"
			"LocalEntryNotFound|couldn't connect|Consistency check failed|Download from .* failed"
	};

	return cell->failure && pattern_matches(&words, cell->failure->summary);
}

static int fill(const char *archive, struct runner *runner, const struct cell_request *request,
		struct error *err)
{
	struct trial_settings online = *request->settings;
	const struct cell_request with_network = { .bug = request->bug,
						   .environment = request->environment,
						   .settings = &online,
						   .is_unannounced = true,
						   .always_runs = true };
	auto_free char *parent = path_parent(archive);
	auto_scratch char *folder = NULL;
	auto_cell struct cell cell = { 0 };

	if (make_folders(parent, 0700, err) < 0 || scratch_folder_make(&folder, err) < 0)
		return -1;

	auto_free char *draft = path_join(folder, "downloads.tar");

	online.network = true;
	online.save = NULL;
	online.downloads_to = draft;
	online.unreviewed = true;
	runner_run(&cell, runner, &with_network, 1);
	if (cell_cause(&cell) == CAUSE_INTERRUPTED)
		return error_set_code(err, ERROR_CANCELLED, "%s", cell_line(&cell));

	bool has_ended =
		cell.verdict != VERDICT_INCONCLUSIVE || cell_cause(&cell) == CAUSE_AMBIGUOUS;

	if (!has_ended || lost_connection(&cell) || !path_exists(draft)) {
		error_fill(err, ERROR_OTHER,
			   "the run with the network did not finish, so nothing was kept: %s",
			   cell_line(&cell));
		if (cell.cause && cell.next)
			return error_advise(err, "%s", cell.next);
		return error_advise(err, "check the network; give a proxy or a mirror with -e");
	}
	return rename(draft, archive) < 0 ? error_errno(err, "cannot write '%s'", archive) : 0;
}

/* Returns false if the archive ends early. */
static bool add_file(struct downloaded_files *out, struct archive *tar, struct archive_entry *entry)
{
	struct downloaded_file *file = APPEND(out->items, out->count);
	const char *name = archive_entry_pathname(entry);
	const char *link = archive_entry_symlink(entry) ? archive_entry_symlink(entry)
							: archive_entry_hardlink(entry);
	auto_str struct str content = { 0 };
	char block[BLOCK_SIZE];
	la_ssize_t got;

	file->path = xformat("/%s", name ? name : "");
	file->link = copy_or_null(link);
	while ((got = archive_read_data(tar, block, sizeof(block))) > 0)
		str_add(&content, block, (size_t)got);
	file->bytes = (int64_t)content.len;
	if (!link)
		file->sha256 = xstrdup(hash_bytes(str_text(&content), content.len).hex);
	return got == 0;
}

/* Returns false if the archive is damaged. */
static bool list_files(struct downloaded_files *out, const char *path)
{
	struct archive *tar = must(archive_read_new());
	struct archive_entry *entry;
	int status;

	archive_read_support_format_tar(tar);
	status = archive_read_open_filename(tar, path, BLOCK_SIZE);
	while (status == ARCHIVE_OK || status == ARCHIVE_WARN) {
		status = archive_read_next_header(tar, &entry);
		if ((status == ARCHIVE_OK || status == ARCHIVE_WARN) && !add_file(out, tar, entry))
			status = ARCHIVE_FATAL;
	}
	archive_read_free(tar);
	if (status != ARCHIVE_EOF)
		value_clear(&downloaded_files_type, out);
	return status == ARCHIVE_EOF;
}

int downloads_obtain(struct downloads *out, struct runner *runner,
		     const struct cell_request *request, struct progress *progress,
		     struct error *err)
{
	out->archive = archive_path(request);
	if (!request->environment->recipe.reinstall && list_files(&out->files, out->archive))
		return 0;
	progress_notice(progress, "%s",
			_("running the script with the network, to keep its downloads"));
	if (fill(out->archive, runner, request, err) < 0)
		return -1;
	if (list_files(&out->files, out->archive))
		return 0;
	remove(out->archive);
	return error_set(err, "the downloads could not be kept: %s", _("the archive is damaged"));
}

void downloads_clear(struct downloads *downloads)
{
	free(downloads->archive);
	value_clear(&downloaded_files_type, &downloads->files);
	*downloads = (struct downloads){ 0 };
}
