#include "trial/probe.h"

#include <openssl/crypto.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/pattern.h"
#include "base/text.h"
#include "env/recipe.h"
#include "trial/printed.h"

/* With a GPU, the probe imports each framework and runs a kernel in it. */
#define PROBE_TIMEOUT_MS (600 * SECONDS)
#define BYTECODE_FOLDER GUEST_PYTHON "/__pycache__"

void inventory_clear(struct inventory *inventory)
{
	free(inventory->interpreter);
	free(inventory->python);
	free(inventory->cuda);
	free(inventory->driver_cuda);
	free(inventory->gpu_error);
	free(inventory->hidden);
	strv_clear(&inventory->gpu_unusable_by);
	strv_clear(&inventory->closed);
	strv_clear(&inventory->kernel_ran_in);
	strv_clear(&inventory->kernel_failed_in);
	free(inventory->missing_gpu_library);
	free(inventory->python_error);
	map_clear(&inventory->versions);
	map_clear(&inventory->bytecode);
	gpus_clear(&inventory->devices);
	*inventory = (struct inventory){ 0 };
}

static char *as_utf8(const char *word)
{
	struct str valid = { 0 };

	utf8_add_repaired(&valid, word, strlen(word));
	return str_take(&valid);
}

/* Read a line of the form KEY, NAME, VALUE. */
static void read_pair(struct inventory *inventory, const char *key, const char *name,
		      const char *value)
{
	static struct pattern compiled_file = { .source =
							"^[a-z_]{1,40}\\.[a-z\\d-]{1,40}\\.pyc$" };

	if (streq(key, "package")) {
		auto_free char *package = requirement_name(name), *version = as_utf8(value);

		/* Python imports the copy that comes first on its path. */
		if (!map_has(&inventory->versions, package))
			map_set(&inventory->versions, package, version);
	} else if (streq(key, "gpu")) {
		*APPEND(inventory->devices.items, inventory->devices.count) =
			(struct gpu){ .name = as_utf8(name), .capability = as_utf8(value) };
	} else if (streq(key, "bytecode") && pattern_matches(&compiled_file, name)) {
		map_set(&inventory->bytecode, name, value);
	}
}

/* Read a line of the form KEY, VALUE. */
static void read_value(struct inventory *inventory, const char *key, const char *value)
{
	const struct {
		const char *key;
		char **value;
	} texts[] = {
		{ "interpreter", &inventory->interpreter },
		{ "python", &inventory->python },
		{ "cuda", &inventory->cuda },
		{ "driver-cuda", &inventory->driver_cuda },
		{ "gpu-error", &inventory->gpu_error },
		{ "missing-gpu-library", &inventory->missing_gpu_library },
		{ "hidden", &inventory->hidden },
	};
	const struct {
		const char *key;
		struct strv *values;
	} lists[] = {
		{ "gpu-unusable", &inventory->gpu_unusable_by },
		{ "kernel-ran", &inventory->kernel_ran_in },
		{ "kernel-failed", &inventory->kernel_failed_in },
		{ "closed", &inventory->closed },
	};

	for (size_t i = 0; i < COUNT(lists); i++)
		if (streq(key, lists[i].key))
			strv_add(lists[i].values, value);
	for (size_t i = 0; i < COUNT(texts); i++)
		if (streq(key, texts[i].key) && !*texts[i].value)
			*texts[i].value = text_one_line(value, 300);
}

void inventory_read(struct inventory *out, const char *answer)
{
	auto_strv struct strv lines = { 0 };

	strv_add_split(&lines, answer, "\n");
	strv_foreach(line, &lines) {
		auto_strv struct strv words = { 0 };

		strv_add_split(&words, *line, "\t");
		if (words.len == 2)
			read_value(out, words.items[0], words.items[1]);
		else if (words.len == 3)
			read_pair(out, words.items[0], words.items[1], words.items[2]);
	}
}

/* Keep the first reason why an interpreter that exists could not run the probe. */
static void explain_failure(struct inventory *inventory, const struct str *report,
			    const struct str *errors)
{
	int64_t exec_error = wire_get_number(report, "exec_error", 0);
	auto_strv struct strv lines = { 0 };

	if (exec_error == ENOENT || inventory->python_error)
		return;
	strv_add_split(&lines, str_text(errors), "\n");
	if (exec_error)
		inventory->python_error = text_one_line(strerror((int)exec_error), 300);
	else if (lines.len)
		inventory->python_error = text_one_line(lines.items[lines.len - 1], 300);
}

/* Append what the probe prints, if that interpreter can run it. */
static int try_interpreter(struct str *answer, struct inventory *out, struct link *link,
			   const char *interpreter, const struct probe *probe, struct error *err)
{
	auto_strv struct strv args = { 0 };
	auto_str struct str report = { 0 };
	auto_printed struct printed printed = { 0 };
	const struct command command = { .args = &args,
					 .env = probe->env,
					 .dir = GUEST_RUNTIME,
					 .timeout_ms = PROBE_TIMEOUT_MS,
					 .on_output = printed_collect,
					 .context = &printed };

	strv_add_each(&args, interpreter, GUEST_PROBE, NULL);
	if (probe->with_gpu)
		strv_add(&args, "--gpu");

	int result = link_run(&report, link, &command, err);
	if (wire_get_number(&report, "exit", -1) == 0)
		str_add_format(answer, "interpreter\t%s\n%s", interpreter,
			       str_text(&printed.output));
	else
		explain_failure(out, &report, &printed.errors);
	return result;
}

/* Run the probe with the first interpreter that can. `answer` stays empty if none can. */
static int run_probe(struct str *answer, struct inventory *out, struct link *link,
		     const struct probe *probe, struct error *err)
{
	if (probe->interpreter)
		return try_interpreter(answer, out, link, probe->interpreter, probe, err);
	if (try_interpreter(answer, out, link, "python", probe, err) < 0)
		return -1;
	return answer->len ? 0 : try_interpreter(answer, out, link, "python3", probe, err);
}

int inventory_needs_python(const struct inventory *inventory, struct error *err)
{
	if (inventory->interpreter)
		return 0;
	error_fill(err, ERROR_OTHER,
		   "the image has no Python 3.7 or later that a user other than root can run");
	error_add_detail(err, inventory->python_error);
	error_add_advice(err, "choose an image with Python on its PATH, such as python-3.11");
	return error_blame(err, CAUSE_MISSING_COMMAND);
}

/* Python checks each file against its source, and passes over one that is stale. */
static int send_bytecode(const struct inventory *inventory, struct link *link, struct error *err)
{
	if (link_send_entry(link, "folder", BYTECODE_FOLDER, 0755, 0, NULL, err) < 0)
		return -1;
	map_foreach(name, &inventory->bytecode) {
		const char *hex = map_get(&inventory->bytecode, name);
		auto_free char *path = path_join(BYTECODE_FOLDER, name);
		size_t room = strlen(hex) + 1, len;
		auto_free char *bytes = xcalloc(room, 1);

		if (OPENSSL_hexstr2buf_ex((unsigned char *)bytes, room, &len, hex, 0) &&
		    link_send_file(link, path, 0644, (struct blob){ bytes, len }, err) < 0)
			return -1;
	}
	return 0;
}

/* The file that keeps this probe's answer; NULL if it must be asked afresh. */
static char *cache_path(const struct probe *probe)
{
	if (!probe->identity || probe->with_gpu)
		return NULL;

	auto_free char *name = xformat("probes/%.32s", hash_text(probe->identity).hex);
	return user_path(FOLDER_CACHE, name);
}

int probe_sandbox(struct inventory *out, struct link *link, const struct probe *probe,
		  struct error *err)
{
	auto_free char *cache = cache_path(probe);
	auto_error struct error ignored = { 0 };
	auto_str struct str answer = { 0 };

	if (!cache || file_read(&answer, cache, 2 * PRINTED_LIMIT, &ignored) < 0 || !answer.len) {
		str_truncate(&answer, 0);
		if (run_probe(&answer, out, link, probe, err) < 0)
			return -1;
		if (cache && answer.len)
			file_replace(cache, answer.data, answer.len, 0644, &ignored);
	}
	inventory_read(out, str_text(&answer));
	return send_bytecode(out, link, err);
}
