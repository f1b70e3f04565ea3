#include "unit.h"

#include "base/reference.h"
#include "base/text.h"
#include "base/units.h"
#include "trial/capture.h"
#include "wire/wire.h"

TEST(sizes_and_durations_are_read_as_people_write_them)
{
	static const char *const bad[] = { "",	  "G",	  "-1", "1.2.3",
					   "1e9", "0x10", "5X", "99999999999T" };
	int64_t value;

	assert_true(parse_size(&value, "1.5GiB") && value == 1536 * MIB);
	assert_true(parse_size(&value, "512m") && value == 512 * MIB);
	assert_true(parse_duration(&value, "2.5") && value == 2500);
	assert_true(parse_duration(&value, "10m") && value == 600000);
	for (size_t i = 0; i < COUNT(bad); i++)
		assert_false(parse_size(&value, bad[i]) || parse_duration(&value, bad[i]));
}

TEST(references_are_completed_as_docker_does)
{
	static const char *const cases[][2] = {
		{ "python", "docker.io/library/python:latest" },
		{ "index.docker.io/a/b:1", "docker.io/a/b:1" },
		{ "localhost/a", "localhost/a:latest" },
		{ "host:5000/a/b/c:V1.0", "host:5000/a/b/c:V1.0" },
		{ "python:3.11", "docker.io/library/python:3.11" },
		{ "a/../../containers/x", NULL },
		{ "a?tag=b", NULL },
		{ "Upper", NULL },
		{ "a@sha256:12", NULL },
		{ "a:1\n", NULL },
	};

	for (size_t i = 0; i < COUNT(cases); i++) {
		auto_reference struct reference ref = { 0 };
		auto_error struct error err = { 0 };

		assert_int_equal(reference_parse(&ref, cases[i][0], &err), cases[i][1] ? 0 : -1);
		if (cases[i][1])
			assert_text(reference_text(&ref), cases[i][1]);
	}
}

static char *decoded(const char *bytes, size_t len)
{
	struct str text = { 0 };

	str_add(&text, bytes, len);
	text_decode(&text);
	text_unix_newlines(&text);
	return str_take(&text);
}
#define DECODED(literal) decoded(literal, sizeof(literal) - 1)

TEST(files_decode_to_the_same_text_however_they_were_saved)
{
	assert_text(DECODED("\xef\xbb\xbf中 a\r\n"), "中 a\n");
	assert_text(DECODED("\xd6\xd0 a\r"), "中 a\n");
	assert_text(DECODED("\xff\xfe\x2d\x4e \0a\0\r\0\n\0"), "中 a\n");
	assert_text(DECODED("\x4e\x2d\0 \0a\0\n"), "中 a\n");
	assert_text(DECODED("caf\xe9\n"), "café\n");
	assert_text(DECODED("中文\xff\n"), "中文\xef\xbf\xbd\n");
}

TEST(the_filter_gives_the_same_wherever_its_input_is_split)
{
	static const char input[] =
		"a\033[31m中\033[2J\033]52;c;x\033\\\xc2\x9b\xe4\xb8z\a\033(B\033]open\n\xed\xa0\x80";

	for (size_t split = 0; split < sizeof(input); split++) {
		struct text_filter filter = { .keep_colours = true };
		struct str out = { 0 };

		text_filter_feed(&filter, &out, input, split);
		text_filter_feed(&filter, &out, input + split, sizeof(input) - 1 - split);
		text_filter_finish(&filter, &out);
		assert_text(str_take(&out), "a\033[31m中�z\n���");
	}
}

TEST(frames_survive_any_split_and_an_oversized_one_is_refused)
{
	auto_str struct str encoded = { 0 }, fields = { 0 }, inbox = { 0 };
	auto_frame struct wire_frame frame = { 0 };
	auto_error struct error err = { 0 };

	wire_put(&fields, "exit_code", "a=b");
	wire_put_number(&fields, "exit", -7);
	wire_encode(&encoded, WIRE_RESULT, fields.data, fields.len);
	for (size_t i = 0; i < encoded.len; i++) {
		str_add_char(&inbox, encoded.data[i]);
		assert_int_equal(wire_decode(&frame, &inbox, &err), i + 1 == encoded.len);
	}
	assert_int_equal(wire_get_number(&frame.payload, "exit", 0), -7);
	assert_string_equal(wire_get(&frame.payload, "exit_code"), "a=b");
	str_add_text(&inbox, "Welcome to CUDA");
	assert_int_equal(wire_decode(&frame, &inbox, &err), -1);
}

TEST(long_output_keeps_its_head_and_tail_in_whole_characters)
{
	CLEANUP(capture_clear) struct capture capture = { .limit = 20 };
	struct str text = { 0 };

	for (int i = 0; i < 1000; i++)
		capture_add(&capture, "中文", 6);
	capture_add(&capture, "!", 1);
	capture_text(&text, &capture);
	assert_text(str_take(&text), "中\n[... 5985 bytes left out ...]\n中文中文!");
}

TEST(a_lines_width_is_what_a_terminal_gives_it)
{
	assert_int_equal(text_width("训练.py"), 7);
	assert_int_equal(text_width("ｶﾀ"), 2);	    /* half-width */
	assert_int_equal(text_width("e\u0301"), 1); /* a combining accent */
	assert_int_equal(text_width("\u2e80"), 2);  /* a wide character below U+3000 */
}
