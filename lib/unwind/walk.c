#include "unwind/walk.h"

#include "unwind/elf.h"
#include "unwind/step.h"

/* A line of /proc/PID/maps that holds code. */
struct mapping {
	uint64_t start, end, offset;
	const char *path;
};

struct mappings {
	struct strv lines;
	struct mapping *items;
	size_t count;
};

static void mappings_clear(struct mappings *mappings)
{
	strv_clear(&mappings->lines);
	free(mappings->items);
}

/* What follows the next word. */
static const char *after_word(const char *text)
{
	text = skip_spaces(text);
	return skip_spaces(text + strcspn(text, " "));
}

/* "START-END r-xp OFFSET DEVICE INODE PATH" */
static void read_mappings(struct mappings *out, const char *maps)
{
	strv_add_split(&out->lines, maps, "\n");
	strv_foreach(line, &out->lines) {
		const char *dash = strchr(*line, '-'), *rights = after_word(*line);
		const char *offset = after_word(rights);

		if (dash && strnlen(rights, 3) == 3 && rights[2] == 'x')
			*APPEND(out->items, out->count) = (struct mapping){
				.start = strtoull(*line, NULL, 16),
				.end = strtoull(dash + 1, NULL, 16),
				.offset = strtoull(offset, NULL, 16),
				.path = after_word(after_word(after_word(offset))),
			};
	}
}

static const struct mapping *mapping_of(const struct mappings *mappings, uint64_t address)
{
	for (size_t i = 0; i < mappings->count; i++)
		if (address >= mappings->items[i].start && address < mappings->items[i].end)
			return &mappings->items[i];
	return NULL;
}

/* Where an instruction is. */
struct place {
	const char *path;
	struct reader file; /* empty unless the instruction was found in it */
	uint64_t address;   /* as the file counts */
};

static struct place place_of(const struct walk *walk, const struct mappings *mappings, uint64_t pc)
{
	const struct mapping *mapping = mapping_of(mappings, pc);
	struct place place = { .path = mapping ? mapping->path : "" };

	if (*place.path) {
		struct reader file = walk->open_file(walk->context, place.path);

		if (elf_address_of(&place.address, file, pc - mapping->start + mapping->offset))
			place.file = file;
	}
	return place;
}

/* For generated code, assembly and a call to nowhere. A guess must at least lead to code. */
static bool guess_caller(struct registers *registers, const struct walk *walk,
			 const struct mappings *mappings, bool was_interrupted)
{
	struct registers guess = *registers;

	if (was_interrupted && step_from_leaf(&guess, walk->stack) &&
	    mapping_of(mappings, guess.value[REGISTER_PC])) {
		*registers = guess;
		return true;
	}
	return step_by_frame_pointer(registers, walk->stack);
}

void walk_stack(const struct walk *walk, size_t most)
{
	CLEANUP(mappings_clear) struct mappings mappings = { 0 };
	struct registers registers = walk->registers;
	bool was_interrupted = true;

	read_mappings(&mappings, walk->maps);
	for (size_t depth = 0; depth < most; depth++) {
		/* A call that never returns may be its function's last instruction. */
		uint64_t pc = registers.value[REGISTER_PC] - !was_interrupted;
		struct place place = place_of(walk, &mappings, pc);
		struct unwind_entry entry;
		bool has_entry = eh_frame_find(&entry, place.file, place.address);

		walk->on_frame(walk->context, place.path,
			       elf_function_at(place.file, place.address));

		bool stepped =
			has_entry ? step_by_entry(&registers, walk->stack, &entry, place.address)
				  : guess_caller(&registers, walk, &mappings, was_interrupted);

		if (!stepped || !mapping_of(&mappings, registers.value[REGISTER_PC]))
			return;
		was_interrupted = has_entry && entry.is_signal_frame;
	}
}
