#include "verdict/crash_site.h"

#include <ctype.h>

#include "base/pattern.h"
#include "verdict/signature.h"

/* A function that is on the stack this often has recursed until the stack overflowed. */
#define RECURSION 8

bool is_runtime_library(const char *library)
{
	static struct pattern runtime = {
		.source =
			"^(?:(?:lib)?python|ld-|\\[vdso|preload\\.so|_ctypes\\.|"
			"lib(?:c|m|pthread|stdc\\+\\+|c\\+\\+(?:abi)?|gcc_s|[gi]?omp5?|ffi)[-.]|$)"
	};

	return pattern_matches(&runtime, library);
}

const struct native_frame *crash_own_frame(const struct native_stack *stack)
{
	size_t depth = stack ? native_depth(stack) : 0;

	for (size_t i = 1; i <= depth; i++)
		if (!is_runtime_library(stack->frames[stack->count - i].library))
			return &stack->frames[stack->count - i];
	return NULL;
}

/* "ns::Sorter<int>::run(int)" is "Sorter". NULL for what lies on the way to any operation. */
static char *telling_name(const char *function)
{
	static struct pattern scope_and_verb = {
		.source = "(?i)^(?:|.*?::)(\\w+)(?:::(?:operator\\W*|call|run|apply|compute))?$"
	};
	static struct pattern plumbing = {
		.source =
			"(?i)^(?:std::|__gnu_cxx::|pybind11::|Eigen::|decltype|$)|dispatch|wrapp|boxed|invoke|"
			"callback|function_ref|parallel|for_each|ufunc|vectorcall|fastcall|"
			"(?:basic|vectorized|trivial)_?loop|check_?fail|assert_?fail|throw|fatal"
	};
	auto_free char *bare = symbol_without_types(function);
	auto_strv struct strv groups = { 0 };

	if (pattern_matches(&plumbing, bare))
		return NULL;
	return pattern_capture(&groups, &scope_and_verb, bare) ? xstrdup(groups.items[1])
							       : TAKE(bare);
}

static bool is_in_allocator(const struct native_stack *stack, const struct native_frame *own)
{
	static struct pattern allocator = {
		.source =
			"^(?:(?:_int_|_?PyObject_|_?PyMem_(?:Raw)?)?(?i:(?:m|c|re)alloc|free)|"
			"(?:posix_)?memalign|aligned_alloc|operator (?:new|delete).*|gc_collect.*)$"
	};

	for (const struct native_frame *frame = own; frame < stack->frames + stack->count; frame++)
		if (pattern_matches(&allocator, frame->function))
			return true;
	return false;
}

/* Where a stack runs out is chance, so the recursion is named by its alphabetically first part. */
static const char *find_recursion(const struct strv *functions)
{
	const char *first = NULL;

	strv_foreach(function, functions) {
		size_t times = 0;

		strv_foreach(other, functions)
			times += streq(*function, *other);
		if (times >= RECURSION && (!first || strcmp(*function, first) < 0))
			first = *function;
	}
	return first;
}

void crash_functions(struct strv *out, const struct native_stack *stack)
{
	const struct native_frame *own = crash_own_frame(stack);
	auto_strv struct strv telling = { 0 };

	if (!own || !*own->function || is_in_allocator(stack, own))
		return;
	for (size_t i = stack->count - native_depth(stack); i < stack->count; i++) {
		auto_free char *name = telling_name(stack->frames[i].function);

		if (name && !is_runtime_library(stack->frames[i].library))
			strv_add(&telling, stack->frames[i].function);
	}

	const char *recursion = find_recursion(&telling);

	if (recursion)
		strv_add(out, recursion);
	for (size_t i = 0; !recursion && i < telling.len; i++)
		if (i + SITE_DEPTH >= telling.len)
			strv_add(out, telling.items[i]);
}

char *crash_name(const struct strv *functions)
{
	char *name = NULL;

	for (size_t i = functions->len; !name && i--;)
		name = telling_name(functions->items[i]);
	return name;
}

/* A name's words in any order and case, without those that a refactoring or a variant adds. */
static struct hash hash_words(const char *name)
{
	static struct pattern hump = { .source = "(?<=[a-z\\d])(?=[A-Z])" };
	/* Cython numbers a module's functions, so adding one renames the rest. */
	static struct pattern cython = { .source = "(?:^__pyx_[a-z]+|\\G(?!^).*?\\K)_\\d+" };
	static struct pattern filler = {
		.source =
			"^(?:impl|kernel|functor|helper|internal|template|out|cpu|npy|"
			"avx\\d*f?|sse\\d*|skx|u?(?:byte|short|int|long|longlong)|half|c?(?:float|double))$"
	};
	auto_free char *plain = pattern_replace(&cython, name, "_");
	auto_free char *spaced = pattern_replace(&hump, plain, "_");
	auto_strv struct strv words = { 0 }, kept = { 0 };

	for (char *letter = spaced; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	strv_add_split(&words, spaced, "_");
	strv_foreach(word, &words)
		if (!pattern_matches(&filler, *word))
			strv_add(&kept, *word);
	strv_sort(&kept, strcmp);

	auto_free char *joined = strv_join(&kept, " ");

	return hash_text(kept.len ? joined : name);
}

struct crash_site crash_site_of_functions(const struct strv *functions)
{
	struct crash_site site = { 0 };

	for (size_t i = functions->len; site.count < SITE_DEPTH && i--;) {
		auto_free char *name = telling_name(functions->items[i]);

		if (name)
			site.names[site.count++] = hash_words(name);
	}
	return site;
}

struct crash_site crash_site_of(const struct native_stack *stack)
{
	auto_strv struct strv functions = { 0 };

	crash_functions(&functions, stack);
	return crash_site_of_functions(&functions);
}

static bool has_innermost_of(const struct crash_site *site, const struct crash_site *other)
{
	for (size_t i = 0; i < site->count; i++)
		if (streq(site->names[i].hex, other->names[0].hex))
			return true;
	return false;
}

bool crash_sites_differ(const struct crash_site *a, const struct crash_site *b)
{
	return a->count && b->count && !has_innermost_of(a, b) && !has_innermost_of(b, a);
}
