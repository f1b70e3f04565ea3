#include "diagnose/created.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"

#define MOST_ENTRIES 50000
#define DEEPEST 4

/* With `created`, nothing is added to `known`: what that lacks is listed. Returns false if there is
 * too much. */
static bool walk(struct map *known, struct strv *created, const char *top, const char *folder,
		 int depth)
{
	auto_free char *whole = path_join(top, folder);
	auto_error struct error ignored = { 0 };
	auto_strv struct strv names = { 0 };

	list_folder(&names, whole, &ignored);
	strv_foreach(name, &names) {
		auto_free char *relative = path_join(folder, *name),
			       *path = path_join(top, relative);
		struct stat status;

		if (streq(*name, "__pycache__") || **name == '.' ||
		    !utf8_is_valid(relative, strlen(relative)))
			continue;
		if (created && !map_has(known, relative)) {
			strv_add(created, relative);
			continue;
		}
		map_set(known, relative, NULL);
		if (map_size(known) > MOST_ENTRIES ||
		    (depth < DEEPEST && lstat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
		     !walk(known, created, top, relative, depth + 1)))
			return false;
	}
	return true;
}

bool folder_snapshot(struct map *out, const char *folder)
{
	return walk(out, NULL, folder, "", 1);
}

void folder_additions(struct strv *out, const char *folder, struct map *snapshot)
{
	walk(snapshot, out, folder, "", 1);
}
