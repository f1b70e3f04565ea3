/* The seccomp programs: received from the client, and installed in each command. */
#include "guest.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/syscall.h>

#define WAIT_KILLABLE_RECV (1U << 5) /* Linux 5.19 */

static struct sock_fprog filters[FILTER_COUNT];
static size_t received;

void filters_add(const struct str *program)
{
	struct sock_fprog *filter = &filters[received++ % FILTER_COUNT];

	filter->len = (unsigned short)(program->len / sizeof(struct sock_filter));
	filter->filter = memcpy(xcalloc(program->len, 1), program->data, program->len);
}

static int install(const struct sock_fprog *filter, unsigned flags)
{
	return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, filter);
}

/* The kernel checks the flags before it reads the program. */
static bool kernel_knows(unsigned flags)
{
	return install(NULL, flags) < 0 && errno == EFAULT;
}

static int install_traps(void)
{
	const unsigned flags = SECCOMP_FILTER_FLAG_NEW_LISTENER;

	/* Linux 5.7 has this flag, and lets a trapped call go on to the kernel. */
	if (!kernel_knows(SECCOMP_FILTER_FLAG_TSYNC_ESRCH))
		return -1;
	return install(&filters[FILTER_TRAPS], kernel_knows(flags | WAIT_KILLABLE_RECV)
						       ? flags | WAIT_KILLABLE_RECV
						       : flags);
}

int filters_install(int *listener, bool with_traps)
{
	if (install(&filters[FILTER_ALLOWED], 0) < 0 || install(&filters[FILTER_ARGUMENTS], 0) < 0)
		return -1;
	*listener = with_traps ? install_traps() : -1;
	return *listener >= 0 ? 0 : install(&filters[FILTER_NO_TRAPS], 0);
}
