#include "base/toml.h"

#include <cstring>
#include <sstream>

#include <toml.hpp>

namespace
{

/* The library recurses for each nested array, table and dotted key, and has no limit of its own. */
constexpr long MOST_NESTING = 200;
constexpr size_t LONGEST_TEXT = 16384;

json_t *convert(const toml::value &value)
{
	if (value.is_string())
		return json_string(toml::get<std::string>(value).c_str());
	if (value.is_boolean())
		return json_boolean(value.as_boolean());
	if (value.is_integer())
		return json_integer(value.as_integer());
	if (value.is_array()) {
		json_t *array = json_array();

		for (const auto &item : value.as_array())
			json_array_append_new(array, convert(item));
		return array;
	}
	if (value.is_table()) {
		json_t *object = json_object();

		for (const auto &member : value.as_table())
			json_object_set_new(object, member.first.c_str(), convert(member.second));
		return object;
	}
	return json_string(toml::format(value).c_str());
}

void check_size(const std::string &text)
{
	long brackets = 0, dots_in_line = 0;

	for (char c : text) {
		brackets += c == '[' || c == '{';
		dots_in_line = c == '\n' ? 0 : dots_in_line + (c == '.');
		if (brackets > MOST_NESTING || dots_in_line > MOST_NESTING)
			throw std::length_error("it has more than 200 brackets, or dots in a line");
	}
	if (text.size() > LONGEST_TEXT)
		throw std::length_error("it is longer than 16 KiB");
}

} // namespace

json_t *toml_to_json(char **problem, const char *text)
{
	try {
		std::istringstream stream(text);

		check_size(stream.str());
		return convert(toml::parse(stream, "TOML"));
	} catch (const std::exception &failure) {
		*problem = strdup(failure.what());
		return nullptr;
	}
}
