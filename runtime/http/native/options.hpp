#pragma once

// A submission's or an update's fields are the command line's options, with _ for -.

#include "config/job/option.hpp"
#include "runtime/http/native/input.hpp"

namespace troupe::http {

/// Without those that only make sense in a terminal.
Parameters fields_for(config::OptionTable options);

/// Like {"--retry-delay=5s", "--hold"}.
std::vector<std::string> options_in(const Input& input, config::OptionTable options);

/// If `message` starts with an option, it is given its field's name.
std::string in_field_terms(std::string message);

}  // namespace troupe::http
