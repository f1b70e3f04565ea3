#include "trial/apt_command.h"

#include "base/pattern.h"
#include "base/text.h"
#include "env/recipe.h"

#define TIMEOUT_MS (SECONDS * 3600 * 2) /* hundreds of megabytes over a slow line */
#define MOST_OUTPUT (8 * MIB)		/* the names of all of Ubuntu's packages take 2 */

void apt_output_clear(struct apt_output *output)
{
	str_clear(&output->out);
	str_clear(&output->errors);
	output->succeeded = false;
}

static void on_output(void *context, bool is_stderr, const char *bytes, size_t len)
{
	struct apt_output *output = context;
	struct str *stream = is_stderr ? &output->errors : &output->out;

	if (stream->len < MOST_OUTPUT)
		str_add(stream, bytes, len);
}

int apt_run(struct apt_output *out, struct link *link, const struct strv *args,
	    const struct strv *variables, struct error *err)
{
	auto_strv struct strv env = { 0 };
	auto_str struct str report = { 0 };
	const struct command command = { .args = args,
					 .env = &env,
					 .dir = "/tmp",
					 .timeout_ms = TIMEOUT_MS,
					 .on_output = on_output,
					 .context = out };

	/* An image may put conda's programs and libraries ahead of the distribution's. */
	strv_add_each(&env, "PATH=/usr/sbin:/usr/bin:/sbin:/bin", "LD_LIBRARY_PATH", "LD_PRELOAD",
		      "PYTHONPATH", "PYTHONHOME", "HOME=/tmp", "LC_ALL=C", "LANGUAGE",
		      "DEBIAN_FRONTEND=noninteractive", NULL);
	if (variables)
		strv_add_all(&env, variables);
	apt_output_clear(out);
	if (link_run(&report, link, &command, err) < 0)
		return -1;
	out->succeeded = wire_get_number(&report, "exit", -1) == 0;
	if (wire_get_number(&report, "oom_kills", 0) > 0)
		str_add_format(&out->errors, "\nE: %s\n", _("the installer ran out of memory"));
	else if (wire_get(&report, "timeout"))
		str_add_format(&out->errors, "\nE: %s\n", _("the installer ran out of time"));
	return 0;
}

int apt_run_shell(struct apt_output *out, struct link *link, const char *line, struct error *err)
{
	auto_strv struct strv args = { 0 };

	strv_add_each(&args, "sh", "-ec", line, NULL);
	return apt_run(out, link, &args, NULL, err);
}

char *apt_complaint(const struct apt_output *output)
{
	/* The most telling first: apt's last words are only a summary. */
	static struct pattern complaints[] = {
		{ .source = "(?m)^(.*No space left on device.*)" },
		{ .source = "(?m)^ (\\S+ : (?:PreDepends|Depends|Conflicts|Breaks): .*)" },
		{ .source = "(?m)^(dpkg: error.*\\n.*)" },
		{ .source = "(?m)^[EW]: ((?:GPG error|OpenPGP signature|Failed to fetch).*)" },
		{ .source = "(?m)^E: (.*)" },
		{ .source = "(.+)\\s*\\z" },
	};
	auto_free char *all = xformat("%s\n%s", str_text(&output->out), str_text(&output->errors));
	auto_strv struct strv groups = { 0 };

	for (size_t i = 0; i < COUNT(complaints); i++) {
		if (!pattern_capture(&groups, &complaints[i], all))
			continue;

		auto_free char *safe = without_credentials(groups.items[1]);
		return text_one_line(safe, 400);
	}
	return xstrdup(_("apt gave no reason"));
}

int apt_list_installed(struct dpkg_listing *out, struct link *link, struct error *err)
{
	auto_apt_output struct apt_output output = { 0 };
	auto_strv struct strv args = { 0 };

	dpkg_add_command(&args);
	if (apt_run(&output, link, &args, NULL, err) < 0)
		return -1;
	dpkg_read_listing(out, str_text(&output.out));
	return 0;
}
