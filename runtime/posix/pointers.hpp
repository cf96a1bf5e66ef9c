#pragma once

#include <vector>

namespace troupe {

/// The arguments or environment for `execve`. Each of `texts` must be followed by a NUL.
template <class Texts>
std::vector<char*> as_pointers(const Texts& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (const auto& text : texts) pointers.push_back(const_cast<char*>(text.data()));
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace troupe
