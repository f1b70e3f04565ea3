#include "base/pattern.h"
#include "env/recipe.h"
#include "env/version.h"
#include "issue/claim.h"

#define MOST_PACKAGES 500
#define LONGEST_LINE 2000

#define VERSION \
	"(\\d{1,4}\\.\\d{1,3}(?:\\.\\d{1,4}){0,2}(?:[-.]?(?:alpha|beta|rc|a|b|dev|post)\\d*(?![a-z]))*(?:\\+[\\w.]*\\w)?)(?![\\d%]|\\.\\d|e-)"
/* Between a name and its version. Comparisons are not among them: they are requirements. */
#define BETWEEN \
	"(?:[ \\t*`'\":：=@|(（\\[-]|v(?=\\d)|version|ver\\.|版本号?|\\bis\\b|[为是的]|[gc]pu\\b|\\.__version__\\)?|source or binary\\))"

/* The later of these wins. */
enum authority {
	BY_PATH = 1,
	BY_PROSE_ALONE,
	BY_TITLE,
	BY_NAME,
	BY_OWN_WORD, /* "I am on" */
	BY_TABLE,
	BY_DUMP
};

struct reading {
	struct claim *claim;
	json_t *authority; /* of each claimed version */
	struct strv asked; /* the projects whose __version__ the script prints, in order */
	size_t bare_lines;
	bool of_the_working; /* this section describes an environment that has no bug */
};

static char *tidy(const char *version)
{
	static struct pattern spelt = { .source = "[-.]?(?|(a)lpha|(b)eta|(rc))" };
	auto_free char *public =
		version_is_unreleased(version) ? xstrdup(version) : version_public(version);

	return pattern_replace(&spelt, public, "$1");
}

static void claim_version(struct reading *r, const char *name, const char *written,
			  enum authority authority)
{
	auto_free char *version = tidy(written);
	struct map *all = &r->claim->versions;
	const char *known = streq(name, "python") ? r->claim->python : map_get(all, name);
	/* The title's "2.6" is the body's "2.6.1". */
	bool refines = known && starts_with(version, known) && version[strlen(known)] == '.';
	bool blurs = known && starts_with(known, version) && known[strlen(version)] == '.';

	if (known && !blurs && !refines && r->claim->subject &&
	    streq(name, r->claim->subject->package))
		r->claim->has_rival_version |= authority > BY_PATH && !streq(known, version);
	if (blurs || (!refines && authority <= json_get_integer(r->authority, name)) ||
	    map_size(all) > MOST_PACKAGES)
		return;
	json_object_set_new(r->authority, name, json_integer(authority));
	if (!streq(name, "python"))
		map_set(all, name, version);
	else if (starts_with(version, "3."))
		set_owned(&r->claim->python, TAKE(version));
}

static void note_version(struct reading *r, const char *name, const char *written,
			 enum authority authority, bool works)
{
	auto_free char *version = tidy(written);

	if (!works && !r->of_the_working)
		claim_version(r, name, written, authority);
	else if (!streq(name, "python") && !map_has(&r->claim->good_versions, name))
		map_set(&r->claim->good_versions, name, version);
}

static bool says_it_works(const char *clause)
{
	static struct pattern works = {
		.source =
			"(?i)\\b(?:work(?:s|ed|ing)?|fine|ok(?:ay)?|built|passe[sd]|correct(?:ly)?|workaround|downgrad\\w+|roll\\w* back|no (?:such )?(?:problem|issue|error|crash)|(?:not|n't) (?:happen|occur|crash|fail|affected|reproduce|present))\\b|"
			"正常|是?好的|没事|(?<!不)能[跑用]|没有?(?:这个|此|该)?问题|不会|不报错|可以(?!复现)|无此|退回|回退|降级|降到"
	};
	static struct pattern fails = {
		.source =
			"(?i)(?:\\bnot|n't|no longer|stopped|never) (?:\\w+ )?(?:work|ok|fine|correct|help|fix)|\\b(?:still|also|too|either)\\b|不正常|不好|没有?用|不行|不可以|不能|无法|也|仍|依然|还是"
	};

	return pattern_matches(&works, clause) && !pattern_matches(&fails, clause);
}

/* Paddle is not at 11.8, nor NumPy at 3.9. */
static bool is_plausible(const struct project *project, const char *version)
{
	long major = strtol(version, NULL, 10);

	return major <= 2 ||
	       (major <= 4 && !streq(project->module, "torch") &&
		!streq(project->module, "numpy") && version_compare(version, "3.6") < 0);
}

/* `before` is the text up to the version. Returns the package, "python", or NULL. */
static char *owner_of(const char *before, enum authority *authority)
{
	static struct pattern named = {
		.source =
			"(?i)(?<![a-z\\d_])([a-z][a-z\\d]*(?:[_-][a-z][a-z\\d]*)*?|飞桨|昇思)(" BETWEEN
			"{0,60})\\z"
	};
	static struct pattern
		tabled = { .source = "^\\s*(?:\\[(?:pip3?|conda)\\] |- )?[\\w.-]+(?: +|==)\\z" },
		dumped = { .source = "(?i)(?:version|版本).*[:：]|__version__" };
	auto_strv struct strv groups = { 0 };

	if (!pattern_capture(&groups, &named, before))
		return NULL;
	const char *name = groups.items[1];
	const struct project *project = project_called(name);

	*authority = pattern_matches(&dumped, groups.items[2]) ? BY_DUMP
		     : pattern_matches(&tabled, before)	       ? BY_TABLE
							       : BY_NAME;
	if (strcasecmp(name, "python") == 0 || strcasecmp(name, "python3") == 0 ||
	    strcasecmp(name, "py") == 0) {
		*authority = *groups.items[2] ? *authority : BY_PATH;
		return xstrdup("python");
	}
	return project			      ? xstrdup(project->package)
	       : streq(groups.items[2], "==") ? requirement_name(name)
					      : NULL;
}

/* With no name, it is the subject's if the words before it could be followed by little else. */
static bool is_subjects(const char *before, const char *version, bool in_title, bool works)
{
	static struct pattern introduced = {
		.source =
			"(?i)(?:^|\\b(?:on|with|in|to|from|since|and|using|for|at|after|before)|\\p{Han}|[\\[(（【，、,])[ `*]*v?\\z"
	};
	static struct pattern announced = {
		.source =
			"(?i)(?:^[\\s*#-]*|\\b(?:in|on|with|the|my|since|from|to) |[，。]|框架|使用的?|当前)(?:version|版本号?)[ *`:：是为]*v?\\z|(?:upgrad\\w+|updat\\w+) (?:to|from) v?\\z|(?:升级|更新)[到至] *\\z"
	};
	bool is_whole = strchr(strchr(version, '.') + 1, '.');

	return pattern_matches(&announced, before) ||
	       ((in_title || works || is_whole) && pattern_matches(&introduced, before));
}

static void read_clause(struct reading *r, const char *clause, bool is_prose, bool in_title,
			const char *next)
{
	static struct pattern version = { .source = "(?<![\\d.]|[\\d]-)" VERSION }, upgraded = {
		.source =
			"(?i)^\\S*? *(?:to|->|→|(?:版本)?(?:升级|更新|换)[到至为成])[ \\w=]{0,16}?\\d+\\.\\d"
	};
	static struct pattern downgraded = { .source = "(?i)downgrad|降|退" };
	static struct pattern own = {
		.source =
			"(?i)\\b(?:(?:I|we)(?: am| are|'m|'re)? (?:on|us(?:e|ing)|run(?:ning)?|have)|my (?:\\w+ )?version|currently)\\b(?! (?:also|tried))|现在|当前|目前|我们?使?用的"
	};
	const struct project *subject = r->claim->subject;
	/* "On 2.5, it works": the verdict may be in the next clause, if that names no version. */
	bool works = is_prose &&
		     (says_it_works(clause) ||
		      (strlen(clause) < 40 && !strpbrk(next, "0123456789") && says_it_works(next)));
	auto_free char *last_owner = NULL;
	struct span found = { 0 };

	while (pattern_search(&found, &version, clause, strlen(clause), found.end) ==
	       SEARCH_FOUND) {
		size_t from = found.start > 120 ? found.start - 120 : 0;
		auto_free char *before = xstrndup(clause + from, found.start - from),
			       *text = xstrndup(clause + found.start, found.end - found.start);
		enum authority authority = BY_NAME;
		auto_free char *owner = owner_of(before, &authority);
		bool is_old = is_prose && pattern_matches(&upgraded, clause + found.end),
		     is_down = pattern_matches(&downgraded, clause);

		if (!owner && is_prose && last_owner && ends_with(before, " to ")) {
			owner = xstrdup(last_owner);
		} else if (!owner && is_prose && subject && is_plausible(subject, text) &&
			   is_subjects(before, text, in_title, works)) {
			owner = xstrdup(subject->package);
			authority = in_title ? BY_TITLE : BY_PROSE_ALONE;
		}
		if (is_prose && authority < BY_OWN_WORD && pattern_matches(&own, before))
			authority = BY_OWN_WORD;
		if (owner)
			note_version(r, owner, text, authority,
				     is_old ? !is_down : works && authority != BY_DUMP);
		set_owned(&last_owner, TAKE(owner));
	}
}

/* What `print(x.__version__)` and `print(sys.version)` leave. */
static bool read_bare_line(struct reading *r, const char *line)
{
	static struct pattern bare = { .source = "^[\\s'`]*" VERSION "(?:['`\\s]*$|( [(|].*))" };
	auto_strv struct strv groups = { 0 };

	if (!pattern_capture(&groups, &bare, line) ||
	    !strchr(strchr(groups.items[1], '.') + 1, '.'))
		return false;
	const struct project *subject = r->claim->subject;

	if (r->bare_lines < r->asked.len && !*groups.items[2])
		claim_version(r, r->asked.items[r->bare_lines++], groups.items[1], BY_DUMP);
	else if (subject && is_plausible(subject, groups.items[1]))
		claim_version(r, subject->package, groups.items[1], BY_NAME);
	else
		claim_version(r, "python", groups.items[1], BY_NAME);
	return true;
}

/* Only names count: an option, a URL or a path is never taken from an issue. */
static void read_pip_command(struct claim *claim, const char *line)
{
	static struct pattern
		command = { .source = "\\bpip3? install ((?:(?![.,] |，|。)[^#;&|`\\n])*)" },
		plain = { .source = "^['\"]?([A-Za-z][\\w-]*)(?:[=<>~\\['\"].*)?$" };
	auto_strv struct strv groups = { 0 }, words = { 0 };

	if (pattern_capture(&groups, &command, line))
		strv_add_split(&words, groups.items[1], " \t");
	strv_foreach(word, &words)
		if (claim->named.len < MOST_PACKAGES &&
		    (word == words.items || *word[-1] != '-' || streq(word[-1], "-U") ||
		     streq(word[-1], "-q")) &&
		    pattern_capture(&groups, &plain, *word))
			strv_add_owned(&claim->named, requirement_name(groups.items[1]));
}

static void read_line(struct reading *r, const char *line, bool is_prose, bool in_title)
{
	static struct pattern decoy = {
		.source =
			"(?i)\\(e\\.g\\.[^)]*\\)|https?://\\S+|\\d\\.x\\b|(?:例如|如：).*|\\b(?:docs?|documentation|manual) (?:for|of) \\S+ v?[\\d.]*\\d|[\\d.]+ ?的?文档"
	};
	static struct pattern stop = { .source = "[。！？]|[.!?](?: |$)" };
	static struct pattern border = {
		.source = "(?i)[;,，；]|\\b(?:but|while|whereas|and(?! v?\\d))\\b|但是?|而"
	};
	auto_free char *plain = pattern_replace(&decoy, line, ""),
		       *split = pattern_replace(&stop, plain, "\n");
	auto_strv struct strv sentences = { 0 };

	read_pip_command(r->claim, line);
	if (!in_title && read_bare_line(r, line))
		return;
	strv_add_split(&sentences, split, "\n");
	strv_foreach(sentence, &sentences) {
		auto_free char *parted = pattern_replace(&border, *sentence, "\n");
		auto_strv struct strv clauses = { 0 };

		strv_add_split(&clauses, parted, "\n");
		strv_foreach(clause, &clauses)
			read_clause(r, *clause, is_prose, in_title, clause[1] ? clause[1] : "");
	}
}

static void read_piece(struct reading *r, const struct piece *piece)
{
	static struct pattern asks = { .source = "(\\w+)\\.__version__" },
			      remark = { .source = "#.*" };
	static struct pattern working = {
		.source =
			"(?i)^[#*\\s【]*(?:(?:last )?(?:working|good) (?:version|env\\w*)s?|正常的?(?:版本|环境))[】*:：\\s]*\\z"
	};
	static struct pattern numbered = { .source = "\\d\\.\\d|pip3? install" };
	auto_strv struct strv lines = { 0 }, groups = { 0 };

	r->of_the_working =
		pattern_matches(&working, piece->heading) || pattern_matches(&working, piece->lead);
	strv_add_split(&lines, str_text(&piece->text), "\n");
	strv_foreach(line, &lines) {
		bool is_code = piece->kind == PIECE_CODE;

		if (is_code && pattern_capture(&groups, &asks, *line) &&
		    conventional_project(groups.items[1]))
			strv_add(&r->asked, conventional_project(groups.items[1])->package);
		if (strlen(*line) > LONGEST_LINE || !pattern_matches(&numbered, *line))
			continue;
		if (!is_code)
			read_line(r, *line, piece->kind == PIECE_PROSE, false);
		else if (pattern_capture(&groups, &remark, *line))
			read_line(r, groups.items[0] + 1, strstr(*line, "__version__") != NULL,
				  false);
	}
}

void versions_read(struct claim *claim, const char *title, const struct pieces *texts,
		   size_t text_count)
{
	struct reading r = { claim, .authority = must(json_object()) };

	for (const struct pieces *text = texts; text < texts + text_count; text++)
		for (size_t i = 0; i < text->count; i++)
			read_piece(&r, &text->items[i]);
	r.of_the_working = false;
	read_line(&r, title, true, true);
	map_foreach(name, &claim->versions)
		if (streq(map_get(&claim->versions, name), map_get(&claim->good_versions, name)))
			map_remove(&claim->good_versions, name);
	claim->has_rival_version &=
		claim->subject &&
		json_get_integer(r.authority, claim->subject->package) < BY_OWN_WORD;
	json_decref(r.authority);
	strv_clear(&r.asked);
}
