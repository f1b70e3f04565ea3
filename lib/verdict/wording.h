/* Regular expressions that take part of their wording from chinese.conf or frameworks.conf. */
#pragma once

#include "framework/framework.h"

/* Punctuation as Chinese locales and input methods write it. */
#define WIDE_COLON "\uff1a"
#define WIDE_OPEN_PARENTHESIS "\uff08"

/*
 * Declare one as `static struct wording w = { .source = "killed|{{zh-sigkill}}" }`. In the source,
 * {{zh-KEY}} stands for a value of chinese.conf, and WORDS_* for the frameworks' own words.
 */
struct wording {
	const char *source;
	struct pattern *_Atomic pattern;
};

/* The expression of a wording, which is made on first use. Safe from any thread. */
struct pattern *wording_pattern(struct wording *wording);
/* A value of chinese.conf as it is written there. The key must exist. */
const char *chinese_words(const char *key);
