#include "runtime/http/server/wire.hpp"

#include <algorithm>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <sstream>

#include "config/diagnostic.hpp"
#include "protocol/records/text.hpp"

namespace troupe::http {
namespace {

namespace beast = boost::beast;

constexpr size_t write_slice_bytes = size_t{256} << 10;

std::string lowered(beast::string_view text) {
  std::string lower{text};
  for (auto& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

Failure too_slow(const std::string& part, Duration patience) {
  return {408, "the request's " + part + " did not arrive within " + to_text(patience)};
}

}  // namespace

struct Wire::Parser : beast::http::request_parser<beast::http::string_body> {};

Wire::Wire(Stream& stream, const ServerLimits& limits) : stream_{stream}, limits_{limits} {}
Wire::~Wire() = default;

bool Wire::await_request(Duration patience) {
  for (const Deadline deadline{patience};;) {
    // Some clients end a body with a line break that they have not counted.
    pending_.erase(0, pending_.find_first_not_of("\r\n"));
    if (!pending_.empty()) return true;
    if (!stream_.read(pending_, deadline)) return false;
  }
}

size_t Wire::parse(size_t most) {
  if (pending_.empty()) return 0;
  beast::error_code error;
  const auto taken = parser_->put(boost::asio::buffer(pending_, most), error);
  pending_.erase(0, taken);
  if (!error || error == beast::http::error::need_more) return taken;
  throw Failure{400, "the request is not valid HTTP/1.1: " + error.message()};
}

void Wire::read_head(Request& request) {
  parser_ = std::make_unique<Parser>();
  // The limits are kept here, since the parser's own on the head starts afresh with each piece.
  parser_->header_limit(UINT32_MAX);
  parser_->body_limit(UINT64_MAX);
  wants_body_ = true;
  const Deadline deadline{limits_.head_patience};
  for (size_t room = limits_.head_bytes;;) {
    room -= parse(room);
    if (parser_->is_header_done()) break;
    if (pending_.size() >= room) {
      throw Failure{431, "a request's line and headers may take " + size_text(limits_.head_bytes)};
    }
    if (!stream_.read(pending_, deadline)) throw too_slow("head", limits_.head_patience);
  }
  const auto& head = parser_->get();
  request.method = std::string{head.method_string()};
  request.target = std::string{head.target()};
  for (const auto& field : head) {
    auto& value = request.headers[lowered(field.name_string())];
    value.append(value.empty() ? "" : ", ").append(field.value().data(), field.value().size());
  }
  wants_body_ = request.method != "HEAD";
  knows_chunks_ = head.version() >= 11;
  check_framing(request);
}

void Wire::check_framing(const Request& request) {
  const auto coding = request.headers.find("transfer-encoding");
  if (coding != request.headers.end() && lowered(coding->second) != "chunked") {
    parser_.reset();
    throw Failure{400,
                  "Transfer-Encoding can be chunked, not " + config::in_quotes(coding->second)};
  }
  const auto expected = request.headers.find("expect");
  awaits_leave_ = expected != request.headers.end();
  if (awaits_leave_ && lowered(expected->second) != "100-continue") {
    throw Failure{417, "Expect can be 100-continue, not " + config::in_quotes(expected->second)};
  }
}

std::string Wire::read_body(const std::function<void(size_t)>& admit) {
  const auto check = [&](uint64_t size) {
    if (size <= limits_.body_bytes) return admit(size);
    throw Failure{413, "a request's body may take " + size_text(limits_.body_bytes)};
  };
  if (parser_->is_done()) return {};
  check(parser_->content_length().value_or(0));
  if (awaits_leave_ && knows_chunks_) send("HTTP/1.1 100 Continue\r\n\r\n");
  auto& body = parser_->get().body();
  for (const Deadline deadline{limits_.body_patience}; !parser_->is_done();) {
    if (parse(limits_.head_bytes) > 0) {
      if (parser_->chunked()) check(body.size());
    } else if (pending_.size() >= limits_.head_bytes) {
      throw Failure{431, "a chunk's header or trailer may take " + size_text(limits_.head_bytes)};
    } else if (!stream_.read(pending_, deadline)) {
      throw too_slow("body", limits_.body_patience);
    }
  }
  return std::move(body);
}

std::string Wire::head_of(const Response& response, std::optional<size_t> length) {
  using beast::http::field;
  // A stream whose body is not wanted is ended by hanging up.
  stays_open_ = parser_ && parser_->is_done() && parser_->keep_alive() && knows_chunks_ &&
                (length.has_value() || wants_body_);
  parser_.reset();
  beast::http::response_header<> head;
  head.result(response.status);
  head.set(field::content_type, response.content_type);
  head.set(field::cache_control, "no-store");
  head.set("X-Content-Type-Options", "nosniff");
  for (const auto& [name, value] : response.headers) head.set(name, printable(value));
  if (length) head.set(field::content_length, std::to_string(*length));
  if (!length && knows_chunks_) head.set(field::transfer_encoding, "chunked");
  if (!stays_open_) head.set(field::connection, "close");
  std::ostringstream text;
  text << head;
  return text.str();
}

void Wire::respond(const Response& response) {
  auto bytes = head_of(response, response.body.size());
  if (wants_body_) bytes += response.body;
  send(bytes);
}

bool Wire::begin_stream(const Response& response) {
  send(head_of(response, std::nullopt));
  if (wants_body_) write(response.body);
  return wants_body_;
}

void Wire::write(std::string_view bytes) {
  if (bytes.empty() || !knows_chunks_) return send(bytes);
  std::ostringstream chunk;
  chunk << std::hex << bytes.size() << "\r\n" << bytes << "\r\n";
  send(chunk.str());
}

void Wire::end_stream() {
  if (knows_chunks_) send("0\r\n\r\n");
}

void Wire::send(std::string_view bytes) {
  for (size_t at = 0; at < bytes.size(); at += write_slice_bytes) {
    stream_.write(bytes.substr(at, write_slice_bytes), Deadline{limits_.write_patience});
  }
}

}  // namespace troupe::http
