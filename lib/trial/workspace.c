#include "trial/workspace.h"

#include <fcntl.h>
#include <limits.h>

#include "base/file.h"

#define WHOLE_FOLDER "/.repro-folder"
#define MOST_NAMED 6 /* credential files, in a note */

static bool is_covered_by_grant(const struct workspace *workspace, const char *target)
{
	for (size_t i = 0; i < workspace->granted->count; i++) {
		const char *granted = workspace->granted->items[i].target;

		if (path_within(target, granted) || streq(after_prefix(granted, target), "/"))
			return true;
	}
	return false;
}

static bool is_left_out(const struct bug_case *bug, const char *path)
{
	return map_has(&bug->changed_files, path) && !map_get(&bug->changed_files, path);
}

/* Returns whether any file is reached through a link into the whole folder. */
static bool add_mounts(struct workspace *workspace, const struct node *folder, const char *relative)
{
	bool linked = false;

	for (size_t i = 0; i < folder->child_count; i++) {
		const struct node *child = &folder->children[i];
		auto_free char *path = path_join(relative, child->name);
		auto_free char *source = path_join(workspace->bug->folder, path);
		auto_free char *target = path_join(GUEST_WORKSPACE, path);

		if (is_covered_by_grant(workspace, target) || is_left_out(workspace->bug, path))
			continue;
		if (child->carriage != COPIED)
			strv_add(&workspace->read_only, path);
		linked |= child->carriage == LINKED;
		/* Engines create a mount's parents as root. A scratch mount is the script's own. */
		if (child->mounts)
			mounts_add(&workspace->mounts, child->carriage == SHARED ? source : NULL,
				   target);
		if (child->mounts && child->carriage == COPIED)
			add_mounts(workspace, child, path);
	}
	return linked;
}

static int add_grants(struct workspace *workspace, const struct engine *engine, struct error *err)
{
	for (size_t i = 0; i < workspace->granted->count; i++) {
		const struct sandbox_mount *grant = &workspace->granted->items[i];

		if (!engine->is_remote && !path_exists(grant->source)) {
			error_fill_errno(err, "cannot mount '%s'", grant->source);
			error_add_advice(err, "check the path given to --mount");
			return error_blame(err, CAUSE_WORKSPACE);
		}
		mounts_add(&workspace->mounts, grant->source, grant->target);
	}
	return 0;
}

/* Say what was left out. A file that --mount puts in the same place is not. */
static void note_withheld(struct workspace *workspace)
{
	struct strv *withheld = &workspace->credentials.withheld;
	auto_strv struct strv all = *withheld, named = { 0 };

	*withheld = (struct strv){ 0 };
	strv_foreach(path, &all) {
		auto_free char *target = path_join(GUEST_WORKSPACE, *path);

		if (is_covered_by_grant(workspace, target))
			continue;
		strv_add(withheld, *path);
		if (named.len <= MOST_NAMED)
			strv_add(&named, named.len < MOST_NAMED ? *path : _("and more"));
	}

	auto_free char *list = strv_join(&named, ", ");

	if (named.len)
		strv_add_format(
			&workspace->notes,
			_("what may hold credentials was left out: %s; --allow-file PATH lets one in"),
			list);
}

int workspace_plan(struct workspace *out, const struct bug_case *bug, const struct mounts *granted,
		   const struct strv *allowed_files, const struct limits *limits,
		   const struct engine *engine, struct error *err)
{
	*out = (struct workspace){ .bug = bug, .granted = granted };
	mounts_add_scratch(&out->mounts);
	if (add_grants(out, engine, err) < 0)
		return -1;
	if (bug->may_be_misread)
		out->modules.misread = xstrdup(bug->script);
	if (!bug->folder)
		return 0;

	auto_free char *script = bug->script ? path_join(bug->folder, bug->script) : NULL;
	auto_strv struct strv allowed = { 0 };
	const struct tree_rules rules = { .script = script,
					  .user = identity_on_host(engine, bug->folder),
					  .limits = limits,
					  .can_share = !engine->is_remote,
					  .cancel = engine->cancel,
					  .allowed = &allowed };

	strv_foreach(typed, allowed_files)
		strv_add_owned(&allowed, path_in_folder(*typed, bug->folder));
	if (bug->is_unpacked)
		strv_add(&allowed, "");
	if (tree_plan(&out->tree, &out->credentials, &out->notes, bug->folder, &rules, err) < 0)
		return error_blame(err, CAUSE_WORKSPACE);
	note_withheld(out);
	modules_repair(&out->modules, &out->notes, bug, &out->tree);
	if (add_mounts(out, &out->tree, ""))
		mounts_add(&out->mounts, bug->folder, WHOLE_FOLDER);
	return 0;
}

static int send_file(struct link *link, const struct node *file, const char *source,
		     const char *target, struct error *err)
{
	auto_close int fd = open(source, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

	if (fd < 0 && errno == ENOENT)
		return 0;
	if (fd < 0) {
		error_fill_errno(err, "cannot read '%s'", source);
		return error_blame(err, CAUSE_WORKSPACE);
	}
	if (link_send_entry(link, "file", target, file->mode, file->mtime, NULL, err) < 0)
		return -1;
	return link_send_content(link, fd, source, err);
}

/* Links are never followed: one in a stranger's folder could point at the operator's keys. */
static int send_link(struct link *link, const char *folder, const char *source, const char *target,
		     struct error *err)
{
	char text[PATH_MAX + 1] = { 0 };

	if (readlink(source, text, PATH_MAX) < 0)
		return 0;

	const char *inside = path_within(text, folder);
	auto_free char *moved = inside ? path_join(GUEST_WORKSPACE, inside) : NULL;
	return link_send_entry(link, "link", target, 0, 0, moved ? moved : text, err);
}

static int send_folder(const struct workspace *, struct link *, const struct node *folder,
		       const char *relative, struct error *err);

static int send_node(const struct workspace *workspace, struct link *link, const struct node *node,
		     const char *path, struct error *err)
{
	auto_free char *source = path_join(workspace->bug->folder, path);
	auto_free char *target = path_join(GUEST_WORKSPACE, path);
	const char *other_text = map_get(&workspace->bug->changed_files, path);

	if (node->carriage == SHARED || is_left_out(workspace->bug, path) ||
	    streq(path, workspace->bug->script) || is_covered_by_grant(workspace, target))
		return 0;
	if (!other_text)
		other_text = map_get(&workspace->modules.texts, path);
	if (other_text)
		return link_send_file(link, target, node->mode,
				      (struct blob){ other_text, strlen(other_text) }, err);
	if (node->carriage == LINKED) {
		auto_free char *mounted = path_join(WHOLE_FOLDER, path);

		return link_send_entry(link, "link", target, 0, 0, mounted, err);
	}
	if (S_ISLNK(node->mode))
		return send_link(link, workspace->bug->folder, source, target, err);
	if (!S_ISDIR(node->mode))
		return send_file(link, node, source, target, err);
	if (link_send_entry(link, "folder", target, node->mode, node->mtime, NULL, err) < 0)
		return -1;
	return send_folder(workspace, link, node, path, err);
}

static int send_folder(const struct workspace *workspace, struct link *link,
		       const struct node *folder, const char *relative, struct error *err)
{
	for (size_t i = 0; i < folder->child_count; i++) {
		auto_free char *path = path_join(relative, folder->children[i].name);

		if (send_node(workspace, link, &folder->children[i], path, err) < 0)
			return -1;
	}
	return 0;
}

/* Send the files of a case that has no folder. */
/* Make each folder that leads to the file `name`. */
static int send_parents(const char *name, struct link *link, struct error *err)
{
	for (const char *slash = name; (slash = strchr(slash, '/')); slash++) {
		auto_free char *folder =
			xformat(GUEST_WORKSPACE "/%.*s", (int)(slash - name), name);

		if (link_send_entry(link, "folder", folder, 0755, 0, NULL, err) < 0)
			return -1;
	}
	return 0;
}

static int send_loose_files(const struct map *files, struct link *link, struct error *err)
{
	map_foreach(name, files) {
		auto_free char *target = path_join(GUEST_WORKSPACE, name);
		const char *text = map_get(files, name);

		if (!text)
			continue;
		if (send_parents(name, link, err) < 0 ||
		    link_send_file(link, target, 0644, (struct blob){ text, strlen(text) }, err) <
			    0)
			return -1;
	}
	return 0;
}

int workspace_send(const struct workspace *workspace, struct link *link, struct error *err)
{
	if (!workspace->bug->folder &&
	    send_loose_files(&workspace->bug->changed_files, link, err) < 0)
		return -1;
	if (send_folder(workspace, link, &workspace->tree, "", err) < 0)
		return -1;
	return workspace->bug->script ? workspace_send_script(workspace, link, err) : 0;
}

int workspace_send_script(const struct workspace *workspace, struct link *link, struct error *err)
{
	const struct bug_case *bug = workspace->bug;
	/* From memory, so that what runs is what the record holds. */
	auto_free char *target = path_join(GUEST_WORKSPACE, bug->script);

	/* With no folder, nothing else has made those above it. */
	for (const char *slash = strchr(bug->script, '/'); slash && !bug->folder;
	     slash = strchr(slash + 1, '/')) {
		auto_free char *above =
			xformat(GUEST_WORKSPACE "/%.*s", (int)(slash - bug->script), bug->script);

		if (link_send_entry(link, "folder", above, 0755, 0, NULL, err) < 0)
			return -1;
	}
	return link_send_file(link, target, 0755, (struct blob){ bug->text.data, bug->text.len },
			      err);
}

void workspace_clear(struct workspace *workspace)
{
	node_clear(&workspace->tree);
	mounts_clear(&workspace->mounts);
	strv_clear(&workspace->read_only);
	strv_clear(&workspace->credentials.withheld);
	strv_clear(&workspace->credentials.let_in);
	modules_clear(&workspace->modules);
	strv_clear(&workspace->notes);
}
