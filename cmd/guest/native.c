/*
 * A script can write the copies of stacks, and the libraries that they name. So a child process
 * reads them, with little time and memory, and whatever becomes of it costs only the frames.
 */
#include "guest.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "unwind/demangle.h"
#include "unwind/walk.h"
#include "wire/control.h"

#define MOST_FRAMES 64
#define LONGEST_NAME 4000
#define LISTING_SECONDS 4
#define LISTING_MEMORY (128 * MIB)
#define LISTING_LIMIT (256 * KIB)
#define LARGEST_VDSO (64 * KIB)

/* The frames of a stack mostly follow each other in one library, so only the last is remembered. */
struct listing {
	int output;
	char *path;
	struct reader file;
};

static struct reader map_file(const char *path)
{
	/* The kernel gives every process the same one. */
	if (streq(path, "[vdso]")) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
		return (struct reader){ .bytes = (const uint8_t *)getauxval(AT_SYSINFO_EHDR),
					.left = LARGEST_VDSO };

	struct stat status;

	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
		return (struct reader){ 0 };

	auto_close int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);

	if (bytes == MAP_FAILED)
		return (struct reader){ 0 };
	return (struct reader){ .bytes = bytes, .left = (uint64_t)status.st_size };
}

static struct reader open_file(void *context, const char *path)
{
	struct listing *listing = context;

	if (!streq(listing->path, path)) {
		set_owned(&listing->path, xstrdup(path));
		listing->file = map_file(path);
	}
	return listing->file;
}

static void write_frame(void *context, const char *path, const char *symbol)
{
	const struct listing *listing = context;
	auto_free char *function = demangle(symbol);

	dprintf(listing->output, "%s\t%.*s\n", path_name(path), LONGEST_NAME, function);
}

static void list_frames(int output, const struct str *copied)
{
	struct reader rest = { .bytes = (const uint8_t *)str_text(copied), .left = copied->len };
	struct listing listing = { .output = output };
	struct stack_copy copy;

	read_bytes(&copy, &rest, sizeof(copy));

	struct walk walk = { .registers = copy.registers,
			     .stack = reader_take(&rest, copy.len),
			     .open_file = open_file,
			     .on_frame = write_frame,
			     .context = &listing };

	if (rest.failed || !copy.registers.value[REGISTER_STACK])
		return;
	walk.stack.address = copy.start;
	walk.maps = (const char *)rest.bytes;
	dprintf(output, "%d\n", (int)copy.signal);
	walk_stack(&walk, MOST_FRAMES);
	free(listing.path);
}

static char *crash_file(int number)
{
	return xformat(CRASH_FILE_PREFIX "%d", number);
}

/* The newest first, since it matters most and time may run out. */
static void list_crashes(int output)
{
	for (int i = STACK_COPY_FILES; i--;) {
		auto_free char *path = crash_file(i);
		auto_error struct error err = { 0 };
		auto_str struct str copied = { 0 };

		if (file_read_plain(&copied, path, STACK_FILE_LIMIT, &err) == 0)
			list_frames(output, &copied);
	}
}

static _Noreturn void list_all(int output, const struct str *hang)
{
	alarm(LISTING_SECONDS);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 1, 1 });
	setrlimit(RLIMIT_DATA, &(struct rlimit){ LISTING_MEMORY, LISTING_MEMORY });
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ LISTING_LIMIT, LISTING_LIMIT });
	list_frames(output, hang);
	list_crashes(output);
	_exit(0);
}

void native_reset(void)
{
	for (int i = 0; i < STACK_COPY_FILES; i++) {
		auto_free char *path = crash_file(i);

		unlink(path);
	}
}

void native_describe(struct str *fields, const struct str *hang)
{
	if (!hang->len && !path_exists(CRASH_FILE_PREFIX "0"))
		return;

	auto_close int output = memfd_create("native", MFD_CLOEXEC);
	auto_error struct error err = { 0 };
	auto_str struct str text = { 0 };
	pid_t lister = output < 0 ? -1 : fork();
	int status;

	if (lister == 0)
		list_all(output, hang);
	if (lister < 0)
		return;
	if (waitpid(lister, &status, WUNTRACED) > 0 && WIFSTOPPED(status))
		kill(lister, SIGKILL);
	lseek(output, 0, SEEK_SET);
	stream_read(&text, output, "native", LISTING_LIMIT, &err);
	wire_put(fields, "native", str_text(&text));
}
