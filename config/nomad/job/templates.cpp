// Of Go's template language: text, comments, quoted text, and the functions that read variables.

#include <algorithm>
#include <array>
#include <charconv>

#include "config/nomad/job/parts.hpp"
#include "config/scan.hpp"

namespace troupe::config::nomad {
namespace {

constexpr auto consul_functions = std::to_array<std::string_view>(
    {"caLeaf", "caRoots", "connect", "datacenters", "key", "keyExists", "keyOrDefault", "ls",
     "node", "nodes", "peerings", "safeLs", "safeTree", "service", "services", "tree"});
constexpr auto vault_functions = std::to_array<std::string_view>({"pkiCert", "secret", "secrets"});

/// A word of an action.
struct Word {
  std::string text;
  bool is_quoted = false;
};

std::string take_quoted(std::string_view& rest) {
  const char quote = rest.front();
  std::string text;
  for (rest.remove_prefix(1); !rest.empty() && rest.front() != quote; rest.remove_prefix(1)) {
    if (quote == '`' || !rest.starts_with('\\') || rest.size() < 2) {
      text += rest.front();
      continue;
    }
    rest.remove_prefix(1);
    const auto escape = std::string_view{"nrt\\\""}.find(rest.front());
    if (escape == std::string_view::npos) {
      throw InputError{"the escape " + in_quotes('\\' + std::string{rest.front()}) +
                       " is not supported"};
    }
    text += "\n\r\t\\\""[escape];
  }
  if (!skip(rest, {&quote, 1})) throw InputError{"a quote in an action is never closed"};
  return text;
}

/// Leaves `rest` after the action, and after the blanks that it trims.
std::vector<Word> take_action(std::string_view& rest, const std::string& closer) {
  const auto is_blank = [](char c) { return contains(blanks, c); };
  const auto in_name = [](char c) { return is_letter(c) || is_digit(c) || contains("_.$", c); };
  std::vector<Word> words;
  for (take_while(rest, is_blank); !skip(rest, closer); take_while(rest, is_blank)) {
    if (skip(rest, '-' + closer)) return take_while(rest, is_blank), words;
    if (rest.empty()) throw InputError{"an action is never closed by " + in_quotes(closer)};
    if (rest.starts_with("/*") && contains(rest, "*/")) {
      rest.remove_prefix(rest.find("*/") + 2);
    } else if (rest.starts_with('"') || rest.starts_with('`')) {
      words.push_back({take_quoted(rest), true});
    } else if (const auto name = take_while(rest, in_name); !name.empty()) {
      words.push_back({std::string{name}});
    } else {
      if (!contains("()", rest.front())) words.push_back({{rest.front()}});
      rest.remove_prefix(1);
    }
  }
  return words;
}

[[noreturn]] void refuse_action(const std::vector<Word>& words) {
  const std::string offer = "; Troupe's templates have text, env, mustEnv and envOrDefault";
  const Word* unknown = nullptr;
  for (const auto& word : words) {
    if (word.is_quoted) continue;
    const auto name = "the template function " + in_quotes(word.text);
    if (std::ranges::count(consul_functions, word.text) > 0) {
      throw InputError{std::string{name}.append(" needs Consul").append(offer)};
    }
    if (std::ranges::count(vault_functions, word.text) > 0) {
      throw InputError{std::string{name}.append(" needs Vault").append(offer)};
    }
    const bool is_known = word.text == "env" || word.text == "|";
    if (!is_known && (unknown == nullptr || word.text.starts_with("nomad"))) unknown = &word;
  }
  if (unknown == nullptr) throw InputError{"`env` takes one name in quotes"};
  throw InputError{in_quotes(unknown->text) + " is not supported in a template" + offer};
}

TextPiece piece_for(const std::vector<Word>& words) {
  std::string shape;
  std::vector<std::string> texts;
  for (const auto& word : words) {
    shape.append(word.is_quoted ? "\"\"" : word.text) += ' ';
    if (word.is_quoted) texts.push_back(word.text);
  }
  if (shape.empty()) return {};
  if (shape == R"("" )") return {texts[0]};
  if (shape == R"(env "" )" || shape == R"("" | env )") return {"", texts[0]};
  if (shape == R"(mustEnv "" )") return {"", texts[0], true};
  if (shape == R"(envOrDefault "" "" )" || shape == R"(or env "" "" )") return {texts[1], texts[0]};
  refuse_action(words);
}

std::vector<TextPiece> pieces_of(std::string_view rest, const std::string& opener,
                                 const std::string& closer) {
  std::vector<TextPiece> pieces;
  for (auto at = rest.find(opener); at != std::string_view::npos; at = rest.find(opener)) {
    auto before = rest.substr(0, at);
    rest.remove_prefix(at + opener.size());
    if (rest.size() > 1 && contains(blanks, rest[1]) && skip(rest, "-")) {
      before = before.substr(0, before.find_last_not_of(blanks) + 1);
    }
    pieces.push_back({std::string{before}});
    pieces.push_back(piece_for(take_action(rest, closer)));
  }
  pieces.push_back({std::string{rest}});
  return pieces;
}

uint32_t mode_in(Fields& fields) {
  const auto digits = fields.text("Perms", "0644");
  uint32_t mode = 0;
  const auto* end = digits.data() + digits.size();
  if (std::from_chars(digits.data(), end, mode, 8).ptr == end && mode <= 07777) return mode;
  fields.refuse("Perms", "expected an octal mode, like 644, not " + in_quotes(digits));
}

}  // namespace

bool stays_in_allocation(std::string_view path) {
  const bool is_in_own =
      path.starts_with("${NOMAD_TASK_DIR}") || path.starts_with("${NOMAD_SECRETS_DIR}");
  int depth = is_in_own ? 2 : 1;
  if (is_in_own || path.starts_with("${NOMAD_ALLOC_DIR}")) path = cut(path, '}').second;
  for (const auto part : split(path, "/")) {
    if (!part.empty() && part != ".") depth += part == ".." ? -1 : 1;
    if (depth < 0) return false;
  }
  return true;
}

TaskFile read_template(Fields& fields) {
  fields.refuse_any("SourcePath", "Troupe fetches no artifacts, so give the text as `data`");
  TaskFile file{.path = fields.text("DestPath"),
                .mode = mode_in(fields),
                .sets_variables = fields.flag("Envvars")};
  if (file.path.empty()) fields.refuse("DestPath", "a template needs a destination");
  if (!stays_in_allocation(file.path)) {
    fields.refuse("DestPath", "the destination escapes the allocation's directory");
  }
  const auto text = fields.text("EmbeddedTmpl");
  const auto opener = fields.text("LeftDelim", "{{");
  const auto closer = fields.text("RightDelim", "}}");
  try {
    file.content = pieces_of(text, opener, closer);
  } catch (const InputError& error) {
    fields.refuse("EmbeddedTmpl", error.what());
  }
  for (const auto* owner : {"Uid", "Gid"}) {
    const auto* id = fields.find(owner);
    if (id != nullptr && *id != -1)
      fields.warn(owner, "has no effect: the file is the job's user's");
  }
  // What a template says can never change here.
  fields.pass_over({"ChangeMode", "ChangeScript", "ChangeSignal", "ErrMissingKey", "Once", "Splay",
                    "VaultGrace", "Wait"});
  fields.warn_of_unread();
  return file;
}

}  // namespace troupe::config::nomad
