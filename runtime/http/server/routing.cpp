#include "runtime/http/server/routing.hpp"

#include <algorithm>
#include <set>

#include "config/diagnostic.hpp"
#include "protocol/records/text.hpp"

namespace troupe::http {
namespace {

using Parts = std::vector<std::string>;

Parts split_at(std::string_view text, char separator) {
  Parts parts{""};
  for (const char c : text) c == separator ? void(parts.emplace_back()) : parts.back().push_back(c);
  return parts;
}

std::string decoded(std::string_view text, char plus) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%') {
      plain += text[i] == '+' ? plus : text[i];
      continue;
    }
    const auto digits = text.substr(i + 1, 2);
    uint8_t byte = 0;
    if (std::from_chars(digits.begin(), digits.end(), byte, 16).ptr - digits.begin() != 2) {
      throw Failure{400, "in a URL, % needs two hex digits: " + config::in_quotes(text)};
    }
    plain += static_cast<char>(byte);
    i += 2;
  }
  return plain;
}

std::string_view path_in(std::string_view target) { return target.substr(0, target.find('?')); }

Parts segments_of(std::string_view target) {
  auto segments = split_at(path_in(target), '/');
  for (auto& segment : segments) segment = decoded(segment, '+');
  return segments;
}

Fields query_in(std::string_view target) {
  Fields query;
  const auto mark = target.find('?');
  if (mark == target.npos) return query;
  for (const std::string_view pair : split_at(target.substr(mark + 1), '&')) {
    if (pair.empty()) continue;
    const auto name = pair.substr(0, pair.find('='));
    const auto value = decoded(pair.substr(std::min(pair.size(), name.size() + 1)), ' ');
    const auto [entry, is_new] = query.try_emplace(decoded(name, ' '), value);
    if (!is_new) entry->second.append(",").append(value);
  }
  return query;
}

bool fits(std::span<const std::string> pattern, std::span<const std::string> path,
          Fields& captures) {
  if (pattern.empty() || path.empty()) return pattern.empty() && path.empty();
  const auto& part = pattern.front();
  const auto rest = pattern.subspan(1);
  if (!part.starts_with('{')) return part == path.front() && fits(rest, path.subspan(1), captures);
  const bool takes_many = part.ends_with("*}");
  for (size_t count = takes_many ? path.size() : 1; count > 0; --count) {
    if (path[0].empty() && count == 1) break;
    if (!fits(rest, path.subspan(count), captures)) continue;
    const auto taken = path.first(count);
    captures[part.substr(1, part.size() - (takes_many ? 3 : 2))] =
        join({taken.begin(), taken.end()}, "/");
    return true;
  }
  return false;
}

}  // namespace

const Service& service_for(const std::vector<Service>& services, std::string_view target) {
  const auto path = std::string{path_in(target)} + '/';
  const auto found = std::ranges::find_if(
      services, [&](const Service& service) { return path.starts_with(service.prefix + '/'); });
  return found != services.end() ? *found : services.front();
}

const Route& route_for(const Service& service, Request& request) {
  const auto path = segments_of(request.target);
  request.query = query_in(request.target);
  const auto method = request.method == "HEAD" ? "GET" : request.method;
  for (const auto& route : service.routes) {
    if (route.method == method && fits(split_at(route.pattern, '/'), path, request.captures)) {
      return route;
    }
  }
  const auto place = config::in_quotes(path_in(request.target));
  const auto methods = methods_for(service, request.target);
  if (methods.empty()) throw Failure{404, "there is no route " + place};
  throw Failure{405, place + " takes " + methods + ", not " + config::in_quotes(request.method)};
}

std::string methods_for(const Service& service, std::string_view target) {
  const auto path = segments_of(target);
  std::set<std::string> methods;
  for (Fields captures; const auto& route : service.routes) {
    if (fits(split_at(route.pattern, '/'), path, captures)) methods.insert(route.method);
  }
  return join({methods.begin(), methods.end()}, ", ");
}

}  // namespace troupe::http
