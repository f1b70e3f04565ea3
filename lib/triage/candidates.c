#include "triage/candidates.h"

#include "base/embed.h"
#include "recognise/edits.h"
#include "trial/mode.h"

#define WITNESS_NAME "_repro_witness.py"
#define LINEAGE_NAME "_repro_lineage.py"

EMBED(witness, "cmd/guest/python/witness/" WITNESS_NAME);
EMBED(lineage, "cmd/guest/python/witness/" LINEAGE_NAME);

void case_of_script(struct bug_case *out, const struct script *script,
		    const struct expectation *expect)
{
	out->expect = *expect;
	if (!script)
		return;
	out->script = xstrdup(SCRIPT_NAME);
	str_add_text(&out->text, str_text(&script->text));
	out->changed_files = script->files;
	strv_add_all(&out->repairs, &script->repairs);
	strv_add_each(&out->command, "python", SCRIPT_NAME, NULL);
}

/* The case owns its files. */
static void case_under_witness(struct bug_case *out, const struct script *script)
{
	out->script = xstrdup(SCRIPT_NAME);
	str_add_text(&out->text, str_text(&script->text));
	map_set_all(&out->changed_files, &script->files);
	map_set(&out->changed_files, WITNESS_NAME, witness_start);
	map_set(&out->changed_files, LINEAGE_NAME, lineage_start);
	strv_add_each(&out->command, "python", WITNESS_NAME, SCRIPT_NAME, NULL);
}

static bool device_is_granted(const struct triage_case *reported)
{
	const struct selection *images = reported->spec->images;
	const struct target first = { .image = images->count ? images->items[0] : NULL };
	const struct trial_settings settings = target_settings(reported, &first);

	/* The operator's own image may have any other accelerator. */
	if (reported->claim->hardware > DEVICE_GPU)
		return images->count > 0;
	return gpus_wanted(&settings.gpus);
}

static void make_candidate(struct candidate_script *added, const struct triage_case *reported)
{
	script_copy(&added->script, reported->script);
	added->was_moved = !device_is_granted(reported) && script_move_to_cpu(&added->script);
	script_add_placeholders(&added->script);
	added->reported = *reported;
	added->reported.script = &added->script;
	case_of_script(&added->plain, &added->script, &reported->claim->expect);
	case_under_witness(&added->witnessed, &added->script);
}

void candidate_scripts_prepare(struct candidate_scripts *out, const struct triage_case *reported)
{
	const struct claim *claim = reported->claim;

	for (size_t i = 0; i < claim->script_count; i++) {
		struct triage_case each = { reported->spec, claim, &claim->scripts[i], false };

		if (i && each.script->is_reference)
			continue;
		make_candidate(&out->items[out->count++], &each);
		each.with_references = true;
		if (!reported->spec->images->count && script_has_references(&each))
			make_candidate(&out->items[out->count++], &each);
	}
}

void candidate_scripts_change_heap(struct candidate_scripts *all,
				   const struct triage_case *reported)
{
	struct triage_case changed = *reported;
	struct script script = { 0 };

	settings_copy_in_mode(&all->other_heap_settings, reported->spec->settings, NULL);
	strv_add_each(&all->other_heap_settings.env, "PYTHONMALLOC=malloc", "MALLOC_PERTURB_=165",
		      NULL);
	all->other_heap_spec = *reported->spec;
	all->other_heap_spec.settings = &all->other_heap_settings;
	script_copy(&script, reported->script);
	strv_add(
		&script.repairs,
		N_("ran it with PYTHONMALLOC=malloc MALLOC_PERTURB_=165, as the crash depends on how memory is laid out"));
	changed.spec = &all->other_heap_spec;
	changed.script = &script;
	make_candidate(&all->on_other_heap, &changed);
	script_clear(&script);
}

static void candidate_clear(struct candidate_script *candidate)
{
	map_clear(&candidate->witnessed.changed_files);
	case_clear(&candidate->witnessed);
	case_clear(&candidate->plain);
	script_clear(&candidate->script);
}

void candidate_scripts_clear(struct candidate_scripts *candidates)
{
	for (size_t i = 0; i < candidates->count; i++)
		candidate_clear(&candidates->items[i]);
	candidates->count = 0;
	candidate_clear(&candidates->on_other_heap);
	settings_copy_clear(&candidates->other_heap_settings);
}
