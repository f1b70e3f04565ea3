/* What the operator's Python has, and the variables that frameworks heed. */
#include "diagnose/host.h"

#include "base/file.h"
#include "base/process.h"
#include "policy/gpu.h"
#include "record/old.h"

#define PATIENCE_MS (120 * SECONDS)

static void collect(void *context, bool is_stderr, const char *bytes, size_t len)
{
	struct str *stream = (struct str *)context + is_stderr;

	if (stream->len < 16 * MIB)
		str_add(stream, bytes, len);
}

static void add_to_list(json_t *lists, const char *key, const char *package)
{
	auto_free char *normal = requirement_name(package);

	if (!json_object_get(lists, key))
		json_object_set_new(lists, key, json_array());
	json_array_append_new(json_object_get(lists, key), json_text(normal));
}

static void read_line(struct host *host, const char *line)
{
	auto_strv struct strv words = { 0 };

	strv_add_split(&words, line, "\t");
	if (words.len < 2)
		return;

	const char *key = words.items[0], *name = words.items[1], *value = words.items[2];
	auto_free char *package = requirement_name(name);

	if (streq(key, "executable") || streq(key, "system") || streq(key, "driver"))
		json_object_set_new(host->description, key, json_text(name));
	else if (value && streq(key, "module"))
		add_to_list(host->modules, name, value);
	else if (value && streq(key, "requires"))
		add_to_list(host->requires, package, value);
	else if (value && streq(key, "shadow"))
		json_object_set_new(host->shadows, name, json_text(value));
	else if (streq(key, "from-source"))
		json_object_set_new(host->from_source, package, json_true());
}

static json_t *describe_variables(const struct strv *given)
{
	static struct pattern heeded = {
		.source =
			"^(?:(?:FLAGS|CUDA|CUDNN|CUBLAS|NCCL|OMP|MKL|KMP|OPENBLAS|GOMP|DNNL|ONEDNN|NPY|NUMPY|GLOG|PADDLE|PYTORCH|TORCH\\w*|ATEN|MS|TF|XLA|JAX|PROTOCOL_BUFFERS)_\\w+|"
			"CPU_NUM|MPLBACKEND|LC_ALL|LD_LIBRARY_PATH|LD_PRELOAD|PYTHON(?:PATH|WARNINGS|OPTIMIZE|IOENCODING|UTF8|COERCECLOCALE|DEVMODE|MALLOC|SAFEPATH))="
	};
	auto_strv struct strv found = { 0 };

	for (char **setting = environ; *setting; setting++)
		if (pattern_matches(&heeded, *setting))
			strv_add(&found, *setting);
	strv_sort(&found, strcmp);

	json_t *variables = old_record_variables(&found);

	/* Those of -e are on both sides. */
	strv_foreach(setting, given) {
		auto_free char *name = xstrndup(*setting, strcspn(*setting, "="));

		json_object_del(variables, name);
	}
	return variables;
}

int host_read_facts(struct host *out, const char *python, const char *folder,
		    const struct host_spec *spec, struct error *err)
{
	auto_free char *program = path_join(folder, "facts.py"),
		       *beside = path_parent(spec->script);
	auto_free char *here = getcwd(NULL, 0);
	CLEANUP(inventory_clear) struct inventory found = { 0 };
	auto_strv struct strv args = { 0 }, lines = { 0 };
	struct str output[2] = { 0 };
	int status = 0;

	strv_add_each(&args, python, "-B", program, beside, host_has_gpu() ? "--gpu" : NULL, NULL);

	/* In the operator's folder, by which pyenv and its kin choose an interpreter. */
	int result = process_follow(&status, &(struct spawn){ .args = &args, .dir = here }, collect,
				    output, patience_for(PATIENCE_MS, spec->plan->cancel), err);
	auto_free char *answer = str_take(&output[0]), *errors = str_take(&output[1]);

	if (result < 0)
		return -1;
	inventory_read(&found, answer);
	if (!found.python)
		return error_set(err, "'%s' is not a Python 3 that runs: %.300s", python, errors);
	out->description =
		must(json_pack("{so sO so so sO so}", "python", json_text(found.python), "packages",
			       found.packages, "cuda", json_text(found.cuda), "driver_cuda",
			       json_text(found.driver_cuda), "gpus", found.gpus, "variables",
			       describe_variables(&spec->plan->settings->env)));
	out->modules = must(json_object());
	out->requires = must(json_object());
	out->shadows = must(json_object());
	out->from_source = must(json_object());
	strv_add_split(&lines, answer, "\n");
	strv_foreach(line, &lines)
		read_line(out, *line);
	return 0;
}
