#include "unwind/reader.h"

struct reader reader_at(struct reader whole, uint64_t address)
{
	reader_take(&whole, address - whole.address);
	return whole;
}

struct reader reader_take(struct reader *reader, uint64_t len)
{
	struct reader taken = { .bytes = reader->bytes, .left = len, .address = reader->address };

	if (reader->failed || len > reader->left) {
		*reader = (struct reader){ .failed = true };
		return *reader;
	}
	reader->bytes += len;
	reader->left -= len;
	reader->address += len;
	return taken;
}

void read_bytes(void *out, struct reader *reader, size_t len)
{
	struct reader taken = reader_take(reader, len);

	if (taken.left)
		memcpy(out, taken.bytes, len);
	else
		memset(out, 0, len);
}

uint64_t read_unsigned(struct reader *reader, size_t len)
{
	uint64_t number = 0;

	read_bytes(&number, reader, len);
	return number;
}

static uint64_t extend_sign(uint64_t number, size_t bits)
{
	bool is_negative = bits > 0 && bits < 64 && number >> (bits - 1);

	return is_negative ? number | UINT64_MAX << bits : number;
}

uint64_t read_signed(struct reader *reader, size_t len)
{
	return extend_sign(read_unsigned(reader, len), 8 * len);
}

static uint64_t read_leb(size_t *bits, struct reader *reader)
{
	uint64_t number = 0, byte;

	*bits = 0;
	do {
		byte = read_unsigned(reader, 1);
		number |= (byte & 0x7f) << *bits;
		*bits += 7;
	} while (byte & 0x80 && *bits < 64);
	return number;
}

uint64_t read_uleb(struct reader *reader)
{
	size_t bits;

	return read_leb(&bits, reader);
}

uint64_t read_sleb(struct reader *reader)
{
	size_t bits;
	uint64_t number = read_leb(&bits, reader);

	return extend_sign(number, bits);
}

const char *read_text(struct reader *reader)
{
	const char *text = (const char *)reader->bytes;
	size_t len = reader->left ? strnlen(text, reader->left) : 0;

	return reader_take(reader, len + 1).failed ? "" : text;
}
