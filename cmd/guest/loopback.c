/*
 * Where the sandbox has a network that the script must not use, its filter hands us each socket()
 * for IP. It gets a TCP socket that is bound to the loopback device, which only CAP_NET_RAW can
 * undo. Datagrams can name another device one by one, so it gets no socket for those.
 */
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "guest.h"

int loopback_give_socket(int listener, const struct seccomp_notif *call)
{
	int family = (int)call->data.args[0], type = (int)call->data.args[1],
	    protocol = (int)call->data.args[2];

	if ((type & ~(SOCK_NONBLOCK | SOCK_CLOEXEC)) != SOCK_STREAM ||
	    (protocol && protocol != IPPROTO_TCP))
		return -ENETUNREACH;

	auto_close int fd = socket(family, type | SOCK_CLOEXEC, IPPROTO_TCP);

	if (fd < 0)
		return -errno;
	/* Linux 5.9 has both. */
	if (setsockopt(fd, SOL_SOCKET, SO_BINDTODEVICE, "lo", sizeof("lo")) < 0)
		return -ENETUNREACH;

	/* Any other address then fails in seconds, and does not look like a hang. */
	setsockopt(fd, IPPROTO_TCP, TCP_SYNCNT, &(int){ 2 }, sizeof(int));

	int given = ioctl(
		listener, SECCOMP_IOCTL_NOTIF_ADDFD,
		&(struct seccomp_notif_addfd){ .id = call->id,
					       .srcfd = (unsigned)fd,
					       .newfd_flags = (unsigned)(type & SOCK_CLOEXEC) });

	if (given >= 0)
		return given;
	return errno == EMFILE ? -EMFILE : -ENETUNREACH;
}
