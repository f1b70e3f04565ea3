#include "env/system_names.h"

#include <fnmatch.h>

#include "base/file.h"
#include "base/pattern.h"
#include "base/suggest.h"
#include "base/text.h"
#include "env/recipe.h"
#include "env/version.h"
#include "framework/framework.h"

#define MOST_PACKAGES 100

/*
 * What scripts most often miss in a slim image. Each name holds in every release that has the file:
 * a package that was renamed, as libglib2.0-0t64 was, still provides its old name.
 */
static const struct provider {
	const char *files; /* shell patterns */
	const char *packages;
} providers[] = {
	/* OpenCV, which is what usually wants libGL, would miss GLib next. */
	{ "libGL.so.1", "libgl1 libglib2.0-0" },
	{ "libglib-2.0.so.0 libgthread-2.0.so.0 libgobject-2.0.so.0 libgio-2.0.so.0",
	  "libglib2.0-0" },
	{ "libEGL.so.1", "libegl1" },
	{ "libGLU.so.1", "libglu1-mesa" },
	{ "libGLESv2.so.2", "libgles2" },
	{ "libOpenGL.so.0", "libopengl0" },
	{ "libOSMesa.so*", "libosmesa6" },
	{ "libglfw.so.3", "libglfw3" },
	{ "libvulkan.so.1", "libvulkan1" },
	{ "libOpenCL.so.1", "ocl-icd-libopencl1" },
	{ "libSM.so.6", "libsm6" },
	{ "libICE.so.6", "libice6" },
	{ "libX11.so.6", "libx11-6" },
	{ "libXext.so.6", "libxext6" },
	{ "libXrender.so.1", "libxrender1" },
	{ "libxcb.so.1", "libxcb1" },
	{ "libxkbcommon.so.0", "libxkbcommon0" },
	{ "libtk8.6.so", "libtk8.6" },
	{ "libfontconfig.so.1", "libfontconfig1" },
	{ "libfreetype.so.6", "libfreetype6" },
	{ "libcairo.so.2", "libcairo2" },
	{ "libpng16.so.16", "libpng16-16" },
	{ "libgomp.so.1", "libgomp1" },
	{ "libatomic.so.1", "libatomic1" },
	{ "libstdc++.so.6", "libstdc++6" },
	{ "libgfortran.so.5", "libgfortran5" },
	{ "libblas.so.3", "libblas3" },
	{ "liblapack.so.3", "liblapack3" },
	{ "libopenblas.so*", "libopenblas-dev" },
	{ "libnuma.so.1", "libnuma1" },
	{ "libibverbs.so.1", "libibverbs1" },
	{ "libmpi.so* libmpi_cxx.so* mpicc", "libopenmpi-dev" },
	{ "libsndfile.so*", "libsndfile1" },
	{ "libasound.so.2", "libasound2-dev" },
	{ "libportaudio.so.2", "libportaudio2" },
	{ "libexpat.so.1", "libexpat1" },
	{ "libusb-1.0.so.0", "libusb-1.0-0" },
	{ "libssl.so.1.1 libcrypto.so.1.1", "libssl1.1" },
	{ "ffmpeg ffprobe libavutil.so* libavcodec.so* libavformat.so* libavdevice.so*", "ffmpeg" },
	{ "g++ c++ x86_64-linux-gnu-g++ aarch64-linux-gnu-g++", "g++" },
	/* gcc only recommends the C library's headers. */
	{ "gcc cc x86_64-linux-gnu-gcc aarch64-linux-gnu-gcc", "gcc libc6-dev" },
	{ "clang clang++", "clang" },
	{ "gfortran", "gfortran" },
	{ "ld as ar nm objdump readelf", "binutils" },
	{ "make", "make" },
	{ "cmake", "cmake" },
	{ "ninja", "ninja-build" },
	{ "ccache", "ccache" },
	{ "pkg-config", "pkg-config" },
	{ "gdb", "gdb" },
	{ "git", "git" },
	{ "curl", "curl" },
	{ "wget", "wget" },
	{ "unzip", "unzip" },
	{ "openssl", "openssl" },
	{ "ps free pgrep", "procps" },
	{ "mpirun mpiexec", "openmpi-bin" },
	{ "sox libsox.so*", "sox" },
	{ "dot", "graphviz" },
	{ "pdftoppm pdfinfo", "poppler-utils" },
	{ "tesseract", "tesseract-ocr" },
	{ "java", "default-jre-headless" },
	{ "Xvfb xvfb-run", "xvfb xauth" },
};

const char *system_names_with_file(const char *file)
{
	for (size_t i = 0; i < COUNT(providers); i++) {
		auto_strv struct strv patterns = { 0 };

		strv_add_split(&patterns, providers[i].files, " ");
		strv_foreach(pattern, &patterns)
			if (fnmatch(*pattern, path_name(file), 0) == 0)
				return providers[i].packages;
	}
	return NULL;
}

char *system_names_as_options(const char *names)
{
	static struct pattern name = { .source = "(\\S+)" };

	return pattern_replace(&name, names, "--system $1");
}

char *system_names_suggest(const char *typed, const struct strv *known)
{
	const char *packages = system_names_with_file(typed);
	struct suggestion nearest = { .typed = typed };
	auto_strv struct strv usual = { 0 };

	/* People name the library or the command that they miss. */
	if (packages) {
		strv_add_split(&usual, packages, " ");
		if (!strv_has(&usual, typed))
			nearest.best = usual.items[0];
		return suggestion_text(&nearest, "");
	}
	for (size_t i = 0; i < COUNT(providers); i++)
		strv_add_split(&usual, providers[i].packages, " ");
	if (strv_has(&usual, typed))
		return xstrdup("");
	strv_foreach(name, &usual)
		suggestion_offer(&nearest, *name);
	strv_foreach(name, known)
		suggestion_offer(&nearest, *name);
	return suggestion_text(&nearest, "");
}

int system_names_add(struct strv *names, const char *name, struct error *err)
{
	/* Debian Policy 5.6.1. To apt, a name that ends in a hyphen asks for a removal. */
	static struct pattern valid = { .source = "^[a-z0-9][a-z0-9+.-]{0,98}[a-z0-9+]\\z" };

	if (!pattern_matches(&valid, name)) {
		auto_free char *shown = text_one_line(name, 100);
		auto_free char *suggestion = system_names_suggest(shown, &(struct strv){ 0 });

		error_fill(err, ERROR_USAGE, "'%s' is not the name of a Debian or Ubuntu package%s",
			   shown, suggestion);
		return error_advise(
			err, "give one name, such as libgl1, to each --system, with no version");
	}
	if (strv_has(names, name))
		return 0;
	if (names->len >= MOST_PACKAGES)
		return error_usage(err, "there are more than %d system packages", MOST_PACKAGES);
	strv_add(names, name);
	return 0;
}

int system_names_add_all(struct strv *names, const struct strv *more, struct error *err)
{
	strv_foreach(name, more)
		if (system_names_add(names, *name, err) < 0)
			return -1;
	return 0;
}

/* Add the packages of a line of `system`, if it is for every release or for the one that is pinned.
 */
static void add_line(struct strv *names, const char *line, const char *requirement)
{
	static struct pattern pin = { .source = "^[^;]*==\\s*([0-9]+(?:\\.[0-9]+)*)" };
	auto_free char *releases = xstrndup(line, strcspn(line, ":"));
	auto_strv struct strv groups = { 0 }, packages = { 0 };

	if (!streq(releases, "*") && !(pattern_capture(&groups, &pin, requirement) &&
				       version_is_allowed(groups.items[1], releases)))
		return;
	strv_add_split(&packages, line + strlen(releases), ": ");
	strv_foreach(name, &packages)
		if (!strv_has(names, *name))
			strv_add(names, *name);
}

void system_names_add_implied(struct strv *names, const struct strv *requirements)
{
	strv_foreach(requirement, requirements) {
		auto_free char *package = requirement_name(*requirement);
		const struct project *project = project_of_package(package);

		if (!project)
			continue;
		strv_foreach(line, &project->system)
			add_line(names, *line, *requirement);
	}
}
