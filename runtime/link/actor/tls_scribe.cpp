#include "runtime/link/actor/tls_scribe.hpp"

#include <sys/socket.h>

#include <caf/actor_system.hpp>
#include <caf/io/middleman.hpp>
#include <caf/io/network/default_multiplexer.hpp>
#include <caf/io/network/stream_impl.hpp>
#include <utility>

#include "protocol/records/text.hpp"
#include "runtime/link/transport/channel.hpp"

namespace troupe::link {
namespace {

namespace network = caf::io::network;

/// With room for CAF's wrapping.
constexpr size_t most_frame_bytes = most_message_bytes + 4096;
/// A channel's credit keeps far below this, unless the peer confirms what it has not read.
constexpr size_t most_backlog_bytes = 2 * (Channel::window_bytes + most_frame_bytes);
constexpr size_t write_burst_bytes = size_t{256} << 10;
constexpr size_t most_idle_buffer_bytes = size_t{64} << 10;

/// What CAF's stream calls its protocol policy.
struct TlsPolicy {
  network::rw_state read_some(size_t& count, int, void* into, size_t size) {
    count = 0;
    return attempt([&] {
      count = stream.read({static_cast<char*>(into), size});
      *bytes_heard += count;
    });
  }

  network::rw_state write_some(size_t& count, int, const void* from, size_t size) {
    count = 0;
    return attempt([&] {
      const std::string_view bytes{static_cast<const char*>(from), size};
      for (size_t written = 1; written > 0 && count < std::min(size, write_burst_bytes);) {
        written = stream.write(bytes.substr(count));
        count += written;
      }
    });
  }

  bool must_read_more(int, size_t) const { return stream.has_buffered_input(); }

  template <class Action>
  network::rw_state attempt(Action action) {
    try {
      if (failure.empty()) action();
    } catch (const std::runtime_error& error) {
      failure = error.what();
    }
    return failure.empty() ? network::rw_state::success : network::rw_state::failure;
  }

  TlsStream stream;
  std::shared_ptr<std::atomic<uint64_t>> bytes_heard;
  std::string failure;
};

/// One long message must not cost its size for the life of the link.
void trim(std::vector<char>& buffer) {
  if (buffer.capacity() > most_idle_buffer_bytes) buffer = std::vector<char>{};
}

class TlsScribe final : public caf::io::scribe {
 public:
  TlsScribe(network::default_multiplexer& multiplexer, TlsPolicy policy,
            std::function<void(std::string)> on_close)
      : scribe{network::conn_hdl_from_socket(policy.stream.socket())},
        policy_{std::move(policy)},
        stream_{multiplexer, policy_.stream.release_socket(), policy_},
        on_close_{std::move(on_close)} {}

  void configure_read(caf::io::receive_policy::config config) override {
    if (config.second > most_frame_bytes) {
      return drop("the other side announced a message of " + size_text(config.second) +
                  ", and the limit is " + size_text(most_message_bytes));
    }
    stream_.configure_read(config);
    if (!std::exchange(has_started_, true)) stream_.start(this);
  }

  bool consume(caf::execution_unit* unit, const void* bytes, size_t size) override {
    const bool goes_on = scribe::consume(unit, bytes, size);
    trim(rd_buf());
    return goes_on;
  }

  void flush() override {
    if (wr_buf().size() > most_backlog_bytes) {
      drop("the other side has left " + size_text(wr_buf().size()) + " unread");
    }
    stream_.flush(this);
    if (wr_buf().empty()) trim(wr_buf());
  }

  void graceful_shutdown() override {
    const caf::io::scribe_ptr alive{this};
    drop("the other side does not speak CAF's protocol");
    detach(&stream_.backend(), false);
    // If the socket goes before the multiplexer has watched it once, nobody else says so, and the
    // stream would hold this scribe for ever.
    if ((stream_.eventbf() & network::input_mask) == 0) {
      stream_.removed_from_loop(network::operation::read);
    }
  }

  void ack_writes(bool enable) override { stream_.ack_writes(enable); }
  std::vector<char>& wr_buf() override { return stream_.wr_buf(); }
  std::vector<char>& rd_buf() override { return stream_.rd_buf(); }
  std::string addr() const override { return {}; }
  uint16_t port() const override { return 0; }
  void add_to_loop() override { stream_.activate(this); }
  void remove_from_loop() override { stream_.passivate(); }

 private:
  void detach_from(caf::io::abstract_broker* broker) override {
    drop("the connection broke");
    std::exchange(on_close_, nullptr)(policy_.failure);
    scribe::detach_from(broker);
  }

  /// Wakes the multiplexer, whose next read or write then fails. The first cause counts.
  void drop(std::string cause) {
    if (policy_.failure.empty()) policy_.failure = std::move(cause);
    ::shutdown(stream_.fd(), SHUT_RDWR);
  }

  TlsPolicy policy_;
  network::stream_impl<TlsPolicy&> stream_;
  std::function<void(std::string)> on_close_;
  bool has_started_ = false;
};

}  // namespace

caf::io::scribe_ptr make_tls_scribe(caf::actor_system& system, TlsStream stream,
                                    std::shared_ptr<std::atomic<uint64_t>> bytes_heard,
                                    std::function<void(std::string cause)> on_close) {
  auto& multiplexer = static_cast<network::default_multiplexer&>(system.middleman().backend());
  return caf::make_counted<TlsScribe>(
      multiplexer, TlsPolicy{std::move(stream), std::move(bytes_heard)}, std::move(on_close));
}

}  // namespace troupe::link
