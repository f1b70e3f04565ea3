/* Evidence that needs a compiler, from accounts that are made up here. */
#include "unit.h"

#include "recognise/recognise.h"

#define PLAIN "import torch\nf = torch.compile(torch.sin)\nprint(f(torch.ones(3), 1))"
#define CATCHING                                                 \
	"import torch\nf = torch.compile(torch.sin)\n"           \
	"try:\n    f(torch.ones(3), 1)\n    print('accepted')\n" \
	"except TypeError as error:\n    print(error)"

#define EVENT(members) "@witness {\"statement\": 3, " members "}\n"
#define ERROR "\"type\": \"TypeError\", \"text\": \"too many arguments\""
#define ENDED "@witness {\"event\": \"ended\"}\n"

static void read_account(struct account *out, const char *output, const struct claim *claim)
{
	auto_cell struct cell cell = { 0 };

	str_add_text(&cell.output, output);
	account_read(out, &cell, claim);
}

/* Look for the bug in what the witness wrote of a script's compiled run and of its eager one. */
static bool beside_eager(struct recognition *out, const char *script, const char *compiled_output,
			 const char *eager_output)
{
	auto_issue struct issue issue = {
		.name = xstrdup("issue.md"),
		.title = xstrdup("torch.compile should raise an error for a second argument"),
		.body = xformat("```python\n%s\n```\n", script),
	};
	CLEANUP(claim_clear) struct claim claim;
	auto_account struct account compiled = { 0 };
	auto_account struct account eager = { 0 };

	claim_of_issue(&claim, &issue);
	read_account(&compiled, compiled_output, &claim);
	read_account(&eager, eager_output, &claim);

	CLEANUP(hearing_clear)
	struct hearing hearing = { .claim = &claim, .script = claim.scripts, .account = &compiled };

	hearing_prepare(&hearing);
	return recognise_beside_eager(out, &hearing, &eager);
}

TEST(an_error_that_the_compiler_misses_is_a_clean_end)
{
	const char *raised = EVENT("\"event\": \"raised\", \"line\": 3, " ERROR) ENDED;
	auto_recognition struct recognition found = { 0 };

	assert_false(beside_eager(&found, PLAIN, raised, raised));
	assert_true(beside_eager(&found, PLAIN, ENDED, raised));
	assert_int_equal(found.basis, BASIS_COMPILER);
	assert_false(found.is_printed);
}

TEST(if_the_script_catches_that_error_the_bug_is_what_it_prints_instead)
{
	const char *caught = EVENT("\"event\": \"caught\", \"line\": 7, " ERROR) ENDED;
	const char *printed = EVENT(
		"\"event\": \"printed\", \"line\": 5, \"conditional\": true, \"text\": \"accepted\"")
		ENDED;
	auto_recognition struct recognition found = { 0 };

	assert_true(beside_eager(&found, CATCHING, printed, caught));
	assert_true(found.is_printed);
	assert_true(found.raising_cures);
	assert_contains(found.seen, "accepted");
}
