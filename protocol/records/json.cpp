#include "protocol/records/json.hpp"

#include <nlohmann/json.hpp>

namespace troupe {
namespace {

using Json = nlohmann::ordered_json;

class JsonWriter final : public Writer {
 public:
  std::string dump() const { return root_.dump(2, ' ', true, Json::error_handler_t::replace); }

  bool omits_empty_fields() const override { return false; }
  void null() override { put(nullptr); }
  void boolean(bool value) override { put(value); }
  void integer(int64_t value) override { put(value); }
  void natural(uint64_t value) override { put(value); }
  void real(double value) override { put(value); }
  void text(std::string_view value) override { put(value); }
  void instant(Instant value) override { put(to_text(value)); }
  void duration(Duration value) override { put(std::chrono::duration<double>{value}.count()); }
  void begin_list(size_t) override { open_.push_back(&put(Json::array())); }
  void begin_map(size_t size) override {
    auto& map = put(Json::object());
    map.get_ref<Json::object_t&>().reserve(size);
    open_.push_back(&map);
  }
  void key(std::string_view name) override { key_ = name; }
  void end() override { open_.pop_back(); }

 private:
  Json& put(Json value) {
    if (open_.empty()) return root_ = std::move(value);
    auto& parent = *open_.back();
    if (parent.is_array()) return parent.emplace_back(std::move(value));
    return parent[key_] = std::move(value);
  }

  Json root_;
  std::vector<Json*> open_;
  std::string key_;
};

}  // namespace

std::string detail::write_json(const std::function<void(Writer&)>& write) {
  JsonWriter out;
  write(out);
  return out.dump();
}

}  // namespace troupe
