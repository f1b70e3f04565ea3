#include "privacy/scrub.h"

#include <sys/param.h>

#include "privacy/marks.h"
#include "privacy/suspicion.h"
#include "privacy/variables.h"

/* Past this many, a secret that a text shows is removed only where it is shown as one. */
#define MOST_LEARNT 1000
/* A longer text is a log or a data set. The words that it calls passwords may be anyone's. */
#define LONGEST_CONFIGURATION (64 * KIB)

enum text_kind file_text_kind(const char *path)
{
	static struct pattern source = { .source = "\\.(?:py|pyx|ipynb|sh|c|cc|cpp|cu|h|js)\\z" };

	return pattern_matches(&source, path) ? TEXT_CODE : TEXT_FILE;
}

/* A variable of the operator's own may have been copied into a script or printed into a log. */
static void learn_environment(struct scrubber *scrubber)
{
	for (char **setting = environ; *setting; setting++) {
		auto_free char *name = xstrndup(*setting, strcspn(*setting, "="));
		const char *value = getenv(name);

		if (!value || strlen(value) < 8 || *value == '/' ||
		    strv_has(&scrubber->kept, name) ||
		    variable_privacy(*setting) != VARIABLE_SECRET)
			continue;
		scrubber_add_value(scrubber, value);
		scrubber_learn(scrubber, value, strlen(value), TEXT_PROSE);
	}
}

void scrubber_init(struct scrubber *out, const struct strv *kept)
{
	*out = (struct scrubber){ 0 };
	if (kept)
		strv_add_all(&out->kept, kept);
	own_names_load(&out->own);
	learn_environment(out);
}

void scrubber_clear(struct scrubber *scrubber)
{
	own_names_clear(&scrubber->own);
	known_values_clear(&scrubber->known);
	secret_marks_clear(&scrubber->marks);
	map_clear(&scrubber->marked);
	free(scrubber->marks_key);
	strv_clear(&scrubber->kept);
}

void scrubber_add_value(struct scrubber *scrubber, const char *value)
{
	if (!streq(value, REMOVED) && !strv_has(&scrubber->kept, value))
		known_values_add(&scrubber->known, value);
}

void scrubber_add_secret_marks(struct scrubber *scrubber, const struct secret_marks *marks)
{
	if (marks->count && !scrubber->marks_key)
		scrubber->marks_key = marks_key();
	for (size_t i = 0; scrubber->marks_key && i < marks->count; i++) {
		struct secret_mark copy = marks->items[i];

		/* Every cell of a matrix has the same marks. */
		if (map_has(&scrubber->marked, copy.hash))
			continue;
		map_set(&scrubber->marked, copy.hash, NULL);
		copy.hash = xstrdup(copy.hash);
		*APPEND(scrubber->marks.items, scrubber->marks.count) = copy;
	}
}

/* Learn each marked value that the text has. Its mark is then needed no more. */
static void learn_marked_values(struct scrubber *scrubber, const char *text, size_t len)
{
	struct secret_marks *marks = &scrubber->marks;
	size_t kept = 0;

	for (size_t i = 0; i < marks->count; i++) {
		auto_free char *value = mark_find(&marks->items[i], scrubber->marks_key, text, len);

		if (value) {
			scrubber_add_value(scrubber, value);
			free(marks->items[i].hash);
		} else {
			marks->items[kept++] = marks->items[i];
		}
	}
	marks->count = kept;
}

/* Whether that part of the text is a kept value, or lies within one. */
static bool is_kept(const struct scrubber *scrubber, const char *text, size_t len, struct span span)
{
	strv_foreach(kept, &scrubber->kept) {
		size_t width = strlen(*kept);
		size_t from = span.end - MIN(span.end, width), to = MIN(len, span.start + width);

		if (width >= span.end - span.start && memmem(text + from, to - from, *kept, width))
			return true;
	}
	return false;
}

/* Append what patterns alone show to be secrets. */
static void find_shown(struct finds *out, const char *text, size_t len, enum text_kind kind)
{
	find_secrets_by_shape(out, text, len);
	find_secrets_by_name(out, text, len, kind == TEXT_CODE);
}

/* Append what is private because of what the scrubber knows. */
static void find_known(struct finds *out, struct scrubber *scrubber, const char *text, size_t len,
		       enum text_kind kind)
{
	known_values_find(out, &scrubber->known, text, len);
	find_home_folders(out, &scrubber->own, text, len);
	if (kind != TEXT_DATA)
		find_own_names(out, &scrubber->own, text, len, kind != TEXT_PROSE);
}

/* Of a URL's "user:password@" only the password is a secret elsewhere; of "token@", the token. */
static void learn_login(struct scrubber *scrubber, const char *login)
{
	auto_free char *whole = xstrndup(login, strlen(login) - ends_with(login, "@"));
	const char *colon = strchr(whole, ':');

	if (colon && value_is_secret(colon + 1, SUSPECT_ANYTHING))
		scrubber_add_value(scrubber, colon + 1);
	else if (value_is_secret(whole, SUSPECT_RANDOM))
		scrubber_add_value(scrubber, whole);
}

bool scrubber_learn(struct scrubber *scrubber, const char *text, size_t len, enum text_kind kind)
{
	auto_finds struct finds finds = { 0 };
	bool has_secret = false;

	learn_marked_values(scrubber, text, len);
	find_shown(&finds, text, len, kind);
	for (size_t i = 0; i < finds.count; i++) {
		const struct find *find = &finds.items[i];
		auto_free char *value = span_text(text, find->span),
			       *name = span_text(text, find->name);

		if (*name && strv_has(&scrubber->kept, name) && !strv_has(&scrubber->kept, value))
			strv_add(&scrubber->kept, value);
		if (is_kept(scrubber, text, len, find->span))
			continue;
		has_secret = true;
		if (scrubber->known.count >= MOST_LEARNT)
			continue;
		if (find->kind == PRIVATE_LOGIN)
			learn_login(scrubber, value);
		else if (len <= LONGEST_CONFIGURATION || value_is_secret(value, SUSPECT_GENERATED))
			scrubber_add_value(scrubber, value);
	}
	return has_secret;
}

void scrubber_keep_all_in(struct scrubber *scrubber, const char *text, size_t len,
			  enum text_kind kind)
{
	auto_finds struct finds finds = { 0 };

	find_shown(&finds, text, len, kind);
	find_known(&finds, scrubber, text, len, kind);
	for (size_t i = 0; i < finds.count && scrubber->kept.len < MOST_LEARNT; i++)
		if (!is_kept(scrubber, text, len, finds.items[i].span))
			strv_add_owned(&scrubber->kept, span_text(text, finds.items[i].span));
}

unsigned scrubber_recognise(struct scrubber *scrubber, const char *text, size_t len,
			    enum text_kind kind)
{
	auto_finds struct finds finds = { 0 };
	unsigned kinds = 0;

	find_known(&finds, scrubber, text, len, kind);
	for (size_t i = 0; i < finds.count; i++)
		if (!is_kept(scrubber, text, len, finds.items[i].span))
			kinds |= finds.items[i].kind;
	return kinds;
}

/* By their starts. Of two that start together the longer comes first, and so is the one replaced.
 */
static int in_text_order(const void *a, const void *b)
{
	const struct find *one = a, *other = b;

	if (one->span.start != other->span.start)
		return one->span.start < other->span.start ? -1 : 1;
	if (one->span.end != other->span.end)
		return one->span.end > other->span.end ? -1 : 1;
	return (int)one->kind - (int)other->kind;
}

static const char *replacement_for(enum private_kind kind)
{
	switch (kind) {
	case PRIVATE_PATH:
		return "~";
	case PRIVATE_NAME:
		return "USER";
	case PRIVATE_LOGIN:
		return "";
	default:
		return REMOVED;
	}
}

unsigned scrub(struct str *out, struct scrubber *scrubber, const char *text, size_t len,
	       enum text_kind kind)
{
	auto_finds struct finds finds = { 0 };
	unsigned kinds = 0;
	size_t done = 0;

	find_shown(&finds, text, len, kind);
	find_known(&finds, scrubber, text, len, kind);
	if (finds.count)
		qsort(finds.items, finds.count, sizeof(*finds.items), in_text_order);
	for (size_t i = 0; i < finds.count; i++) {
		const struct find *find = &finds.items[i];

		if (find->span.end <= done || is_kept(scrubber, text, len, find->span))
			continue;
		/* One that overlaps the last only widens what was replaced. */
		if (find->span.start >= done) {
			str_add(out, text + done, find->span.start - done);
			str_add_text(out, replacement_for(find->kind));
		}
		done = find->span.end;
		kinds |= find->kind;
	}
	str_add(out, text + done, len - done);
	return kinds;
}
