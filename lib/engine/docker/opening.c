/*
 * A copy of an image in which folders such as /root are open to the sandbox's user. The copy is one
 * more layer, which holds nothing but those folders' modes.
 */
#include "engine/docker/internal.h"

#include <fcntl.h>
#include <sys/file.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"

#define OPENED_REPOSITORY "localhost/repro-opened"
#define MOST_LINKS 16
#define OTHERS_LIST (S_IROTH | S_IXOTH)
/* The containerd store compares every file of the image. */
#define COMMIT_PATIENCE_MS (600 * SECONDS)

/* An opened home folder cannot be listed, but anyone can guess these names. */
static const char *const private_folders[] = {
	".aws", ".config", ".docker", ".kube", ".pip", ".ssh"
};
static const char *const private_files[] = { ".cache/huggingface/token",
					     ".condarc",
					     ".git-credentials",
					     ".gitconfig",
					     ".netrc",
					     ".npmrc",
					     ".pypirc" };

/* What to change, as absolute paths with no links in them. */
struct opening {
	struct docker *docker;
	const char *container;
	struct strv passable, readable;
	bool is_unsure; /* the engine failed to say whether some file exists */
};

static void opening_clear(struct opening *opening)
{
	strv_clear(&opening->passable);
	strv_clear(&opening->readable);
}

/* Describe a file of the container as root sees it. `out` stays zeroed if there is none. */
static int stat_path(struct file_status *out, struct opening *opening, const char *path,
		     struct error *err)
{
	auto_free char *escaped = text_url_escaped(path);
	auto_free char *url =
		xformat("/containers/%s/archive?path=%s", opening->container, escaped);
	auto_response struct response response = { 0 };

	if (docker_ask(&response, opening->docker,
		       &(struct request){ .method = "HEAD", .path = url }, err) < 0)
		return -1;
	opening->is_unsure |= response.status != 200 && response.status != 404;
	if (response.status == 200 && response.path_stat)
		answer_file_status(out, response.path_stat);
	return 0;
}

static void add_once(struct strv *paths, const char *path)
{
	if (!strv_has(paths, path))
		strv_add(paths, path);
}

/* Follow `path` from the top, and note each folder on the way that is closed to other users. */
static int walk(struct opening *opening, const char *path, int links_left, struct error *err)
{
	auto_strv struct strv names = { 0 };
	auto_free char *here = xstrdup("/");

	strv_add_split(&names, path, "/");
	for (size_t i = 0; i < names.len; i++) {
		auto_file_status struct file_status status = { 0 };

		set_owned(&here, path_join(here, names.items[i]));
		if (stat_path(&status, opening, here, err) < 0)
			return -1;

		bool must_list = i + 1 == names.len && !ends_with(path, "/");

		/* Docker gives a link's own mode, and Podman that of its target. */
		if (status.link_target && !streq(status.link_target, here) && links_left) {
			auto_str struct str followed = { 0 };

			str_add_text(&followed, status.link_target);
			for (size_t rest = i + 1; rest < names.len; rest++)
				str_add_format(&followed, "/%s", names.items[rest]);
			if (ends_with(path, "/"))
				str_add_char(&followed, '/');
			return walk(opening, str_text(&followed), links_left - 1, err);
		}
		if (!status.is_folder)
			return 0;
		if (must_list && (status.permissions & OTHERS_LIST) != OTHERS_LIST)
			add_once(&opening->readable, here);
		else if (!(status.permissions & S_IXOTH))
			add_once(&opening->passable, here);
	}
	return 0;
}

static void keep_private(struct tar *changes, const char *home)
{
	for (size_t i = 0; i < COUNT(private_folders); i++) {
		auto_free char *path = path_join(home, private_folders[i]);

		tar_add(changes, &(struct tar_entry){ .path = path, .mode = S_IFDIR | 0700 });
	}
	for (size_t i = 0; i < COUNT(private_files); i++) {
		auto_free char *path = path_join(home, private_files[i]);

		tar_add(changes, &(struct tar_entry){ .path = path, .mode = S_IFREG | 0600 });
	}
}

static bool is_home(const char *path)
{
	auto_free char *parent = path_parent(path);

	return streq(path, "/root") || streq(parent, "/home");
}

/* Later entries of a tar win, so what is needed is opened after what is private is closed. */
static void describe_changes(struct tar *changes, const struct opening *opening)
{
	strv_foreach(path, &opening->passable)
		if (is_home(*path))
			keep_private(changes, *path);
	strv_foreach(path, &opening->readable)
		if (is_home(*path))
			keep_private(changes, *path);
	strv_foreach(path, &opening->passable)
		tar_add(changes, &(struct tar_entry){ .path = *path, .mode = S_IFDIR | 0711 });
	strv_foreach(path, &opening->readable)
		tar_add(changes, &(struct tar_entry){ .path = *path, .mode = S_IFDIR | 0755 });
}

/* Apply the changes to a container of `image_id` that is never started, and commit it. */
static int commit(const struct opening *opening, const char *image_id, const char *tag,
		  struct error *err)
{
	struct docker *docker = opening->docker;
	auto_json json_t *config = json_pack("{ss s[s] so}", "Image", image_id, "Cmd", "true",
					     "Labels", docker_labels(image_id));
	CLEANUP(tar_clear) struct tar changes = { 0 };
	auto_response struct response response = { 0 };
	auto_error struct error ignored = { 0 };
	auto_free char *container = NULL;

	if (docker_create_container(&container, docker, config, err) < 0)
		return -1;
	describe_changes(&changes, opening);

	auto_free char *url =
		xformat("/commit?container=%s&repo=" OPENED_REPOSITORY "&tag=%s", container, tag);
	/* Podman 4 refuses a request with no body. */
	auto_json json_t *no_settings = must(json_object());
	const struct request request = { .method = "POST",
					 .body = no_settings,
					 .path = url,
					 .patience_ms = COMMIT_PATIENCE_MS };
	int result = docker_upload(docker, container, "/", &changes, err);

	if (result == 0)
		result = docker_call(&response, docker, &request, err);
	docker_remove(&docker->engine, ITEM_CONTAINER, container, &ignored);
	return result;
}

static int find_closed_folders(struct opening *opening, const struct strv *paths, struct error *err)
{
	strv_foreach(path, paths) {
		auto_file_status struct file_status status = { 0 };

		if (stat_path(&status, opening, *path, err) < 0 ||
		    (status.exists && walk(opening, *path, MOST_LINKS, err) < 0))
			return -1;
	}
	return 0;
}

/* Runs that start together would each make a copy. Returns the lock's descriptor, or -1. */
static int take_turn(const char *tag)
{
	auto_free char *name = xformat("probes/opening-%s", tag);
	auto_free char *path = user_path(FOLDER_CACHE, name), *folder = path_parent(path);
	auto_error struct error ignored = { 0 };

	make_folders(folder, 0700, &ignored);

	int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	flock(lock, LOCK_EX);
	return lock;
}

/* The file whose presence says that an image has none of these paths closed. */
static char *nothing_closed_note(const char *image_id, const struct strv *paths)
{
	auto_free char *list = strv_join(paths, "\n"),
		       *question = xformat("%s\n%s", image_id, list);
	auto_free char *name = xformat("probes/open-%.32s", hash_text(question).hex);

	return user_path(FOLDER_CACHE, name);
}

int docker_open_paths(struct image *opened, struct sandbox *sandbox, const struct image *original,
		      const struct strv *paths, struct error *err)
{
	struct docker *docker = docker_of(sandbox->engine);
	const char *running = docker_container_image(sandbox);
	CLEANUP(opening_clear)
	struct opening opening = { .docker = docker, .container = docker_container_id(sandbox) };
	auto_free char *note = nothing_closed_note(running, paths);
	auto_error struct error ignored = { 0 };

	/* Most images have nothing there, and asking is a good part of a short run. */
	if (path_exists(note))
		return 0;
	if (find_closed_folders(&opening, paths, err) < 0)
		return -1;
	if (!opening.passable.len && !opening.readable.len) {
		if (!opening.is_unsure)
			file_replace(note, "", 0, 0644, &ignored);
		return 0;
	}

	auto_free char *tag = xformat("%.32s", hash_text(original->id).hex);
	auto_free char *reference = xformat(OPENED_REPOSITORY ":%s", tag);
	auto_close int turn __attribute__((unused)) = take_turn(tag);

	/* Another run may have made the copy. If it is not open enough, we come back here. */
	if (docker_find_image(opened, docker, reference, err) < 0)
		return -1;
	if (opened->id && !streq(opened->id, running))
		return 1;
	if (commit(&opening, running, tag, err) < 0 ||
	    docker_find_image(opened, docker, reference, err) < 0)
		return -1;
	set_owned(&opened->reference, TAKE(reference));
	return 1;
}
