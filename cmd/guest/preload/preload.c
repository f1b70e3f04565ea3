/*
 * Preloaded into the programs of a trial, for what seccomp cannot do harmlessly.
 *
 * A signal makes a trapped call fail with EINTR, which nobody expects of open(), read()
 * or connect(). So those are not trapped: under a seed this sends reads of the random devices
 * to getrandom(), which is. It tells the guest of connections after they have failed.
 *
 * It must load under any libc, so it is linked to none and its symbols have no versions.
 */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "next.h"
#include "wire/control.h"

#define RANDOM_DEVICE 0x108 /* major 1, minor 8 */
#define URANDOM_DEVICE 0x109

static void *next_read, *next_connect, *next_getaddrinfo, *next_getsockopt;

ssize_t checked_read(int fd, void *buffer, size_t len, size_t room) __asm__("__read_chk");
unsigned random_device_draw(void *device) __asm__("_ZNSt13random_device9_M_getvalEv");
const char *sanitizer_options(void) __asm__("__asan_default_options");

/* Whether the program was started under a seed, whatever it does to its variables later. */
static int is_seeded(void)
{
	static int seeded = -1;

	if (seeded < 0)
		seeded = getenv("REPRO_SEED") != NULL;
	return seeded;
}

/* A signal handler may be the first to read, and must not look anything up. */
__attribute__((constructor)) static void prepare_read(void)
{
	(void)NEXT(read);
	(void)is_seeded();
}

ssize_t getrandom(void *buffer, size_t length, unsigned flags)
{
	int saved = errno;
	long got;

	while ((got = syscall(SYS_getrandom, buffer, length, flags)) < 0 && errno == EINTR &&
	       is_seeded())
		errno = saved;
	return got;
}

static int is_random_device(int fd)
{
	struct stat status;
	int saved = errno;
	long result = syscall(SYS_fstat, fd, &status);

	errno = saved;
	return result == 0 && S_ISCHR(status.st_mode) &&
	       (status.st_rdev == RANDOM_DEVICE || status.st_rdev == URANDOM_DEVICE);
}

ssize_t read(int fd, void *buf, size_t nbytes)
{
	if (is_seeded() && is_random_device(fd))
		return getrandom(buf, nbytes, 0);
	return NEXT(read)(fd, buf, nbytes);
}

/* What read() becomes under _FORTIFY_SOURCE. */
ssize_t checked_read(int fd, void *buffer, size_t len, size_t room)
{
	if (len > room)
		__builtin_abort();
	return read(fd, buffer, len);
}

/* std::random_device would ask the CPU. With no seed, the kernel's answer is as random. */
unsigned random_device_draw(void *device)
{
	unsigned number = 0;

	(void)device;
	getrandom(&number, sizeof(number), 0);
	return number;
}

/* A program built with AddressSanitizer refuses to start behind another library. */
const char *sanitizer_options(void)
{
	return "verify_asan_link_order=0";
}

static void report_unreached(const char *host)
{
	char name[CONTROL_NAME_SIZE];
	size_t len = strnlen(host, sizeof(name) - 1);
	int saved = errno;

	memset(name, 0, sizeof(name));
	memcpy(name, host, len);
	while (syscall(SYS_lseek, CONTROL_FD, name, CONTROL_UNREACHED) < 0 && errno == EINTR)
		;
	errno = saved;
}

/* A socket that is bound to loopback would wait minutes for any other address. */
static int is_out_of_reach(__CONST_SOCKADDR_ARG addr, socklen_t len)
{
	int family = len >= sizeof(struct sockaddr_in) && getenv(LOOPBACK_ONLY)
			     ? addr.__sockaddr__->sa_family
			     : AF_UNSPEC;
	const struct in6_addr *six = &addr.__sockaddr_in6__->sin6_addr;

	if (family == AF_INET6 && !IN6_IS_ADDR_V4MAPPED(six))
		return !IN6_IS_ADDR_LOOPBACK(six) && !IN6_IS_ADDR_UNSPECIFIED(six);
	if (family != AF_INET && family != AF_INET6)
		return 0;

	unsigned char first = family == AF_INET
				      ? *(const unsigned char *)&addr.__sockaddr_in__->sin_addr
				      : six->s6_addr[12];

	return first != IN_LOOPBACKNET && first != 0;
}

/* Keep the note up to date with how a connection ended: `error` is 0 if it was made. */
static void note_connection(int error)
{
	static int was_refused;
	int saved = errno;

	if (error ? error != ECONNREFUSED && error != ENOENT : !was_refused)
		return;
	was_refused = error != 0;

	long note = syscall(SYS_openat, AT_FDCWD, REFUSED_NOTE,
			    O_WRONLY | O_TRUNC | O_NONBLOCK | O_CLOEXEC);
	if (note >= 0) {
		syscall(SYS_write, note, "1", was_refused);
		syscall(SYS_close, note);
	}
	errno = saved;
}

/* A connection that does not block has its result here. */
int getsockopt(int fd, int level, int optname, void *optval, socklen_t *optlen)
{
	int result = NEXT(getsockopt)(fd, level, optname, optval, optlen);

	if (result == 0 && level == SOL_SOCKET && optname == SO_ERROR && *optlen == sizeof(int))
		note_connection(*(int *)optval);
	return result;
}

int connect(int fd, __CONST_SOCKADDR_ARG addr, socklen_t len)
{
	int result = is_out_of_reach(addr, len) ? (errno = ENETUNREACH, -1)
						: NEXT(connect)(fd, addr, len);
	char text[INET6_ADDRSTRLEN];

	note_connection(result ? errno : 0);
	if (result == 0 || errno != ENETUNREACH)
		return result;

	int family = addr.__sockaddr__->sa_family;
	const void *address = family == AF_INET ? (const void *)&addr.__sockaddr_in__->sin_addr
						: (const void *)&addr.__sockaddr_in6__->sin6_addr;
	if (inet_ntop(family, address, text, sizeof(text)))
		report_unreached(text);
	errno = ENETUNREACH;
	return result;
}

int getaddrinfo(const char *name, const char *service, const struct addrinfo *req,
		struct addrinfo **pai)
{
	int result = NEXT(getaddrinfo)(name, service, req, pai);

	/* The resolver could not even have a socket. */
	if (result == EAI_SYSTEM && errno == ENETUNREACH)
		result = EAI_AGAIN;

	/* EAI_AGAIN: no name server answered. A name with no dot is the sandbox's own business. */
	if (result == EAI_AGAIN && name && strchr(name, '.'))
		report_unreached(name);
	return result;
}
