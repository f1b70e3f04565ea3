/* Setters for the kinds of value that several commands' options take. */
#pragma once

#include "base/clock.h"
#include "command.h"

#define LONGEST_TIMEOUT_MS (SECONDS * 3600 * 24 * 30)

/* The last two members of an option's row: `setter`, and the offset of a member that must be of
 * `type`. */
/* clang-format off */
#define PLACE(setter, type, owner, member) setter, _Generic(((owner *)0)->member, type: offsetof(owner, member)) /* NOLINT(*-parentheses) */
/* clang-format on */
#define FLAG(owner, member) PLACE(set_flag, bool, owner, member)
#define TEXT(owner, member) PLACE(set_text, const char *, owner, member)
#define LIST(owner, member) PLACE(add_to_list, struct strv, owner, member)
#define TIME(owner, member) PLACE(set_time, int64_t, owner, member)
#define SEEDS(owner, member) PLACE(set_seeds, struct seeds, owner, member)
#define ENGINE(owner, member) PLACE(set_engine, const char *, owner, member)

option_setter set_flag, set_text, add_to_list, set_time, set_seeds, set_engine;

/* Read a whole number from `least` to `most`, or fail with ERROR_USAGE. */
int read_number(int64_t *out, const char *value, int64_t least, int64_t most, struct error *err);
/* The same for a size in bytes, such as 512M. */
int read_size(int64_t *out, const char *value, int64_t least, int64_t most, struct error *err);

/* Tables of one option each. */
extern const struct cli_option json_option[];	/* fills a struct command_line */
extern const struct cli_option engine_option[]; /* a const char * */
extern const struct cli_option mirror_option[]; /* a struct strv */
extern const struct cli_option keep_option[];	/* a struct strv */
