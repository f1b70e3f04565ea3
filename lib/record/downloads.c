#include "record/downloads.h"

/* clang-format off */
static const struct type downloaded_file_type = STRUCT_TYPE(struct downloaded_file,
	FIELD(struct downloaded_file, path, 0),
	FIELD(struct downloaded_file, bytes, 0),
	FIELD(struct downloaded_file, sha256, NULLABLE),
	FIELD(struct downloaded_file, link, NULLABLE));

const struct type downloaded_files_type = { .kind = TYPE_LIST, .size = sizeof(struct downloaded_files), .element = &downloaded_file_type };
/* clang-format on */
