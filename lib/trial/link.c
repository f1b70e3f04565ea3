#include "trial/link.h"

#include <sys/param.h>
#include <time.h>

#include "base/text.h"
#include "base/units.h"

/* The guest sends a pulse each second, so this much silence means that something is broken. */
#define SILENCE_MS (30 * SECONDS)
#define OUTBOX_SIZE (256 * KIB)

static int blame_silence(struct error *err)
{
	if (err->code == ERROR_TIMEOUT) {
		error_fill(err, ERROR_TIMEOUT, "the sandbox stopped answering for %s",
			   duration_text(SILENCE_MS).text);
		error_add_advice(
			err,
			"check that the engine is running and the machine is not overloaded, then run again");
	}
	return -1;
}

static int flush(struct link *link, struct error *err)
{
	struct engine *engine = link->sandbox->engine;
	struct blob queued = { link->outbox.data, link->outbox.len };
	int result = engine->ops->send(link->sandbox, queued,
				       patience_for(SILENCE_MS, engine->cancel), err);

	str_truncate(&link->outbox, 0);
	return result < 0 ? blame_silence(err) : 0;
}

static int receive_more(struct link *link, struct error *err)
{
	struct engine *engine = link->sandbox->engine;
	struct terminal *terminal = link->terminal;
	struct patience patience =
		patience_for(SILENCE_MS, terminal ? terminal->wake : engine->cancel);

	if (engine->ops->receive(&link->inbox, link->sandbox, patience, err) == 0)
		return 0;
	if (!terminal || err->code != ERROR_CANCELLED || pause_for(0, engine->cancel, err) < 0)
		return blame_silence(err);
	/* The wait ended for a key or a new size, not for an interrupt. */
	if (terminal->on_wake(terminal, link, err) < 0)
		return -1;
	return flush(link, err);
}

static int next_frame(struct wire_frame *out, struct link *link, struct error *err)
{
	int found;

	while (!(found = wire_decode(out, &link->inbox, err)))
		if (receive_more(link, err) < 0)
			return -1;
	if (found < 0)
		return -1;
	if (out->type != WIRE_FAULT)
		return 0;

	auto_free char *reason = text_one_line(str_text(&out->payload), 500);
	error_fill(err, ERROR_OTHER, "the sandbox failed: %s", reason);
	/* These are the guest's words, which are never translated. */
	if (strstr(reason, strerror(ENOSPC)))
		error_add_advice(err, "raise --scratch, or lower --copy-limit");
	return error_blame(err, CAUSE_GUEST_FAULT);
}

/* A guest that gives up stops reading; its reason says more than our failed write. */
static int flush_or_explain(struct link *link, struct error *err)
{
	auto_frame struct wire_frame frame = { 0 };
	auto_error struct error reason = { 0 };

	if (flush(link, err) == 0)
		return 0;
	if (err->code == ERROR_OTHER && next_frame(&frame, link, &reason) < 0 && reason.cause)
		return error_move(err, &reason);
	return -1;
}

int link_send(struct link *link, enum wire_type type, const void *payload, size_t len,
	      struct error *err)
{
	if (len > WIRE_MAX_PAYLOAD)
		return error_set(err, "the command and its variables exceed %s",
				 size_text(WIRE_MAX_PAYLOAD).text);
	wire_encode(&link->outbox, type, payload, len);
	return link->outbox.len >= OUTBOX_SIZE ? flush_or_explain(link, err) : 0;
}

int link_receive(struct wire_frame *out, struct link *link, struct error *err)
{
	if (link->outbox.len && flush_or_explain(link, err) < 0)
		return -1;
	do {
		if (next_frame(out, link, err) < 0)
			return -1;
	} while (out->type == WIRE_PULSE);
	return 0;
}

int link_unexpected(const struct wire_frame *frame, struct error *err)
{
	return error_set(err,
			 "the sandbox sent something that is not the guest's protocol (frame %d)",
			 frame->type);
}

int link_send_entry(struct link *link, const char *kind, const char *path, mode_t mode,
		    int64_t mtime, const char *target, struct error *err)
{
	auto_str struct str fields = { 0 };

	wire_put(&fields, "kind", kind);
	wire_put(&fields, "path", path);
	wire_put_number(&fields, "mode", mode & 0777);
	wire_put_number(&fields, "mtime", mtime);
	if (target)
		wire_put(&fields, "target", target);
	return link_send(link, WIRE_ENTRY, fields.data, fields.len, err);
}

int link_send_content(struct link *link, int fd, const char *name, struct error *err)
{
	char block[WIRE_BLOCK];
	ssize_t got;

	while ((got = read(fd, block, sizeof(block))) > 0)
		if (link_send(link, WIRE_DATA, block, (size_t)got, err) < 0)
			return -1;
	if (got == 0)
		return 0;
	error_fill_errno(err, "cannot read '%s'", name);
	return error_blame(err, CAUSE_WORKSPACE);
}

int link_send_file(struct link *link, const char *path, mode_t mode, struct blob content,
		   struct error *err)
{
	if (link_send_entry(link, "file", path, mode, time(NULL), NULL, err) < 0)
		return -1;
	for (size_t offset = 0; offset < content.len; offset += WIRE_BLOCK)
		if (link_send(link, WIRE_DATA, content.bytes + offset,
			      MIN(content.len - offset, (size_t)WIRE_BLOCK), err) < 0)
			return -1;
	return 0;
}

static int await_result(struct str *result, struct link *link, const struct command *command,
			struct error *err)
{
	auto_frame struct wire_frame frame = { 0 };

	while (link_receive(&frame, link, err) == 0) {
		if (frame.type == WIRE_RESULT) {
			link->terminal = NULL;
			str_truncate(result, 0);
			str_add(result, frame.payload.data, frame.payload.len);
			return 0;
		}
		if (frame.type != WIRE_STDOUT && frame.type != WIRE_STDERR)
			return link_unexpected(&frame, err);
		command->on_output(command->context, frame.type == WIRE_STDERR, frame.payload.data,
				   frame.payload.len);
	}
	return -1;
}

int link_run(struct str *result, struct link *link, const struct command *command,
	     struct error *err)
{
	auto_str struct str request = { 0 };

	wire_put_each(&request, "arg", command->args);
	wire_put_each(&request, "env", command->env);
	wire_put(&request, "dir", command->dir);
	wire_put_number(&request, "timeout", command->timeout_ms);
	wire_put_number(&request, "will_collect", command->will_collect);
	if (command->seed)
		wire_put_number(&request, "seed", *command->seed);
	if (command->grace_ms)
		wire_put_number(&request, "grace", command->grace_ms);
	if (command->serves)
		wire_put_number(&request, "serves", 1);
	if (command->samples_memory)
		wire_put_number(&request, "samples_memory", 1);
	if (command->input)
		wire_put(&request, "input", command->input);
	link->terminal = command->terminal;
	if (link->terminal) {
		link->terminal->on_start(link->terminal);
		wire_put_number(&request, "rows", link->terminal->rows);
		wire_put_number(&request, "columns", link->terminal->columns);
	}
	if (link_send(link, WIRE_RUN, request.data, request.len, err) < 0)
		return -1;
	return await_result(result, link, command, err);
}

int link_fork(struct str *result, struct link *link, const struct command *command, bool new_files,
	      struct error *err)
{
	auto_str struct str request = { 0 };

	wire_put_number(&request, "seed", *command->seed);
	wire_put_number(&request, "timeout", command->timeout_ms);
	wire_put_number(&request, "new_files", new_files);
	if (link_send(link, WIRE_FORK, request.data, request.len, err) < 0)
		return -1;
	return await_result(result, link, command, err);
}

void link_close(struct sandbox_end *end, struct link *link)
{
	if (link->sandbox && !link->is_borrowed)
		link->sandbox->engine->ops->stop(end, link->sandbox);
	str_clear(&link->inbox);
	str_clear(&link->outbox);
	link->sandbox = NULL;
}
