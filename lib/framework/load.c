/* The table in use: the built-in one, until the user's and the project's files are loaded. */
#include <pthread.h>

#include "base/embed.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"
#include "framework/table.h"

#define FRAMEWORKS_FILE "frameworks.conf"

EMBED(built_in, FRAMEWORKS_FILE);

/* The text of one file. */
struct source {
	char *path;
	struct str text; /* empty if there is no such file */
};

static struct table in_use;
static pthread_once_t in_use_once = PTHREAD_ONCE_INIT;

static void source_clear(struct source *source)
{
	free(source->path);
	str_clear(&source->text);
}

static int source_read(struct source *source, struct error *err)
{
	if (!path_exists(source->path))
		return 0;
	if (text_read_file(&source->text, source->path, MIB, err) < 0)
		return -1;
	if (strlen(str_text(&source->text)) != source->text.len)
		return error_set(err, "'%s' is not a text file", source->path);
	return 0;
}

static int add_source(struct table *table, const struct source *source, enum author author,
		      struct error *err)
{
	if (!source || !source->text.len)
		return 0;
	return table_read(table, source->text.data, source->path, author, err);
}

/* Make a table of the built-in text and two files, each of which may be NULL. */
static int build(struct table *out, const struct source *users, const struct source *projects,
		 struct error *err)
{
	if (table_read(out, built_in_start, "built-in " FRAMEWORKS_FILE, AUTHOR_REPRO, err) < 0 ||
	    add_source(out, users, AUTHOR_USER, err) < 0 ||
	    add_source(out, projects, AUTHOR_PROJECT, err) < 0) {
		table_clear(out);
		return -1;
	}
	table_finish(out);
	out->python = table_as_python(out);
	if (users && users->text.len)
		out->identity = xstrdup(hash_text(users->text.data).hex);
	return 0;
}

static void use_built_in(void)
{
	auto_error struct error err = { 0 };

	/* The unit tests read the same text, so no build that passed them can fail here. */
	if (!in_use.projects && build(&in_use, NULL, NULL, &err) < 0) {
		fprintf(stderr, "repro: internal error: %s\n", err.message);
		abort();
	}
}

const struct table *table_in_use(void)
{
	pthread_once(&in_use_once, use_built_in);
	return &in_use;
}

static void use(const struct table *table)
{
	unsigned generation = in_use.generation + 1;

	table_clear(&in_use);
	in_use = *table;
	in_use.generation = generation;
}

int frameworks_load(const char *project_folder, struct error *left_out, struct error *err)
{
	CLEANUP(source_clear)
	struct source users = { .path = user_path(FOLDER_CONFIG, FRAMEWORKS_FILE) };
	CLEANUP(source_clear)
	struct source projects = { .path = path_join(project_folder ? project_folder : ".",
						     FRAMEWORKS_FILE) };
	struct table table = { 0 };

	if (source_read(&users, err) < 0)
		return -1;
	/* Most people have neither file, and many commands never ask for the table. */
	if (!users.text.len && !path_exists(projects.path) && !in_use.projects)
		return 0;
	if (build(&table, &users, NULL, err) < 0)
		return -1;
	use(&table);

	if (source_read(&projects, left_out) < 0)
		return 0;

	/* In the user's configuration folder, or in repro's source, that file has been read. */
	bool is_new = projects.text.len && !streq(projects.text.data, users.text.data) &&
		      !streq(projects.text.data, built_in_start);

	table = (struct table){ 0 };
	if (is_new && build(&table, &users, &projects, left_out) == 0)
		use(&table);
	return 0;
}

int frameworks_check(const char *text, const char *origin, struct error *err)
{
	CLEANUP(source_clear) struct source source = { .path = xstrdup(origin) };
	CLEANUP(table_clear) struct table table = { 0 };

	str_add_text(&source.text, text);
	return build(&table, &source, NULL, err);
}

const char *frameworks_python(void)
{
	return table_in_use()->python;
}

const char *frameworks_identity(void)
{
	const char *identity = table_in_use()->identity;

	return identity ? identity : "";
}
