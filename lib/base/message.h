/*
 * Sentences for people, in their language. The source has the English, and po/zh/ the Chinese in
 * gettext's format. A sentence is only ever shown: no code decides by its words.
 */
#pragma once

#include "base/base.h"

enum language {
	ENGLISH,
	CHINESE
};

/* The language of a name such as "zh_CN.UTF-8"; English for NULL. */
enum language language_of_locale(const char *locale);
/* Choose the operator's language, before any thread starts. It is English until then. */
void messages_use(enum language language);
/* The operator's language. */
enum language messages_language(void);

/* A sentence or a printf format in `language`; `english` itself if the catalog lacks it. */
const char *translate_to(enum language language, const char *english)
	__attribute__((format_arg(2)));
/* The same in the operator's language. */
const char *translate(const char *english) __attribute__((format_arg(1)));
/* The form that suits `count`, in the operator's language. */
const char *translate_plural(const char *one, const char *many, int64_t count)
	__attribute__((format_arg(1), format_arg(2)));

/* gettext's usual spellings. N_() only marks a sentence in a table, to be translated when shown. */
#define _(english) translate(english)
#define N_(english) english
