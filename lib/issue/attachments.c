/* An issue's attachments, as the Markdown that the reporter could have pasted instead. */
#include <archive.h>
#include <archive_entry.h>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "issue/links.h"
#include "issue/pieces.h"
#include "trial/case.h"

#define MOST_ATTACHMENTS 5
#define LARGEST_ATTACHMENT (10 * MIB) /* also for all that is taken out of a zip file */
#define LARGEST_TEXT (128 * KIB)
#define MOST_MEMBERS 20	  /* that are read from a zip file */
#define MOST_ENTRIES 1000 /* that are looked at */

static bool has_suffix(const char *name, const char *suffix)
{
	size_t len = strlen(name);

	return len >= strlen(suffix) && strcasecmp(name + len - strlen(suffix), suffix) == 0;
}

/* Append `text` in a fence that nothing in it can close, under its name unless that is NULL. */
static void add_block(struct str *out, const char *name, const char *text)
{
	static struct pattern plain = { .source = "^[\\w./-]{1,200}\\z" };
	auto_str struct str fence = { 0 };

	str_add_text(&fence, "~~~");
	for (const char *at = text; (at = strchr(at, '~')); at += strspn(at, "~"))
		while (fence.len <= strspn(at, "~"))
			str_add_char(&fence, '~');
	if (name && pattern_matches(&plain, name))
		str_add_format(out, "`%s`:\n", name);
	str_add_format(out, "%s\n%s%s%s\n", fence.data, text, ends_with(text, "\n") ? "" : "\n",
		       fence.data);
}

/* The last lines of a text that is longer than LARGEST_TEXT. */
static const char *end_of_log(const char *text)
{
	const char *start = strchr(text + strlen(text) - LARGEST_TEXT, '\n');

	return start ? start + 1 : "";
}

static int add_text_file(struct str *out, const char *typed_name, const struct str *bytes,
			 struct error *err)
{
	/* GitHub once took a script only under such a name. */
	static struct pattern disguise = { .source = "(\\.(?:py|ipynb))\\.txt\\z" };
	auto_free char *name = pattern_replace(&disguise, typed_name, "$1");
	auto_str struct str decoded = { 0 }, cells = { 0 };
	const struct str *source = &decoded;

	str_add(&decoded, str_text(bytes), bytes->len);
	text_decode(&decoded);
	if (strlen(str_text(&decoded)) < decoded.len)
		return error_set(err, "it is not text");
	if (has_suffix(name, ".ipynb")) {
		if (notebook_to_markdown(&cells, &decoded, err) < 0)
			return -1;
		source = &cells;
	}
	auto_free char *text = issue_plain_text(str_text(source), source->len);
	bool is_log = has_suffix(name, ".log") || has_suffix(name, ".txt");
	bool is_long = strlen(text) > LARGEST_TEXT;

	if (is_long && !is_log)
		return error_set(err, "its text is larger than %s", size_text(LARGEST_TEXT).text);
	str_add_text(out, "\n\n" ATTACHMENT_HEADING "\n");
	/* A part of a file is not that file, so it gets no name. */
	if (is_long)
		add_block(out, NULL, end_of_log(text));
	else if (is_log || has_suffix(name, ".py"))
		add_block(out, name, text);
	else
		str_add_format(out, "%s\n", text);
	return 0;
}

/* The files of a zip file that could be attachments. Nothing is written to the disk. */
struct members {
	struct member {
		char *name;
		struct str bytes;
	} * items;
	size_t count;
	int64_t size;
};

static void members_clear(struct members *members)
{
	for (size_t i = 0; i < members->count; i++) {
		free(members->items[i].name);
		str_clear(&members->items[i].bytes);
	}
	free(members->items);
}

static void close_archive(struct archive **reader)
{
	archive_read_free(*reader);
}

static int read_member(struct members *members, struct archive *reader, const char *name,
		       struct error *err)
{
	struct member *member = APPEND(members->items, members->count);
	char block[16 * KIB];

	member->name = xstrdup(name);
	for (la_ssize_t got; (got = archive_read_data(reader, block, sizeof(block)));) {
		if (got < 0)
			return error_set(err, "it is not a zip file that can be read");
		members->size += got;
		if (members->size > LARGEST_ATTACHMENT)
			return error_set(err, "it unpacks to more than %s",
					 size_text(LARGEST_ATTACHMENT).text);
		str_add(&member->bytes, block, (size_t)got);
	}
	return 0;
}

static int read_members(struct members *out, const struct str *zip, struct error *err)
{
	static struct pattern wanted = {
		.source = "(?i)^(?!(?:.*/)?(?:\\.|__MACOSX/)).*\\.(?:py|ipynb|txt|log|md)\\z"
	};
	CLEANUP(close_archive) struct archive *reader = must(archive_read_new());

	archive_read_support_format_zip_seekable(reader);
	if (archive_read_open_memory(reader, str_text(zip), zip->len) != ARCHIVE_OK)
		return error_set(err, "it is not a zip file that can be read");
	for (int i = 0; i < MOST_ENTRIES; i++) {
		struct archive_entry *entry;
		int state = archive_read_next_header(reader, &entry);

		if (state == ARCHIVE_EOF)
			return 0;
		if (state < ARCHIVE_WARN)
			return error_set(err, "it is not a zip file that can be read");

		const char *name = archive_entry_pathname(entry);

		if (!name || archive_entry_filetype(entry) != AE_IFREG ||
		    !pattern_matches(&wanted, name))
			continue;
		if (out->count == MOST_MEMBERS)
			break;
		if (read_member(out, reader, name, err) < 0)
			return -1;
	}
	return error_set(err, "it has too many files");
}

/* The length of the folder, with its slash, that every member is in; 0 if there is none. */
static size_t common_folder(const struct members *members)
{
	const char *first = members->items[0].name;
	size_t len = strcspn(first, "/") + 1;

	for (size_t i = 0; i < members->count; i++)
		if (!first[len - 1] || strncmp(members->items[i].name, first, len) != 0)
			return 0;
	return len;
}

static int add_zip_file(struct str *out, const struct str *zip, struct error *err)
{
	CLEANUP(members_clear) struct members members = { 0 };

	if (read_members(&members, zip, err) < 0)
		return -1;
	if (!members.count)
		return error_set(err, "it has no script, notebook or text");

	size_t skipped = common_folder(&members);

	for (size_t i = 0; i < members.count; i++) {
		const struct member *member = &members.items[i];
		auto_free char *name = issue_plain_text(member->name, strlen(member->name));

		if (add_text_file(out, member->name + skipped, &member->bytes, err) < 0)
			return error_wrap(err, "cannot read '%s'", name);
	}
	return 0;
}

int attachment_to_markdown(struct str *out, const char *name, const struct str *bytes,
			   struct error *err)
{
	if (has_suffix(name, ".zip"))
		return add_zip_file(out, bytes, err);
	return add_text_file(out, name, bytes, err);
}

/* Append the attachment at `target` to `*text`, which is the issue's body or a comment. */
static int attach(char **text, struct issue *issue, struct downloader *downloader,
		  const char *target, struct error *err)
{
	auto_str struct str bytes = { 0 }, markdown = { 0 };
	auto_free char *path = link_path(target);
	size_t len = strlen(*text);

	/* The text of an attachment can end up in a reply. */
	if (link_is_local(target) && issue->folder && folder_is_too_broad(issue->folder))
		return error_set(
			err, "the issue's folder is a home or is shared; give it one of its own");
	if (link_read(&bytes, downloader, issue, target, LARGEST_ATTACHMENT, err) < 0 ||
	    attachment_to_markdown(&markdown, path_name(path), &bytes, err) < 0)
		return -1;
	set_owned(text, xformat("%s%s", *text, str_text(&markdown)));
	if (issue_check_size(issue, err) == 0)
		return 0;
	(*text)[len] = '\0';
	return -1;
}

/* `seen` has the targets of the texts before this one. */
static void attach_all(char **text, struct strv *seen, struct issue *issue,
		       struct downloader *downloader)
{
	size_t first = seen->len;

	links_to_attachments(seen, *text);
	for (size_t i = first; i < seen->len && i < MOST_ATTACHMENTS; i++) {
		auto_error struct error err = { 0 };

		if (attach(text, issue, downloader, seen->items[i], &err) < 0)
			link_note_failure(issue, seen->items[i], err.message);
	}
}

void attachments_add(struct issue *issue, struct downloader *downloader)
{
	auto_strv struct strv seen = { 0 };

	attach_all(&issue->body, &seen, issue, downloader);
	strv_foreach(comment, &issue->comments)
		attach_all(comment, &seen, issue, downloader);
	if (seen.len > MOST_ATTACHMENTS)
		strv_add_format(&issue->notes, _("only the first %d attachments were opened"),
				MOST_ATTACHMENTS);
}
