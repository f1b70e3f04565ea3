#include "record/replay.h"

const char *replay_state_name(enum replay_state state)
{
	static const char *const names[REPLAY_STATE_COUNT] = {
		[REPLAY_FIXED] = "fixed",     [REPLAY_STILL_THERE] = "still-there",
		[REPLAY_CHANGED] = "changed", [REPLAY_SAME] = "same",
		[REPLAY_UNKNOWN] = "unknown", [REPLAY_REFUSED] = "refused",
	};

	return names[state];
}

static const char *name_replay_state(int value)
{
	return replay_state_name(value);
}

static const struct type replay_state_type =
	ENUM_TYPE(name_replay_state, REPLAY_STATE_COUNT, REPLAY_UNKNOWN);

/* clang-format off */
const struct type replay_result_type = STRUCT_TYPE(struct replay_result,
	FIELD(struct replay_result, bundle, 0),
	FIELD_OF("state", struct replay_result, state, &replay_state_type, 0),
	FIELD_OF("recorded", struct replay_result, recorded, POINTER_TO(&verdict_type), 0),
	FIELD(struct replay_result, recorded_failure, NULLABLE),
	FIELD_OF("matches", struct replay_result, matches, &maybe_type, 0),
	FIELD_OF("same_output", struct replay_result, same_output, &maybe_type, 0),
	FIELD(struct replay_result, error, NULLABLE | OPTIONAL));
/* clang-format on */

void packed_bundle_add_to(json_t *record, const struct packed_bundle *bundle)
{
	json_t *left_out = must(json_array());

	map_foreach(path, bundle->left_out)
		json_array_append_new(left_out,
				      json_pack("{so so}", "path", json_text(path), "why",
						json_text(map_get(bundle->left_out, path))));
	json_object_set_new(record, "bundle",
			    json_pack("{so so so so so sb}", "path", json_text(bundle->path),
				      "files", value_to_json(&map_type, bundle->files), "left_out",
				      left_out, "notes", json_texts(bundle->notes), "changes",
				      json_texts(bundle->changes), "checked", bundle->checked));
}
