#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "core/error.hpp"
#include "core/input.hpp"

namespace tercet::model {

using Json = nlohmann::json;

/// The one format, so far, of reports, studies, machines and models.
constexpr int file_format = 1;

/// Returns parse(the file's JSON). A fault is an InputError that calls the file a `kind`.
template <class Parse>
auto read_json(const std::string& path, std::string_view kind, Parse parse) {
  constexpr int deepest = 16;
  const FileText file(path);
  try {
    const Json json = Json::parse(file.text(), [](int depth, Json::parse_event_t, Json&) {
      if (depth > deepest) throw InputError("it is nested too deeply");
      return true;
    });
    if (json.at("format") != file_format) throw InputError("its format is not {}", file_format);
    return parse(json);
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    throw InputError("{}: not a {}: {}", path, kind, cause.substr(cause.find(' ') + 1, 200));
  } catch (const InputError& error) {
    throw InputError("{}: not a usable {}: {}", path, kind, error.what());
  }
}

/// A time, a count or a rate: a number from `least` up to one that no product will overflow.
inline double amount_at(const Json& json, const char* key, double least = 0) {
  const double value = json.at(key);
  if (value < least || value > 1e30) throw InputError("{} is {}", key, value);
  return value;
}

inline std::string file_text(Json json) {
  json["format"] = file_format;
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace tercet::model
