/*
 * What a command may call lies within Docker's default profile, but for turning address
 * randomisation off, so it is as strict on an engine that has no profile of its own. Beyond
 * Docker it refuses io_uring, 32-bit calls, uncommon socket families, and changing the guest's
 * limits.
 */
#include "policy/syscalls.h"

#include <pthread.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/socket.h>

#include "wire/control.h"

static const char *const allowed[] = {
	/* Descriptors */
	"close close_range dup dup2 dup3 fcntl flock ioctl lseek pipe pipe2 read readv pread64 "
	"preadv preadv2 write writev pwrite64 pwritev pwritev2 sendfile splice tee vmsplice "
	"copy_file_range",
	/* Files */
	"open openat openat2 creat access faccessat faccessat2 stat fstat lstat newfstatat statx "
	"statfs fstatfs getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir mknod mknodat "
	"link linkat symlink symlinkat readlink readlinkat unlink unlinkat rename renameat "
	"renameat2 chmod fchmod fchmodat chown fchown fchownat lchown umask truncate ftruncate "
	"fallocate fadvise64 readahead fsync fdatasync sync syncfs sync_file_range utime utimes "
	"utimensat futimesat getxattr fgetxattr lgetxattr listxattr flistxattr llistxattr setxattr "
	"fsetxattr lsetxattr removexattr fremovexattr lremovexattr",
	/* Events and asynchronous I/O */
	"poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait "
	"epoll_pwait2 eventfd eventfd2 inotify_init inotify_init1 inotify_add_watch "
	"inotify_rm_watch io_setup io_submit io_getevents io_pgetevents io_cancel io_destroy",
	/* Memory */
	"brk mmap munmap mremap mprotect madvise msync mincore mlock mlock2 mlockall munlock "
	"munlockall membarrier memfd_create",
	/* Processes and threads */
	"clone fork vfork execve execveat exit exit_group wait4 waitid getpid getppid gettid "
	"getpgid getpgrp setpgid getsid setsid prctl arch_prctl ptrace seccomp pidfd_open "
	"set_tid_address set_robust_list get_robust_list futex futex_waitv rseq restart_syscall "
	"getrlimit setrlimit prlimit64 getrusage process_vm_readv process_vm_writev",
	/* Scheduling */
	"sched_yield sched_getaffinity sched_setaffinity sched_getattr sched_setattr sched_getparam "
	"sched_setparam sched_getscheduler sched_setscheduler sched_get_priority_max "
	"sched_get_priority_min sched_rr_get_interval getpriority setpriority ioprio_get ioprio_set "
	"getcpu",
	/* Signals */
	"kill tkill tgkill pidfd_send_signal pause sigaltstack signalfd signalfd4 rt_sigaction "
	"rt_sigprocmask rt_sigpending rt_sigreturn rt_sigsuspend rt_sigtimedwait rt_sigqueueinfo "
	"rt_tgsigqueueinfo",
	/* Time */
	"time times gettimeofday clock_gettime clock_getres clock_nanosleep nanosleep alarm "
	"getitimer setitimer timer_create timer_delete timer_gettime timer_settime timer_getoverrun "
	"timerfd_create timerfd_gettime timerfd_settime",
	/* Identity, which cannot be raised without capabilities */
	"getuid geteuid getresuid getgid getegid getresgid getgroups setuid setreuid setresuid "
	"setfsuid setgid setregid setresgid setfsgid setgroups capget capset",
	/* Sockets; socket() itself is below */
	"socketpair bind listen accept accept4 connect shutdown getsockname getpeername getsockopt "
	"setsockopt sendto sendmsg sendmmsg recvfrom recvmsg recvmmsg",
	/* System V and POSIX IPC */
	"shmget shmat shmdt shmctl semget semop semtimedop semctl msgget msgsnd msgrcv msgctl "
	"mq_open mq_unlink mq_timedsend mq_timedreceive mq_notify mq_getsetattr",
	/* The machine */
	"uname sysinfo getrandom",
};

/*
 * These get EPERM, as they do under Docker, from the last filter: by itself, or through the
 * guest, which can then say so. Everything else gets ENOSYS, on which
 * libraries fall back to an older call (clone3 to clone, for one).
 */
static const char privileged[] =
	"mount umount2 pivot_root chroot unshare setns bpf perf_event_open keyctl add_key "
	"request_key userfaultfd ioperm iopl reboot swapon swapoff sethostname setdomainname "
	"settimeofday clock_settime init_module finit_module delete_module kexec_load acct syslog "
	"kcmp pidfd_getfd open_by_handle_at";

/* The kernel ignores the top half of an int argument, so a refusal must as well. */
#define INT_IS(position, value) SCMP_CMP(position, SCMP_CMP_MASKED_EQ, 0xffffffff, value)
#define REFUSE SCMP_ACT_ERRNO(EPERM)

static int add_named(scmp_filter_ctx filter, uint32_t action, const char *names)
{
	auto_strv struct strv list = { 0 };
	int failures = 0;

	strv_add_split(&list, names, " ");
	strv_foreach(name, &list) {
		/* Negative for a call that this architecture or this libseccomp lacks. */
		int number = seccomp_syscall_resolve_name(*name);

		if (number >= 0)
			failures |= seccomp_rule_add(filter, action, number, 0);
	}
	return failures;
}

static int add_allowances(scmp_filter_ctx filter)
{
	static const unsigned families[] = { AF_UNIX, AF_INET, AF_INET6, AF_NETLINK };
	static const unsigned personalities[] = { PER_LINUX, ADDR_NO_RANDOMIZE,
						  0xffffffff /* only asks */ };
	int failures = add_named(filter, SCMP_ACT_ALLOW, privileged);

	for (size_t i = 0; i < COUNT(allowed); i++)
		failures |= add_named(filter, SCMP_ACT_ALLOW, allowed[i]);
	for (size_t i = 0; i < COUNT(families); i++)
		failures |= seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(socket), 1,
					     INT_IS(0, families[i]));
	for (size_t i = 0; i < COUNT(personalities); i++)
		failures |= seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(personality), 1,
					     INT_IS(0, personalities[i]));
	return failures;
}

static int add_refusals(scmp_filter_ctx filter)
{
	static const unsigned namespaces[] = { CLONE_NEWNS,  CLONE_NEWCGROUP, CLONE_NEWUTS,
					       CLONE_NEWIPC, CLONE_NEWUSER,   CLONE_NEWPID,
					       CLONE_NEWNET };
	/* Lowering the guest's limits would bring it down. */
	int failures = seccomp_rule_add(filter, REFUSE, SCMP_SYS(prlimit64), 1, INT_IS(0, 1));

	failures |= seccomp_rule_add(filter, REFUSE, SCMP_SYS(ioctl), 1, INT_IS(1, TIOCSTI));
	for (size_t i = 0; i < COUNT(namespaces); i++)
		failures |=
			seccomp_rule_add(filter, REFUSE, SCMP_SYS(clone), 1,
					 SCMP_A0(SCMP_CMP_MASKED_EQ, namespaces[i], namespaces[i]));
	return failures;
}

/* Only calls whose failure with EINTR is harmless may be trapped; see cmd/guest/preload/. */
static int add_traps(scmp_filter_ctx filter)
{
	const unsigned droppable = 0x08; /* MAP_DROPPABLE */

	return add_named(filter, SCMP_ACT_NOTIFY, privileged) |
	       add_named(filter, SCMP_ACT_NOTIFY, "getrandom set_robust_list") |
	       seccomp_rule_add(filter, SCMP_ACT_NOTIFY, SCMP_SYS(lseek), 1,
				INT_IS(0, (uint32_t)CONTROL_FD)) |
	       /* With such memory, glibc 2.41 and later draw without calling the kernel. */
	       seccomp_rule_add(filter, SCMP_ACT_ERRNO(EINVAL), SCMP_SYS(mmap), 1,
				SCMP_A3(SCMP_CMP_MASKED_EQ, MAP_TYPE, droppable));
}

static int add_no_traps(scmp_filter_ctx filter)
{
	return add_named(filter, REFUSE, privileged);
}

/* cmd/guest/loopback.c answers them. With no traps there is not even loopback. */
static int add_network_cut(scmp_filter_ctx filter, enum filter which)
{
	uint32_t action = which == FILTER_TRAPS ? SCMP_ACT_NOTIFY : SCMP_ACT_ERRNO(ENETUNREACH);

	return seccomp_rule_add(filter, action, SCMP_SYS(socket), 1, INT_IS(0, AF_INET)) |
	       seccomp_rule_add(filter, action, SCMP_SYS(socket), 1, INT_IS(0, AF_INET6));
}

static int compile(struct str *out, enum filter which, bool cuts_network, struct error *err)
{
	static int (*const rules[FILTER_COUNT])(scmp_filter_ctx) = {
		[FILTER_ALLOWED] = add_allowances,
		[FILTER_ARGUMENTS] = add_refusals,
		[FILTER_TRAPS] = add_traps,
		[FILTER_NO_TRAPS] = add_no_traps,
	};
	auto_close int file = memfd_create("seccomp", MFD_CLOEXEC);
	scmp_filter_ctx filter = must(
		seccomp_init(which == FILTER_ALLOWED ? SCMP_ACT_ERRNO(ENOSYS) : SCMP_ACT_ALLOW));
	char block[4 * KIB];

	int failures = seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ERRNO(ENOSYS));
	failures |= rules[which](filter);
	if (cuts_network && which >= FILTER_TRAPS)
		failures |= add_network_cut(filter, which);
	failures |= seccomp_export_bpf(filter, file);
	seccomp_release(filter);
	if (failures)
		return error_set(err, "libseccomp cannot compile the sandbox's policy");
	for (ssize_t got; (got = pread(file, block, sizeof(block), (off_t)out->len)) > 0;)
		str_add(out, block, (size_t)got);
	return 0;
}

int syscall_policy_compile(struct str out[FILTER_COUNT], bool cuts_network, struct error *err)
{
	/* libseccomp keeps its idea of the kernel in globals. */
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	int result = 0;

	pthread_mutex_lock(&lock);
	/* The programs are for the engine's kernel, and the guest finds out what that can do. */
	seccomp_api_set(5);
	for (enum filter i = 0; result == 0 && i < FILTER_COUNT; i++)
		result = compile(&out[i], i, cuts_network, err);
	pthread_mutex_unlock(&lock);
	return result;
}

void syscall_policy_names(struct strv *out)
{
	for (size_t i = 0; i < COUNT(allowed); i++)
		strv_add_split(out, allowed[i], " ");
	strv_add_split(out, privileged, " ");
	strv_add_each(out, "socket", "personality", NULL);
}

char *syscall_name(int number)
{
	char *name = seccomp_syscall_resolve_num_arch(SCMP_ARCH_NATIVE, number);

	return name ? name : xformat("%d", number);
}
