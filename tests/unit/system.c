#include "unit.h"

#include "env/apt_settings.h"
#include "env/system_names.h"
#include "trial/apt_command.h"
#include "trial/system.h"
#include "verdict/obstacle.h"

TEST(a_system_package_is_only_a_name)
{
	static const char *const bad[] = { "",	  "a",	   "-y",     "vim-",	"a b",
					   "a=1", "a/sid", "a:i386", "./a.deb", "lib*",
					   "~i",  "libGL", "ab\n",   "$(id)" };
	auto_error struct error err = { 0 };
	auto_strv struct strv names = { 0 };

	for (size_t i = 0; i < COUNT(bad); i++)
		assert_int_equal(system_names_add(&names, bad[i], &err), -1);
	assert_int_equal(system_names_add(&names, "libGL.so.1", &err), -1);
	assert_contains(err.message, "did you mean 'libgl1'?");
	assert_int_equal(system_names_add(&names, "g++", &err), 0);
	assert_int_equal(system_names_add(&names, "libglib2.0-0", &err), 0);
	assert_int_equal(system_names_add(&names, "g++", &err), 0);
	assert_text(strv_join(&names, " "), "g++ libglib2.0-0");
}

TEST(toolkits_bring_their_system_packages)
{
	auto_strv struct strv requirements = { 0 }, names = { 0 };

	strv_add_each(&requirements, "numpy", "PaddleOCR==2.9.1", "paddledet", "paddlepaddle-gpu",
		      NULL);
	system_names_add_implied(&names, &requirements);
	assert_text(strv_join(&names, " "), "libgl1 libglib2.0-0 libgomp1");
}

static char *next_step(const char *words, enum system_source source)
{
	const struct observation seen = { .system_source = source };
	auto_error struct error why = { 0 };

	assert_true(words_name_an_obstacle(&why, &seen, words));
	return TAKE(why.advice);
}

TEST(a_missing_library_or_command_names_its_package)
{
	static const char *const cases[][2] = {
		{ "ImportError: libGL.so.1: cannot open shared object file",
		  "add --system libgl1 --system libglib2.0-0" },
		{ "OSError: /usr/lib/libgomp.so.1: cannot open shared object file",
		  "add --system libgomp1" },
		{ "OSError: libavutil.so.59: cannot open shared object file",
		  "add --system ffmpeg" },
		{ "sh: 1: ffmpeg: not found", "add --system ffmpeg" },
		{ "InvalidCxxCompiler: No working C++ compiler found", "add --system g++" },
		{ "RuntimeError: Ninja is required to load C++ extensions",
		  "add --system ninja-build" },
	};

	for (size_t i = 0; i < COUNT(cases); i++)
		assert_text(next_step(cases[i][0], SYSTEM_INSTALLABLE), cases[i][1]);

	auto_free char *on_host = next_step("g++: command not found", SYSTEM_OF_HOST);
	auto_free char *unknown = next_step("frob: command not found", SYSTEM_INSTALLABLE);

	assert_contains(on_host, "sudo apt-get install g++");
	assert_contains(unknown, "--system PACKAGE");
}

static char *sources(const char *mirror, const char *security, const char *distribution,
		     const char *codename)
{
	auto_apt_settings struct apt_settings settings = { 0 };

	strv_add(&settings.mirrors, mirror);
	strv_add_split(&settings.security_mirrors, security, " ");
	return apt_sources_for(&settings, distribution, codename);
}

TEST(a_mirror_is_asked_for_the_images_release)
{
	assert_text(sources("http://m.test/debian", "http://s.test/d", "debian", "trixie"),
		    "deb http://m.test/debian trixie main\n"
		    "deb http://m.test/debian trixie-updates main\n"
		    "deb http://s.test/d trixie-security main\n");
	assert_text(sources("http://m.test/ubuntu", "http://s.test/ubuntu", "debian", "trixie"),
		    "deb http://m.test/debian trixie main\n"
		    "deb http://m.test/debian trixie-updates main\n"
		    "deb http://m.test/debian-security trixie-security main\n");
	assert_text(sources("http://m.test/debian", "", "ubuntu", "jammy"),
		    "deb http://m.test/ubuntu jammy main universe\n"
		    "deb http://m.test/ubuntu jammy-updates main universe\n"
		    "deb http://m.test/ubuntu jammy-security main universe\n");
	assert_text(sources("http://archive.ubuntu.com/ubuntu", "", "debian", "trixie"), "");
	assert_text(sources("http://m.test/debian", "", "kali", "rolling"), "");
}

TEST(only_installed_packages_answer_to_a_name)
{
	auto_dpkg_listing struct dpkg_listing listing = { 0 };
	auto_strv struct strv names = { 0 }, lacking = { 0 };
	auto_map struct map found = { 0 };

	dpkg_read_listing(&listing,
			  "installed libglib2.0-0t64 2.80.0-6 other, libglib2.0-0 (= 2.80.0-6)\n"
			  "config-files ffmpeg 7:5.1-1 \n");
	strv_add_each(&names, "libglib2.0-0", "ffmpeg", NULL);
	dpkg_look_up(&found, &lacking, &listing, &names);
	assert_string_equal(map_get(&found, "libglib2.0-0t64"), "2.80.0-6");
	assert_text(strv_join(&lacking, " "), "ffmpeg");
}

TEST(apts_complaint_has_no_credential)
{
	auto_apt_output struct apt_output output = { 0 };

	str_add_text(
		&output.errors,
		"E: Failed to fetch http://me:sesame@m.test/a.deb 404\nE: Some files failed\n");
	assert_text(apt_complaint(&output), "Failed to fetch http://m.test/a.deb 404");
}

TEST(an_engine_that_makes_no_images_refuses_system_packages)
{
	const struct engine cluster = { .ops = &(struct engine_ops){ 0 },
					.name = "kubernetes",
					.has_images = true };
	CLEANUP(recipe_clear) struct recipe recipe = { 0 };
	auto_error struct error err = { 0 };

	assert_int_equal(system_check(&recipe, &cluster, &err), 0);
	strv_add(&recipe.system, "g++");
	assert_int_equal(system_check(&recipe, &cluster, &err), -1);
	assert_contains(err.message, "cannot add system packages to an image: g++");
}
