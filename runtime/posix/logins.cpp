#include "runtime/posix/logins.hpp"

#include <pwd.h>
#include <unistd.h>

#include <array>

#include "protocol/records/text.hpp"

namespace troupe {
namespace {

template <class Key>
std::optional<Login> look_up_login(int (*get)(Key, passwd*, char*, size_t, passwd**), Key key) {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 16384> strings;
  get(key, &entry, strings.data(), strings.size(), &found);
  if (found == nullptr) return std::nullopt;
  return Login{{entry.pw_uid, entry.pw_gid, entry.pw_name},
               *entry.pw_dir == '/' ? entry.pw_dir : "/"};
}

}  // namespace

std::optional<Login> login_numbered(uint32_t uid) { return look_up_login(::getpwuid_r, uid); }

std::optional<Login> login_named(const std::string& name) {
  if (name.find('\0') != std::string::npos) return std::nullopt;
  return look_up_login(::getpwnam_r, name.c_str());
}

std::optional<Login> find_login(const std::string& text) {
  const auto uid = parse_number<uint32_t>(text);
  return uid ? login_numbered(*uid) : login_named(text);
}

std::string name_of_uid(uint32_t uid) {
  const auto login = login_numbered(uid);
  return login ? login->user.name : std::to_string(uid);
}

User own_user() { return {::geteuid(), ::getegid(), name_of_uid(::geteuid())}; }

}  // namespace troupe
