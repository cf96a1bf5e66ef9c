#pragma once

#include <sys/stat.h>

#include "protocol/records/launch.hpp"
#include "protocol/records/refusal.hpp"

namespace troupe::shepherd {

// `shown` is the file as the one who asks knows it.
Refusal read_refusal(RefusalKind kind, const std::string& shown, const std::string& cause);
Refusal read_refusal_for_errno(const std::string& shown);

/// The part that `query` asks for. Unless `info` is that of a plain file, nothing is opened: that
/// would disturb the other end of a FIFO.
Result<OutputChunk> read_plain_file(const std::string& path, const struct stat& info,
                                    const std::string& shown, const OutputQuery& query);

}  // namespace troupe::shepherd
