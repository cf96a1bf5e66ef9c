#include "protocol/records/json.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

namespace troupe {
namespace {

constexpr auto needs_no_escape = [](char c) {
  return c >= ' ' && c <= '~' && c != '"' && c != '\\';
};

/// Lays the document out as it comes, since a tree of a long listing costs more than all the rest.
class JsonWriter final : public Writer {
 public:
  JsonWriter() : Writer{Omits::nothing} {}

  std::string take() { return std::move(text_); }

  void null() override { put("null"); }
  void boolean(bool value) override { put(value ? "true" : "false"); }
  void integer(int64_t value) override { put(std::to_string(value)); }
  void natural(uint64_t value) override { put(std::to_string(value)); }
  void real(double value) override { put(nlohmann::json(value).dump()); }
  void text(std::string_view value) override {
    if (!std::ranges::all_of(value, needs_no_escape)) {
      return put(
          nlohmann::json(value).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace));
    }
    put("\"");
    text_.append(value) += '"';
  }
  void instant(Instant value) override { text(to_text(value)); }
  void duration(Duration value) override { real(std::chrono::duration<double>{value}.count()); }
  void begin_list(size_t) override { open("[", ']'); }
  void begin_map(size_t) override { open("{", '}'); }
  void key(std::string_view name) override {
    text(name);
    text_ += ": ";
    place_ = Place::same_line;
  }
  void end() override {
    const char closer = closers_.back();
    closers_.pop_back();
    if (std::exchange(place_, Place::after_sibling) != Place::first) break_line();
    text_ += closer;
  }

 private:
  /// Where the next value goes.
  enum class Place { same_line, first, after_sibling };

  void put(std::string_view token) {
    if (place_ == Place::after_sibling) text_ += ',';
    if (std::exchange(place_, Place::after_sibling) != Place::same_line) break_line();
    text_ += token;
  }

  void open(std::string_view opener, char closer) {
    put(opener);
    closers_ += closer;
    place_ = Place::first;
  }

  void break_line() { (text_ += '\n').append(2 * closers_.size(), ' '); }

  std::string text_;
  std::string closers_;  ///< Of the lists and maps that are open.
  Place place_ = Place::same_line;
};

}  // namespace

std::string detail::write_json(const std::function<void(Writer&)>& write) {
  JsonWriter out;
  write(out);
  return out.take();
}

}  // namespace troupe
