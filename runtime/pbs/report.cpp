#include "runtime/pbs/report.hpp"

#include <algorithm>

#include "config/pbs/attributes.hpp"
#include "config/scan.hpp"
#include "protocol/records/text.hpp"
#include "runtime/cli/invocation.hpp"
#include "runtime/cli/output.hpp"
#include "runtime/cli/views/clock.hpp"
#include "runtime/cli/views/table.hpp"
#include "runtime/pbs/front.hpp"

namespace troupe::pbs {
namespace {

int64_t epoch_seconds(Instant time) {
  return std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
}

std::string json_text(std::string_view text) { return to_json(std::string{text}); }

/// Further lines start with a tab.
std::string wrapped(std::string_view line) {
  std::string text;
  for (size_t room = 79; line.size() > room; room = 71) {
    while ((static_cast<unsigned char>(line[room]) & 0xc0U) == 0x80) --room;  // Within a character.
    text.append(line.substr(0, room)) += "\n\t";
    line.remove_prefix(room);
  }
  return text.append(line);
}

std::string as_lines(const Item& item, const Kind& kind, bool wraps) {
  const bool is_node = kind.heading.empty();
  auto text = (is_node ? "" : std::string{kind.heading} + ": ") + printable(item.name) + '\n';
  for (const auto& [name, value, json] : item.attributes) {
    const auto line =
        printable(std::string(is_node ? 5 : 4, ' ').append(name).append(" = ").append(value));
    text.append(wraps && !is_node ? wrapped(line) : line) += '\n';
  }
  return text + '\n';
}

std::string as_dsv(const Item& item, const Kind& kind, const std::string& delimiter) {
  const auto escaped = [&](std::string_view field) {
    auto text = printable(field);
    for (auto at = text.find(delimiter); at != std::string::npos;
         at = text.find(delimiter, at + 1 + delimiter.size())) {
      text.insert(at, 1, '\\');
    }
    return text;
  };
  auto text =
      (kind.heading.empty() ? "Name=" : std::string{kind.heading} + ": ") + escaped(item.name);
  for (const auto& [name, value, json] : item.attributes) {
    text.append(delimiter).append(escaped(name)).append(1, '=').append(escaped(value));
  }
  return text + '\n';
}

/// The attributes of a group, which stand together, become one object.
std::string as_json(const Item& item) {
  const auto indent = [](size_t depth) { return '\n' + std::string(4 * depth, ' '); };
  auto text = indent(2) + json_text(item.name) + ":{";
  std::string_view open_group;
  for (const auto& attribute : item.attributes) {
    const auto [first, member] = config::cut(attribute.name, '.');
    const auto group = member.empty() ? std::string_view{} : first;
    if (!open_group.empty() && group != open_group) text.append(indent(3)) += '}';
    if (&attribute != item.attributes.data()) text += ',';
    if (!group.empty() && group != open_group)
      text.append(indent(3)).append(json_text(group)) += ":{";
    open_group = group;
    text.append(indent(group.empty() ? 3 : 4)).append(json_text(group.empty() ? first : member));
    text.append(1, ':').append(attribute.json.empty() ? json_text(attribute.value)
                                                      : attribute.json);
  }
  return text + (open_group.empty() ? "" : indent(3) + '}') + indent(2) + '}';
}

std::string fitted(std::string_view cell, size_t width) {
  constexpr std::string_view ellipsis = "…";
  auto text = printable(cell);
  if (width == 0 || cli::width_of(text) <= width) return text;
  text = cli::shortened(text, width);
  return text.replace(text.size() - ellipsis.size(), ellipsis.size(), "*");
}

}  // namespace

void Item::add(std::string attribute, std::string_view value) {
  if (!value.empty()) attributes.push_back({std::move(attribute), std::string{value}});
}

void Item::add(std::string attribute, int64_t number) {
  attributes.push_back({std::move(attribute), std::to_string(number), std::to_string(number)});
}

void Item::add(std::string attribute, std::optional<Instant> time) {
  if (!time) return;
  const auto text = cli::by_pattern(cli::local_parts(*time), "%a %b %e %H:%M:%S %Y");
  add(std::move(attribute), std::string_view{text});
}

std::string Item::value_of(std::string_view attribute, std::string_view otherwise) const {
  const auto found = std::ranges::find(attributes, attribute, &Attribute::name);
  return found == attributes.end() ? std::string{otherwise} : found->value;
}

void Printer::add(std::string_view text) {
  constexpr size_t piece_bytes = size_t{64} << 10;
  if (pending_.append(text).size() >= piece_bytes) flush();
}

void Printer::flush() {
  cli::print(pending_);
  pending_.clear();
}

Format format_named(const std::string& word) {
  const auto name = config::lower(word);
  if (name != "json" && name != "dsv") throw cli::UsageError{"-F takes json or dsv, not " + word};
  return name == "json" ? Format::json : Format::dsv;
}

FullListing::FullListing(const Kind& kind, Style style) : kind_{kind}, style_{std::move(style)} {
  if (style_.delimiter.empty()) throw cli::UsageError{"-D needs a delimiter"};
  if (style_.format != Format::json) return;
  out_.add("{\n    \"timestamp\":" + std::to_string(epoch_seconds(wall_clock())) +
           ",\n    \"pbs_version\":" + json_text(pbs_version) + ",\n    \"pbs_server\":" +
           json_text(config::pbs::server_name) + ",\n    " + json_text(kind_.key) + ":{");
}

void FullListing::add(const Item& item) {
  switch (style_.format) {
    case Format::text: out_.add(as_lines(item, kind_, style_.wraps)); break;
    case Format::dsv: out_.add(as_dsv(item, kind_, style_.delimiter)); break;
    case Format::json: out_.add((is_empty_ ? "" : ",") + as_json(item)); break;
  }
  is_empty_ = false;
}

void FullListing::finish() {
  if (style_.format == Format::json) out_.add("\n    }\n}\n");
  out_.flush();
}

std::string row_text(std::span<const Column> columns, const std::vector<std::string>& cells) {
  std::string text;
  for (size_t i = 0; i < columns.size(); ++i) {
    const auto width = static_cast<size_t>(std::abs(columns[i].width));
    const auto cell = fitted(cells.at(i), width);
    const std::string padding(width - std::min(width, cli::width_of(cell)), ' ');
    text.append(i == 0 ? "" : " ").append(columns[i].width < 0 ? cell + padding : padding + cell);
  }
  return text.substr(0, text.find_last_not_of(' ') + 1) + '\n';
}

std::string heading_text(std::span<const Column> columns) {
  std::vector<std::string> headings;
  std::vector<std::string> dashes;
  for (const auto& [heading, width] : columns) {
    headings.emplace_back(heading);
    dashes.emplace_back(width == 0 ? heading.size() : static_cast<size_t>(std::abs(width)), '-');
  }
  return row_text(columns, headings) + row_text(columns, dashes);
}

}  // namespace troupe::pbs
