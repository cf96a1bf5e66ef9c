#pragma once

#include "runtime/http/exchange/exchange.hpp"
#include "runtime/http/server/server_limits.hpp"
#include "runtime/http/server/stream.hpp"

namespace troupe::http {

/// HTTP/1.1 on a stream, one request after another. Besides Gone, reading throws Failure.
class Wire {
 public:
  /// Both must outlive it.
  Wire(Stream& stream, const ServerLimits& limits);
  ~Wire();

  /// False if none begins within `patience`.
  bool await_request(Duration patience);
  /// Fills in the method, the target and the headers.
  void read_head(Request& request);
  /// `admit` is told of the body's size as it grows, and may throw.
  std::string read_body(const std::function<void(size_t)>& admit);

  void respond(const Response& response);
  /// False if no body is wanted, as for HEAD.
  bool begin_stream(const Response& response);
  void write(std::string_view bytes);
  void end_stream();

  /// Whether another request may follow this one.
  bool stays_open() const { return stays_open_; }

 private:
  struct Parser;

  /// Gives the parser up to `most` of the bytes that have come, and tells how many it took.
  size_t parse(size_t most);
  void check_framing(const Request& request);
  std::string head_of(const Response& response, std::optional<size_t> length);
  void send(std::string_view bytes);

  Stream& stream_;
  const ServerLimits& limits_;
  std::string pending_;
  std::unique_ptr<Parser> parser_;
  bool wants_body_ = true;
  bool awaits_leave_ = false;  ///< To send its body.
  bool knows_chunks_ = true;
  bool stays_open_ = false;
};

}  // namespace troupe::http
