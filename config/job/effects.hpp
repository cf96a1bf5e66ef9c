#pragma once

// The effects of options that mean the same in every dialect.

#include "config/job/request.hpp"

namespace troupe::config::effect {

void name(const Context& context, std::string_view value);
void comment(const Context& context, std::string_view value);
void partition(const Context& context, std::string_view value);
void account(const Context& context, std::string_view value);
void qos(const Context& context, std::string_view value);
void reservation(const Context& context, std::string_view value);
void priority(const Context& context, std::string_view value);
void hold(const Context& context, std::string_view value);
void begin(const Context& context, std::string_view value);
void dependency(const Context& context, std::string_view value);
void array(const Context& context, std::string_view value);
void no_requeue(const Context& context, std::string_view value);
void dry_run(const Context& context, std::string_view value);

void tasks(const Context& context, std::string_view value);
void exclude(const Context& context, std::string_view value);
void constraint(const Context& context, std::string_view value);

void folder(const Context& context, std::string_view value);
void input(const Context& context, std::string_view value);
void output(const Context& context, std::string_view value);
void error(const Context& context, std::string_view value);

/// Zero is no limit.
void time_limit(const Context& context, Duration limit);
/// Sorted, and each once.
std::vector<std::string> host_names(std::string_view list);

}  // namespace troupe::config::effect
