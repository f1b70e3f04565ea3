#include "triage/pictures.h"

#include "base/clock.h"
#include "base/embed.h"
#include "base/file.h"
#include "base/hash.h"

#define MOST_PICTURES 8
#define LARGEST_PICTURE (10 * MIB)
#define LARGEST_TEXT (256 * KIB)
#define TIME_FOR_EACH_MS (60 * SECONDS)
#define READER_NAME "read_pictures.py"

EMBED(picture_reader, "cmd/guest/python/" READER_NAME);

struct pictures {
	struct picture {
		const char *target;
		struct hash hash; /* of its bytes, and its name in `folder` */
		char *text;	  /* NULL until it has been read */
	} items[MOST_PICTURES];
	size_t count;
	char *folder; /* has those that the cache lacks; NULL if there are none */
};

static void pictures_clear(struct pictures *pictures)
{
	for (size_t i = 0; i < pictures->count; i++)
		free(pictures->items[i].text);
	scratch_folder_remove(&pictures->folder);
}

/* The reader names its packages' versions, so another reader has another cache. */
static char *cache_path(const struct picture *picture)
{
	auto_free char *name = xformat("pictures/%.16s-%s", hash_text(picture_reader_start).hex,
				       picture->hash.hex);

	return user_path(FOLDER_CACHE, name);
}

static void recall(struct picture *picture)
{
	auto_free char *path = cache_path(picture);
	auto_error struct error ignored = { 0 }; /* then it is read again */
	auto_str struct str text = { 0 };

	if (file_read_plain(&text, path, LARGEST_TEXT, &ignored) == 0)
		picture->text = issue_plain_text(str_text(&text), text.len);
}

static void remember(const struct picture *picture)
{
	auto_free char *path = cache_path(picture);
	auto_error struct error ignored = { 0 }; /* then it is read again */

	file_replace(path, picture->text, strlen(picture->text), 0600, &ignored);
}

/* Fetch a picture, and take its text from the cache or else put it in the folder to be read. */
static int add_picture(struct pictures *pictures, const char *target, const struct issue *issue,
		       struct downloader *downloader, struct error *err)
{
	auto_str struct str bytes = { 0 };

	if (link_read(&bytes, downloader, issue, target, LARGEST_PICTURE, err) < 0)
		return -1;
	struct picture picture = { .target = target,
				   .hash = hash_bytes(str_text(&bytes), bytes.len) };

	recall(&picture);
	if (!picture.text) {
		if (!pictures->folder && scratch_folder_make(&pictures->folder, err) < 0)
			return -1;
		auto_free char *path = path_join(pictures->folder, picture.hash.hex);

		if (file_replace(path, str_text(&bytes), bytes.len, 0644, err) < 0)
			return -1;
	}
	pictures->items[pictures->count++] = picture;
	return 0;
}

/* The reader gets nothing that the operator granted to the script: no network, mount or variable.
 */
static void run_reader(struct cell *out, const struct pictures *pictures, struct runner *runner,
		       const struct triage_spec *spec)
{
	const struct trial_settings settings = {
		.engine = spec->settings->engine,
		.limits = { .timeout_ms = TIME_FOR_EACH_MS * (int64_t)pictures->count,
			    .copy = LARGEST_PICTURE * (MOST_PICTURES + 1) },
		.seed = NO_SEED,
		.unreviewed = true,
	};
	CLEANUP(case_clear)
	struct bug_case bug = { .folder = xstrdup(pictures->folder),
				.script = xstrdup(READER_NAME) };
	auto_env_spec struct env_spec environment = { .catalog = spec->catalog };
	auto_error struct error err = { 0 };
	struct cell_request request = { .bug = &bug,
					.environment = &environment,
					.settings = &settings,
					.name = _("reading pictures"),
					.is_unannounced = true,
					.always_runs = true };

	str_add_text(&bug.text, picture_reader_start);
	strv_add_each(&bug.command, "python", READER_NAME, NULL);
	for (size_t i = 0; i < pictures->count; i++)
		if (!pictures->items[i].text &&
		    !strv_has(&bug.command, pictures->items[i].hash.hex))
			strv_add(&bug.command, pictures->items[i].hash.hex);
	if (recipe_add_script_header(&environment.recipe, picture_reader_start, &err) < 0)
		request.refusal = &err;
	environment.recipe.no_deps = true;
	strv_add_all(&environment.recipe.indexes, &spec->recipe->indexes);
	runner_run(out, runner, &request, 1);
}

/* What the reader printed between "begin NAME" and "end NAME"; NULL if it printed no such part. */
static char *text_in_output(const char *output, const char *name)
{
	static struct pattern margin = { .source = "(?m)^\\| " };
	auto_free char *opening = xformat("\nbegin %s\n", name);
	auto_free char *closing = xformat("\nend %s\n", name);
	const char *start = strstr(output, opening);
	const char *end = start ? strstr(start, closing) : NULL;

	if (!end)
		return NULL;
	start += strlen(opening);

	auto_free char *lines = issue_plain_text(start, (size_t)(end + 1 - start));

	return pattern_replace(&margin, lines, "");
}

static void read_new_ones(struct pictures *pictures, struct issue *issue, struct runner *runner,
			  const struct triage_spec *spec)
{
	auto_cell struct cell cell = { 0 };

	run_reader(&cell, pictures, runner, spec);
	for (size_t i = 0; i < pictures->count; i++) {
		struct picture *picture = &pictures->items[i];

		if (picture->text)
			continue;
		picture->text = text_in_output(str_text(&cell.output), picture->hash.hex);
		if (picture->text)
			remember(picture);
		else if (*cell_line(&cell))
			link_note_failure(issue, picture->target, cell_line(&cell));
		else
			link_note_failure(issue, picture->target,
					  _("it is not a picture, or has too many pixels"));
	}
}

static bool has_script(const struct issue *issue)
{
	CLEANUP(claim_clear) struct claim claim;

	claim_of_issue(&claim, issue);
	return claim.script_count > 0;
}

void pictures_read(struct issue *issue, struct downloader *downloader, struct runner *runner,
		   const struct triage_spec *spec)
{
	CLEANUP(pictures_clear) struct pictures pictures = { 0 };
	auto_strv struct strv targets = { 0 };

	links_to_pictures(&targets, issue->body);
	strv_foreach(comment, &issue->comments)
		links_to_pictures(&targets, *comment);
	/* A picture's text can only confirm what a script did. */
	if (spec->dry_run || !targets.len || !has_script(issue))
		return;
	for (size_t i = 0; i < targets.len && i < MOST_PICTURES; i++) {
		auto_error struct error err = { 0 };

		if (add_picture(&pictures, targets.items[i], issue, downloader, &err) < 0)
			link_note_failure(issue, targets.items[i], err.message);
	}
	if (targets.len > MOST_PICTURES)
		strv_add_format(&issue->notes, _("only the first %d pictures were opened"),
				MOST_PICTURES);
	if (pictures.folder)
		read_new_ones(&pictures, issue, runner, spec);
	for (size_t i = 0; i < pictures.count; i++)
		if (pictures.items[i].text)
			strv_add(&issue->picture_texts, pictures.items[i].text);
}
