#include "runtime/daemon/process/logging.hpp"

#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <mutex>

#include "runtime/daemon/process/log_file.hpp"

namespace troupe {
namespace {

constexpr size_t log_bytes = size_t{10} << 20;

class FileSink final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  explicit FileSink(std::string path) : file_{std::move(path), log_bytes} {}

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    spdlog::memory_buf_t line;
    formatter_->format(message, line);
    file_.append({line.data(), line.size()});
  }

  void flush_() override {}  // The file holds nothing back.

  LogFile file_;
};

spdlog::sink_ptr sink_for(const Flags& flags, const Home& home) {
  if (flags.background) return std::make_shared<FileSink>(home.log_file());
  return std::make_shared<spdlog::sinks::stderr_sink_mt>();
}

}  // namespace

void start_logging(const Flags& flags, const Home& home) {
  auto logger = std::make_shared<spdlog::logger>("trouped", sink_for(flags, home));
  logger->set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %-7l %v", spdlog::pattern_time_type::utc);
  logger->set_level(spdlog::level::from_str(flags.log_level));
  spdlog::set_default_logger(std::move(logger));
}

}  // namespace troupe
