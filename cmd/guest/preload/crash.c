/*
 * Notices that a signal is about to end the process, whichever handlers the program has.
 *
 * For each signal of a crash the kernel has one of our two handlers, while sigaction() shows the
 * program its own. The program's handler runs as it would have. It may recover, as a virtual
 * machine's does, so the stack is copied only when it gives up by asking for the default action.
 */
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "crash.h"
#include "next.h"

#define CRASH_SIGNALS \
	(1U << SIGILL | 1U << SIGTRAP | 1U << SIGABRT | 1U << SIGBUS | 1U << SIGFPE | 1U << SIGSEGV)
#define SIGNAL_STACK_SIZE 0x40000

static void *next_sigaction, *next_signal;

/* The last handler that the program gave for each signal. */
static struct sigaction programs[SIGSEGV + 1];

/* The signal that this thread is handling. A handler that raises it again does not change this. */
struct handling {
	int signal;
	const ucontext_t *context;
	bool copied;
};
static __thread struct handling handling __attribute__((tls_model("initial-exec")));

static bool is_crash(int number)
{
	return number > 0 && number <= SIGSEGV && CRASH_SIGNALS >> number & 1;
}

/* A handler that left by longjmp() is over, and its context is then no longer above us. */
static bool is_handling(int number)
{
	return handling.signal == number &&
	       (uintptr_t)__builtin_frame_address(0) < (uintptr_t)handling.context;
}

static void copy_stack_once(void)
{
	if (!handling.copied) {
		handling.copied = true;
		crash_file_write(handling.signal, handling.context);
	}
}

/* A fault is always news; a signal that was sent may be a handler's passing one on. */
static void begin_handling(int number, const siginfo_t *info, const ucontext_t *context)
{
	if (!is_handling(number) || info->si_code > 0)
		handling = (struct handling){ .signal = number, .context = context };
}

static void in_place_of_default(int number, siginfo_t *info, void *context)
{
	static const struct sigaction by_default = { .sa_handler = SIG_DFL };

	begin_handling(number, info, context);
	copy_stack_once();
	NEXT(sigaction)(number, &by_default, NULL);
	/* It is blocked until this handler returns. */
	syscall(SYS_tgkill, syscall(SYS_getpid), syscall(SYS_gettid), number);
}

static void before_programs(int number, siginfo_t *info, void *context)
{
	const struct sigaction *action = &programs[number];
	struct handling outer = handling;

	begin_handling(number, info, context);
	/* abort() and the kernel go back to the default action without calling sigaction(). */
	if (number == SIGABRT || action->sa_flags & SA_RESETHAND)
		copy_stack_once();
	if (action->sa_flags & SA_SIGINFO)
		action->sa_sigaction(number, info, context);
	else
		action->sa_handler(number);
	if (handling.context == context)
		handling = outer;
}

/* Turn the action that the program asks for into the one that the kernel gets. */
static void disguise(int number, struct sigaction *action)
{
	if (action->sa_handler == SIG_IGN)
		return;
	if (action->sa_handler == SIG_DFL && is_handling(number)) {
		copy_stack_once();
		return;
	}
	/* A child of vfork() shares `programs`, and asks for the default, which leaves that alone.
	 */
	if (action->sa_handler == SIG_DFL) {
		action->sa_sigaction = in_place_of_default;
		action->sa_flags = SA_ONSTACK;
	} else if (action->sa_sigaction != before_programs &&
		   action->sa_sigaction != in_place_of_default) {
		programs[number] = *action;
		action->sa_sigaction = before_programs;
	}
	action->sa_flags |= SA_SIGINFO;
}

int sigaction(int sig, const struct sigaction *act, struct sigaction *oact)
{
	if (!is_crash(sig))
		return NEXT(sigaction)(sig, act, oact);

	struct sigaction former = programs[sig], action;

	if (act) {
		action = *act;
		disguise(sig, &action);
	}
	if (NEXT(sigaction)(sig, act ? &action : NULL, oact) < 0)
		return -1;
	if (oact && oact->sa_sigaction == before_programs)
		*oact = former;
	else if (oact && oact->sa_sigaction == in_place_of_default)
		*oact = (struct sigaction){ .sa_handler = SIG_DFL };
	return 0;
}

/* The C library's own would go past the sigaction() above. */
sighandler_t signal(int sig, sighandler_t handler)
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = SA_RESTART }, old;

	if (!is_crash(sig) || handler == SIG_ERR)
		return NEXT(signal)(sig, handler);
	return sigaction(sig, &action, &old) < 0 ? SIG_ERR : old.sa_handler;
}

/* With a stack of its own, a handler can run when the main thread's has overflowed. */
static void give_signal_stack(void)
{
	static char room[SIGNAL_STACK_SIZE];
	stack_t present;

	if (sigaltstack(NULL, &present) == 0 && present.ss_flags & SS_DISABLE)
		sigaltstack(&(stack_t){ .ss_sp = room, .ss_size = sizeof(room) }, NULL);
}

__attribute__((constructor)) static void watch_for_crashes(void)
{
	struct sigaction present;

	/* A handler may be the first to call signal(), and must not look symbols up. */
	(void)NEXT(signal);
	give_signal_stack();
	for (int number = 1; number <= SIGSEGV; number++)
		if (is_crash(number) && sigaction(number, NULL, &present) == 0 &&
		    present.sa_handler == SIG_DFL)
			sigaction(number, &present, NULL);
}
