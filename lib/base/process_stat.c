#include "base/process_stat.h"

#include "base/file.h"

#define FLAGS_FIELD 9
#define START_FIELD 22
/* The kernel's PF_FORKNOEXEC. */
#define FORKED_FLAG 0x40

/* -1 if the line has no such field. The second is a name in brackets, which may hold anything. */
static int64_t number_in_field(const char *line, int wanted)
{
	const char *field = strrchr(line, ')');

	for (int number = 2; field && number < wanted; number++)
		field = strchr(field + 1, ' ');
	return field ? strtoll(field, NULL, 10) : -1;
}

struct process_stat process_stat_of(pid_t id)
{
	auto_free char *path = xformat("/proc/%d/stat", id);
	auto_error struct error ignored = { 0 };
	auto_str struct str line = { 0 };

	if (file_read(&line, path, 4 * KIB, &ignored) < 0)
		return (struct process_stat){ .start = -1 };
	return (struct process_stat){
		.start = number_in_field(str_text(&line), START_FIELD),
		.began_with_exec = !(number_in_field(str_text(&line), FLAGS_FIELD) & FORKED_FLAG),
	};
}
