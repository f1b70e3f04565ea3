/* OLD: issues as JSON, for callers that have not moved to struct issue. */
#pragma once

#include "base/json.h"

struct claim;
struct github;
struct source;

int issue_read_file(json_t **out, const char *path, struct error *err);
json_t *issue_text(const char *bytes, size_t len);
void claim_read(struct claim *out, const json_t *issue);
int github_list(json_t *issues, struct github *, const struct source *, const struct strv *labels,
		struct error *err);
int github_add_comments(json_t *issue, struct github *, struct error *err);
int github_post(json_t **outcome, struct github *, const json_t *issue, const char *reply,
		struct error *err);
