/* What `repro mcp` tells a caller of a record: a short result, and resources with the rest. */
#pragma once

#include "base/json.h"
#include "base/str.h"

/* A new result of a tool, from a record's JSON. */
json_t *result_of_record(json_t *record);
/* A new result of a tool that has only text. */
json_t *result_of_text(const char *text, bool is_error);

/* A new list of the resources of those records. */
json_t *resources_describe(const struct strv *ids);
/* A new list with the contents of a resource; NULL unless it is of one of those records. */
json_t *resource_read(const char *uri, const struct strv *ids);
