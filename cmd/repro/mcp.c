/* repro mcp: the commands as tools for a coding agent. */
#include "mcp_server.h"
#include "option_values.h"

/* Each is passed on as it was given, to the commands that take it. */
struct mcp_options {
	struct command_line line;
	struct strv engine, mirrors, gpus, mounts, indexes, project, allowed_packages, memory;
	bool network, downloads, allow_source;
	bool github, post;
};

/* clang-format off */
static const struct cli_option passed_on[] = {
	{ "engine", 0, "NAME", HEADING_ENVIRONMENT, N_("docker, bwrap or kubernetes (Docker if one answers)"),
	  LIST(struct mcp_options, engine) },
	{ "mirror", 0, "HOST", HEADING_ENVIRONMENT, N_("pull from this mirror of Docker Hub; or REGISTRY=HOST"),
	  LIST(struct mcp_options, mirrors) },
	{ "gpus", 0, "WHICH", HEADING_ENVIRONMENT, N_("all, a count or device=ID,ID (none)"),
	  LIST(struct mcp_options, gpus) },
	{ "project", 0, "PATH|URL[@REF]", HEADING_PACKAGES, N_("a git checkout, with the packages that it needs"),
	  LIST(struct mcp_options, project) },
	{ "extra-index-url", 0, "URL", HEADING_PACKAGES, N_("a further package index, such as that of nightlies or GPU wheels"),
	  LIST(struct mcp_options, indexes) },
	{ "allow-package", 0, "NAME", HEADING_PACKAGES, N_("a further package that an issue may ask for"),
	  LIST(struct mcp_options, allowed_packages) },
	{ "allow-source-builds", 0, NULL, HEADING_PACKAGES, N_("let a package with no wheel run its build, with the network"),
	  FLAG(struct mcp_options, allow_source) },
	{ "memory", 0, "SIZE", HEADING_LIMITS, N_("memory (3/4 of this machine's)"),
	  LIST(struct mcp_options, memory) },
	{ "network", 0, NULL, HEADING_LIMITS, N_("let the script use the network"),
	  FLAG(struct mcp_options, network) },
	{ "downloads", 0, NULL, HEADING_LIMITS, N_("let one run download what it needs; judge offline runs"),
	  FLAG(struct mcp_options, downloads) },
	{ "mount", 0, "PATH[:/TARGET]", HEADING_LIMITS, N_("let the script read another file or folder"),
	  LIST(struct mcp_options, mounts) },
	{ 0 },
};

static const struct cli_option own_options[] = {
	{ "github", 0, NULL, HEADING_ISSUES, N_("let a call name an issue on GitHub, which is read with your token"),
	  FLAG(struct mcp_options, github) },
	{ "post", 0, NULL, HEADING_ISSUES, N_("also let it post the reply"),
	  FLAG(struct mcp_options, post) },
	{ 0 },
};
/* clang-format on */

static void clear_options(void *options)
{
	for (const struct cli_option *row = passed_on; row->name; row++)
		if (row->value)
			strv_clear((struct strv *)((char *)options + row->offset));
}

static void list_given(struct strv *out, const struct mcp_options *options)
{
	for (const struct cli_option *row = passed_on; row->name; row++) {
		const void *place = (const char *)options + row->offset;

		if (row->value) {
			strv_foreach(value, (const struct strv *)place)
				strv_add_format(out, "--%s=%s", row->name, *value);
		} else if (*(const bool *)place) {
			strv_add_format(out, "--%s", row->name);
		}
	}
}

static int serve(void *parsed, struct error *err)
{
	const struct mcp_options *options = parsed;
	struct grants grants = { .has_gpus = options->gpus.len && !strv_has(&options->gpus, "none"),
				 .has_network = options->network,
				 .reads_github = options->github || options->post,
				 .posts = options->post };

	if (line_refuse_operands(&options->line, err) < 0)
		return -1;
	list_given(&grants.options, options);
	mcp_serve(&grants);
	strv_clear(&grants.options);
	return EXIT_FINE;
}

const struct cli_command mcp_command = {
	.name = "mcp",
	.summary = N_("Serve these commands to a coding agent, by the Model Context Protocol."),
	.usage = "[OPTIONS]",
	.epilogue = N_(
		"It talks on standard input and output. A caller gets only what these options grant."),
	.tables = TABLES({ own_options, 0 }, { passed_on, 0 }),
	.options_size = sizeof(struct mcp_options),
	.clear = clear_options,
	.run = serve,
};
