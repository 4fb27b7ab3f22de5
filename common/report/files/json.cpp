// Every format that is JSON, in one file because nlohmann-json is slow to compile.
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "parity/formats.hpp"
#include "parity/system.hpp"
#include "report/files/fields.hpp"
#include "report/files/upgrade.hpp"
#include "report/text/findings.hpp"
#include "report/text/words.hpp"

namespace parity {
namespace {

using Json = nlohmann::ordered_json;
using report::Fields;

constexpr int deepest_nesting = 32;
/// Bytes of memory that one byte of JSON can take once it is parsed.
constexpr double parsed_expansion = 32;

template <class T, template <class...> class Template>
constexpr bool is_a = false;
template <template <class...> class Template, class... Arguments>
constexpr bool is_a<Template<Arguments...>, Template> = true;

template <class T>
constexpr bool is_fixed_list = false;
template <class T, std::size_t size>
constexpr bool is_fixed_list<std::array<T, size>> = true;

constexpr Verdict last_of(Verdict /*any*/) { return Verdict::failed; }
constexpr Misstep last_of(Misstep /*any*/) { return Misstep::host_output; }
constexpr Gate last_of(Gate /*any*/) { return Gate::failed; }
constexpr Effect last_of(Effect /*any*/) { return Effect::cause; }

std::string dump(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

/// Indented, but with each list of numbers on one line.
std::string laid_out(const Json& json, const std::string& indent = "") {
  const auto is_number = [](const Json& item) { return item.is_number(); };
  if (!json.is_structured() || json.empty() ||
      (json.is_array() && std::all_of(json.begin(), json.end(), is_number))) {
    return dump(json);
  }
  const std::string deeper = indent + "  ";
  std::vector<std::string> lines;
  for (auto item = json.begin(); item != json.end(); ++item) {
    lines.push_back(deeper + (json.is_object() ? dump(item.key()) + ": " : "") +
                    laid_out(*item, deeper));
  }
  return concat(json.is_object() ? "{\n" : "[\n", join(lines, ",\n"), '\n', indent,
                json.is_object() ? '}' : ']');
}

/// A number or a boolean where every reader gets the same value back, and otherwise the text.
Json parameter_value(const std::string& text) {
  if (text.find_first_of("[{") != std::string::npos) return text;
  Json value = Json::parse(text, nullptr, false);
  const bool fits = value.is_number_integer() ? std::abs(value.get<double>()) < 0x1p53
                                              : value.is_number() || value.is_boolean();
  if (fits && dump(value) == text) return value;
  return text;
}

struct Writer {
  Json object = Json::object();

  template <class T>
  static Json write(const T& value) {
    if constexpr (std::is_same_v<T, double>) {
      return std::isfinite(value) ? Json(value) : Json(std::isnan(value) ? "nan" : "inf");
    } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
      return value;
    } else if constexpr (std::is_enum_v<T>) {
      return name_of(value);
    } else if constexpr (is_a<T, std::optional>) {
      return value ? write(*value) : Json();
    } else if constexpr (is_a<T, std::vector> || is_fixed_list<T>) {
      Json array = Json::array();
      for (const auto& item : value) array.push_back(write(item));
      return array;
    } else {
      Writer writer;
      if constexpr (is_a<T, std::map>) {
        for (const auto& [key, item] : value) writer.object[key] = write(item);
      } else {
        Fields<T>::visit(value, writer);
      }
      return std::move(writer.object);
    }
  }

  template <class T>
  void always(const char* key, const T& value) {
    object[key] = write(value);
  }
  template <class T>
  void required(const char* key, const T& value) {
    always(key, value);
  }
  template <class T>
  void if_set(const char* key, const T& value) {
    if constexpr (std::is_scalar_v<T> || is_a<T, std::optional>) {
      if (static_cast<bool>(value)) always(key, value);
    } else if (!value.empty()) {
      always(key, value);
    }
  }
  void parameters(const char* key, const Settings& settings) {
    Json& values = object[key] = Json::object();
    for (const auto& [name, text] : settings) values[name] = parameter_value(text);
  }
  template <class T>
  void or_null(const char* key, const T& value) {
    always(key, value);
  }
  template <class T>
  void distance(const char* key, const T& value) {
    always(key, value);
  }
  template <class T>
  void distances(const char* key, const T& value) {
    if_set(key, value);
  }
  template <class T>
  void inlined(const char* /*key*/, const std::optional<T>& value) {
    if (value) Fields<T>::visit(*value, *this);
  }
};

/// Reads one JSON value, and names its place in any refusal.
struct Reader {
  const Json& json;
  std::string place;
  bool any_number = false;  ///< negative, "inf" and "nan" too

  void expect(bool holds, const std::string& what) const {
    if (holds) return;
    const std::string found = json.is_structured() ? concat("an ", json.type_name()) : dump(json);
    refuse(place, " must be ", what, ", not ", printable(found.substr(0, 60)));
  }
  Reader member(const std::string& key) const {
    return {json.at(key), place + (place.empty() ? "" : ".") + printable(key), any_number};
  }

  template <class T>
  void read(T& value) const {
    if constexpr (std::is_same_v<T, bool>) {
      expect(json.is_boolean(), "true or false");
      value = json.get<bool>();
    } else if constexpr (std::is_integral_v<T>) {
      if (any_number && std::is_signed_v<T> && json.is_number_integer() && json < 0) {
        value = json.get<T>();
        return;
      }
      constexpr std::uint64_t most = std::numeric_limits<T>::max();
      expect(json.is_number_unsigned() && json.get<std::uint64_t>() <= most,
             "a whole number from 0 to " + std::to_string(most));
      value = static_cast<T>(json.get<std::uint64_t>());
    } else if constexpr (std::is_same_v<T, double>) {
      if (any_number && (json == "inf" || json == "nan")) {
        value = json == "inf" ? INFINITY : NAN;
        return;
      }
      expect(json.is_number() && (any_number || json.get<double>() >= 0),
             any_number ? "a number" : "a number that is not negative");
      value = json.get<double>();
    } else if constexpr (std::is_same_v<T, std::string>) {
      expect(json.is_string(), "a string");
      value = json.get<std::string>();
    } else if constexpr (std::is_enum_v<T>) {
      std::vector<std::string> names;
      for (int i = 0; i <= static_cast<int>(last_of(T{})); ++i) {
        value = static_cast<T>(i);
        if (json == name_of(value)) return;
        names.push_back(name_of(value));
      }
      expect(false, "one of " + join(names));
    } else if constexpr (is_a<T, std::optional>) {
      if (!json.is_null()) read(value.emplace());
    } else if constexpr (is_a<T, std::vector> || is_fixed_list<T>) {
      expect(json.is_array(), "an array");
      if constexpr (!is_fixed_list<T>) value.resize(json.size());
      expect(json.size() == value.size(), concat("an array of ", value.size()));
      for (std::size_t i = 0; i < json.size(); ++i) {
        Reader{json[i], place + "[" + std::to_string(i) + "]", any_number}.read(value[i]);
      }
    } else {
      expect(json.is_object(), "an object");
      if constexpr (std::is_same_v<T, Settings>) {
        for (auto item = json.begin(); item != json.end(); ++item) {
          value[item.key()] = item->is_string() ? item->get<std::string>() : dump(*item);
        }
      } else if constexpr (is_a<T, std::map>) {
        for (auto item = json.begin(); item != json.end(); ++item) {
          member(item.key()).read(value[item.key()]);
        }
      } else {
        Fields<T>::visit(value, *this);
      }
    }
  }

  bool has(const char* key) const { return json.contains(key) && !json.at(key).is_null(); }

  template <class T>
  void required(const char* key, T& value) const {
    if (!has(key)) refuse(place.empty() ? "the file" : place, " has no \"", key, "\"");
    member(key).read(value);
  }
  template <class T>
  void always(const char* key, T& value) const {
    if (has(key)) member(key).read(value);
  }
  template <class T>
  void if_set(const char* key, T& value) const {
    always(key, value);
  }
  void parameters(const char* key, Settings& settings) const { always(key, settings); }
  template <class T>
  void or_null(const char* key, T& value) const {
    always(key, value);
  }
  template <class T>
  void distance(const char* key, T& value) const {
    Reader{json, place, true}.always(key, value);
  }
  template <class T>
  void distances(const char* key, T& value) const {
    distance(key, value);
  }
  template <class T>
  void inlined(const char* key, std::optional<T>& value) const {
    if (has(key)) Fields<T>::visit(value.emplace(), *this);
  }
};

/// Copying a parsed value recurses, so depth is limited before anything is parsed.
void require_shallow(const std::string& text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\') ++i;
    if (c == '"') in_string = !in_string;
    if (in_string) continue;
    if (c == ']' || c == '}') depth = std::max(depth - 1, 0);
    if ((c == '[' || c == '{') && ++depth > deepest_nesting) {
      refuse("nested more than ", deepest_nesting, " levels deep at byte ", i,
             ", so it is not a result file");
    }
  }
}

Record parse_record(const std::string& text) {
  require_shallow(text);
  const Json json = Json::parse(text);
  if (!json.is_object() || !json.contains("format")) {
    refuse("not a Parity result file: it has no \"format\"");
  }
  const Reader file{json, ""};
  std::uint64_t format = 0;
  file.required("format", format);
  if (format != result_format) {
    refuse("result format ", format, format > result_format ? " is newer than" : " is not",
           " format ", result_format, ", which this version of Parity reads");
  }
  Record record;
  file.read(record);
  report::upgrade(record);
  return record;
}

}  // namespace

std::string to_json(const Record& record) {
  Writer writer;
  writer.always("format", result_format);
  Fields<Record>::visit(record, writer);
  return laid_out(writer.object) + "\n";
}

Record read_record(const std::string& path) {
  const std::string text = read_file(path, parsed_expansion);
  try {
    return parse_record(text);
  } catch (const InputError& error) {
    refuse(path, ": ", error.what());
  } catch (const Json::exception& error) {
    const std::string what = error.what();  // starts with the library's own "[error id] "
    refuse(path, ": not valid JSON: ", printable(what.substr(what.find(' ') + 1, 200)));
  }
}

std::string to_benchmark_json(const Record& record) {
  Writer context;
  context.always("executable", std::string("parity"));
  Fields<Environment>::visit(record.environment, context);

  Json benchmarks = Json::array();
  int family = 0;
  for (const Result& result : record.results) {
    std::vector<std::string> marks = report::caveats(result);
    if (result.vacuous) marks.emplace_back("vacuous");
    for (const auto& [backend_name, backend] : result.backends) {
      if (backend.samples_ms.empty()) continue;
      const std::string name = result.name + "/" + result.variant + "/" + backend_name +
                               (result.label.empty() ? "" : "/" + result.label);
      const auto add_row = [&, count = backend.samples_ms.size()](
                               const char* suffix, const char* type, double ms) -> Json& {
        Json& row = benchmarks.emplace_back(Json::object());
        row["name"] = name + suffix;
        row["family_index"] = family;
        row["per_family_instance_index"] = 0;
        row["run_name"] = name;
        row["run_type"] = type;
        row["repetitions"] = count;
        row["threads"] = 1;
        row["iterations"] = 1;
        // compare.py tests both columns, and there is one clock.
        row["real_time"] = ms * 1e6;
        row["cpu_time"] = ms * 1e6;
        row["time_unit"] = "ns";
        if (!marks.empty()) row["label"] = join(marks);
        if (result.bytes > 0 && ms > 0) row["bytes_per_second"] = result.bytes / ms * 1e3;
        return row;
      };
      for (std::size_t i = 0; i < backend.samples_ms.size(); ++i) {
        add_row("", "iteration", backend.samples_ms[i])["repetition_index"] = i;
      }
      Json& aggregate = add_row("_median", "aggregate", backend.median_ms);
      aggregate["aggregate_name"] = "median";
      aggregate["aggregate_unit"] = "time";
      ++family;
    }
  }
  Json file;
  file["context"] = std::move(context.object);
  file["benchmarks"] = std::move(benchmarks);
  return dump(file, 2) + "\n";
}

}  // namespace parity
