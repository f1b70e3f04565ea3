/* Repairs of a source file, and when its encoding is in doubt. */
#include "unit.h"

#include <uniconv.h>

#include "trial/repair.h"

static void save_as(struct str *out, const char *text, const char *encoding)
{
	size_t len = 0;
	auto_free char *bytes = u8_conv_to_encoding(encoding, iconveh_error, (const uint8_t *)text,
						    strlen(text), NULL, NULL, &len);

	assert_non_null(bytes);
	str_add(out, bytes, len);
}

TEST(chinese_and_western_sources_are_read_as_they_were_written)
{
	static const char *const sources[][2] = {
		{ "CP1252", "len('Müller')" },
		{ "CP1252", "x = 'Größe, ação, 20 °C'" },
		{ "CP1252", "x = 'café – l’été'" },
		{ "GBK", "x = '中'" },
		{ "GBK", "print('第%d个, %d年')" },
		{ "GBK", "x = 'GPU中'" },
		{ "GBK", "# 训练模型\nx = '王鑫，你好'" },
		{ "UTF-16", "x = 'Привет'" },
	};

	for (size_t i = 0; i < COUNT(sources); i++) {
		auto_str struct str text = { 0 };
		auto_strv struct strv repairs = { 0 };

		save_as(&text, sources[i][1], sources[i][0]);
		if (repair_source(&text, &repairs, "a.py") || !streq(text.data, sources[i][1]))
			fail_msg("%s is read as %s", sources[i][1], text.data);
	}
}

TEST(another_encoding_is_in_doubt_only_where_the_code_has_its_letters)
{
	static const struct {
		bool is_in_doubt;
		const char *encoding, *text;
	} sources[] = {
		{ true, "CP1251", "len('Привет')" },
		{ true, "CP1251", "x = '# да'" },
		{ true, "CP1251", "x = '''да'''" },
		{ true, "SHIFT_JIS", "x = 'こんにちは'" },
		{ true, "BIG5", "x = '你好世界'" },
		{ true, "CP1253", "x = 'λόγος'" },
		{ false, "CP1251", "x = 'a'  # Привет" },
		{ false, "CP1251", "def f():\n    '''Привет'''\n" },
		{ false, "CP1251", "# coding: cp1251\nlen('Привет')" },
	};

	for (size_t i = 0; i < COUNT(sources); i++) {
		auto_str struct str text = { 0 };
		auto_strv struct strv repairs = { 0 };

		save_as(&text, sources[i].text, sources[i].encoding);
		if (repair_source(&text, &repairs, "a.py") != sources[i].is_in_doubt)
			fail_msg("%s", sources[i].text);
	}
}

TEST(a_converted_source_no_longer_declares_its_old_encoding)
{
	auto_str struct str text = { 0 };
	auto_strv struct strv repairs = { 0 };

	save_as(&text, "# coding: gbk\nx = '中'\n", "UTF-16");
	repair_source(&text, &repairs, "a.py");
	assert_string_equal(text.data, "# coding: utf-8\nx = '中'\n");
}
