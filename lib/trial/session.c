/* Sending files to a session, and ending it. session_open.c begins one. */
#include "trial/session.h"

#include "base/units.h"

/* The stream broke, and only the engine can say why. */
static void explain_loss(struct session *session, const struct sandbox_end *end, struct error *err)
{
	if (end->reason.message) {
		error_copy(err, &end->reason);
	} else if (end->engine_lost) {
		error_fill(err, ERROR_OTHER, "the engine died or stopped answering during the run");
		error_add_advice(err, "check that the engine is running, then run again");
		error_blame(err, CAUSE_ENGINE);
	} else if (end->out_of_memory) {
		session->out_of_memory = true;
		error_fill(err, ERROR_OTHER,
			   "the whole sandbox was killed for passing the memory limit of %s",
			   size_text(session->limits.memory).text);
		error_add_advice(err,
				 "raise --memory; files that the script writes count towards it");
		error_blame(err, CAUSE_MEMORY);
	} else if (err->code == ERROR_OTHER) {
		error_add_detail(err, end->last_words);
		error_add_advice(err, "something stopped the sandbox or its engine; run again");
	}
	error_blame(err, CAUSE_SANDBOX);
}

int guest_files_send(const struct guest_file *files, struct link *link, struct error *err)
{
	for (const struct guest_file *file = files; file->path; file++) {
		int result =
			file->content.bytes
				? link_send_file(link, file->path, 0644, file->content, err)
				: link_send_entry(link, "folder", file->path, 0755, 0, NULL, err);

		if (result < 0)
			return -1;
	}
	return 0;
}

void session_close(struct session *session, struct error *failure)
{
	struct sandbox_end end = { 0 };
	bool lost = failure && !failure->cause && !session->link.is_borrowed;

	link_close(lost ? &end : NULL, &session->link);
	if (lost)
		explain_loss(session, &end, failure);
	free(end.last_words);
	error_clear(&end.reason);
}

void session_clear(struct session *session)
{
	str_clear(&session->enforced);
	strv_clear(&session->env);
	strv_clear(&session->inherited);
	strv_clear(&session->notes);
	strv_clear(&session->groups);
	error_clear(&session->doubt);
	image_clear(&session->opened);
	inventory_clear(&session->inventory);
}
