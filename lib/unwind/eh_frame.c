#include "unwind/eh_frame.h"

#include "unwind/elf.h"

/* How a pointer is written (DW_EH_PE_*): a format in the low bits, and what it is relative to. */
enum {
	POINTER_FORMAT = 0x0f,
	POINTER_SIGNED = 0x08,
	POINTER_BASE = 0x70,
	POINTER_FROM_ITSELF = 0x10,
	POINTER_OF_INDEX =
		0x3b, /* four signed bytes from the index's start, as all linkers write */
};

#define INDEX_ROW_SIZE 8

static uint64_t read_pointer(struct reader *reader, uint64_t encoding)
{
	static const size_t sizes[8] = { [0] = 8, [2] = 2, [3] = 4, [4] = 8 };
	uint64_t base = (encoding & POINTER_BASE) == POINTER_FROM_ITSELF ? reader->address : 0;
	size_t size = sizes[encoding % COUNT(sizes)];

	if (encoding & POINTER_SIGNED)
		return base + (size ? read_signed(reader, size) : read_sleb(reader));
	return base + (size ? read_unsigned(reader, size) : read_uleb(reader));
}

/* The address of the FDE of the last function that starts at or before `address`; 0 if none. */
static uint64_t search_index(struct reader index, uint64_t address)
{
	uint64_t base = index.address, found = 0;
	struct {
		uint8_t version, section, count, rows;
	} encodings;

	read_bytes(&encodings, &index, sizeof(encodings));
	if (encodings.version != 1 || encodings.rows != POINTER_OF_INDEX)
		return 0;
	read_pointer(&index, encodings.section);
	for (uint64_t low = 0, high = read_pointer(&index, encodings.count); low < high;) {
		uint64_t middle = low + (high - low) / 2;
		struct reader row = reader_at(index, index.address + middle * INDEX_ROW_SIZE);

		if (base + read_signed(&row, 4) <= address) {
			found = base + read_signed(&row, 4);
			low = middle + 1;
		} else {
			high = middle;
		}
	}
	return found;
}

/* The body of the CIE or FDE at `address`. */
static struct reader read_record(struct reader file, uint64_t address)
{
	struct reader rest = elf_contents(file, address);
	uint64_t len = read_unsigned(&rest, 4);

	return reader_take(&rest, len);
}

/* What a CIE says of the layout of its FDEs. */
struct layout {
	uint64_t pointers;
	bool has_extras;
};

/* Each letter of a CIE's augmentation stands for something in `extras`. */
static void read_augmentation(struct unwind_entry *entry, struct layout *layout,
			      const char *letters, struct reader extras)
{
	for (; *letters; letters++) {
		if (*letters == 'R')
			layout->pointers = read_unsigned(&extras, 1);
		else if (*letters == 'P')
			read_pointer(&extras, read_unsigned(&extras, 1));
		else if (*letters == 'L')
			read_unsigned(&extras, 1);
		else if (*letters == 'S')
			entry->is_signal_frame = true;
	}
}

static struct layout read_common(struct unwind_entry *entry, struct reader cie)
{
	reader_take(&cie, 4); /* its id */

	uint64_t version = read_unsigned(&cie, 1);
	const char *augmentation = read_text(&cie);
	struct layout layout = { .has_extras = *augmentation == 'z' };

	entry->code_unit = read_uleb(&cie);
	entry->data_unit = read_sleb(&cie);
	entry->return_register = version == 1 ? read_unsigned(&cie, 1) : read_uleb(&cie);
	if (layout.has_extras)
		read_augmentation(entry, &layout, augmentation, reader_take(&cie, read_uleb(&cie)));
	entry->common_program = cie;
	return layout;
}

bool eh_frame_find(struct unwind_entry *out, struct reader file, uint64_t address)
{
	uint64_t place = search_index(elf_unwind_index(file), address);

	if (!place)
		return false;
	*out = (struct unwind_entry){ 0 };

	struct reader fde = read_record(file, place);
	uint64_t body = fde.address, back_to_cie = read_unsigned(&fde, 4);
	struct layout layout = read_common(out, read_record(file, body - back_to_cie));

	out->start = read_pointer(&fde, layout.pointers);

	uint64_t len = read_pointer(&fde, layout.pointers & POINTER_FORMAT);

	if (layout.has_extras)
		reader_take(&fde, read_uleb(&fde));
	out->program = fde;
	return !fde.failed && !out->common_program.failed && address - out->start < len;
}
