#pragma once

// Single values as people write them. Each parser throws InputError, saying what it expects.

#include <string_view>

#include "config/diagnostic.hpp"
#include "protocol/records/time.hpp"

namespace troupe::config {

/// A whole number from `least` to `most`.
int64_t parse_integer(std::string_view text, int64_t least, int64_t most);
/// Like "2" or "0.5", in thousandths.
int64_t parse_cpus(std::string_view text);
/// Like "512M" or "1.5G", in powers of 1024. Only zero needs no unit.
int64_t parse_size(std::string_view text);
/// Like "200ms", "90s" or "1h30m".
Duration parse_duration(std::string_view text);
/// Like "1:30:00" or "2-12:00:00". With fewer fields, Slurm's rules: M, M:S, D-H and D-H:M.
Duration parse_clock_duration(std::string_view text);
/// Like "USR1", "sigusr1" or "10".
int parse_signal(std::string_view text);

}  // namespace troupe::config
