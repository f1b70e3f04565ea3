#include "base/file.h"
#include "base/pattern.h"
#include "base/text.h"
#include "env/recipe.h"
#include "env/version.h"
#include "record/old.h"
#include "report/post.h"
#include "wire/wire.h"

#define WIDTH 90
#define MOST_PINS 8 /* with more, only those that were asked for are named */

static void add_word(struct str *line, const char *word)
{
	auto_free char *quoted = text_shell_word(word);

	str_add_format(line, "%s%s", line->len ? " " : "", quoted);
}

/* `value` may be NULL. */
static void add_option(struct str *line, const char *name, const char *value)
{
	const char *start = strrchr(str_text(line), '\n');

	if (strlen(start ? start : str_text(line)) + strlen(name) + (value ? strlen(value) : 0) >
	    WIDTH)
		str_add_text(line, " \\\n ");
	str_add_format(line, " %s", name);
	if (value && starts_with(value, "--")) {
		auto_free char *quoted = text_shell_word(value);

		str_add_format(line, "=%s", quoted);
	} else if (value) {
		add_word(line, value);
	}
}

static void add_number(struct str *line, const char *name, int64_t number)
{
	auto_free char *text = xformat("%lld", (long long)number);

	add_option(line, name, text);
}

static void add_each(struct str *line, const char *name, const json_t *object, const char *key)
{
	auto_strv struct strv values = { 0 };

	json_get_texts(&values, object, key);
	strv_foreach(value, &values)
		add_option(line, name, *value);
}

/* One whose value is withheld, and has no stand-in, is left out. */
static void add_variables(struct str *line, const json_t *cell)
{
	const char *name;
	json_t *value;

	json_object_foreach(json_object_get(cell, "env"), name, value) {
		auto_free char *setting = xformat(
			"%s=%s", name, json_is_string(value) ? json_string_value(value) : "");

		if (json_is_string(value))
			add_option(line, "-e", setting);
	}
}

static void list_pins(struct strv *out, const json_t *pip, bool all)
{
	json_t *installed = json_object_get(pip, "installed"), *version;
	auto_strv struct strv asked = { 0 };
	const char *name;

	json_get_texts(&asked, pip, "requirements");
	json_object_foreach(installed, name, version)
		if (all || requirements_name_project(&asked, name))
			strv_add_owned(out,
				       xformat("%s==%s", name, json_get_text(installed, name)));
	strv_sort(out, strcmp);
}

static char *image_reference(const json_t *environment)
{
	const char *image = json_get_string(environment, "image"),
		   *digest = json_get_string(environment, "digest");
	auto_free char *python = version_minor(json_get_text(environment, "python"));

	if (!image)
		return xformat("python:%s-slim", *python ? python : "3");
	const char *brief = after_prefix(image, "docker.io/library/");

	brief = brief ? brief : after_prefix(image, "docker.io/");
	brief = brief ? brief : image;
	return !digest || strchr(image, '@') ||
			       json_is_true(json_object_get(environment, "local_only"))
		       ? xstrdup(brief)
		       : xformat("%s@%s", brief, digest);
}

static void add_packages(struct str *line, const json_t *pip)
{
	bool no_deps = json_is_true(json_object_get(pip, "no_deps"));
	auto_strv struct strv pins = { 0 };

	list_pins(&pins, pip,
		  no_deps || json_object_size(json_object_get(pip, "installed")) <= MOST_PINS);
	strv_foreach(pin, &pins)
		add_option(line, "--with", *pin);
	if (no_deps && pins.len)
		add_option(line, "--no-deps", NULL);
	if (json_get_string(pip, "exclude_newer"))
		add_option(line, "--exclude-newer", json_get_text(pip, "exclude_newer"));
	if (json_is_true(json_object_get(pip, "source_builds")))
		add_option(line, "--allow-source-builds", NULL);
}

/* The type alone would let any other error of that type pass for this one. */
static void add_failure(struct str *line, const json_t *failure)
{
	static struct pattern varying = {
		.source =
			"(?s)(?:[.?] Did you mean|\\s*['\"(]?(?:\\b0x|\\b\\d{3}|\\b\\d+\\.\\d|[/\\\\]|\\(at )|\\n).*|(?<=^.{100}).*"
	};
	auto_free char *words = pattern_replace(&varying, json_get_text(failure, "summary"), "");

	if (json_get_string(failure, "type"))
		add_option(line, "--expect", words);
	else if (json_get_string(failure, "signal"))
		add_option(line, "--expect-signal", json_get_text(failure, "signal"));
}

static void add_expectation(struct str *line, const json_t *expect, const json_t *cell)
{
	const json_t *logged = json_array_get(json_array_get(json_object_get(expect, "log"), 0), 0);

	add_each(line, "--expect", expect, "text");
	add_each(line, "--expect-regex", expect, "regex");
	if (json_get_string(expect, "signal"))
		add_option(line, "--expect-signal", json_get_text(expect, "signal"));
	else if ((logged || !json_object_size(expect)) &&
		 old_record_verdict(cell) == VERDICT_REPRODUCED)
		add_failure(line, json_object_get(cell, "failure"));
	else if (json_get_string(logged, "type"))
		add_option(line, "--expect", json_get_text(logged, "type"));
	if (json_object_get(expect, "exit"))
		add_number(line, "--expect-exit", json_get_integer(expect, "exit"));
	if (json_object_get(expect, "nan"))
		add_option(line, "--expect-nan", NULL);
	if (json_object_get(expect, "hang")) {
		add_option(line, "--expect-hang", NULL);
		add_number(line, "--timeout",
			   (json_get_integer(json_object_get(cell, "sandbox"), "timeout_ms") +
			    999) / 1000);
	}
}

/* The words of the command that follow the script's name; all of them if there is no script. */
static void add_arguments(struct str *line, const json_t *bug)
{
	const char *script = json_get_string(bug, "path");
	auto_strv struct strv command = { 0 };
	size_t first = 0;

	json_get_texts(&command, bug, "command");
	while (script && first < command.len && !ends_with(command.items[first++], script))
		;
	for (size_t i = first; i < command.len; i++) {
		str_add_text(line, i == first ? " --" : "");
		add_word(line, command.items[i]);
	}
}

static int64_t chosen_open_files(const json_t *cell)
{
	return json_get_integer(json_object_get(cell, "sandbox"), "chosen_open_files");
}

char *command_with_repro(const json_t *cell, const json_t *bug, const struct catalog *catalog)
{
	const json_t *environment = json_object_get(cell, "environment");
	const char *base = json_get_text(environment, "base"),
		   *script = json_get_string(bug, "path");
	const struct catalog_entry *entry = catalog_find(catalog, base);
	auto_free char *image = image_reference(environment);
	struct str line = { 0 };

	str_add_text(&line, "repro run");
	if (script)
		add_word(&line, script);
	if (script && strchr(script, '/'))
		add_option(&line, "--dir", ".");
	add_option(&line, "--image", entry ? base : image);
	if (old_record_cell_had_gpu(cell) != (entry && entry->gpu))
		add_option(&line, "--gpus", old_record_cell_had_gpu(cell) ? "all" : "none");
	add_packages(&line, json_object_get(environment, "pip"));
	if (json_is_integer(json_object_get(cell, "seed")))
		add_number(&line, "--seed", json_get_integer(cell, "seed"));
	else
		add_option(&line, "--seed", "none");
	if (json_is_true(json_object_get(json_object_get(cell, "seeding"), "deterministic")))
		add_option(&line, "--deterministic", NULL);
	if (json_is_true(json_object_get(json_object_get(cell, "sandbox"), "network")))
		add_option(&line, "--network", NULL);
	if (chosen_open_files(cell))
		add_number(&line, "--open-files", chosen_open_files(cell));
	add_variables(&line, cell);
	add_expectation(&line, json_object_get(bug, "expect"), cell);
	add_arguments(&line, bug);
	return str_take(&line);
}

static char *script_line(const json_t *environment, const json_t *bug, const struct strv *pins)
{
	const char *python = path_name(json_get_text(environment, "interpreter"));
	auto_strv struct strv command = { 0 };
	struct str line = { 0 };

	python = *python ? python : "python";
	json_get_texts(&command, bug, "command");
	if (pins->len)
		str_add_format(&line, "%s -m pip install -q --no-deps", python);
	strv_foreach(pin, pins)
		add_word(&line, *pin);
	str_add_text(&line, pins->len ? " &&" : "");
	strv_foreach(word, &command)
		add_word(&line, word == command.items && streq(*word, "python") ? python : *word);
	return str_take(&line);
}

char *command_with_docker(const json_t *cell, const json_t *bug)
{
	const json_t *environment = json_object_get(cell, "environment");
	auto_free char *image = image_reference(environment), *word = text_shell_word(image);
	auto_strv struct strv pins = { 0 };
	struct str line = { 0 };

	list_pins(&pins, json_object_get(environment, "pip"), true);
	auto_free char *script = script_line(environment, bug, &pins);

	/* As process 1, a script would not die of its own abort(). */
	str_add_text(&line, "docker run --rm --init");
	if (!json_is_true(json_object_get(json_object_get(cell, "sandbox"), "entrypoint")))
		str_add_text(&line, " --entrypoint ''");
	str_add_text(&line, " --shm-size 2g -v \"$PWD\":" GUEST_WORKSPACE " -w " GUEST_WORKSPACE);
	if (chosen_open_files(cell))
		str_add_format(&line, " --ulimit nofile=%lld", (long long)chosen_open_files(cell));
	if (old_record_cell_had_gpu(cell))
		add_option(&line, "--gpus", "all");
	if (json_is_integer(json_object_get(cell, "seed"))) {
		auto_free char *setting =
			xformat("PYTHONHASHSEED=%lld", (long long)json_get_integer(cell, "seed"));

		add_option(&line, "-e", setting);
	}
	add_option(&line, "-e", "PYTHONUNBUFFERED=1");
	add_variables(&line, cell);
	str_add_format(&line, " \\\n  %s \\\n  %s", word, pins.len ? "sh -c" : script);
	if (pins.len)
		add_word(&line, script);
	return str_take(&line);
}
