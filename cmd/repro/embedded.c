#include "embedded.h"

#include "base/embed.h"
#include "framework/framework.h"

#define BLOB(name) ((struct blob){ name##_start, (uintptr_t)name##_end - (uintptr_t)name##_start })

EMBED(catalog, "images.conf");
EMBED(hints, "hints.conf");
EMBED(program, GUEST_PROGRAM);
EMBED(preload, GUEST_LIBRARY);
EMBED(probe, "cmd/guest/python/probe.py");
EMBED(host_facts, "cmd/guest/python/host/facts.py");
EMBED(host_watcher, "cmd/guest/python/host/watcher.py");
EMBED(sitecustomize, "cmd/guest/python/sitecustomize.py");
EMBED(startup, "cmd/guest/python/_repro_startup.py");
EMBED(imports, "cmd/guest/python/_repro_imports.py");
EMBED(seed, "cmd/guest/python/_repro_seed.py");
EMBED(entropy, "cmd/guest/python/_repro_entropy.py");
EMBED(switches, "cmd/guest/python/_repro_switches.py");
EMBED(facts, "cmd/guest/python/_repro_facts.py");
EMBED(tasks, "cmd/guest/python/_repro_tasks.py");
EMBED(errors, "cmd/guest/python/_repro_errors.py");
EMBED(progress, "cmd/guest/python/_repro_progress.py");
EMBED(lines, "cmd/guest/python/_repro_lines.py");
EMBED(clock, "cmd/guest/python/_repro_clock.py");
EMBED(holdings, "cmd/guest/python/_repro_holdings.py");
EMBED(keeper, "cmd/guest/python/_repro_keeper.py");
EMBED(training, "cmd/guest/python/_repro_training.py");
EMBED(review, "cmd/guest/python/review/__init__.py");
EMBED(warm, "cmd/guest/python/warm.py");
EMBED(preamble, "cmd/guest/python/_repro_preamble.py");
EMBED(ending, "cmd/guest/python/_repro_ending.py");

/* clang-format off */
#define FOR_TRIALS(X, name) X("/python/", "", name)
#define EDITOR(X, name) X("/reducer/", "reducer/", name)
#define REDUCING_FILES(X) \
	FOR_TRIALS(X, _repro_marks) FOR_TRIALS(X, _repro_trace) \
	FOR_TRIALS(X, _repro_origins) FOR_TRIALS(X, _repro_values) \
	EDITOR(X, __init__) EDITOR(X, calls) EDITOR(X, cures) EDITOR(X, dependence) \
	EDITOR(X, draft) EDITOR(X, expressions) EDITOR(X, flatten) EDITOR(X, flow) \
	EDITOR(X, inline) EDITOR(X, instrument) EDITOR(X, layout) EDITOR(X, locate) \
	EDITOR(X, loops) EDITOR(X, lost) EDITOR(X, made) EDITOR(X, merge) \
	EDITOR(X, names) EDITOR(X, passes) EDITOR(X, printer) EDITOR(X, seeding) \
	EDITOR(X, server) EDITOR(X, slices) EDITOR(X, statements) EDITOR(X, trace) \
	EDITOR(X, tree)
#define EMBED_PYTHON(there, here, name) EMBED(python_##name, "cmd/guest/python/" here #name ".py");
#define KIT_FILE(there, here, name) { GUEST_RUNTIME there #name ".py", BLOB(python_##name) },
#define REVIEW(X, name) X("/review/", "review/", name)
#define REVIEW_FILES(X) \
	REVIEW(X, __main__) REVIEW(X, course) REVIEW(X, detours) REVIEW(X, events) REVIEW(X, failure) \
	REVIEW(X, skips) REVIEW(X, unstarted) \
	REVIEW(X, lacks) REVIEW(X, nan) REVIEW(X, program) REVIEW(X, reported) REVIEW(X, work)
#define INSTALLER_FILES(X) \
	X(__init__) X(__main__) X(cpu_builds) X(explain) X(image) X(index) X(layer) X(listing) X(offline_build) X(package) \
	X(plan) X(questions) X(releases) X(report) X(store) X(tool) X(tree) X(vouched) X(with_pip) X(with_uv)
#define EMBED_INSTALLER(name) EMBED(installer_##name, "cmd/guest/python/installer/" #name ".py");
#define INSTALLER_FILE(name) { GUEST_RUNTIME "/installer/" #name ".py", BLOB(installer_##name) },
INSTALLER_FILES(EMBED_INSTALLER)
REDUCING_FILES(EMBED_PYTHON)
REVIEW_FILES(EMBED_PYTHON)
#define GUEST_RECORDER GUEST_PYTHON "/_repro_recorder"
/* The Makefile defines RECORDER_FILES(X) as X(name) for each module there. */
#define EMBED_RECORDER(name) EMBED(recorder_##name, "cmd/guest/python/_repro_recorder/" #name ".py");
#define RECORDER_FILE(name) { GUEST_RECORDER "/" #name ".py", BLOB(recorder_##name) },
RECORDER_FILES(EMBED_RECORDER)
/* clang-format on */

const char *embedded_hints(void)
{
	return hints_start;
}

const char *embedded_catalog(void)
{
	return catalog_start;
}

struct host_kit embedded_host_kit(void)
{
	return (struct host_kit){ BLOB(probe), BLOB(host_facts), BLOB(host_watcher), BLOB(imports),
				  BLOB(clock) };
}

struct guest_kit embedded_guest(void)
{
	const struct blob frameworks = { frameworks_python(), strlen(frameworks_python()) };

	return (struct guest_kit){
		.program = BLOB(program),
		.preload = BLOB(preload),
		.files = {
			{ GUEST_PROBE, BLOB(probe) },
			/* Once for our own programs, and once for the script's processes. */
			{ GUEST_RUNTIME "/_repro_frameworks.py", frameworks },
			{ GUEST_PYTHON "/_repro_frameworks.py", frameworks },
			{ GUEST_PYTHON "/sitecustomize.py", BLOB(sitecustomize) },
			{ GUEST_PYTHON "/_repro_startup.py", BLOB(startup) },
			{ GUEST_PYTHON "/_repro_imports.py", BLOB(imports) },
			{ GUEST_PYTHON "/_repro_seed.py", BLOB(seed) },
			{ GUEST_PYTHON "/_repro_entropy.py", BLOB(entropy) },
			{ GUEST_PYTHON "/_repro_switches.py", BLOB(switches) },
			{ GUEST_PYTHON "/_repro_facts.py", BLOB(facts) },
			{ GUEST_PYTHON "/_repro_tasks.py", BLOB(tasks) },
			{ GUEST_PYTHON "/_repro_errors.py", BLOB(errors) },
			{ GUEST_PYTHON "/_repro_progress.py", BLOB(progress) },
			{ GUEST_PYTHON "/_repro_lines.py", BLOB(lines) },
			{ GUEST_PYTHON "/_repro_clock.py", BLOB(clock) },
			{ GUEST_PYTHON "/_repro_holdings.py", BLOB(holdings) },
			{ GUEST_PYTHON "/_repro_keeper.py", BLOB(keeper) },
			{ GUEST_PYTHON "/_repro_training.py", BLOB(training) },
			{ GUEST_FORK_SERVER, BLOB(warm) },
			{ GUEST_RUNTIME "/_repro_preamble.py", BLOB(preamble) },
			{ GUEST_RUNTIME "/_repro_ending.py", BLOB(ending) },
		},
		.installer = { { .path = GUEST_RUNTIME "/installer" }, INSTALLER_FILES(INSTALLER_FILE) },
		.review = { { .path = GUEST_REVIEW }, { GUEST_REVIEW "/__init__.py", BLOB(review) }, REVIEW_FILES(KIT_FILE) },
		.recorder = { { .path = GUEST_RECORDER }, RECORDER_FILES(RECORDER_FILE) },
	};
}

struct guest_kit embedded_reducing_guest(void)
{
	const struct guest_file more[] = { { .path = GUEST_RUNTIME "/reducer" },
					   REDUCING_FILES(KIT_FILE) };
	struct guest_kit kit = embedded_guest();
	struct guest_file *end = kit.files;

	while (end->path)
		end++;
	_Static_assert(COUNT(more) + 24 < COUNT(kit.files), "the kit needs more room");
	memcpy(end, more, sizeof(more));
	return kit;
}
