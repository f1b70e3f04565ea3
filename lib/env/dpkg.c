#include "env/dpkg.h"

#include "base/pattern.h"
#include "base/process.h"

void dpkg_add_command(struct strv *args)
{
	strv_add_each(args, "dpkg-query", "--show",
		      "--showformat=${db:Status-Status} ${Package} ${Version} ${Provides}\\n",
		      NULL);
}

static void read_line(struct dpkg_listing *out, const char *line)
{
	static struct pattern installed = {
		.source = "^installed ([a-z0-9+.-]{2,100}) ([A-Za-z0-9.+~:-]{1,100}) (.*)"
	};
	static struct pattern version = { .source = "\\([^)]*\\)" };
	auto_strv struct strv fields = { 0 }, provides = { 0 };

	if (!pattern_capture(&fields, &installed, line))
		return;

	auto_free char *names = pattern_replace(&version, fields.items[3], "");

	map_set(&out->versions, fields.items[1], fields.items[2]);
	strv_add_split(&provides, names, ", ");
	strv_foreach(name, &provides)
		map_set(&out->provided, *name, fields.items[1]);
}

void dpkg_read_listing(struct dpkg_listing *out, const char *text)
{
	auto_strv struct strv lines = { 0 };

	strv_add_split(&lines, text, "\n");
	strv_foreach(line, &lines)
		read_line(out, *line);
}

int dpkg_list_host(struct dpkg_listing *out, int cancel, struct error *err)
{
	auto_strv struct strv args = { 0 };
	auto_str struct str text = { 0 };

	dpkg_add_command(&args);
	if (process_run(&text, &args, NULL, patience_for(60 * SECONDS, cancel), err) < 0)
		return -1;
	dpkg_read_listing(out, str_text(&text));
	/* Other distributions have dpkg as a mere tool. */
	if (!map_has(&out->versions, "dpkg"))
		return error_set_code(err, ERROR_NOT_FOUND, "this machine is not Debian or Ubuntu");
	return 0;
}

void dpkg_listing_clear(struct dpkg_listing *listing)
{
	map_clear(&listing->versions);
	map_clear(&listing->provided);
}

void dpkg_look_up(struct map *found, struct strv *lacking, const struct dpkg_listing *listing,
		  const struct strv *names)
{
	strv_foreach(name, names) {
		const char *package = *name;

		if (!map_has(&listing->versions, package))
			package = map_get(&listing->provided, package);
		if (package)
			map_set(found, package, map_get(&listing->versions, package));
		else
			strv_add(lacking, *name);
	}
}
