#include <sys/stat.h>

#include "base/file.h"
#include "base/ini_file.h"
#include "base/text.h"
#include "unit.h"

TEST(only_a_plain_file_within_the_limit_is_read_as_one)
{
	char folder[] = "/tmp/repro-unit.XXXXXX";
	auto_error struct error err = { 0 };
	auto_str struct str text = { 0 };

	assert_non_null(mkdtemp(folder));
	auto_free char *file = path_join(folder, "file"), *link = path_join(folder, "link");
	auto_free char *fifo = path_join(folder, "fifo");
	assert_int_equal(file_replace(file, "a\r\n", 3, 0600, &err), 0);
	assert_int_equal(symlink(file, link), 0);
	assert_int_equal(mkfifo(fifo, 0600), 0);

	assert_false(text_read_plain_file(&text, link, KIB));
	assert_false(text_read_plain_file(&text, fifo, KIB));
	assert_false(text_read_plain_file(&text, folder, KIB));
	assert_false(text_read_plain_file(&text, file, 2));
	assert_true(text_read_plain_file(&text, file, 3));
	assert_string_equal(str_text(&text), "a\n");
	assert_int_equal(remove_tree(folder, &err), 0);
}

TEST(a_part_of_a_url_keeps_only_unreserved_characters)
{
	assert_text(text_url_escaped("a/b:c é-._~"), "a%2Fb%3Ac%20%C3%A9-._~");
	assert_text(text_url_escaped(""), "");
}

static int count_keys(void *count, const struct ini_entry *entry, struct error *err)
{
	(void)err;
	*(int *)count += entry->key != NULL;
	return 0;
}

TEST(a_conf_file_of_either_dialect_may_state_its_format)
{
	for (enum ini_dialect dialect = INI_PLAIN; dialect <= INI_PYTHON; dialect++) {
		auto_error struct error err = { 0 };
		int count = 0;

		assert_int_equal(ini_file_parse("format = 1\n[a]\nb = c\n", "f", dialect,
						count_keys, &count, &err),
				 0);
		assert_int_equal(count, 1);
		assert_int_equal(
			ini_file_parse("format = 2\n", "f", dialect, count_keys, &count, &err), -1);
		assert_contains(err.message, "needs a newer repro");
		assert_int_equal(ini_file_parse("format = 1\n  b = c\n", "f", dialect, count_keys,
						&count, &err),
				 -1);
		assert_contains(err.message, "comes before any [section]");
	}
}
