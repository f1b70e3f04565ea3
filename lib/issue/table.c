#include "issue/table.h"

#include "base/pattern.h"

#define MOST_ROWS 100
#define MOST_COLUMNS 20
#define LONGEST_CELL 200

static void add_row(struct text_table *table, const char *line)
{
	static struct pattern markup = { .source = "^\\s*\\||\\|\\s*\\z|[*`]" };
	auto_free char *bare = pattern_replace(&markup, line, "");
	struct strv *row = APPEND(table->rows, table->count);

	for (const char *at = bare; at && row->len < MOST_COLUMNS;) {
		size_t len = strcspn(at, "|");
		auto_free char *cell = xstrndup(at, len > LONGEST_CELL ? 0 : len);

		strv_add_owned(row, trimmed(cell));
		at = at[len] ? at + len + 1 : NULL;
	}
}

size_t text_table_read(struct text_table *out, char *const *lines)
{
	static struct pattern rule = { .source = "^(?=.*\\|)(?=.*-)[-|: \\t]+\\z" };
	size_t taken = 2;

	if (!strchr(lines[0], '|') || !lines[1] || !pattern_matches(&rule, lines[1]))
		return 0;
	add_row(out, lines[0]);
	while (out->count < MOST_ROWS && lines[taken] && strchr(lines[taken], '|'))
		add_row(out, lines[taken++]);
	return taken;
}

const char *text_table_cell(const struct text_table *table, size_t row, size_t column)
{
	if (row >= table->count || column >= table->rows[row].len)
		return "";
	return table->rows[row].items[column];
}

void text_table_clear(struct text_table *table)
{
	for (size_t i = 0; i < table->count; i++)
		strv_clear(&table->rows[i]);
	free(table->rows);
	*table = (struct text_table){ 0 };
}
