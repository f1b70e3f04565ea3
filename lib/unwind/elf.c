#include "unwind/elf.h"

#include <elf.h>

/* Zeroed, and so with no segments or sections, unless the file is 64-bit ELF. */
static Elf64_Ehdr read_header(struct reader file)
{
	Elf64_Ehdr header;

	read_bytes(&header, &file, sizeof(header));
	if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64)
		return (Elf64_Ehdr){ 0 };
	return header;
}

static struct reader part_of(struct reader file, uint64_t offset, uint64_t len)
{
	struct reader rest = reader_at(file, offset);

	return reader_take(&rest, len);
}

static struct reader segments_of(struct reader file)
{
	Elf64_Ehdr header = read_header(file);

	return part_of(file, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));
}

/* Read on to the next segment of that type. Returns false if there is none. */
static bool next_segment(Elf64_Phdr *out, struct reader *segments, uint32_t type)
{
	while (segments->left) {
		read_bytes(out, segments, sizeof(*out));
		if (out->p_type == type)
			return true;
	}
	return false;
}

bool elf_address_of(uint64_t *out, struct reader file, uint64_t offset)
{
	Elf64_Phdr segment;

	for (struct reader all = segments_of(file); next_segment(&segment, &all, PT_LOAD);) {
		if (offset - segment.p_offset < segment.p_filesz) {
			*out = segment.p_vaddr + (offset - segment.p_offset);
			return true;
		}
	}
	return false;
}

struct reader elf_contents(struct reader file, uint64_t address)
{
	Elf64_Phdr segment;

	for (struct reader all = segments_of(file); next_segment(&segment, &all, PT_LOAD);) {
		if (address - segment.p_vaddr < segment.p_filesz) {
			struct reader contents = part_of(file, segment.p_offset, segment.p_filesz);

			contents.address = segment.p_vaddr;
			return reader_at(contents, address);
		}
	}
	return (struct reader){ .failed = true };
}

struct reader elf_unwind_index(struct reader file)
{
	struct reader all = segments_of(file);
	Elf64_Phdr segment;

	if (!next_segment(&segment, &all, PT_GNU_EH_FRAME))
		return (struct reader){ .failed = true };
	return elf_contents(file, segment.p_vaddr);
}

static Elf64_Shdr read_section(struct reader file, uint64_t index)
{
	struct reader entry =
		reader_at(file, read_header(file).e_shoff + index * sizeof(Elf64_Shdr));
	Elf64_Shdr section;

	read_bytes(&section, &entry, sizeof(section));
	return section;
}

/* Of several names for one function, the shortest is the usual one: "free", not "__libc_free". */
static const char *search_symbols(struct reader file, const Elf64_Shdr *table, uint64_t address)
{
	struct reader symbols = part_of(file, table->sh_offset, table->sh_size);
	uint64_t names = read_section(file, table->sh_link).sh_offset;
	const char *best = "";
	Elf64_Sym symbol;

	for (uint64_t at = 0; at + sizeof(symbol) <= symbols.left; at += sizeof(symbol)) {
		memcpy(&symbol, symbols.bytes + at, sizeof(symbol));
		if (address - symbol.st_value >= symbol.st_size ||
		    ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF)
			continue;

		struct reader text = reader_at(file, names + symbol.st_name);
		const char *name = read_text(&text);

		if (!*best || strlen(name) < strlen(best))
			best = name;
	}
	return best;
}

static const char *search_table(struct reader file, uint32_t type, uint64_t address)
{
	size_t count = read_header(file).e_shnum;

	for (size_t i = 0; i < count; i++) {
		Elf64_Shdr section = read_section(file, i);

		if (section.sh_type == type)
			return search_symbols(file, &section, address);
	}
	return "";
}

const char *elf_function_at(struct reader file, uint64_t address)
{
	const char *exported = search_table(file, SHT_DYNSYM, address);

	return *exported ? exported : search_table(file, SHT_SYMTAB, address);
}
