#include "issue/claim.h"

#include "issue/vocabulary.h"

#define MOST_COMMENTS 50 /* the newest */

void claim_clear(struct claim *claim)
{
	for (size_t i = 0; i < claim->script_count; i++)
		script_clear(&claim->scripts[i]);
	expectation_clear(&claim->expect);
	free(claim->whole);
	passages_clear(&claim->passages);
	free(claim->title);
	free(claim->day);
	map_clear(&claim->versions);
	map_clear(&claim->good_versions);
	free(claim->python);
	strv_clear(&claim->named);
}

static const struct project *framework_under(const struct project *project)
{
	return project && project->framework ? project_of_package(project->framework) : project;
}

/* By where it was filed, or else by the first framework that it names. */
static const struct project *project_discussed(const char *repository, const char *text)
{
	const struct project *filed_with = repository ? project_of_repository(repository) : NULL;

	return filed_with ? framework_under(filed_with) : project_of_report(text);
}

/* Forms have Chinese headings whatever the reporter writes in. A character says about as much as
 * three letters. */
static bool is_chinese(const char *title, const struct pieces *body)
{
	static struct pattern not_han = { .source = "\\P{Han}+" };
	auto_str struct str prose = { 0 };

	str_add_format(&prose, "%s\n", title);
	for (size_t i = 0; i < body->count; i++)
		if (body->items[i].kind == PIECE_PROSE)
			str_add_text(&prose, body->items[i].text.data);
	auto_free char *own = pattern_replace(vocabulary(SAYS_OF_THE_FORM), prose.data, ""),
		       *han = pattern_replace(&not_han, own, "");
	auto_free char *english =
		*han ? pattern_replace(vocabulary(SAYS_NOT_COMMON_ENGLISH), own, "") : NULL;

	return english && strlen(han) > strlen(english);
}

/* A comment's script replaces the body's only if it can stand by itself. */
static size_t read_scripts(struct claim *claim, const struct pieces *texts, size_t count,
			   const struct project *framework)
{
	size_t source = 0;

	for (size_t i = count; --i && !source;) {
		struct claim own = { 0 };

		scripts_add(&own, &texts[i], framework);
		if (own.script_count && !own.scripts[0].undefined.len && !own.scripts[0].defect &&
		    own.scripts[0].worth >= 10) {
			claim->scripts[claim->script_count++] = own.scripts[0];
			own.scripts[0] = (struct script){ 0 };
			strv_add(&claim->scripts[0].repairs,
				 N_("took the script from the reporter's later comment"));
			source = i;
		}
		claim_clear(&own);
	}
	scripts_add(claim, texts, framework);
	return source;
}

static void choose_subject(struct claim *claim, const struct project *discussed)
{
	auto_strv struct strv modules = { 0 };

	script_modules(&modules, claim->scripts);
	claim->subject = framework_under(project_leading(&modules));
	/* Reports compare with other frameworks. */
	if (discussed && ((!claim->subject && !claim->script_count) ||
			  (claim->subject && strv_has(&modules, discussed->module) &&
			   discussed->kind <= claim->subject->kind)))
		claim->subject = discussed;
}

/* Of two frameworks that a report compares, it gives the version of its own. */
static void prefer_versioned_subject(struct claim *claim)
{
	auto_strv struct strv modules = { 0 };

	if (!claim->subject || claim->subject->kind != PROJECT_FRAMEWORK ||
	    map_has(&claim->versions, claim->subject->package))
		return;
	script_modules(&modules, claim->scripts);
	framework_foreach(project)
		if (map_has(&claim->versions, project->package) &&
		    (!claim->script_count || strv_has(&modules, project->module)))
			claim->subject = project;
}

static void read_symptom(struct claim *claim, const char *title, const struct pieces *texts,
			 size_t count, size_t source)
{
	enum symptom vague = SYMPTOM_NONE;

	/* The text that has the script, then the body, then the comments. */
	for (size_t turn = 0; turn <= count; turn++) {
		size_t i = turn ? turn - 1 : source;
		size_t after = 0;

		if (turn && i == source)
			continue;
		if (i == source)
			after = claim->scripts[0].last_piece;
		else if (!i && claim->script_count > 1)
			after = claim->scripts[1].last_piece;
		claim->symptom = SYMPTOM_NONE;
		if (texts[i].count + !i && symptom_read(claim, i ? "" : title, &texts[i], after))
			return;
		vague = vague ? vague : claim->symptom;
	}
	claim->symptom = vague;
}

bool claim_names_failure(const struct claim *claim)
{
	return !expectation_is_empty(&claim->expect);
}

const struct signature *claim_logged_failure(const struct claim *claim)
{
	return claim->expect.log_count ? signatures_final(claim->expect.logs) : NULL;
}

static bool is_a_version(const struct claim *claim, const char *text)
{
	map_foreach(package, &claim->versions)
		if (starts_with(text, map_get(&claim->versions, package)))
			return true;
	return false;
}

char *claim_seen_output(const struct claim *claim)
{
	passages_foreach(passage, &claim->passages) {
		for (size_t i = 0; i < passage->values.count; i++) {
			const struct value *value = &passage->values.items[i];
			bool is_pasted = passage->kind == PASSAGE_OUTPUT && !passage->stances[i];

			if ((is_pasted || passage->stances[i] == STANCE_SEEN) &&
			    !is_a_version(claim, passage->text + value->start))
				return xstrndup(passage->text + value->start,
						value->end - value->start);
		}
	}
	return NULL;
}

static void read_passages(struct claim *claim, const struct issue *issue,
			  const struct pieces *texts, size_t count)
{
	passages_add(&claim->passages, PASSAGE_PROSE, issue->title, &claim->viewpoint);
	strv_foreach(text, &issue->picture_texts)
		passages_add(&claim->passages, PASSAGE_PICTURE, *text, &claim->viewpoint);
	for (size_t i = 0; i < count; i++)
		passages_add_pieces(&claim->passages, &texts[i], &claim->viewpoint);
}

void claim_of_issue(struct claim *out, const struct issue *issue)
{
	static struct pattern picture = { .source = "!\\[[^\\]\\n]*\\]\\(|<img " };
	const struct strv *comments = &issue->comments;
	const char *title = issue->title;
	size_t skipped = comments->len > MOST_COMMENTS ? comments->len - MOST_COMMENTS : 0;
	size_t count = 1 + comments->len - skipped;
	auto_free struct pieces *texts = xcalloc(count, sizeof(*texts));
	auto_str struct str whole = { 0 };

	*out = (struct claim){ 0 };
	str_add_text(&whole, title);
	for (size_t i = 0; i < count; i++) {
		const char *text = i ? comments->items[skipped + i - 1] : issue->body;

		pieces_read(&texts[i], text);
		str_add_format(&whole, "\n%s", text);
	}
	const struct project *discussed = project_discussed(issue->repository, whole.data);
	size_t source = read_scripts(out, texts, count, discussed);

	scripts_add_last_resort(out, title, texts, count, discussed);
	choose_subject(out, discussed);
	versions_read(out, title, texts, count);
	if (!issue->repository)
		prefer_versioned_subject(out);
	device_read(out, title, whole.data);
	out->viewpoint.subject = out->subject;
	out->viewpoint.compiles = pattern_matches(frameworks_pattern(WORDS_COMPILES),
						  str_text(&out->scripts[0].text));
	read_symptom(out, title, texts, count, source);
	read_passages(out, issue, texts, count);
	out->title = xstrdup(title);
	out->day = copy_or_null(issue->day);
	out->has_picture = pattern_matches(&picture, whole.data);
	out->language = is_chinese(title, texts) ? CHINESE : ENGLISH;
	out->has_outside_trigger =
		out->script_count && script_has_outside_trigger(out->scripts, &texts[source]);
	out->whole = str_take(&whole);
	for (size_t i = 0; i < count; i++)
		pieces_clear(&texts[i]);
}
