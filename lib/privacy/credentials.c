#include "privacy/credentials.h"

#include "base/file.h"
#include "base/pattern.h"
#include "base/text.h"
#include "privacy/finds.h"
#include "privacy/suspicion.h"
#include "privacy/variables.h"

#define LARGEST_CREDENTIAL_FILE (64 * KIB)
#define START "(?:^|/)"
#define FOLDERS \
	"(?:\\.(?:ssh|aws|gnupg|kube|docker|azure|gcloud|oci|kaggle|huggingface|secrets?)|secrets|\\.config/(?:gh|gcloud|rclone))"
/* A checkout's settings have its remotes' logins, and its logs the URLs that were fetched. */
#define OF_GIT "\\.git/(?:modules/.+/|worktrees/[^/]+/)?"

/* A .pem file is as often a list of public certificates. One that cannot be read is suspected. */
static bool is_only_certificates(const char *top, const char *relative)
{
	auto_free char *path = path_join(top, relative);
	auto_error struct error ignored = { 0 };
	auto_str struct str content = { 0 };

	return ends_with(relative, ".pem") &&
	       file_read_plain(&content, path, 4 * MIB, &ignored) == 0 &&
	       strstr(str_text(&content), "-----BEGIN CERTIFICATE") &&
	       !memmem(content.data, content.len, "PRIVATE KEY", strlen("PRIVATE KEY"));
}

bool is_credential_path(const char *top, const char *relative, bool is_folder)
{
	static struct pattern in_folder = { .source = "(?i)" START "(?:" FOLDERS "|" OF_GIT
						      "logs)(?:/|\\z)" };
	static struct pattern in_checkout = {
		.source = START "(?:" OF_GIT
				"config(?:\\.worktree)?|\\.hg/hgrc|\\.dvc/config\\.local)\\z"
	};
	static struct pattern by_name = {
		.source =
			"(?is)^(?!.*[._-](?:example|sample|template|dist|pub)(?:\\.\\w+)?\\z)(?:"
			"\\.env(?:rc|[._-].*|~)?|.*\\.env|[._]netrc|"
			"\\.(?:npmrc|pypirc|pgpass|my\\.cnf|gitconfig|git-credentials|htpasswd|s3cfg|boto|ossutilconfig|"
			"dockercfg|condarc|\\w+_history)|"
			"id_(?:rsa|dsa|ecdsa|ed25519).*|.*\\.(?:pem|key|p12|pfx|jks|keystore|kdbx|ppk|keytab|tfvars|tfstate|kubeconfig)|"
			"kaggle\\.json|kubeconfig|rclone\\.conf|pip\\.(?:conf|ini)|(?:client_secret|service[_-]?account).*\\.json|"
			"(?:.*[_.-])?(?:credentials?|secrets?|passwords?|api[_-]?keys?)(?:\\.(?:json|ya?ml|txt|toml|ini|cfg|csv))?|"
			"(?:\\.|.*(?:access|auth|api|hf|gh|github|gitlab|vault|bot|my)[_.-])?token(?:\\.(?:json|ya?ml|txt|pickle))?)\\z"
	};

	if (pattern_matches(&in_folder, relative))
		return true;
	/* A folder called .env is a virtual environment. */
	if (is_folder)
		return false;
	return pattern_matches(&in_checkout, relative) ||
	       (pattern_matches(&by_name, path_name(relative)) &&
		!is_only_certificates(top, relative));
}

void credential_file_settings(struct strv *out, const char *text)
{
	static struct pattern setting = {
		.source =
			"^\\s*+(?:export\\s++)?([A-Za-z_]\\w*+)\\s*+=\\s*+(?|\"([^\"]*+)\"|'([^']*+)'|(\\S*+))"
	};
	auto_strv struct strv lines = { 0 }, groups = { 0 };

	strv_add_split(&lines, text, "\r\n");
	strv_foreach(line, &lines)
		if (pattern_capture(&groups, &setting, *line))
			strv_add_owned(out, xformat("%s=%s", groups.items[1], groups.items[2]));
}

void credential_file_values(struct strv *out, const char *path, bool every_value)
{
	auto_strv struct strv words = { 0 }, settings = { 0 };
	auto_finds struct finds named = { 0 };
	auto_str struct str text = { 0 };

	if (!text_read_plain_file(&text, path, LARGEST_CREDENTIAL_FILE))
		return;
	find_secrets_by_name(&named, str_text(&text), text.len, false);
	for (size_t i = 0; i < named.count; i++)
		strv_add_owned(out, span_text(str_text(&text), named.items[i].span));
	strv_add_split(&words, str_text(&text), " \t\n=:,'\"");
	strv_foreach(word, &words)
		if (value_is_secret(*word, words.len == 1 ? SUSPECT_ANYTHING : SUSPECT_RANDOM))
			strv_add(out, *word);
	if (every_value)
		credential_file_settings(&settings, str_text(&text));
	strv_foreach(setting, &settings)
		if (variable_privacy(*setting) != VARIABLE_SETTING)
			strv_add(out, strchr(*setting, '=') + 1);
}
