/* Searching the whole of a file, in any encoding, and inside an archive or a compressed log. */
#include <archive.h>
#include <archive_entry.h>
#include <sys/param.h>

#include "base/text.h"
#include "bundle/packing.h"

/* A binary file is searched in pieces. They overlap by more than a secret and its name. */
#define PIECE (4 * MIB)
#define OVERLAP (16 * KIB)
#define MOST_UNPACKED (2 * GIB)
#define LARGEST_MEMBER (512 * MIB)
#define DEEPEST_ARCHIVE 3

struct search {
	struct scrubber *scrubber;
	/* Returns the kinds of private things that a text has. */
	unsigned (*examine)(struct scrubber *, const char *text, size_t len, enum text_kind);
	unsigned found;
	int64_t unpacked; /* bytes so far */
};

static void examine(struct search *search, const struct str *text, enum text_kind kind)
{
	search->found |= search->examine(search->scrubber, str_text(text), text->len, kind);
}

/*
 * Of binary data, only the runs of printable characters can say anything. In a wide run each is
 * next to NUL bytes, as is ASCII that was saved as UTF-16 or UTF-32, wherever it starts.
 */
static void add_printable_runs(struct str *out, const char *bytes, size_t len, bool wide)
{
	const size_t shortest = 4;
	auto_free char *runs = xcalloc(len + 2, 1);
	size_t end = 0, start = 0;

	for (size_t i = 0; i < len; i++) {
		unsigned char c = (unsigned char)bytes[i];
		bool is_printable = (c >= ' ' && c <= '~') || c == '\n' || c == '\t';

		if (wide && !c)
			continue;
		if (is_printable &&
		    (!wide || !i || !bytes[i - 1] || i + 1 == len || !bytes[i + 1])) {
			runs[end++] = (char)c;
			continue;
		}
		runs[end] = '\n';
		if (end - start >= shortest)
			start = end + 1;
		end = start;
	}
	str_add(out, runs, end);
}

static void search_binary(struct search *search, const struct str *content)
{
	for (size_t start = 0; start < content->len; start += PIECE) {
		size_t len = MIN(content->len - start, PIECE + OVERLAP);
		auto_str struct str narrow = { 0 }, wide = { 0 };

		add_printable_runs(&narrow, content->data + start, len, false);
		add_printable_runs(&wide, content->data + start, len, true);
		examine(search, &narrow, TEXT_DATA);
		examine(search, &wide, TEXT_DATA);
	}
}

/* Text is searched as it reads: decoded, and without the colours of a terminal. */
static void search_text(struct search *search, const struct str *content, enum text_kind kind)
{
	auto_str struct str decoded = { 0 }, plain = { 0 };

	str_add(&decoded, str_text(content), content->len);
	text_decode(&decoded);
	if (!memchr(decoded.data, '\033', decoded.len)) {
		examine(search, &decoded, kind);
		return;
	}
	add_without_escapes(&plain, decoded.data, decoded.len);
	examine(search, &plain, kind);
}

static void search_content(struct search *search, const char *name, const struct str *content,
			   int depth);

/* Returns false if the member is damaged, encrypted or too large. */
static bool read_member(struct str *out, struct search *search, struct archive *reader)
{
	char block[64 * KIB];
	la_ssize_t len;

	while ((len = archive_read_data(reader, block, sizeof(block))) > 0) {
		str_add(out, block, (size_t)len);
		search->unpacked += len;
		if (out->len > LARGEST_MEMBER || search->unpacked > MOST_UNPACKED)
			return false;
	}
	return len == 0;
}

static void free_reader(struct archive **reader)
{
	archive_read_free(*reader);
}

/* Search each member, if the content is an archive or is compressed. */
static void search_archive(struct search *search, const struct str *content, int depth)
{
	CLEANUP(free_reader) struct archive *reader = must(archive_read_new());
	struct archive_entry *entry;

	archive_read_support_filter_gzip(reader);
	archive_read_support_filter_bzip2(reader);
	archive_read_support_filter_xz(reader);
	archive_read_support_filter_zstd(reader);
	archive_read_support_format_tar(reader);
	archive_read_support_format_zip(reader);
	archive_read_support_format_7zip(reader);
	archive_read_support_format_raw(reader);
	if (archive_read_open_memory(reader, str_text(content), content->len) < ARCHIVE_WARN)
		return;

	int status = archive_read_next_header(reader, &entry);

	if (archive_format(reader) == ARCHIVE_FORMAT_RAW &&
	    archive_filter_code(reader, 0) == ARCHIVE_FILTER_NONE)
		return;
	for (; status >= ARCHIVE_WARN && status != ARCHIVE_EOF;
	     status = archive_read_next_header(reader, &entry)) {
		const char *name = archive_entry_pathname(entry);
		auto_str struct str member = { 0 };
		bool is_whole = depth < DEEPEST_ARCHIVE && read_member(&member, search, reader);

		search_content(search, name ? name : "", &member, depth + 1);
		if (!is_whole)
			break;
	}
	if (status != ARCHIVE_EOF)
		search->found |= NOT_SEARCHED;
}

static void search_content(struct search *search, const char *name, const struct str *content,
			   int depth)
{
	const char *start = str_text(content);

	if (!content->len)
		return;
	if (is_plain_text(content)) {
		search_text(search, content, file_text_kind(name));
		return;
	}
	/* Past its members, an archive has names and comments, and may have other data appended. */
	search_archive(search, content, depth);
	search_binary(search, content);
	if (starts_with(start, "\xff\xfe") || starts_with(start, "\xfe\xff"))
		search_text(search, content, file_text_kind(name));
}

bool is_plain_text(const struct str *content)
{
	static const char *const compressed[] = { "\x1f\x8b", "BZh9", "\x28\xb5\x2f\xfd" };

	for (size_t i = 0; i < COUNT(compressed); i++)
		if (starts_with(str_text(content), compressed[i]))
			return false;
	return !memchr(str_text(content), '\0', content->len);
}

static unsigned learn(struct scrubber *scrubber, const char *text, size_t len, enum text_kind kind)
{
	return scrubber_learn(scrubber, text, len, kind) ? PRIVATE_TOKEN : 0;
}

unsigned file_teach(struct scrubber *scrubber, const struct packed *file)
{
	struct search search = { .scrubber = scrubber, .examine = learn };

	search_content(&search, file->path, &file->content, 0);
	return search.found;
}

unsigned file_recognise(struct scrubber *scrubber, const struct packed *file)
{
	struct search search = { .scrubber = scrubber, .examine = scrubber_recognise };

	search_content(&search, file->path, &file->content, 0);
	return search.found;
}
