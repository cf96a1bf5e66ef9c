#include "runtime/link/trust/names.hpp"

#include "config/setting.hpp"

namespace troupe::link {

std::optional<std::string> name_fault(std::string_view text, std::string_view punctuation) {
  return config::name_fault(text, punctuation);
}

}  // namespace troupe::link
