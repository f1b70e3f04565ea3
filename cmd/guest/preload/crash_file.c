/*
 * This runs in a signal handler, on a small stack, in a process whose memory may be corrupt. So it
 * only makes system calls, and leaves reading the stack to the kernel, which cannot fault.
 */
#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "crash.h"
#include "unwind/stack_copy.h"
#include "wire/control.h"

#define PAGE 4096
#define LONGEST_OVERFLOW 0x1000000 /* how far the stack pointer may be past its stack's end */

static long open_file(const char *path, int flags)
{
	return syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC | O_NONBLOCK, 0600);
}

/* The first free file. When all are taken, the newest crash replaces the last. */
static long create_file(void)
{
	char path[] = CRASH_FILE_PREFIX "0", *digit = &path[sizeof(path) - 2];
	long file = -1;

	for (int i = 0; file < 0 && i < STACK_COPY_FILES; i++) {
		*digit = (char)('0' + i);
		if (i == STACK_COPY_FILES - 1)
			syscall(SYS_unlinkat, AT_FDCWD, path, 0);
		file = open_file(path, O_WRONLY | O_CREAT | O_EXCL);
	}
	return file;
}

static int append_page(long file, uint64_t address)
{
	return syscall(SYS_write, file, address, PAGE) == PAGE;
}

static void append_stack(long file, struct stack_copy *copy)
{
	uint64_t top = (copy->registers.value[REGISTER_STACK] - STACK_RED_ZONE) / PAGE * PAGE;

	for (copy->start = top; !append_page(file, copy->start); copy->start += PAGE)
		if (errno != EFAULT || copy->start - top >= LONGEST_OVERFLOW)
			return;
	copy->len = PAGE;
	while (copy->len < STACK_COPY_LIMIT && append_page(file, copy->start + copy->len))
		copy->len += PAGE;
}

static void append_maps(long file)
{
	long maps = open_file("/proc/self/maps", O_RDONLY), got;
	char block[512];

	for (long room = STACK_FILE_LIMIT / 2; room > 0; room -= got) {
		got = syscall(SYS_read, maps, block, sizeof(block));
		if (got <= 0 || syscall(SYS_write, file, block, got) != got)
			break;
	}
	syscall(SYS_close, maps);
}

/* Passing the limit on a file's size would end the process by another signal. */
static int may_write(void)
{
	struct rlimit limit;

	return syscall(SYS_prlimit64, 0, RLIMIT_FSIZE, NULL, &limit) == 0 &&
	       limit.rlim_cur >= STACK_FILE_LIMIT;
}

void crash_file_write(int signal, const ucontext_t *context)
{
	struct stack_copy copy = { .signal = signal };
	int saved = errno;
	long file = may_write() ? create_file() : -1;

	if (file >= 0) {
		registers_of_context(&copy.registers, context);
		syscall(SYS_lseek, file, sizeof(copy), SEEK_SET);
		append_stack(file, &copy);
		append_maps(file);
		/* Last, so that a file that was cut short names no signal. */
		syscall(SYS_pwrite64, file, &copy, sizeof(copy), 0L);
		syscall(SYS_close, file);
	}
	errno = saved;
}
