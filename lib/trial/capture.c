#include "trial/capture.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/text.h"

/* Failures come last, so the tail gets the larger share. */
static size_t head_limit(const struct capture *capture)
{
	return capture->limit / 4;
}

static size_t tail_limit(const struct capture *capture)
{
	return capture->limit - head_limit(capture);
}

void capture_add(struct capture *capture, const char *bytes, size_t len)
{
	size_t for_head = MIN(len, head_limit(capture) - capture->head.len);

	capture->total += (int64_t)len;
	str_add(&capture->head, bytes, for_head);
	str_add(&capture->tail, bytes + for_head, len - for_head);
	/* Letting it grow to twice its share keeps the copying linear. */
	if (capture->tail.len > 2 * tail_limit(capture))
		str_drop_front(&capture->tail, capture->tail.len - tail_limit(capture));
}

bool capture_is_truncated(const struct capture *capture)
{
	return capture->total > (int64_t)capture->limit;
}

void capture_text(struct str *out, const struct capture *capture)
{
	const struct str *head = &capture->head, *tail = &capture->tail;
	size_t head_end = head->len, tail_start = 0;

	if (capture_is_truncated(capture)) {
		head_end = head->len ? utf8_cut(head->data, head->len, head->len - 1) : 0;
		tail_start = tail->len - tail_limit(capture);
		for (int i = 0;
		     i < 3 && tail_start < tail->len && (tail->data[tail_start] & 0xc0) == 0x80;
		     i++)
			tail_start++;
	}
	str_add(out, head->data, head_end);
	if (capture_is_truncated(capture))
		str_add_format(out, "\n[... %" PRId64 " bytes left out ...]\n",
			       capture->total - (int64_t)(head_end + tail->len - tail_start));
	str_add(out, str_text(tail) + tail_start, tail->len - tail_start);
}

char *capture_last_lines(const struct capture *capture, size_t count)
{
	auto_str struct str text = { 0 }, last = { 0 };
	auto_strv struct strv lines = { 0 };

	capture_text(&text, capture);
	strv_add_split(&lines, str_text(&text), "\r\n");
	for (size_t i = lines.len > count ? lines.len - count : 0; i < lines.len; i++) {
		auto_free char *line = text_one_line(lines.items[i], KIB);

		str_add_format(&last, "%s%s", last.len ? "\n" : "", line);
	}
	return str_take(&last);
}

void capture_clear(struct capture *capture)
{
	str_clear(&capture->head);
	str_clear(&capture->tail);
	capture->total = 0;
}
