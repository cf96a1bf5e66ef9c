#pragma once

// A job as the submit hook reads and changes it: one JSON object. docs/hooks.md lists its fields.

#include "protocol/records/api.hpp"

namespace troupe {

/// Bytes that are not UTF-8 become U+FFFD.
std::string job_document(const User& owner, const api::Submit& request);

/// The job with the fields of `answer` that differ from its document, so a hook may print a few
/// fields or all. Throws config::InputError, naming the field.
JobSpec with_changes(const User& owner, const api::Submit& request, std::string_view answer);

}  // namespace troupe
