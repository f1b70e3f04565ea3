/* Where each project shows what changed between two releases. */
#include "search/history.h"

/* The first whose version differs is taken, so frameworks come before what they bring along. */
static const struct project {
	const char *package, *repository, *tag_prefix;
} projects[] = {
	{ "paddlepaddle", "PaddlePaddle/Paddle", "v" },
	{ "paddlepaddle-gpu", "PaddlePaddle/Paddle", "v" },
	{ "torch", "pytorch/pytorch", "v" },
	{ "mindspore", "mindspore-ai/mindspore", "v" },
	{ "mindspore-gpu", "mindspore-ai/mindspore", "v" },
	{ "tensorflow", "tensorflow/tensorflow", "v" },
	{ "tensorflow-cpu", "tensorflow/tensorflow", "v" },
	{ "jax", "jax-ml/jax", "jax-v" },
	{ "paddledet", "PaddlePaddle/PaddleDetection", "v" },
	{ "paddleocr", "PaddlePaddle/PaddleOCR", "v" },
	{ "torchvision", "pytorch/vision", "v" },
	{ "keras", "keras-team/keras", "v" },
	{ "transformers", "huggingface/transformers", "v" },
	{ "gymnasium", "Farama-Foundation/Gymnasium", "v" },
	{ "scikit-learn", "scikit-learn/scikit-learn", "" },
	{ "pandas", "pandas-dev/pandas", "v" },
	{ "scipy", "scipy/scipy", "v" },
	{ "numpy", "numpy/numpy", "v" },
};

/* "2.1.0" of "2.1.0+cu118". Projects spell the tags of pre-releases in their own ways. */
static char *link_between(const struct project *project, const char *one, const char *other)
{
	static struct pattern release = {
		.source = "^(\\d+(?:\\.\\d+)+)(?:\\.post\\d+)?(?:\\+.*)?$"
	};
	auto_strv struct strv from = { 0 }, to = { 0 };

	if (!pattern_capture(&from, &release, one) || !pattern_capture(&to, &release, other) ||
	    streq(from.items[1], to.items[1]))
		return NULL;
	return xformat("https://github.com/%s/compare/%s%s...%s%s", project->repository,
		       project->tag_prefix, from.items[1], project->tag_prefix, to.items[1]);
}

/* The project that --across varied, or NULL. Its dependencies change too, and are not the subject.
 */
static char *varied_project(const json_t *one, const json_t *other)
{
	auto_strv struct strv ours = { 0 }, theirs = { 0 };

	json_get_texts(&ours, json_object_get(one, "pip"), "chosen");
	json_get_texts(&theirs, json_object_get(other, "pip"), "chosen");
	strv_foreach(requirement, &ours)
		if (!strv_has(&theirs, *requirement))
			return requirement_name(*requirement);
	return NULL;
}

char *compare_link(const json_t *before, const json_t *after)
{
	static const struct project python = { "python", "python/cpython", "v" };
	const json_t *one = json_object_get(before, "environment"),
		     *other = json_object_get(after, "environment");
	auto_free char *varied = varied_project(one, other);
	char *link = NULL;

	for (const struct project *project = projects;
	     !link && project < projects + COUNT(projects); project++)
		if (!varied || streq(varied, project->package))
			link = link_between(
				project,
				json_get_text(json_object_get(one, "packages"), project->package),
				json_get_text(json_object_get(other, "packages"),
					      project->package));
	return link || varied ? link
			      : link_between(&python, json_get_text(one, "python"),
					     json_get_text(other, "python"));
}
