#include "trial/probe.h"

#include <openssl/crypto.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/pattern.h"
#include "base/text.h"
#include "env/recipe.h"

/* With a GPU, the probe imports each framework and runs a kernel in it. */
#define PROBE_TIMEOUT_MS (600 * SECONDS)
#define OUTPUT_LIMIT MIB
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
	json_decref(inventory->packages);
	json_decref(inventory->gpus);
	json_decref(inventory->bytecode);
	*inventory = (struct inventory){ 0 };
}

static void add_package(struct inventory *inventory, const char *name, const char *version)
{
	auto_free char *normal = requirement_name(name);

	if (!json_object_get(inventory->packages, normal))
		json_object_set_new(inventory->packages, normal, json_text(version));
}

static void read_line(struct inventory *inventory, const char *line)
{
	static struct pattern compiled_file = { .source =
							"^[a-z_]{1,40}\\.[a-z\\d-]{1,40}\\.pyc$" };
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
	auto_strv struct strv words = { 0 };

	strv_add_split(&words, line, "\t");
	if (words.len == 3 && streq(words.items[0], "package"))
		add_package(inventory, words.items[1], words.items[2]);
	if (words.len == 3 && streq(words.items[0], "gpu"))
		json_array_append_new(inventory->gpus,
				      json_pack("{so so}", "name", json_text(words.items[1]),
						"capability", json_text(words.items[2])));
	if (words.len == 3 && streq(words.items[0], "bytecode") &&
	    pattern_matches(&compiled_file, words.items[1]))
		json_object_set_new(inventory->bytecode, words.items[1], json_text(words.items[2]));
	for (size_t i = 0; words.len == 2 && i < COUNT(lists); i++)
		if (streq(words.items[0], lists[i].key))
			strv_add(lists[i].values, words.items[1]);
	for (size_t i = 0; words.len == 2 && i < COUNT(texts); i++)
		if (streq(words.items[0], texts[i].key) && !*texts[i].value)
			*texts[i].value = text_one_line(words.items[1], 300);
}

void inventory_read(struct inventory *out, const char *answer)
{
	auto_strv struct strv lines = { 0 };

	out->packages = must(json_object());
	out->gpus = must(json_array());
	out->bytecode = must(json_object());
	strv_add_split(&lines, answer, "\n");
	strv_foreach(line, &lines)
		read_line(out, *line);
}

static void collect(void *context, bool is_stderr, const char *bytes, size_t len)
{
	struct str *stream = (struct str *)context + is_stderr;

	if (stream->len < OUTPUT_LIMIT)
		str_add(stream, bytes, len);
}

static void explain_failure(struct inventory *inventory, const struct str *result,
			    const struct str *errors)
{
	int64_t exec_error = wire_get_number(result, "exec_error", 0);
	auto_strv struct strv lines = { 0 };

	strv_add_split(&lines, str_text(errors), "\n");
	if (exec_error == ENOENT || inventory->python_error)
		return;
	if (exec_error || lines.len)
		inventory->python_error = text_one_line(
			exec_error ? strerror((int)exec_error) : lines.items[lines.len - 1], 300);
}

/* Append what the probe prints, if that interpreter can run it. */
static int try_interpreter(struct str *answer, struct inventory *out, struct link *link,
			   const char *interpreter, const struct probe *probe, struct error *err)
{
	auto_strv struct strv args = { 0 };
	auto_str struct str result = { 0 };
	struct str output[2] = { 0 };

	strv_add_each(&args, interpreter, GUEST_PROBE, probe->with_gpu ? "--gpu" : NULL, NULL);

	const struct command command = { .args = &args,
					 .env = probe->env,
					 .dir = GUEST_RUNTIME,
					 .timeout_ms = PROBE_TIMEOUT_MS,
					 .on_output = collect,
					 .context = output };
	int outcome = link_run(&result, link, &command, err);

	if (wire_get_number(&result, "exit", -1) == 0)
		str_add_format(answer, "interpreter\t%s\n%s", interpreter, str_text(&output[0]));
	else
		explain_failure(out, &result, &output[1]);
	str_clear(&output[0]);
	str_clear(&output[1]);
	return outcome;
}

static int ask(struct str *answer, struct inventory *out, struct link *link,
	       const struct probe *probe, struct error *err)
{
	if (try_interpreter(answer, out, link, probe->interpreter ? probe->interpreter : "python",
			    probe, err) < 0)
		return -1;
	return answer->len || probe->interpreter
		       ? 0
		       : try_interpreter(answer, out, link, "python3", probe, err);
}

int inventory_needs_python(const struct inventory *found, struct error *err)
{
	if (found->interpreter)
		return 0;
	error_fill(err, ERROR_OTHER,
		   "the image has no Python 3.7 or later that a user other than root can run%s%s",
		   found->python_error ? ": " : "", found->python_error ? found->python_error : "");
	error_add_advice(err, "choose an image with Python on its PATH, such as python-3.11");
	return error_blame(err, CAUSE_MISSING_COMMAND);
}

/* Python checks each against its source, and passes over one that is stale. */
static int send_bytecode(const struct inventory *found, struct link *link, struct error *err)
{
	const char *name;
	json_t *hex;

	if (link_send_entry(link, "folder", BYTECODE_FOLDER, 0755, 0, NULL, err) < 0)
		return -1;
	json_object_foreach(found->bytecode, name, hex) {
		auto_free char *path = path_join(BYTECODE_FOLDER, name);
		size_t room = json_string_length(hex) + 1, len;
		auto_free char *bytes = xcalloc(room, 1);

		if (OPENSSL_hexstr2buf_ex((unsigned char *)bytes, room, &len,
					  json_string_value(hex), 0) &&
		    link_send_file(link, path, 0644, (struct blob){ bytes, len }, err) < 0)
			return -1;
	}
	return 0;
}

int probe_sandbox(struct inventory *out, struct link *link, const struct probe *probe,
		  struct error *err)
{
	auto_free char *name = probe->identity && !probe->with_gpu
				       ? xformat("probes/%.32s", hash_text(probe->identity).hex)
				       : NULL;
	auto_free char *cache = name ? user_path(FOLDER_CACHE, name) : NULL;
	auto_error struct error ignored = { 0 };
	auto_str struct str answer = { 0 };
	if (!cache || file_read(&answer, cache, 2 * OUTPUT_LIMIT, &ignored) < 0 || !answer.len) {
		str_truncate(&answer, 0);
		if (ask(&answer, out, link, probe, err) < 0)
			return -1;
		if (cache && answer.len)
			file_replace(cache, answer.data, answer.len, 0644, &ignored);
	}
	inventory_read(out, str_text(&answer));
	return send_bytecode(out, link, err);
}
