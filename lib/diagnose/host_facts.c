#include "diagnose/host_facts.h"

#include "base/file.h"
#include "base/process.h"
#include "env/recipe.h"
#include "framework/framework.h"
#include "record/from_trial.h"

#define PATIENCE_MS (120 * SECONDS)

void host_clear(struct host *host)
{
	value_clear(&recorded_host_type, &host->recorded);
	map_clear(&host->providers);
	map_clear(&host->requirements);
	map_clear(&host->shadows);
	map_clear(&host->from_source);
	strv_clear(&host->sought);
	map_clear(&host->imported);
	free(host->doubt);
}

const char *host_version(const struct host *host, const char *package)
{
	const char *version = map_get(&host->recorded.packages, package);

	return version ? version : "";
}

char *host_package_of(const struct host *host, const char *module)
{
	const struct project *project = project_of_module(module);
	const char *known =
		project ? project_installed_as(project, &host->recorded.packages) : NULL;
	const char *providers = map_get(&host->providers, module);

	if (known)
		return xstrdup(known);
	return providers ? xstrndup(providers, strcspn(providers, " ")) : NULL;
}

char *host_failing_package(const struct host *host)
{
	static struct pattern installed = { .source = "-packages/(\\w+)" };
	const struct recorded_failure *failure = host->recorded.failure;
	auto_strv struct strv groups = { 0 };

	for (size_t i = 0; failure && i < failure->frame_count; i++)
		if (failure->frames[i].file &&
		    pattern_capture(&groups, &installed, failure->frames[i].file))
			return host_package_of(host, groups.items[1]);
	return NULL;
}

/* `context` is two strings: standard output and standard error. */
static void collect(void *context, bool is_stderr, const char *bytes, size_t len)
{
	struct str *stream = (struct str *)context + is_stderr;

	if (stream->len < 16 * MIB)
		str_add(stream, bytes, len);
}

static void add_to_list(struct map *lists, const char *key, const char *package)
{
	const char *earlier = map_get(lists, key);
	auto_free char *list = requirement_name(package);

	if (earlier)
		set_owned(&list, xformat("%s %s", earlier, list));
	map_set(lists, key, list);
}

/* A line of facts.py is a key, a name and perhaps a value, with tabs between. */
static void read_line(struct host *host, const char *line)
{
	auto_strv struct strv words = { 0 };

	strv_add_split(&words, line, "\t");
	if (words.len < 2)
		return;

	const char *key = words.items[0], *name = words.items[1], *value = words.items[2];
	auto_free char *package = requirement_name(name);

	if (streq(key, "executable"))
		set_owned(&host->recorded.executable, xstrdup(name));
	else if (streq(key, "system"))
		set_owned(&host->recorded.system, xstrdup(name));
	else if (streq(key, "driver"))
		set_owned(&host->recorded.driver, xstrdup(name));
	else if (value && streq(key, "module"))
		add_to_list(&host->providers, name, value);
	else if (value && streq(key, "requires"))
		add_to_list(&host->requirements, package, value);
	else if (value && streq(key, "shadow"))
		map_set(&host->shadows, name, value);
	else if (streq(key, "from-source"))
		map_set(&host->from_source, package, NULL);
}

static void read_variables(struct map *out, const struct strv *given)
{
	struct pattern *heeded = frameworks_pattern(
		"^(?:" WORDS_VARIABLE
		"|(?:CUDA|CUDNN|CUBLAS|NCCL|OMP|MKL|KMP|OPENBLAS|GOMP|DNNL|ONEDNN|GLOG|PROTOCOL_BUFFERS)_\\w+|"
		"CPU_NUM|MPLBACKEND|LC_ALL|LD_LIBRARY_PATH|LD_PRELOAD|"
		"PYTHON(?:PATH|WARNINGS|OPTIMIZE|IOENCODING|UTF8|COERCECLOCALE|DEVMODE|MALLOC|SAFEPATH))=");
	auto_strv struct strv found = { 0 };

	for (char **variable = environ; *variable; variable++)
		if (pattern_matches(heeded, *variable))
			strv_add(&found, *variable);
	strv_sort(&found, strcmp);
	record_variables(out, &found);
	/* Those of -e are on both sides. */
	strv_foreach(variable, given) {
		auto_free char *name = xstrndup(*variable, strcspn(*variable, "="));

		map_remove(out, name);
	}
}

int host_read_facts(struct host *out, const char *python, const struct facts_request *request,
		    struct error *err)
{
	auto_free char *beside = path_parent(request->script), *here = getcwd(NULL, 0);
	CLEANUP(inventory_clear) struct inventory found = { 0 };
	auto_strv struct strv args = { 0 }, lines = { 0 };
	struct str output[2] = { 0 };
	int status = 0;

	strv_add_each(&args, python, "-B", request->program, beside,
		      host_has_gpu() ? "--gpu" : NULL, NULL);

	/* In the operator's folder, by which pyenv and its kin choose an interpreter. */
	int result = process_follow(&status, &(struct spawn){ .args = &args, .dir = here }, collect,
				    output, patience_for(PATIENCE_MS, request->cancel), err);
	auto_free char *answer = str_take(&output[0]), *errors = str_take(&output[1]);

	if (result < 0)
		return -1;
	inventory_read(&found, answer);
	if (!found.python)
		return error_set(err, "'%s' is not a Python 3 that runs: %.300s", python, errors);
	out->recorded = (struct recorded_host){
		.executable = xstrdup(python),
		.python = TAKE(found.python),
		.cuda = TAKE(found.cuda),
		.driver_cuda = TAKE(found.driver_cuda),
		.gpus = found.devices,
	};
	found.devices = (struct gpus){ 0 };
	map_set_all(&out->recorded.packages, &found.versions);
	read_variables(&out->recorded.variables, request->given);
	strv_add_split(&lines, answer, "\n");
	strv_foreach(line, &lines)
		read_line(out, *line);
	return 0;
}
