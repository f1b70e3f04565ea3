/* Taking what is private out of the files that were gathered for a bundle. */
#include "bundle/packing.h"

#define SECRETS (PRIVATE_TOKEN | PRIVATE_LOGIN)

static void note_rewritten(struct packing *packing, const char *path, unsigned kinds)
{
	remarks_add(&packing->notes, kinds & SECRETS ? NOTE_SECRET_REPLACED : NOTE_USER_REPLACED,
		    path);
	remarks_add(&packing->changes, CHANGE_FILE_REWRITTEN, path);
}

/*
 * Replace what is private in a text file. Returns false if something is left, as in a file that is
 * not text, or where an encoding or escape sequences hide it from the replacing.
 */
static bool rewrite(struct packed *file, struct scrubber *scrubber)
{
	struct str scrubbed = { 0 };

	if (!is_plain_text(&file->content))
		return false;
	scrub(&scrubbed, scrubber, str_text(&file->content), file->content.len,
	      file_text_kind(file->path));
	str_clear(&file->content);
	file->content = scrubbed;
	return !file_teach(scrubber, file) && !file_recognise(scrubber, file);
}

static const char *reason_for(unsigned kinds)
{
	if (kinds & SECRETS)
		return _("it seems to hold a secret");
	if (kinds & NOT_SEARCHED)
		return _("it is an archive that cannot be searched to its end");
	return _("it names a home folder or a user, and cannot be rewritten");
}

static void add_file(struct packed_files *files, struct packed *file)
{
	*APPEND(files->items, files->count) = *file;
	*file = (struct packed){ 0 };
}

static void leave_out(struct packing *packing, const char *path, const char *why)
{
	map_set(&packing->left_out, path, why);
	remarks_add(&packing->changes, CHANGE_FILE_LEFT_OUT, path);
}

static bool is_named_privately(const char *path, struct scrubber *scrubber)
{
	auto_str struct str ignored = { 0 };

	return scrub(&ignored, scrubber, path, strlen(path), TEXT_DATA) & SECRETS;
}

/* Move the file among those that are taken, or among the spares, or leave it where it is. */
static void screen_file(struct packing *packing, struct packed *file, unsigned kinds,
			struct scrubber *scrubber, bool is_script)
{
	if (!kinds) {
		add_file(&packing->files, file);
		return;
	}

	bool is_clean = rewrite(file, scrubber);

	/* A file with a secret may have more that no pattern finds, so it goes only if needed. */
	if (is_clean && (is_script || !(kinds & SECRETS))) {
		note_rewritten(packing, file->path, kinds);
		add_file(&packing->files, file);
		return;
	}
	leave_out(packing, file->path, reason_for(kinds));
	if (is_clean)
		add_file(&packing->spares, file);
}

static void count_bytes(struct packing *packing)
{
	packing->bytes = 0;
	for (size_t i = 0; i < packing->files.count; i++)
		packing->bytes += (int64_t)packing->files.items[i].content.len;
}

void packing_screen(struct packing *packing, struct scrubber *scrubber, bool has_script)
{
	CLEANUP(packed_files_clear) struct packed_files all = packing->files;
	auto_free unsigned *shown = xcalloc(all.count + 1, sizeof(*shown));

	packing->files = (struct packed_files){ 0 };
	/* What a kept file has is public, and must stay in the failure that it leads to. */
	for (const struct packed *file = all.items; file < all.items + all.count; file++)
		if (file->is_kept && is_plain_text(&file->content))
			scrubber_keep_all_in(scrubber, str_text(&file->content), file->content.len,
					     file_text_kind(file->path));
	/* Every file teaches before any is judged: a later one may name an earlier one's secret. */
	for (size_t i = 0; i < all.count; i++)
		if (!all.items[i].is_kept)
			shown[i] = file_teach(scrubber, &all.items[i]);
	for (size_t i = 0; i < all.count; i++) {
		struct packed *file = &all.items[i];
		unsigned kinds = file->is_kept ? 0 : shown[i] | file_recognise(scrubber, file);

		if (!file->is_kept && is_named_privately(file->path, scrubber))
			leave_out(packing, file->path, _("its name has something private"));
		else
			screen_file(packing, file, kinds, scrubber, has_script && i == 0);
	}
	count_bytes(packing);
}

void packing_take_spares(struct packing *packing)
{
	for (size_t i = 0; i < packing->spares.count; i++) {
		struct packed *spare = &packing->spares.items[i];

		map_remove(&packing->left_out, spare->path);
		remarks_remove(&packing->changes, CHANGE_FILE_LEFT_OUT, spare->path);
		note_rewritten(packing, spare->path, PRIVATE_TOKEN);
		add_file(&packing->files, spare);
	}
	packed_files_clear(&packing->spares);
	count_bytes(packing);
}
