/* How apt reaches Debian or Ubuntu from this machine: its mirrors, its proxy and its logins. */
#pragma once

#include "base/str.h"

/* Any of this may hold a credential. */
struct apt_settings {
	struct strv mirrors;	      /* URLs, with no slash at the end */
	struct strv security_mirrors; /* the same, for security updates */
	struct str options;	      /* lines of apt.conf */
	struct strv proxy;	      /* NAME=VALUE */
	struct str logins;	      /* auth.conf, for the hosts of the mirrors and no other */
	struct str authorities;	      /* the trusted certificates */
};

/* Ask this machine's apt. Without one there are no mirrors, but there may still be a proxy. */
void apt_settings_load(struct apt_settings *out, int cancel);
/* Free the settings, and leave them empty. */
void apt_settings_clear(struct apt_settings *settings);
#define auto_apt_settings CLEANUP(apt_settings_clear)

/*
 * A sources.list that looks for a release on the mirrors, such as "debian" "bookworm". The machine
 * may run another release or the other distribution, so some of its lines may lead nowhere.
 * It is empty if no mirror can have the release.
 */
char *apt_sources_for(const struct apt_settings *settings, const char *distribution,
		      const char *codename);
