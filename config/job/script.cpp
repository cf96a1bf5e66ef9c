#include "config/job/script.hpp"

#include <algorithm>

#include "config/job/pasted.hpp"
#include "config/scan.hpp"
#include "protocol/records/limits.hpp"
#include "protocol/records/text.hpp"

namespace troupe::config {
namespace {

constexpr std::string_view usual_interpreter = "#!/bin/bash";

Place place_at(std::string_view path, std::string_view text, size_t offset) {
  return Place::in_file(path, 1 + std::count(text.begin(), text.begin() + offset, '\n'));
}

bool is_nomad_job(std::string_view text) {
  text = without_indent(text);
  return (skip(text, "{") || skip(text, "job ")) && trim(text).starts_with('"');
}

/// Data may follow a script's commands, as in an archive that unpacks itself. Nothing in such a
/// file can be repaired, since that would move or change the data.
void check_script_with_data(std::string_view path, std::string_view text, size_t nul) {
  const auto place = place_at(path, text, nul);
  if (!text.starts_with("#!")) {
    place.refuse(
        "a NUL byte, and no #! at the very start; to run a program, put -- before it, and to run a "
        "script that carries data, give it a #! line");
  }
  const auto lines = split(leading_text(text), "\n");
  const auto is_command = [](std::string_view line) {
    line = without_indent(line);
    return !line.empty() && !line.starts_with('#');
  };
  if (std::none_of(lines.begin(), lines.end(), is_command)) {
    place.refuse("a NUL byte before the end of the script's first command; remove it");
  }
  if (lines.front().ends_with('\r')) {
    Place::in_file(path, 1).refuse(
        "DOS line ends cannot be converted in a script that carries binary data; make it anew");
  }
}

void check_is_script(std::string_view path, std::string_view text) {
  const auto top = Place::in_file(path, 1);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    top.refuse("this file is in UTF-16, which no shell reads; save it as UTF-8");
  }
  if (const auto nul = text.find('\0'); nul != std::string_view::npos) {
    check_script_with_data(path, text, nul);
  }
  if (text.size() > limits::script_bytes) {
    top.refuse("a script can have at most " + size_text(limits::script_bytes) +
               "; keep its data in another file");
  }
  if (without_indent(text).empty()) top.refuse("the script is empty");
  if (is_nomad_job(text)) top.refuse("this version cannot read Nomad jobs; submit a script");
}

std::string with_unix_line_ends(std::string_view path, std::string_view text, Warnings& warnings) {
  // Among newlines, a lone carriage return is part of the script, as in a progress message.
  const bool has_newlines = contains(text, '\n');
  const auto first = text.find(has_newlines ? "\r\n" : "\r");
  if (first == std::string_view::npos) return std::string{text};
  warnings.add(place_at(path, text, first), "DOS or Mac line ends are converted; the file is not");
  std::string converted;
  for (const auto line : split(text, has_newlines ? "\n" : "\r")) {
    converted += line.substr(0, line.find_last_not_of('\r') + 1);
    converted += '\n';
  }
  converted.pop_back();
  return converted;
}

/// What `line` names if it is a try at a "#!" line, such as "# !/bin/sh" or "#/bin/sh".
std::string_view intended_interpreter(std::string_view line) {
  const auto marks = take_while(line, [](char c) { return contains("#! \t", c); });
  const bool is_marked = std::count(marks.begin(), marks.end(), '#') == 1 || trim(marks) == "!";
  const bool is_program = line.starts_with("/bin/") || line.starts_with("/usr/bin/") ||
                          (line.starts_with('/') && contains(marks, '!'));
  return is_marked && is_program ? line : std::string_view{};
}

/// Puts right a "#!" line that only blanks precede, by moving those blank lines after it.
void repair_interpreter(std::string_view path, std::string& script, Warnings& warnings) {
  if (script.starts_with("#!")) return;
  const size_t start = script.size() - without_indent(script).size();
  const auto line = cut(std::string_view{script}.substr(start), '\n').first;
  const auto interpreter = intended_interpreter(line);
  if (interpreter.empty()) return;
  const auto repaired = "#!" + std::string{interpreter};
  warnings.add(place_at(path, script, start), "read as a first line of " + in_quotes(repaired));
  const auto blank_lines = std::count(script.data(), script.data() + start, '\n');
  script.replace(0, start + line.size(), repaired + std::string(blank_lines, '\n'));
}

/// The "#!" line of a script that has comments or directives above it.
std::string_view buried_interpreter(std::string_view script) {
  while (!script.empty()) {
    const auto [line, rest] = cut(without_indent(script), '\n');
    if (!line.starts_with('#')) break;
    if (line.starts_with("#!") && !intended_interpreter(line).empty()) return line;
    script = rest;
  }
  return {};
}

}  // namespace

std::string_view leading_text(std::string_view script) {
  const auto nul = script.find('\0');
  return nul == std::string_view::npos ? script : script.substr(0, script.rfind('\n', nul) + 1);
}

std::string repaired_script(std::string_view path, std::string_view text, Warnings& warnings) {
  check_is_script(path, text);
  if (contains(text, '\0')) return std::string{text};
  if (skip(text, "\ufeff")) warnings.add(Place::in_file(path, 1), "a byte order mark is ignored");
  auto script = with_unix_line_ends(path, text, warnings);
  repair_interpreter(path, script, warnings);
  return script;
}

std::string with_interpreter(std::string_view path, std::string script, Warnings& warnings) {
  if (script.starts_with("#!")) return script;
  const auto buried = buried_interpreter(script);
  const std::string first_line{buried.empty() ? usual_interpreter : buried};
  const auto top = Place::in_file(path, 1);
  warnings.add(top,
               "the first line names no interpreter, so " + in_quotes(first_line) + " is added");
  script.insert(0, first_line + '\n');
  check_is_script(path, script);
  return script;
}

}  // namespace troupe::config
