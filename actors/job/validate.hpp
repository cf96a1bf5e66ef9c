#pragma once

// A client is any program that can reach the socket, so nothing that it sends is taken on trust.

#include "protocol/records/api.hpp"

namespace troupe {

std::optional<Refusal> fault_in(const api::Submit& submission);
std::optional<Refusal> fault_in(const JobSpec& spec);
std::optional<Refusal> fault_in(const command::Any& command);

}  // namespace troupe
