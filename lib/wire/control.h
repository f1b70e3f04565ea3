/*
 * How code inside a command speaks to the guest: lseek(CONTROL_FD, value, request).
 * No program passes that descriptor, so trapping the call can disturb none, and Python
 * can make it without importing anything. Where nothing listens it fails with EBADF.
 */
#pragma once

#define CONTROL_FD (-0x5eed)

/* _repro_entropy.py has these numbers too. */
enum control_request {
	CONTROL_BEGIN = 1, /* the script starts here: go back to the seed's first stream */
	CONTROL_ENTER = 2, /* draw from the stream that `value` names, until */
	CONTROL_LEAVE = 3,
	CONTROL_UNREACHED = 4, /* `value` points to the name of a host that could not be reached */
};

#define CONTROL_NAME_SIZE 128

/* In GUEST_NOTES. With a digit after it, a file that holds the stack of a process that crashed. */
#define CRASH_FILE_PREFIX "/run/repro/notes/crash"

/* A variable, set where the guest keeps a command from the network that its sandbox has. */
#define LOOPBACK_ONLY "REPRO_LOOPBACK_ONLY"

/* A note of GUEST_NOTES that is not empty while the latest connection of a process was refused. */
#define REFUSED_NOTE "/run/repro/notes/refused"
