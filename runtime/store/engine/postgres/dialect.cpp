#include "runtime/store/engine/postgres/dialect.hpp"

#include <algorithm>

namespace troupe::postgres {

std::string in_dialect(std::string_view sql) {
  constexpr std::string_view hint = " INDEXED BY ";
  constexpr std::string_view ban = " NOT INDEXED";
  std::string text;
  for (int parameters = 0; !sql.empty();) {
    if (sql.starts_with(hint)) {
      sql.remove_prefix(std::min(sql.find(' ', hint.size()), sql.size()));
    } else if (sql.starts_with(ban)) {
      sql.remove_prefix(ban.size());
    } else {
      const char letter = sql.front();
      sql.remove_prefix(1);
      text += letter == '?' ? '$' : letter;
      if (letter == '?' && sql.find_first_of("123456789") != 0)
        text += std::to_string(++parameters);
    }
  }
  return text;
}

}  // namespace troupe::postgres
