// A library that crashes and hangs in several ways, for tests/integration/native.bats.
#include <csetjmp>
#include <csignal>
#include <unistd.h>
#include <vector>

#define APART __attribute__((noinline))

namespace lab
{
template <typename T> APART T divide(T dividend, volatile T divisor)
{
	return dividend / divisor;
}

APART void look_up()
{
	std::vector<int>().at(3);
}

APART void promise_not_to_throw() noexcept
{
	look_up();
}
} // namespace lab

static int *volatile nowhere;
static sigjmp_buf recovery;

extern "C" {

APART static int read_header()
{
	return *nowhere;
}

APART static int read_footer()
{
	return nowhere[1];
}

// Unwinding a realigned frame whose size varies takes a DWARF expression.
int read_file(int footer)
{
	alignas(64) volatile char block[64] = { 1 };
	volatile char *more = (char *)__builtin_alloca(footer + 1);

	*more = 1;
	return (footer ? read_footer() : read_header()) + block[0] + *more;
}

long divide_by_zero()
{
	return lab::divide<long>(7, 0) + 1;
}

void terminate_by_exception()
{
	lab::promise_not_to_throw();
}

int call_nothing()
{
	int (*volatile function)() = nullptr;

	return function() + 1;
}

APART int recurse(int depth)
{
	volatile char room[200] = { 1 };

	return depth < 0 ? 0 : recurse(depth + 1) + room[0];
}

void wait_for_ever()
{
	for (;;)
		pause();
}

// As a virtual machine does.
void fault_and_recover()
{
	auto former = signal(SIGSEGV, [](int) { siglongjmp(recovery, 1); });

	if (!sigsetjmp(recovery, 1))
		*nowhere = 1;
	signal(SIGSEGV, former);
}

// As a data loader's worker does: its handler replaces all others, and then gives up.
void take_over_signals()
{
	signal(SIGFPE, [](int number) {
		(void)!write(STDERR_FILENO, "own handler\n", 12);
		signal(number, SIG_DFL);
		kill(getpid(), number);
	});
}

#ifdef __x86_64__
void lose_the_stack()
{
	__asm__ volatile("mov $8, %rsp; mov $8, %rbp; xor %eax, %eax; div %eax");
}
#endif
}
