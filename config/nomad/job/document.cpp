#include "config/nomad/job/document.hpp"

#include <algorithm>
#include <sstream>

#include "config/scan.hpp"
#include "config/values.hpp"
#include "protocol/records/limits.hpp"
#include "protocol/records/text.hpp"

namespace troupe::config::nomad {
namespace {

/// So that a body of "[[],[],..." takes little more memory than a job could need.
constexpr size_t most_json_values = 200'000;

bool is_blank(const Json& value) {
  if (value.is_structured()) return std::all_of(value.begin(), value.end(), is_blank);
  return value.is_null() || value == false || value == 0 ||
         (value.is_string() && value.get_ref<const std::string&>().empty());
}

/// Follows the parser through a text.
struct Tracker {
  using Event = Json::parse_event_t;

  struct Level {
    std::string path;
    std::optional<size_t> items;  ///< So far, if it is a list.
  };

  std::string_view text;
  std::istringstream stream{std::string{text}};
  std::vector<Level> levels;
  std::string path;
  size_t values = 0;
  size_t counted_to = 0;
  size_t lines_before = 0;

  size_t line_at(size_t offset) {
    offset = std::clamp(offset, counted_to, text.size());
    lines_before += std::count(text.begin() + counted_to, text.begin() + offset, '\n');
    counted_to = offset;
    return lines_before + 1;
  }
  size_t line() { return line_at(stream.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in)); }

  /// Whether `path` names something new.
  bool follow(Event event, const Json& parsed) {
    // No field of Nomad's is longer, and a path holds all the names above it.
    constexpr size_t longest_name = 40;
    if (event == Event::object_end || event == Event::array_end) return levels.pop_back(), false;
    if (event == Event::key) {
      path = levels.back().path + (levels.back().path.empty() ? "" : ".") +
             lower(parsed.get_ref<const std::string&>().substr(0, longest_name));
      return true;
    }
    const bool is_item = !levels.empty() && levels.back().items;
    if (is_item) path = levels.back().path + '[' + std::to_string((*levels.back().items)++) + ']';
    if (event == Event::object_start) levels.push_back({path});
    if (event == Event::array_start) levels.push_back({path, 0});
    if (levels.size() > deepest_nesting || ++values > most_json_values) {
      throw InputError{"JSON may be nested " + std::to_string(deepest_nesting) +
                       " deep, and have " + counted(most_json_values, "value")};
    }
    return is_item;
  }
};

}  // namespace

Document::Document(std::string_view text, std::string file) : file_{std::move(file)} {
  Tracker tracker{text};
  const auto place = [&](size_t line) {
    return file_.empty() ? Place{} : Place::in_file(file_, line);
  };
  try {
    root_ = Json::parse(tracker.stream, [&](int, Json::parse_event_t event, const Json& parsed) {
      if (tracker.follow(event, parsed) && !file_.empty()) lines_[tracker.path] = tracker.line();
      return true;
    });
  } catch (const Json::exception& error) {
    const auto cause = cut(error.what(), ']').second;
    const auto* syntax = dynamic_cast<const Json::parse_error*>(&error);
    place(syntax != nullptr ? tracker.line_at(syntax->byte - 1) : tracker.line())
        .refuse("this is not JSON:" + printable(cause.substr(0, 300)));
  } catch (const InputError& error) {
    place(tracker.line()).refuse(error.what());
  }
}

Place Document::place_of(const std::string& path) const {
  if (file_.empty()) return {.option = path};
  auto written = lower(path);
  while (!written.empty() && !lines_.contains(written)) {
    const auto above = written.find_last_of(".[");
    written.resize(above == std::string::npos ? 0 : above);
  }
  return {Place::in_file(file_, written.empty() ? 1 : lines_.at(written)).line, path};
}

Fields::Fields(Document& document, const Json* object, std::string path, Json& settled)
    : document_{&document}, object_{object}, path_{std::move(path)}, settled_{&settled} {
  settled = Json::object();
  if (object != nullptr && !object->is_object()) {
    document.place_of(path_).refuse("expected an object, not " + std::string{object->type_name()});
  }
}

const Json* Fields::find(std::string_view name) {
  const auto& wanted = read_.emplace_back(lower(name));
  if (object_ == nullptr) return nullptr;
  for (auto field = object_->begin(); field != object_->end(); ++field) {
    const bool is_it = field.key().size() == wanted.size() && lower(field.key()) == wanted;
    if (is_it && !field->is_null()) return &*field;
  }
  return nullptr;
}

bool Fields::says_anything(std::string_view name) {
  const auto* value = find(name);
  return value != nullptr && !is_blank(*value);
}

std::string Fields::text_of(const Json& value, std::string_view name) const {
  if (value.is_structured()) refuse(name, "expected a text, not " + std::string{value.type_name()});
  auto text = value.is_string() ? value.get<std::string>() : value.is_null() ? "" : value.dump();
  if (contains(text, '\0')) refuse(name, "a text cannot hold a NUL");
  return text;
}

std::string Fields::text(std::string_view name, const std::string& otherwise) {
  const auto* value = find(name);
  auto text = value != nullptr ? text_of(*value, name) : "";
  if (text.empty()) text = otherwise;
  (*settled_)[name] = text;
  return text;
}

std::string Fields::choice(std::string_view name, Names choices, const std::string& otherwise) {
  auto chosen = lower(trim(text(name, otherwise)));
  (*settled_)[name] = chosen;
  if (std::ranges::count(choices, chosen) > 0) return chosen;
  refuse(name, "expected " + join({choices.begin(), choices.end()}, " or ") + ", not " +
                   in_quotes(chosen));
}

int64_t Fields::number(std::string_view name, int64_t otherwise, int64_t least, int64_t most) {
  auto number = otherwise;
  if (const auto* value = find(name)) {
    // Tools that know only one kind of number write 5e9.
    const auto real = value->is_number_float() ? value->get<double>() : 0.5;
    const bool is_whole = std::abs(real) < 9e18 && real == std::trunc(real);
    const auto digits =
        is_whole ? std::to_string(static_cast<int64_t>(real)) : text_of(*value, name);
    try {
      number = parse_integer(digits, least, most);
    } catch (const InputError& error) {
      refuse(name, error.what());
    }
  }
  (*settled_)[name] = number;
  return number;
}

bool Fields::flag(std::string_view name, bool otherwise) {
  const auto* value = find(name);
  if (value != nullptr && !value->is_boolean()) refuse(name, "expected true or false");
  return (*settled_)[name] = value != nullptr ? value->get<bool>() : otherwise;
}

Duration Fields::duration(std::string_view name, Duration otherwise) {
  using std::chrono::nanoseconds;
  const auto* value = find(name);
  if (value != nullptr && value->is_string()) {
    try {
      otherwise = std::min(parse_duration(value->get<std::string>()), limits::longest_duration);
    } catch (const InputError& error) {
      refuse(name, error.what());
    }
    (*settled_)[name] = nanoseconds{otherwise}.count();
    return otherwise;
  }
  return std::chrono::ceil<Duration>(nanoseconds{number(
      name, nanoseconds{otherwise}.count(), 0, nanoseconds{limits::longest_duration}.count())});
}

std::vector<std::string> Fields::texts(std::string_view name, std::vector<std::string> otherwise) {
  const auto* value = find(name);
  if (value != nullptr && !value->is_array()) refuse(name, "expected a list");
  if (value != nullptr && !value->empty()) {
    otherwise.clear();
    for (const auto& item : *value) otherwise.push_back(text_of(item, name));
  }
  (*settled_)[name] = otherwise.empty() ? Json{} : Json(otherwise);
  return otherwise;
}

Table Fields::table(std::string_view name) {
  Table table;
  if (const auto* value = find(name)) {
    if (!value->is_object()) refuse(name, "expected an object");
    for (auto field = value->begin(); field != value->end(); ++field) {
      table[text_of(field.key(), name)] = text_of(*field, name);
    }
  }
  (*settled_)[name] = table.empty() ? Json{} : Json(table);
  return table;
}

Fields Fields::object(std::string_view name) {
  return {*document_, find(name), path_to(name), (*settled_)[name]};
}

std::vector<Fields> Fields::list(std::string_view name) {
  const auto* value = find(name);
  auto& settled = (*settled_)[name];
  if (value == nullptr) return {};
  if (!value->is_array()) refuse(name, "expected a list");
  if (!value->empty()) settled = Json::array_t(value->size());
  std::vector<Fields> items;
  items.reserve(value->size());
  for (size_t i = 0; i < value->size(); ++i) {
    items.emplace_back(*document_, &(*value)[i], path_to(name) + '[' + std::to_string(i) + ']',
                       settled[i]);
  }
  return items;
}

std::string Fields::path_to(std::string_view name) const {
  return path_ + (path_.empty() || name.empty() ? "" : ".") + printable(name.substr(0, 64));
}

void Fields::refuse(std::string_view name, std::string_view problem) const {
  document_->place_of(path_to(name)).refuse(problem);
}

void Fields::warn(std::string_view name, std::string_view remark) const {
  document_->warnings.add(document_->place_of(path_to(name)), remark);
}

void Fields::refuse_any(std::string_view name, std::string_view problem) {
  if (says_anything(name)) refuse(name, problem);
}

void Fields::warn_of_any(std::string_view name, std::string_view remark) {
  if (says_anything(name)) warn(name, remark);
}

void Fields::pass_over(Names names) {
  for (const auto name : names) read_.push_back(lower(name));
}

std::vector<std::string> Fields::unread() const {
  std::vector<std::string> names;
  if (object_ == nullptr) return names;
  for (auto field = object_->begin(); field != object_->end(); ++field) {
    if (!is_blank(*field) && std::ranges::count(read_, lower(field.key())) == 0) {
      names.push_back(field.key());
    }
  }
  return names;
}

void Fields::warn_of_unread() const {
  for (const auto& name : unread()) warn(name, "is unknown, and has no effect");
}

}  // namespace troupe::config::nomad
