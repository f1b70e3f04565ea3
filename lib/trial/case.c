#include "trial/case.h"

#include <pwd.h>
#include <sys/stat.h>

#include "base/file.h"
#include "framework/framework.h"
#include "trial/repair.h"

/* Runs a shell script that names no shell. */
#define ANY_SHELL "command -v bash >/dev/null && exec bash \"$0\" \"$@\"; exec sh \"$0\" \"$@\""

static bool holds_home(const char *folder, const char *home)
{
	auto_free char *real = realpath(home, NULL);

	return real && path_within(real, folder);
}

bool folder_is_too_broad(const char *folder)
{
	struct passwd entry, *account = NULL;
	char texts[4 * KIB];
	auto_free char *parent = path_parent(folder);
	struct stat status;

	getpwuid_r(getuid(), &entry, texts, sizeof(texts), &account);
	if (streq(folder, "/") || streq(folder, "/home") || streq(parent, "/home") ||
	    holds_home(folder, home_folder()) || (account && holds_home(folder, account->pw_dir)))
		return true;
	return stat(folder, &status) == 0 && (status.st_mode & S_ISVTX) &&
	       (status.st_mode & S_IWOTH);
}

static int choose_folder(struct bug_case *bug, const char *usual, const char *chosen,
			 struct error *err)
{
	const char *folder = chosen ? chosen : usual;
	struct stat status;

	bug->folder = realpath(folder, NULL);
	if (!bug->folder || stat(bug->folder, &status) < 0)
		return error_errno(err, "cannot use the folder '%s'", folder);
	if (!S_ISDIR(status.st_mode))
		return error_set(err, "'%s' is not a folder", folder);
	if (!chosen && folder_is_too_broad(bug->folder)) {
		strv_add_format(
			&bug->notes,
			_("the other files of '%s' stayed out of the sandbox; give the script a folder of its own if it needs some"),
			bug->folder);
		set_owned(&bug->folder, NULL);
	}
	return 0;
}

/* A stranger's link to one of the operator's files would run it, and put it in the record. */
static int refuse_link_out(const char *script, const char *real, struct error *err)
{
	auto_free char *parent = path_parent(script);
	auto_free char *folder = realpath(parent, NULL);

	if (folder && path_within(real, folder))
		return 0;
	error_fill(err, ERROR_OTHER, "'%s' is a link out of its folder, to '%s'", script, real);
	return error_advise(err, "if that is the script, give its own path");
}

static int read_script(struct bug_case *bug, const char *script, const char *folder,
		       struct error *err)
{
	auto_free char *path = realpath(script, NULL);
	struct stat status;

	if (!path || stat(path, &status) < 0)
		return error_errno(err, "cannot read the script '%s'", script);
	if (!S_ISREG(status.st_mode))
		return error_set(err, "'%s' is not a file", script);

	auto_free char *own_folder = path_parent(path);
	if (refuse_link_out(script, path, err) < 0 ||
	    file_read(&bug->text, script, SCRIPT_LIMIT, err) < 0 ||
	    choose_folder(bug, own_folder, folder, err) < 0)
		return -1;

	const char *relative = bug->folder ? path_within(path, bug->folder) : path_name(path);
	if (!relative)
		return error_usage(err, "the script '%s' is not inside '%s'", script, folder);
	bug->script = xstrdup(relative);
	if (!path_is_notebook(relative))
		bug->may_be_misread = repair_source(&bug->text, &bug->repairs, bug->script);
	return 0;
}

/* Begin the command with what starts the script. */
static void add_script_command(struct bug_case *bug)
{
	const char *text = str_text(&bug->text);
	bool is_python = is_python_source(bug->script, text);

	if (is_python)
		strv_add(&bug->command, "python");
	else if (!starts_with(text, "#!") && !starts_with(text, "\177ELF"))
		strv_add_each(&bug->command, "sh", "-c", ANY_SHELL, NULL);
	/* Without "./", a program is sought on PATH, and "-name.py" is an option. */
	if (is_python && *bug->script != '-')
		strv_add(&bug->command, bug->script);
	else
		strv_add_format(&bug->command, "./%s", bug->script);
}

int case_load(struct bug_case *bug, const char *script, const char *folder, const struct strv *args,
	      struct error *err)
{
	if (script) {
		if (read_script(bug, script, folder, err) < 0)
			return -1;
		add_script_command(bug);
	} else if (choose_folder(bug, ".", folder, err) < 0) {
		return -1;
	}
	strv_add_all(&bug->command, args);
	return 0;
}

bool case_runs_python(const struct bug_case *bug)
{
	static struct pattern python = { .source = "^python[\\d.]*$" };

	return pattern_matches(&python, path_name(bug->command.items[0]));
}

bool case_launches_script(const struct bug_case *bug)
{
	static struct pattern launch = {
		.source =
			"(?m)^[^#\\n]*(?:python[\\d.]*|run|launch|exec|deepspeed) (?:[^|;&<>\\n]* )?[\\w./-]+\\.py\\b"
	};
	static struct pattern shuts_out = { .source = "PYTHONPATH|env -|python[\\d.]* -[IESm]" };
	const char *text = str_text(&bug->text);

	return !case_runs_python(bug) && pattern_matches(&launch, text) &&
	       !pattern_matches(&shuts_out, text);
}

bool path_is_notebook(const char *path)
{
	const char *suffix = strrchr(path, '.');

	return suffix && strcasecmp(suffix, NOTEBOOK_SUFFIX) == 0;
}

int64_t case_cell_at(const struct bug_case *bug, int64_t line)
{
	int64_t cell = 0;

	for (const char *at = str_text(&bug->text); at && line-- > 0; at = strchr(at + 1, '\n')) {
		const char *number = after_prefix(at, "\n" CELL_MARK);

		if (number)
			cell = strtoll(number, NULL, 10);
		if (!*at)
			break;
	}
	return cell;
}

void case_clear(struct bug_case *bug)
{
	free(bug->folder);
	free(bug->script);
	str_clear(&bug->text);
	strv_clear(&bug->repairs);
	strv_clear(&bug->command);
	strv_clear(&bug->notes);

	*bug = (struct bug_case){ 0 };
}

char *path_in_folder(const char *typed, const char *folder)
{
	static struct pattern padding = { .source = "^(?:\\./+)+|/+\\z" };
	auto_free char *real = realpath(typed, NULL);
	struct stat status;

	/* A link is meant by its own name. */
	if (real && lstat(typed, &status) == 0 && S_ISLNK(status.st_mode)) {
		auto_free char *parent = path_parent(typed), *real_parent = realpath(parent, NULL);

		if (real_parent)
			set_owned(&real, path_join(real_parent, path_name(typed)));
	}
	if (real && path_within(real, folder))
		return xstrdup(path_within(real, folder));
	if (real && path_within(folder, real))
		return xstrdup("");
	return pattern_replace(&padding, typed, "");
}

void files_named_by(struct strv *out, const char *folder, const char *script, const char *text,
		    const struct strv *command)
{
	auto_strv struct strv names = { 0 }, modules = { 0 };
	auto_error struct error ignored = { 0 };
	const size_t most = 10;

	if (!folder || list_folder(&names, folder, &ignored) < 0)
		return;
	python_imports(&modules, text);
	strv_foreach(name, &names) {
		auto_free char *module =
			xstrndup(*name, strlen(*name) - (ends_with(*name, ".py") ? 3 : 0));
		const char *mention = strstr(text, *name);

		if (out->len < most && !streq(*name, script) &&
		    (strv_has(&modules, module) || strv_has(command, *name) ||
		     (mention && mention > text && strchr("\"'/", mention[-1]))))
			strv_add(out, *name);
	}
}
