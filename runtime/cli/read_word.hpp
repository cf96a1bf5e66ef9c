#pragma once

#include "config/diagnostic.hpp"
#include "runtime/cli/invocation.hpp"

namespace troupe::cli {

/// Blames the command line for a value that `parse` refuses.
template <class Parse>
auto read_word(const std::string& place, const std::string& word, Parse parse) {
  try {
    return parse(word);
  } catch (const config::InputError& error) {
    throw UsageError{place + ": " + error.what()};
  }
}

}  // namespace troupe::cli
