/* Reading the docker command's own files into structs: config.json, and the contexts. */
#pragma once

#include "base/error.h"

/* `name` in the docker command's folder. The caller owns the result. */
char *docker_config_path(const char *name);
/* Set *out to the name of the current context, which is "" if none was chosen. */
int docker_config_current_context(char **out, struct error *err);

struct docker_context {
	char *host;	    /* as DOCKER_HOST would have it */
	char *certificates; /* their folder, which need not exist */
	bool skips_verifying;
};

/* Read the context of that name into a zeroed `out`. */
int docker_context_read(struct docker_context *out, const char *name, struct error *err);
/* Free what the context owns. */
void docker_context_clear(struct docker_context *context);

/* A login to a registry: a token, or else a user and a password. Zeroed, there is none. */
struct login {
	char *token, *user, *password;
};

/*
 * Find what `docker login` stored for `registry`. If a credential helper keeps it, sets *helper to
 * that helper's name and leaves `out` zeroed.
 */
int docker_config_login(struct login *out, char **helper, const char *registry, struct error *err);
/* Read what a credential helper printed into a zeroed `out`. */
void login_read_from_helper(struct login *out, const char *printed);
/* Free what the login owns. */
void login_clear(struct login *login);
