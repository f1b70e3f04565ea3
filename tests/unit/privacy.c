/* What is taken for private, and what is left alone. Every secret here is made up. */
#include "unit.h"

#include "base/file.h"
#include "base/text.h"
#include "bundle/packing.h"
#include "privacy/credentials.h"
#include "privacy/marks.h"
#include "privacy/variables.h"
#include "verdict/withheld.h"

static char *scrubbed(struct scrubber *scrubber, const char *text)
{
	struct str out = { 0 };

	scrubber_learn(scrubber, text, strlen(text), TEXT_PROSE);
	scrub(&out, scrubber, text, strlen(text), TEXT_PROSE);
	return str_take(&out);
}

/* The texts of a file in tests/secrets, which has one to a line. */
static void read_samples(struct strv *out, const char *name)
{
	static struct pattern line_break = { .source = "\\\\n" };
	auto_free char *path = path_join("tests/secrets", name);
	auto_error struct error err = { 0 };
	auto_strv struct strv lines = { 0 };
	auto_str struct str text = { 0 };

	assert_int_equal(text_read_file(&text, path, MIB, &err), 0);
	strv_add_split(&lines, str_text(&text), "\n");
	strv_foreach(line, &lines)
		if (!starts_with(*line, "# "))
			strv_add_owned(out, pattern_replace(&line_break, *line, "\n"));
	assert_in_range(out->len, 50, 1000);
}

TEST(every_form_of_a_secret_is_removed)
{
	auto_strv struct strv samples = { 0 };
	auto_str struct str missed = { 0 };

	read_samples(&samples, "secret.txt");
	strv_foreach(sample, &samples) {
		auto_scrubber struct scrubber scrubber = { 0 };
		auto_free char *public = scrubbed(&scrubber, *sample);

		if (strstr(public, "FAKE") || strstr(public, "swordfish"))
			str_add_format(&missed, "%s\n", public);
	}
	assert_string_equal(str_text(&missed), "");
}

TEST(ordinary_code_and_logs_are_left_alone)
{
	auto_strv struct strv samples = { 0 };
	auto_str struct str changed = { 0 };

	read_samples(&samples, "ordinary.txt");
	strv_foreach(sample, &samples) {
		auto_scrubber struct scrubber scrubber = { 0 };
		auto_free char *public = scrubbed(&scrubber, *sample);

		if (!streq(public, *sample))
			str_add_format(&changed, "%s\n", public);
	}
	assert_string_equal(str_text(&changed), "");
}

TEST(only_the_private_part_is_replaced)
{
	static const char *const cases[][2] = {
		{ "File \"/home/wang/a.py\"", "File \"~/a.py\"" },
		{ "C:\\Users\\张 三\\a.py", "~\\a.py" },
		{ "/srv/people/max/x and /srv/people/maxine", "~/x and /srv/people/maxine" },
		{ "max@box:/data/max$ x.max(max(a))", "USER@box:/data/USER$ x.max(max(a))" },
		{ "https://me:pw@host/x?token=abc12345&a=1", "https://host/x?token=REMOVED&a=1" },
		{ "api_key = 'abcdef123'", "api_key = 'REMOVED'" },
		{ "\"one\\nhf_FAKEaaaaaaaaaaaaaaaaaaaaaaaaaa\"", "\"one\\nREMOVED\"" },
		{ "it is sesame-open", "it is REMOVED" },
		{ "a short one is a word: rose, not roses",
		  "a short one is a word: REMOVED, not roses" },
		{ "sesame-op\n[... 9 bytes left out ...]\nme-open!",
		  "REMOVED\n[... 9 bytes left out ...]\nREMOVED!" },
	};
	auto_scrubber struct scrubber scrubber = { 0 };
	auto_strv struct strv homes = { 0 }, names = { 0 };

	strv_add(&homes, "/srv/people/max");
	strv_add(&names, "max");
	own_names_init(&scrubber.own, &homes, &names);
	scrubber_add_value(&scrubber, "sesame-open");
	scrubber_add_value(&scrubber, "rose");
	for (size_t i = 0; i < COUNT(cases); i++)
		assert_text(scrubbed(&scrubber, cases[i][0]), cases[i][1]);
}

TEST(a_value_is_kept_by_itself_or_by_its_name)
{
	auto_scrubber struct scrubber scrubber = { 0 };

	strv_add_each(&scrubber.kept, "token", "FAKE02bbbb", "/home/wang/data", NULL);
	assert_text(scrubbed(&scrubber,
			     "token = 'FAKE01aaaa'; secret = 'FAKE02bbbb'; pwd = 'FAKE03cccc'"),
		    "token = 'FAKE01aaaa'; secret = 'FAKE02bbbb'; pwd = 'REMOVED'");
	assert_text(scrubbed(&scrubber, "/home/wang/data/x /home/wang/y"), "/home/wang/data/x ~/y");
}

static void assert_privacy(enum variable_privacy expected, const char *settings)
{
	auto_strv struct strv each = { 0 };

	strv_add_split(&each, settings, " ");
	strv_foreach(setting, &each)
		if (variable_privacy(*setting) != expected)
			fail_msg("%s is not of privacy %d", *setting, expected);
}

TEST(a_variable_is_private_unless_it_is_plainly_a_setting)
{
	assert_privacy(
		VARIABLE_SETTING,
		"A=b DEBUG=true LR=1e-4 SHAPE=224x224x3 CUDA_VISIBLE_DEVICES=0,1,2,3 DEVICE=cuda:0 "
		"FLAGS_allocator_strategy=auto_growth PYTORCH_CUDA_ALLOC_CONF=max_split_size_mb:128 "
		"TOKENIZERS_PARALLELISM=false MAX_NEW_TOKEN=512 USE_AUTH=1 FLAGS_db_pass=fuse_all "
		"ATTENTION_BACKEND=flash_attn DATA=/workspace/data PYTHONWARNINGS=ignore");
	assert_privacy(
		VARIABLE_PRIVATE,
		"FOO=swordfish DB=FAKE31aaaabbbb HOST=gpu7.corp.example.com DATA=/srv/acme/faces "
		"CARD=4000000000000000 MODE=FAKE31aaaabbbb PADDLE_X=FAKE31aaaabbbbcccc");
	assert_privacy(
		VARIABLE_SECRET,
		"HF_TOKEN=a DB_PASS=swordfish PASS=swordfish PIN=1234 MY_KEY=x PADDLE_TOKEN=swordfish "
		"URL=https://bob:swordfish@box X=hf_FAKEaaaaaaaaaaaaaaaaaaaaaaaaaa ARGS=--password=swordfish");
}

TEST(a_mark_finds_its_value_only_with_its_key)
{
	static const char text[] = "first swordfisH, then swordfish";
	CLEANUP(secret_marks_clear) struct secret_marks marks = { 0 };

	secret_marks_add(&marks, "a key", "swordfish");
	assert_text(mark_find(marks.items, "a key", text, strlen(text)), "swordfish");
	assert_null(mark_find(marks.items, "a key", text, strlen(text) - 1));
	assert_null(mark_find(marks.items, "another key", text, strlen(text)));
}

TEST(a_public_record_keeps_its_own_words_and_tells_variants_apart)
{
	auto_json json_t *json = json_loads(
		"{\"verdict\": \"reproduced\", \"case\": {\"script\": \"password = 'reproduced'\"}, \"cells\": ["
		"{\"env\": {\"X\": \"FAKE01aaaabbbb\", \"N\": \"8\"}, \"vary\": {\"X\": \"FAKE01aaaabbbb\"}},"
		"{\"env\": {\"X\": \"FAKE02aaaabbbb\"}, \"vary\": {\"X\": \"FAKE02aaaabbbb\"},"
		" \"stdout\": \"FAKE01\\u001b[1maaaabbbb\"}]}",
		0, NULL);
	auto_public_record struct public_record public = { 0 };
	auto_record struct record record = { 0 };

	record_from_json(&record, json);
	record_make_public(&public, &record, NULL);

	const struct cell *cells = public.record.cells.items;

	assert_int_equal(public.record.verdict, VERDICT_REPRODUCED);
	assert_string_equal(public.record.first_case.script.data, "password = 'REMOVED'");
	for (size_t i = 0; i < 2; i++)
		assert_true(map_has(&cells[i].env, "X") && !map_get(&cells[i].env, "X"));
	assert_string_equal(map_get(&cells[0].env, "N"), "8");
	assert_string_equal(map_get(&cells[0].vary, "X"), "****1");
	assert_string_equal(map_get(&cells[1].vary, "X"), "****2");
	assert_string_equal(cells[1].output.data, "REMOVED");
}

TEST(a_secret_is_found_wherever_the_pieces_of_a_binary_file_end)
{
	static const char secret[] = "password: swordfish\n";
	const size_t size = 4 * MIB + 64;

	for (size_t at = 4 * MIB - 24; at < 4 * MIB + 8; at += 7) {
		auto_scrubber struct scrubber scrubber = { 0 };
		auto_free char *bytes = xcalloc(size + 1, 1);
		const struct packed file = { "data.bin", { bytes, size, size + 1 }, false, false };

		bytes[0] = 1;
		memcpy(bytes + at, secret, sizeof(secret));
		assert_int_equal(file_teach(&scrubber, &file), PRIVATE_TOKEN);
	}
}

TEST(credential_files_are_known_by_their_paths)
{
	auto_strv struct strv credentials = { 0 }, others = { 0 };

	strv_add_split(
		&credentials,
		".env a/b/.env.local prod.env .git/config sub/.git/modules/x/config .git/logs/HEAD .aws/config "
		"id_ed25519 server.pem conf/secrets.yaml hf_token.txt kaggle.json .netrc",
		" ");
	strv_add_split(
		&others,
		".env.example env.py config .git/HEAD id_rsa.pub tokens.txt special_token.json tokenizer.json "
		"secrets.py logs/a.log",
		" ");
	strv_foreach(path, &credentials)
		if (!is_credential_path("/nonexistent", *path, false))
			fail_msg("%s is let in", *path);
	strv_foreach(path, &others)
		if (is_credential_path("/nonexistent", *path, false))
			fail_msg("%s is left out", *path);
	assert_false(is_credential_path("/nonexistent", ".env", true));
}

TEST(code_names_a_file_only_as_a_path)
{
	assert_true(text_names_file("open('conf/.env')", "conf/.env"));
	assert_true(text_names_file("source .env", ".env"));
	assert_true(text_names_file("open(\"token\")", "token"));
	assert_false(text_names_file("self.env = os.environ; open('.env.example')", ".env"));
	assert_false(text_names_file("import secrets; token = 1", "secrets"));
	assert_false(text_names_file("open('config')", ".git/config"));
}
