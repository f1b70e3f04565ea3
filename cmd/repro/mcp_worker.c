#include "mcp_worker.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "base/file.h"
#include "base/process.h"
#include "run.h"
#include "runner/standby.h"

#define TIME_TO_END_MS (20 * SECONDS)
/* The script has a folder of its own, since the sandbox gets all that is in it. */
#define SCRIPT_FILE "case/repro.py"
#define ISSUE_FILE "case/issue.md"

char *worker_key(const struct tool_call *call)
{
	auto_free char *preamble =
		call->command == &run_command ? standby_preamble(call->text) : NULL;

	strv_foreach(option, &call->options)
		if (streq(*option, "--cold") || streq(*option, "--downloads") ||
		    starts_with(*option, "--seeds="))
			return NULL;
	if (!preamble)
		return NULL;

	auto_json json_t *parts =
		json_pack("[oooo]", json_text(preamble), json_text(call->log),
			  json_texts(&call->options), json_texts(&call->arguments));

	return must(json_dumps(parts, 0));
}

/* Returns the file's path; NULL on failure. */
static char *write_file(const struct worker *worker, const char *name, const char *text,
			struct error *err)
{
	auto_free char *path = path_join(worker->folder, name);

	return file_replace(path, text, strlen(text), 0644, err) < 0 ? NULL : TAKE(path);
}

static int add_files(struct strv *words, const struct worker *worker, const struct tool_call *call,
		     struct error *err)
{
	const char *name = call->command == &triage_command ? ISSUE_FILE : SCRIPT_FILE;
	auto_free char *path = call->text ? write_file(worker, name, call->text, err) : NULL;
	auto_free char *log = call->log ? write_file(worker, "log.txt", call->log, err) : NULL;

	if ((call->text && !path) || (call->log && !log))
		return -1;
	if (path)
		strv_add(words, path);
	if (log)
		strv_add_format(words, "--expect-log=%s", log);
	if (call->command == &minimize_command || call->command == &compare_command)
		strv_add_format(words, "--output=%s/minimal.py", worker->folder);
	return 0;
}

static int list_words(struct strv *out, const struct worker *worker, const struct tool_call *call,
		      struct error *err)
{
	strv_add_each(out, "/proc/self/exe", call->command->name, NULL);
	strv_add_all(out, &call->operands);
	strv_add_all(out, &call->options);
	if (tool_gives_record(call->command))
		strv_add(out, "--json");
	/* All that it says is passed on as progress, so that must have nothing of the script's. */
	if (call->command == &run_command)
		strv_add(out, "--quiet");
	if (add_files(out, worker, call, err) < 0)
		return -1;
	if (call->arguments.len)
		strv_add(out, "--");
	strv_add_all(out, &call->arguments);
	return 0;
}

/* Sets our end of a new stream, and returns the child's; -1 on failure. */
static int open_stream(int *ours)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return -1;
	*ours = ends[0];
	return ends[1];
}

int worker_start(struct worker *out, const struct tool_call *call, const char *standby_key,
		 struct error *err)
{
	*out = (struct worker){ .input = -1, .output = -1, .errors = -1, .command = call->command };

	auto_close int in = open_stream(&out->input), printed = open_stream(&out->output),
		       said = open_stream(&out->errors);
	auto_strv struct strv words = { 0 }, env = { 0 };
	auto_free char *here = getcwd(NULL, 0);
	const struct spawn spawn = { .args = &words,
				     .env = &env,
				     .in = in,
				     .out = printed,
				     .errors = said,
				     .detached = true,
				     .dir = here };

	if (in < 0 || printed < 0 || said < 0)
		return error_errno(err, "cannot run '%s'", call->command->name);
	if (scratch_folder_make(&out->folder, err) < 0 || list_words(&words, out, call, err) < 0)
		return -1;
	strv_add_format(&env, SERVER_VARIABLE "=%d", getpid());
	if (standby_key)
		strv_add(&env, STANDBY_VARIABLE "=1");
	for (char **variable = environ; *variable; variable++)
		strv_add(&env, *variable);
	out->standby_key = copy_or_null(standby_key);
	return process_start(&out->pid, &spawn, err);
}

int worker_continue(struct worker *worker, const struct tool_call *call, struct error *err)
{
	auto_free char *path = write_file(worker, SCRIPT_FILE, call->text, err);

	if (!path)
		return -1;
	if (send(worker->input, "\n", 1, MSG_NOSIGNAL) < 0)
		return error_errno(err, "cannot run '%s'", call->command->name);
	return 0;
}

void worker_read(struct worker *worker, bool is_errors)
{
	int *stream = is_errors ? &worker->errors : &worker->output;
	char block[64 * KIB];
	ssize_t got = read(*stream, block, sizeof(block));

	if (got > 0)
		str_add(is_errors ? &worker->said : &worker->printed, block, (size_t)got);
	else if (got == 0 || errno != EINTR)
		close_fd(stream);
}

void worker_forget_call(struct worker *worker)
{
	json_decref(TAKE(worker->id));
	json_decref(TAKE(worker->progress_token));
	str_clear(&worker->printed);
	str_clear(&worker->said);
}

void worker_dismiss(struct worker *worker)
{
	/* A second signal would end it before it has removed its sandboxes. */
	if (worker->pid > 0 && worker->input >= 0)
		kill(worker->pid, SIGTERM);
	close_fd(&worker->input);
	free(TAKE(worker->standby_key));
	worker_forget_call(worker);
}

void worker_close(struct worker *worker)
{
	close_fd(&worker->input);
	close_fd(&worker->output);
	close_fd(&worker->errors);
	if (worker->pid > 0)
		process_finish(worker->pid, TIME_TO_END_MS);
	scratch_folder_remove(&worker->folder);
	free(worker->standby_key);
	worker_forget_call(worker);
}

void worker_follow_server(void)
{
	const char *server = env_value(SERVER_VARIABLE);

	if (server && prctl(PR_SET_PDEATHSIG, SIGTERM) == 0 &&
	    getppid() != strtol(server, NULL, 10))
		raise(SIGTERM);
}
