#include "trial/tree.h"

#include <sys/param.h>

#include "base/file.h"
#include "base/units.h"
#include "privacy/credentials.h"
#include "trial/case.h"
#include "trial/ignore.h"

#define FOLDER_ENTRIES 10000 /* a folder with more is shared whole */
#define MOST_ENTRIES 200000
#define FOLDER_MOUNTS 16 /* a folder that needs more is shared whole */
#define MOST_MOUNTS 64
#define DEEPEST 100
#define MOST_NOTES 3
#define MOST_LISTED 100 /* credential files */

struct planner {
	const struct tree_rules *rules;
	struct credential_files *credentials;
	struct strv *notes;
	struct error *err;
	const char *top;
	struct strv ignored;
	struct strv left_out; /* the first few */
};

void node_clear(struct node *node)
{
	for (size_t i = 0; i < node->child_count; i++)
		node_clear(&node->children[i]);
	free(node->children);
	free(node->name);
	*node = (struct node){ 0 };
}

static PRINTF(2, 3) void add_note(struct planner *planner, const char *format, ...)
{
	va_list args;

	if (planner->notes->len >= MOST_NOTES)
		return;
	va_start(args, format);
	strv_add_owned(planner->notes, xvformat(format, args));
	va_end(args);
}

static bool can_read(const struct stat *status, struct identity user)
{
	mode_t needed = S_ISDIR(status->st_mode) ? S_IROTH | S_IXOTH : S_IROTH;

	/* The owner's bits, and the group's, are those of others moved left. */
	if (status->st_uid == user.uid)
		needed <<= 6;
	else if (status->st_gid == user.gid)
		needed <<= 3;
	return (status->st_mode & needed) == needed;
}

static bool holds_script(const struct planner *planner, const char *path)
{
	return planner->rules->script && path_within(planner->rules->script, path);
}

static bool is_listed_as_ignored(const struct planner *planner, const char *path, bool is_folder)
{
	return is_ignored(&planner->ignored, path_within(path, planner->top), is_folder) &&
	       !holds_script(planner, path);
}

static bool is_credential(const struct planner *planner, const char *path, bool is_folder)
{
	return is_credential_path(planner->top, path_within(path, planner->top), is_folder) &&
	       !holds_script(planner, path);
}

/* Whether the operator named it, a folder above it, or something in it. */
static bool is_allowed(const struct planner *planner, const char *path)
{
	const char *relative = path_within(path, planner->top);

	strv_foreach(allowed, planner->rules->allowed)
		if (!**allowed || path_within(relative, *allowed) ||
		    path_within(*allowed, relative))
			return true;
	return false;
}

static bool is_left_out(const struct planner *planner, const char *path, bool is_folder)
{
	return is_listed_as_ignored(planner, path, is_folder) ||
	       (is_credential(planner, path, is_folder) && !is_allowed(planner, path));
}

static void list_credential(struct strv *list, const char *relative)
{
	if (list->len < MOST_LISTED)
		strv_add(list, relative);
}

/* The same as is_left_out(), and it keeps the lists that the operator is shown. */
static bool note_if_left_out(struct planner *planner, const char *path, bool is_folder)
{
	const char *relative = path_within(path, planner->top);

	if (is_listed_as_ignored(planner, path, is_folder)) {
		if (planner->left_out.len <= MOST_NOTES)
			strv_add(&planner->left_out,
				 planner->left_out.len < MOST_NOTES ? relative : _("and more"));
		return true;
	}
	if (!is_credential(planner, path, is_folder))
		return false;
	if (!is_allowed(planner, path)) {
		list_credential(&planner->credentials->withheld, relative);
		return true;
	}
	if (!is_folder)
		list_credential(&planner->credentials->let_in, relative);
	return false;
}

/*
 * A read-only mount does not stop a script from connecting to a socket in it, leaves
 * other file systems out, and shows what is left out. This reads only folders, so
 * millions of files are quick.
 */
static bool is_safe_to_share(const struct planner *planner, const char *path, dev_t device,
			     int depth)
{
	auto_closedir DIR *dir = opendir(path);
	auto_error struct error interrupted = { 0 };
	struct stat status;

	if (!dir || depth > DEEPEST || fstat(dirfd(dir), &status) < 0 || status.st_dev != device ||
	    pause_for(0, planner->rules->cancel, &interrupted) < 0)
		return false;
	for (const struct dirent *entry; (entry = readdir(dir));) {
		auto_free char *child = path_join(path, entry->d_name);
		unsigned type = entry->d_type;

		if (streq(entry->d_name, ".") || streq(entry->d_name, ".."))
			continue;
		if (type == DT_UNKNOWN && lstat(child, &status) == 0)
			type = IFTODT(status.st_mode);
		if (is_left_out(planner, child, type == DT_DIR))
			return false;
		if (type != DT_REG && type != DT_LNK &&
		    (type != DT_DIR || !is_safe_to_share(planner, child, device, depth + 1)))
			return false;
	}
	return true;
}

/* Have a node mounted whole, and forget what is below it. */
static void share(struct planner *planner, struct node *node, const char *path)
{
	struct node shared = { .name = TAKE(node->name),
			       .mode = node->mode,
			       .carriage = SHARED,
			       .entries = 1,
			       .mounts = 1,
			       .unreadable = node->unreadable };

	if (node->unreadable)
		add_note(
			planner,
			_("'%s' is too large to copy, and the script's user cannot read all of it: chmod -R a+rX it"),
			path);
	node_clear(node);
	*node = shared;
}

/* Add a child to its folder's totals, or with a `sign` of -1 take it away. */
static void count_child(struct node *folder, const struct node *child, int sign)
{
	folder->bytes += sign * child->bytes;
	folder->entries += sign * child->entries;
	folder->mounts += (size_t)sign * child->mounts;
}

/* A thousand small files cost as much to copy as several megabytes. */
static int64_t weight(const struct node *node)
{
	return node->bytes + node->entries * 8 * KIB;
}

static int heaviest_first(const void *a, const void *b)
{
	const struct node *one = a, *other = b;

	if (weight(one) == weight(other))
		return strcmp(one->name, other->name);
	return weight(one) < weight(other) ? 1 : -1;
}

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct node *)a)->name, ((const struct node *)b)->name);
}

/* Share children, the heaviest first, until the rest is within `budget`. */
static void share_children(struct planner *planner, struct node *folder, const char *path,
			   int64_t budget, bool even_unreadable, bool is_top)
{
	for (size_t i = 0; i < folder->child_count; i++) {
		struct node *child = &folder->children[i];
		bool helps = (folder->bytes > budget && child->bytes) ||
			     (folder->entries > FOLDER_ENTRIES && child->entries > 100);
		auto_free char *child_path = helps ? path_join(path, child->name) : NULL;

		if (!helps || child->unsafe || (child->unreadable && !even_unreadable) ||
		    holds_script(planner, child_path))
			continue;
		count_child(folder, child, -1);
		share(planner, child, child_path);
		if (is_top && folder->mounts >= MOST_MOUNTS && !folder->unsafe &&
		    !folder->unreadable) {
			child->carriage = LINKED;
			child->mounts = 0;
		}
		count_child(folder, child, 1);
	}
}

/* What the sandbox's user could not read through a mount is copied for as long as is bearable. */
static int64_t most_to_copy(const struct limits *limits)
{
	return MAX(limits->copy, MIN(limits->scratch / 2, GIB));
}

/* Share enough of a folder for the rest to be within the limits on copying. */
static void fit_limits(struct planner *planner, struct node *folder, const char *path, bool is_top)
{
	const struct limits *limits = planner->rules->limits;

	if (!folder->children || !planner->rules->can_share ||
	    (folder->bytes <= limits->copy && folder->entries <= FOLDER_ENTRIES))
		return;
	qsort(folder->children, folder->child_count, sizeof(struct node), heaviest_first);
	share_children(planner, folder, path, limits->copy, false, is_top);
	if (folder->bytes > most_to_copy(limits))
		share_children(planner, folder, path, most_to_copy(limits), true, is_top);
	qsort(folder->children, folder->child_count, sizeof(struct node), by_name);
	if (!is_top && folder->mounts > FOLDER_MOUNTS && !folder->unsafe &&
	    !holds_script(planner, path))
		share(planner, folder, path);
}

static int scan_folder(struct planner *, struct node *folder, const char *path, dev_t device,
		       int depth);

static int scan_child(struct planner *planner, struct node *folder, const char *path, dev_t device,
		      int depth)
{
	struct stat status;

	if (lstat(path, &status) < 0)
		return 0;

	bool is_folder = S_ISDIR(status.st_mode), is_link = S_ISLNK(status.st_mode);
	if ((!is_folder && !is_link && !S_ISREG(status.st_mode)) ||
	    note_if_left_out(planner, path, is_folder)) {
		folder->unsafe = true;
		return 0;
	}
	if (!is_link && access(path, is_folder ? R_OK | X_OK : R_OK) < 0) {
		add_note(planner, _("'%s' cannot be read, and was left out"), path);
		folder->unsafe |= is_folder;
		return 0;
	}

	struct node *child = APPEND(folder->children, folder->child_count);
	*child = (struct node){
		.name = xstrdup(path_name(path)),
		.mode = status.st_mode,
		.mtime = status.st_mtime,
		.bytes = S_ISREG(status.st_mode) ? status.st_size : 0,
		.entries = 1,
		.unreadable = !is_link && !can_read(&status, planner->rules->user),
	};
	if (is_folder && scan_folder(planner, child, path, status.st_dev, depth + 1) < 0)
		return -1;
	count_child(folder, child, 1);
	folder->unsafe |= child->unsafe || (is_folder && status.st_dev != device);
	folder->unreadable |= child->unreadable;
	return 0;
}

static int refuse(struct planner *planner, const char *path, const char *problem)
{
	error_fill(planner->err, ERROR_OTHER, "cannot bring '%s' into the sandbox: %s", path,
		   problem);
	error_add_advice(planner->err,
			 "list what is not needed in .reproignore, and add data with --mount");
	return error_blame(planner->err, CAUSE_WORKSPACE);
}

static int refuse_to_send(struct planner *planner, const char *path)
{
	error_fill(planner->err, ERROR_OTHER,
		   "with '%s', the folder is more than the %s that is sent to a remote engine",
		   path, size_text(planner->rules->limits->copy).text);
	return error_advise(
		planner->err,
		"list what is not needed in .reproignore, raise --copy-limit, or --mount a copy that is on that machine");
}

static int scan_folder(struct planner *planner, struct node *folder, const char *path, dev_t device,
		       int depth)
{
	auto_strv struct strv names = { 0 };
	bool may_share = planner->rules->can_share && depth && !holds_script(planner, path);

	if (depth > DEEPEST)
		return refuse(planner, path, _("it is more than 100 folders deep"));
	if (pause_for(0, planner->rules->cancel, planner->err) < 0 ||
	    list_folder(&names, path, planner->err) < 0)
		return error_blame(planner->err, CAUSE_WORKSPACE);
	strv_foreach(name, &names) {
		auto_free char *child = path_join(path, *name);

		if (streq(*name, "__pycache__"))
			folder->unsafe |= !is_safe_to_share(planner, child, device, depth);
		else if (scan_child(planner, folder, child, device, depth) < 0)
			return -1;
		if (may_share && folder->entries > FOLDER_ENTRIES) {
			if (is_safe_to_share(planner, path, device, depth)) {
				share(planner, folder, path);
				return 0;
			}
			may_share = false;
		}
		if (!planner->rules->can_share && folder->bytes > planner->rules->limits->copy)
			return refuse_to_send(planner, child);
		if (folder->entries > MOST_ENTRIES)
			return refuse(
				planner, path,
				_("it holds more than 200,000 files that would have to be copied"));
	}
	fit_limits(planner, folder, path, depth == 0);
	return 0;
}

int tree_plan(struct node *out, struct credential_files *credentials, struct strv *notes,
	      const char *folder, const struct tree_rules *rules, struct error *err)
{
	struct planner planner = { .rules = rules,
				   .credentials = credentials,
				   .notes = notes,
				   .err = err,
				   .top = folder };
	struct stat status;

	if (stat(folder, &status) < 0)
		return error_errno(err, "cannot read '%s'", folder);
	*out = (struct node){ .mode = status.st_mode,
			      .unreadable = !can_read(&status, rules->user) };

	int result = ignore_load(&planner.ignored, folder, err);
	if (result == 0)
		result = scan_folder(&planner, out, folder, status.st_dev, 0);

	auto_free char *left_out = strv_join(&planner.left_out, ", ");
	if (*left_out)
		strv_add_format(notes, _(".reproignore left out %s"), left_out);
	strv_clear(&planner.left_out);
	strv_clear(&planner.ignored);
	if (result < 0)
		return -1;
	/* The script is copied whatever the limit. */
	if (out->bytes > most_to_copy(rules->limits) + SCRIPT_LIMIT ||
	    out->mounts > 16 * MOST_MOUNTS)
		return refuse(&planner, folder,
			      _("it is too large to copy, and its large parts cannot be mounted"));
	return 0;
}
