#include "privacy/marks.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/random.h>

#include "base/file.h"
#include "base/hash.h"
#include "privacy/values.h"

#define KEY_FILE "marks.key"
#define KEY_DIGITS 64
/* The quick hash is cut to its top bits. It only picks the places that are worth a SHA-256. */
#define QUICK_SHIFT 40

char *marks_key(void)
{
	auto_free char *path = user_path(FOLDER_DATA, KEY_FILE), *folder = path_parent(path);
	auto_error struct error ignored = { 0 };
	auto_str struct str stored = { 0 };
	char entropy[32];

	if (make_folders(folder, 0700, &ignored) < 0)
		return NULL;

	/* Cells that end together must not each make a key. */
	auto_close int queue = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	flock(queue, LOCK_EX);
	if (file_read(&stored, path, KEY_DIGITS, &ignored) == 0 && stored.len == KEY_DIGITS)
		return str_take(&stored);
	if (getrandom(entropy, sizeof(entropy), 0) != sizeof(entropy))
		return NULL;

	auto_free char *key = xstrdup(hash_bytes(entropy, sizeof(entropy)).hex);

	return file_replace(path, key, KEY_DIGITS, 0600, &ignored) < 0 ? NULL : TAKE(key);
}

/* The base of the quick hash, which is a polynomial so that it can roll along a text. */
static uint64_t base_of(const char *key)
{
	auto_free char *digits = xstrndup(hash_text(key).hex, 16);

	return strtoull(digits, NULL, 16) | 1;
}

static uint64_t quick_hash(uint64_t base, const char *bytes, size_t len)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < len; i++)
		hash = (hash + (unsigned char)bytes[i]) * base;
	return hash;
}

static char *sure_hash(const char *key, const char *bytes, size_t len)
{
	auto_str struct str keyed = { 0 };

	str_add_text(&keyed, key);
	str_add(&keyed, bytes, len);
	return xstrndup(hash_bytes(keyed.data, keyed.len).hex, 32);
}

void secret_marks_add(struct secret_marks *marks, const char *key, const char *value)
{
	auto_strv struct strv spellings = { 0 };

	list_spellings(&spellings, value);
	strv_foreach(spelling, &spellings) {
		size_t len = strlen(*spelling);

		*APPEND(marks->items, marks->count) = (struct secret_mark){
			.length = (int64_t)len,
			.quick = (int64_t)(quick_hash(base_of(key), *spelling, len) >> QUICK_SHIFT),
			.hash = sure_hash(key, *spelling, len),
		};
	}
}

void secret_marks_clear(struct secret_marks *marks)
{
	for (size_t i = 0; i < marks->count; i++)
		free(marks->items[i].hash);
	free(marks->items);
	*marks = (struct secret_marks){ 0 };
}

char *mark_find(const struct secret_mark *mark, const char *key, const char *text, size_t len)
{
	size_t width = (size_t)mark->length;
	uint64_t wanted = (uint64_t)mark->quick;

	if (!width || width > len)
		return NULL;

	uint64_t base = base_of(key), hash = quick_hash(base, text, width);
	uint64_t weight_of_first = 1;

	for (size_t i = 0; i < width; i++)
		weight_of_first *= base;
	for (size_t start = 0;; start++) {
		if (hash >> QUICK_SHIFT == wanted) {
			auto_free char *sure = sure_hash(key, text + start, width);

			if (streq(sure, mark->hash))
				return xstrndup(text + start, width);
		}
		if (start + width == len)
			return NULL;
		hash -= (unsigned char)text[start] * weight_of_first;
		hash = (hash + (unsigned char)text[start + width]) * base;
	}
}
