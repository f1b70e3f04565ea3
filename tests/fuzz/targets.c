#include "targets.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdio.h>

#include "base/file.h"
#include "base/process.h"
#include "base/reference.h"
#include "base/text.h"
#include "bundle/packing.h"
#include "engine/docker/internal.h"
#include "engine/kube/status.h"
#include "env/lock.h"
#include "env/system_names.h"
#include "framework/framework.h"
#include "issue/claim.h"
#include "issue/links.h"
#include "privacy/credentials.h"
#include "privacy/variables.h"
#include "recognise/edits.h"
#include "recognise/recognise.h"
#include "report/format.h"
#include "report/sheet.h"
#include "survey/printed.h"
#include "trial/apt_command.h"
#include "trial/ignore.h"
#include "trial/observe.h"
#include "trial/probe.h"
#include "trial/repair.h"
#include "unwind/walk.h"
#include "verdict/crash_site.h"
#include "verdict/file_names.h"
#include "verdict/growth.h"
#include "verdict/hints.h"
#include "verdict/log.h"
#include "verdict/questions.h"
#include "wire/wire.h"

#define HOLDS(property) \
	((property) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #property), abort()))

/* Whatever fails says why. */
static void check(int result, struct error *err)
{
	HOLDS(result >= 0 || (err->message && *err->message));
	error_clear(err);
}

/* Returns its path. */
static char *in_memory(int *fd, const struct str *content)
{
	*fd = scratch_file();
	HOLDS(write_all(*fd, content->data, content->len) == 0);
	return xformat("/proc/self/fd/%d", *fd);
}

/* Streams are also fed in pieces of a size that the input decides. */
static size_t piece_size(const struct str *input)
{
	return input->len % 61 + 1;
}

static size_t piece_at(const struct str *input, size_t at)
{
	return input->len - at < piece_size(input) ? input->len - at : piece_size(input);
}

/* What is typed after --image. */
static void select_as_name(const char *name)
{
	static const char listed[] = "[python-3.11]\nimage = python\n"
				     "[torch-2.0-gpu]\nimage = t\ngpu = yes\npip = torch==2.0.0\n";
	auto_catalog struct catalog catalog = { 0 };
	auto_selection struct selection chosen = { 0 };
	struct error err = { 0 };

	HOLDS(catalog_add_text(&catalog, listed, "fuzz", &err) == 0);
	check(catalog_select(&chosen, &catalog, name, &err), &err);
	for (size_t i = 0; i < chosen.count; i++)
		strv_foreach(wheel, &chosen.items[i]->pip)
			HOLDS(requirement_is_plain(*wheel));
}

static void fuzz_configuration(const struct str *input)
{
	CLEANUP(hint_rules_clear) struct hint_rules rules = { 0 };
	CLEANUP(recipe_clear) struct recipe recipe = { .confined_to = "/nonexistent" };
	auto_catalog struct catalog catalog = { 0 };
	auto_reference struct reference ref = { 0 }, again = { 0 };
	auto_strv struct strv lines = { 0 };
	auto_str struct str text = { 0 };
	auto_close int fd = -1;
	auto_free char *path = in_memory(&fd, input), *digest = NULL;
	struct error err = { 0 };

	check(text_read_file(&text, path, MIB, &err), &err);
	check(catalog_add_text(&catalog, str_text(&text), "fuzz", &err), &err);
	select_as_name(str_text(&text));
	check(hint_rules_add_text(&rules, str_text(&text), "fuzz", &err), &err);
	check(frameworks_check(str_text(&text), "fuzz", &err), &err);
	check(recipe_add_file(&recipe, path, &err), &err);
	check(recipe_add_script_header(&recipe, str_text(&text), &err), &err);
	strv_foreach(requirement, &recipe.requirements)
		HOLDS(requirement_is_plain(*requirement) && **requirement != '-');
	check(lock_get(&digest, path, "docker.io/library/python:3.11-slim", &err), &err);
	HOLDS(!digest || is_digest(digest));
	strv_add_split(&lines, str_text(&text), "\n");
	(void)is_ignored(&lines, "data/训练/a.log", false);
	if (reference_parse(&ref, str_text(&text), &err) == 0) {
		auto_free char *whole = reference_text(&ref);

		/* The complete spelling is longer, and so may pass the limit. */
		if (strlen(whole) <= LONGEST_REFERENCE) {
			HOLDS(reference_parse(&again, whole, &err) == 0);
			HOLDS(streq(again.registry, ref.registry) &&
			      streq(again.repository, ref.repository));
			HOLDS(ref.digest ? streq(again.digest, ref.digest)
					 : streq(again.tag, ref.tag));
		}
	}
	error_clear(&err);
}

static void fuzz_engine(const struct str *input)
{
	CLEANUP(pull_log_clear) struct pull_log log = { 0 };
	CLEANUP(attach_close) struct attachment whole = { .fd = -1 }, pieces = { .fd = -1 };
	auto_json json_t *object = json_loadb(str_text(input), input->len, 0, NULL);
	auto_pod struct pod pod = { 0 };
	auto_str struct str one = { 0 }, other = { 0 };
	auto_error struct error err = { 0 };

	str_add(&whole.raw, input->data, input->len);
	attach_take_frames(&one, &whole);
	for (size_t at = 0; at < input->len; at += piece_at(input, at)) {
		pull_log_feed(&log, input->data + at, piece_at(input, at));
		str_add(&pieces.raw, input->data + at, piece_at(input, at));
		attach_take_frames(&other, &pieces);
	}
	HOLDS(one.len == other.len && memcmp(str_text(&one), str_text(&other), one.len) == 0);
	HOLDS(pull_log_totals(&log).size >= 0 && (!log.digest || is_digest(log.digest)));
	check(pull_explain("a:1", str_text(input), &err), &err);
	pod_read(&pod, object);
	if (!pod_was_evicted(&err, &pod))
		pod_outlook(&err, &pod, STEP_GUEST);
	HOLDS(err.message && err.cause && err.advice);
	refusal_outlook(&err, str_text(input));
}

/* What dpkg and apt print in an image, and a bundle's name for a system package. */
static void read_as_system_packages(const struct str *input)
{
	auto_dpkg_listing struct dpkg_listing listing = { 0 };
	auto_free char *complaint = apt_complaint(&(struct apt_output){ .errors = *input });
	auto_strv struct strv names = { 0 };
	struct error err = { 0 };

	HOLDS(!strchr(complaint, '\n'));
	dpkg_read_listing(&listing, str_text(input));
	map_foreach(name, &listing.provided)
		HOLDS(map_get(&listing.versions, map_get(&listing.provided, name)));
	check(system_names_add(&names, str_text(input), &err), &err);
	strv_foreach(name, &names)
		HOLDS(**name != '-' && !strpbrk(*name, " \n/=:*?~"));
}

static void fuzz_guest(const struct str *input)
{
	CLEANUP(observation_clear) struct observation seen = { .is_python = input->len % 2 };
	CLEANUP(judgement_clear) struct judgement judgement = { 0 };
	CLEANUP(inventory_clear) struct inventory inventory = { 0 };
	const struct expectation want = { .nan = input->len % 3 == 0,
					  .hang = input->len % 5 == 0,
					  .leak = input->len % 7 < 3 };
	auto_frame struct wire_frame frame = { 0 };
	auto_str struct str stream = { 0 }, again = { 0 };
	auto_error struct error err = { 0 };
	struct observer observer;

	read_as_system_packages(input);
	observer_start(&observer, &seen, &want);
	str_add(&stream, input->data, input->len);
	while (wire_decode(&frame, &stream, &err) > 0) {
		wire_encode(&again, frame.type, frame.payload.data, frame.payload.len);
		observer_feed(&observer, frame.type == WIRE_STDERR, str_text(&frame.payload),
			      frame.payload.len);
	}
	HOLDS(again.len + stream.len == input->len &&
	      memcmp(str_text(&again), str_text(input), again.len) == 0);
	observer_finish(&observer, input);
	HOLDS(seen.timeline.work.wall_us >= seen.timeline.work.waited_us);
	growth_of(&seen.timeline.memory);
	judge(&judgement, &seen, &want);
	HOLDS(judgement.next &&
	      (judgement.verdict != VERDICT_INCONCLUSIVE || judgement.obstacle.message));
	HOLDS(judgement.verdict != VERDICT_NOT_REPRODUCED ||
	      (seen.ending == ENDED_BY_EXIT && !seen.status));
	free(questions_about(&seen, &want));
	inventory_read(&inventory, str_text(input));
}

/* The names of files in output, and the repair of a script. */
static void check_sources(const struct str *input)
{
	auto_str struct str text = { 0 };
	auto_strv struct strv repairs = { 0 }, command = { 0 };
	struct span word = { input->len / 2, input->len }, name;

	strv_add(&command, "a.py");
	if (find_file_name(&name, str_text(input), input->len, word, 0, &command))
		HOLDS(name.start < name.end && name.end <= input->len);
	str_add(&text, input->data, input->len);
	(void)repair_source(&text, &repairs, input->len % 2 ? "a.py" : "a.sh");
	HOLDS(!repairs.len || utf8_is_valid(text.data, text.len));
}

static void fuzz_logs(const struct str *input)
{
	auto_signatures struct signatures streamed = { 0 }, pasted = { 0 };
	struct scanner *scanner = scanner_new(NULL, NULL, input->len % 2);
	auto_str struct str text = { 0 }, safe = { 0 };
	struct text_filter filter = { 0 };
	struct error err = { 0 };

	for (size_t at = 0; at < input->len; at += piece_at(input, at)) {
		scanner_feed(scanner, input->data + at, piece_at(input, at));
		text_filter_feed(&filter, &safe, input->data + at, piece_at(input, at));
	}
	scanner_finish(&streamed, scanner);
	text_filter_finish(&filter, &safe);
	HOLDS(utf8_is_valid(str_text(&safe), safe.len) &&
	      strcspn(str_text(&safe), "\033\a\b") == safe.len);
	str_add(&text, input->data, input->len);
	text_decode(&text);
	check(log_read_failures(&pasted, &text, &err), &err);
	for (size_t i = 0; i < pasted.count; i++) {
		free(signature_summary(&pasted.items[i]));
		(void)signature_compare(&pasted.items[i], &pasted.items[0]);
	}
	check_sources(input);
}

/* The input as a file with front matter and links, and as an attached zip file. */
static void read_issue_file(const struct str *input)
{
	auto_strv struct strv targets = { 0 };
	auto_issue struct issue issue = { 0 };
	auto_error struct error err = { 0 }, zip_err = { 0 };
	auto_str struct str markdown = { 0 };

	attachment_to_markdown(&markdown, "a.zip", input, &zip_err);
	if (issue_from_markdown(&issue, input, &err) < 0)
		return;
	HOLDS(!issue.day || strlen(issue.day) == strlen("2024-06-01"));
	links_to_pictures(&targets, issue.body);
	links_to_attachments(&targets, issue.body);
	strv_foreach(target, &targets) {
		HOLDS(!strpbrk(*target, " \n"));
		free(link_path(*target));
	}
}

/* The same text stands for a witness's account, since a script can print anything. */
static void recognise_in(const struct claim *claim, const char *output)
{
	auto_cell struct cell cell = { 0 };
	auto_account struct account account = { 0 };
	auto_recognition struct recognition found = { 0 };
	CLEANUP(script_clear) struct script script = { 0 };
	CLEANUP(hearing_clear)
	struct hearing hearing = { .claim = claim, .script = &script, .account = &account };

	script_copy(&script, claim->scripts);
	script_move_to_cpu(&script);
	script_add_placeholders(&script);
	str_add_text(&cell.output, output);
	account_read(&account, &cell, claim);
	hearing_prepare(&hearing);
	if (recognise(&found, &hearing))
		HOLDS(found.basis != BASIS_NONE);
	else
		shows_no_bug(&hearing, &account);
}

static void fuzz_issues(const struct str *input)
{
	auto_str struct str cells = { 0 };
	auto_error struct error err = { 0 };
	const struct str *text = notebook_to_markdown(&cells, input, &err) == 0 ? &cells : input;
	auto_free char *body = issue_plain_text(str_text(text), text->len);
	auto_free char *title = xstrndup(body, strcspn(body, "\n"));
	CLEANUP(sheet_clear) struct sheet sheet = { 0 };
	CLEANUP(claim_clear) struct claim claim;

	read_issue_file(input);
	claim_of_issue(&claim, &(struct issue){ .name = "fuzz", .title = title, .body = body });
	for (size_t i = 0; i < claim.script_count; i++) {
		CLEANUP(recipe_clear) struct recipe recipe = { 0 };

		recipe_add_script_header(&recipe, str_text(&claim.scripts[i].text), &err);
		HOLDS(!recipe.requirements.len && !recipe.python);
		map_foreach(name, &claim.scripts[i].files)
			HOLDS(*name != '/' && *name != '.' && !strstr(name, "/.") &&
			      !streq(name, "repro.py"));
	}
	map_foreach(name, &claim.versions)
		HOLDS(!strpbrk(name, " /@;:") && !strpbrk(map_get(&claim.versions, name), " /@;:"));
	recognise_in(&claim, body);
	sheet_add_prose(&sheet, title);
	HOLDS(!strchr(str_text(&sheet.text), '\n'));
}

static la_ssize_t gather(struct archive *archive, void *tar, const void *bytes, size_t len)
{
	(void)archive;
	str_add(tar, bytes, len);
	return (la_ssize_t)len;
}

/* A fuzzer rarely gets an archive's checksums right, so JSON is taken for a manifest and packed. */
static void pack_manifest(struct str *out, const struct str *manifest)
{
	static const char *const names[] = { BUNDLE_MANIFEST, BUNDLE_FILES "/bug.py" };
	struct archive *writer = must(archive_write_new());

	archive_write_set_format_ustar(writer);
	archive_write_open(writer, out, NULL, gather, NULL);
	for (size_t i = 0; i < COUNT(names); i++) {
		struct archive_entry *entry = must(archive_entry_new());

		archive_entry_set_pathname(entry, names[i]);
		archive_entry_set_mode(entry, AE_IFREG | 0644);
		archive_entry_set_size(entry, i ? 0 : (la_int64_t)manifest->len);
		archive_write_header(writer, entry);
		if (!i)
			archive_write_data(writer, manifest->data, manifest->len);
		archive_entry_free(entry);
	}
	archive_write_free(writer);
}

static void fuzz_bundles(const struct str *input)
{
	CLEANUP(bundle_clear) struct bundle bundle = { 0 };
	auto_str struct str tar = { 0 };
	auto_close int fd = -1;
	struct error err = { 0 };

	if (*str_text(input) == '{')
		pack_manifest(&tar, input);
	auto_free char *path = in_memory(&fd, tar.len ? &tar : input);
	int result = bundle_open(&bundle, path, NULL, &(struct strv){ 0 }, -1, &err);

	check(result, &err);
	HOLDS(result < 0 ||
	      (bundle.bug.command.len && strstr(bundle.bug.folder, path_name(bundle.scratch))));
}

static void fuzz_secrets(const struct str *input)
{
	static const char planted[] = "made-up-0123-value";
	const struct packed file = { "train.log", *input, false, false };
	auto_scrubber struct scrubber scrubber = { 0 };
	auto_strv struct strv homes = { 0 }, names = { 0 }, settings = { 0 };
	auto_str struct str text = { 0 }, scrubbed = { 0 };
	size_t middle = input->len / 2;

	strv_add(&homes, "/srv/people/max");
	strv_add(&names, "max");
	own_names_init(&scrubber.own, &homes, &names);
	file_teach(&scrubber, &file);
	file_recognise(&scrubber, &file);
	credential_file_settings(&settings, str_text(input));
	strv_foreach(setting, &settings)
		(void)variable_privacy(*setting);

	/* A known value is removed, whatever surrounds it. */
	str_add(&text, str_text(input), middle);
	str_add_text(&text, planted);
	str_add(&text, str_text(input) + middle, input->len - middle);
	scrubber_add_value(&scrubber, planted);
	HOLDS(scrub(&scrubbed, &scrubber, text.data, text.len, (enum text_kind)(input->len % 4)));
	HOLDS(!memmem(str_text(&scrubbed), scrubbed.len, planted, strlen(planted)));
}

/* Whatever JSON is read, what is then written reads back the same, and can be shown. */
static void fuzz_records(const struct str *input)
{
	auto_json json_t *json = json_loadb(str_text(input), input->len, JSON_ALLOW_NUL, NULL);
	auto_public_record struct public_record shown = { 0 };
	auto_record struct record again = { 0 };
	auto_str struct str text = { 0 };

	record_from_json(&shown.record, json);

	auto_json json_t *written = record_to_json(&shown.record);

	record_from_json(&again, written);

	auto_json json_t *rewritten = record_to_json(&again);

	HOLDS(json_equal(written, rewritten));
	for (enum format format = 0; shown.record.cells.count && format < FORMAT_COUNT; format++)
		format_render(&text, format, &shown);
}

static struct reader open_input(void *context, const char *path)
{
	const struct str *input = context;

	(void)path;
	return (struct reader){ .bytes = (const uint8_t *)input->data, .left = input->len };
}

static void check_frame(void *context, const char *path, const char *symbol)
{
	const struct str *input = context;

	HOLDS(!*symbol || (streq(path, "/a.so") && strlen(symbol) < input->len));
}

/* The input is a library, in which a thread stops at many places, and also the guest's listing. */
static void fuzz_stacks(const struct str *input)
{
	CLEANUP(native_stacks_clear) struct native_stacks stacks = { 0 };
	uint64_t words[64];
	struct walk walk = { .stack = { .bytes = (const uint8_t *)words, .left = sizeof(words) },
			     .maps = "0-10000 r-xp 0 00:00 0 /a.so\n",
			     .open_file = open_input,
			     .on_frame = check_frame,
			     .context = (void *)input };

	for (size_t i = 0; i < COUNT(words); i++)
		words[i] = i * input->len / COUNT(words);
	walk.registers.value[REGISTER_FRAME] = sizeof(words) / 2;
	for (size_t pc = 0; pc < input->len; pc += 1 + input->len / 200) {
		walk.registers.value[REGISTER_PC] = pc;
		walk_stack(&walk, 4);
	}
	native_stacks_read(&stacks, str_text(input));
	for (size_t i = 0; i < stacks.count; i++) {
		struct crash_site site = crash_site_of(&stacks.items[i]);

		HOLDS(!crash_sites_differ(&site, &site));
	}
}

static void fuzz_values(const struct str *input)
{
	auto_printouts struct printouts printouts = { 0 };
	const char *last = "0";

	printouts_read(&printouts, input, input->len % 2);
	for (size_t i = 0; i < printouts.count; i++) {
		strv_foreach(value, &printouts.items[i].values) {
			HOLDS(printed_values_agree(*value, *value));
			HOLDS(printed_values_agree(*value, last) ==
			      printed_values_agree(last, *value));
			last = *value;
		}
	}
}

const struct fuzz_target fuzz_targets[] = {
	{ "configuration", fuzz_configuration },
	{ "engine", fuzz_engine },
	{ "guest", fuzz_guest },
	{ "logs", fuzz_logs },
	{ "issues", fuzz_issues },
	{ "bundles", fuzz_bundles },
	{ "secrets", fuzz_secrets },
	{ "records", fuzz_records },
	{ "stacks", fuzz_stacks },
	{ "values", fuzz_values },
	{ 0 },
};
