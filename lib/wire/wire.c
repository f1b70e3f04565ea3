#include "wire/wire.h"

#include <inttypes.h>

void wire_frame_clear(struct wire_frame *frame)
{
	str_clear(&frame->payload);
}

void wire_encode(struct str *out, enum wire_type type, const void *payload, size_t len)
{
	const uint8_t header[WIRE_HEADER] = { (uint8_t)type, (uint8_t)(len >> 16),
					      (uint8_t)(len >> 8), (uint8_t)len };

	str_add(out, header, sizeof(header));
	str_add(out, payload, len);
}

int wire_decode(struct wire_frame *out, struct str *in, struct error *err)
{
	if (in->len < WIRE_HEADER)
		return 0;

	const uint8_t *header = (const uint8_t *)in->data;
	size_t len = (size_t)header[1] << 16 | (size_t)header[2] << 8 | header[3];

	if (len > WIRE_MAX_PAYLOAD)
		return error_set(err, "the stream to the guest is damaged");
	if (in->len < WIRE_HEADER + len)
		return 0;
	out->type = header[0];
	str_truncate(&out->payload, 0);
	str_add(&out->payload, in->data + WIRE_HEADER, len);
	str_drop_front(in, WIRE_HEADER + len);
	return 1;
}

void wire_put(struct str *fields, const char *name, const char *value)
{
	str_add_format(fields, "%s=%s", name, value);
	str_add_char(fields, '\0');
}

void wire_put_number(struct str *fields, const char *name, int64_t value)
{
	auto_free char *text = xformat("%" PRId64, value);

	wire_put(fields, name, text);
}

void wire_put_each(struct str *fields, const char *name, const struct strv *values)
{
	strv_foreach(value, values)
		wire_put(fields, name, *value);
}

/* A struct str always ends in NUL, so even a cut-off field is a C string. */
static const char *next_value(const struct str *fields, const char *name, size_t *at)
{
	while (*at < fields->len) {
		const char *field = fields->data + *at;
		const char *rest = after_prefix(field, name);

		*at += strlen(field) + 1;
		if (rest && *rest == '=')
			return rest + 1;
	}
	return NULL;
}

const char *wire_get(const struct str *fields, const char *name)
{
	return next_value(fields, name, &(size_t){ 0 });
}

int64_t wire_get_number(const struct str *fields, const char *name, int64_t fallback)
{
	parse_integer(&fallback, wire_get(fields, name), INT64_MIN, INT64_MAX);
	return fallback;
}

void wire_get_each(struct strv *out, const struct str *fields, const char *name)
{
	size_t at = 0;

	for (const char *value; (value = next_value(fields, name, &at));)
		strv_add(out, value);
}
