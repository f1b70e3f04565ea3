#include "record/record.h"

#include "base/file.h"

int record_save(char **path, const json_t *record, struct error *err)
{
	auto_free char *name = xformat("records/%s.json", json_get_text(record, "id"));
	auto_free char *file = user_path(FOLDER_DATA, name);

	/* It holds the script and its output, which may be private. */
	if (json_write_file(file, record, 0, 0600, err) < 0)
		return -1;
	*path = TAKE(file);
	return 0;
}
