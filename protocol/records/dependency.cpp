#include "protocol/records/dependency.hpp"

#include "protocol/records/text.hpp"

namespace troupe {

std::string to_text(const Dependency& term) {
  std::string text{name_of(term.kind)};
  if (term.kind != DependencyKind::singleton) text += ':' + to_text(term.job);
  return term.delay > Duration::zero() ? text + '+' + to_text(term.delay) : text;
}

std::string to_text(const Dependencies& dependencies) {
  std::vector<std::string> terms;
  terms.reserve(dependencies.terms.size());
  for (const auto& term : dependencies.terms) terms.push_back(to_text(term));
  return join(terms, dependencies.any ? "?" : ",");
}

}  // namespace troupe
