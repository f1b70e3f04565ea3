#include "guest.h"

#include <sys/prctl.h>
#include <sys/stat.h>

/* A client that died as the sandbox started may never be seen to hang up. */
#define FIRST_REQUEST_MS (10 * SECONDS)
/* Nor is one whose engine was killed. */
#define NEXT_REQUEST_MS (300 * SECONDS)

static void serve(const struct wire_frame *request)
{
	switch (request->type) {
	case WIRE_FILTER:
		filters_add(&request->payload);
		break;
	case WIRE_ENTRY:
		files_begin_entry(&request->payload);
		break;
	case WIRE_DATA:
		files_add_data(&request->payload);
		break;
	case WIRE_SETTLE:
		settle(&request->payload);
		break;
	case WIRE_RUN:
		files_settle(wire_get_number(&request->payload, "will_collect", 0));
		supervise(&request->payload);
		break;
	case WIRE_FORK:
		supervise_fork(&request->payload);
		break;
	case WIRE_WATCH:
		watchdog_set(&request->payload);
		break;
	case WIRE_KEYS:
	case WIRE_RESIZE:
		break; /* for a command that has just ended */
	case WIRE_COLLECT:
		files_send_changes(str_text(&request->payload));
		break;
	default:
		errno = EPROTO;
		give_up("unknown request %d", request->type);
	}
}

int main(int argc, char **argv)
{
	struct wire_frame request = { 0 };
	struct str hello = { 0 };

	/* The guest ends a command with kill(-1), which must never reach a real machine. */
	if (getpid() != 1) {
		fputs("repro's guest runs only as the first process of a sandbox\n", stderr);
		return 2;
	}
	channel_open();
	if (prctl(PR_SET_DUMPABLE, 0) < 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
		give_up("cannot protect the guest");
	umask(022);

	if (argc > 1 && streq(argv[1], GUEST_AWAITS_KNOCK))
		channel_await_knock();
	facts_describe(&hello);
	channel_send(WIRE_HELLO, hello.data, hello.len);
	for (int64_t patience = FIRST_REQUEST_MS;; patience = NEXT_REQUEST_MS) {
		channel_receive(&request, patience);
		serve(&request);
	}
}
