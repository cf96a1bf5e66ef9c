#pragma once

// How the two ends of a link carry a node's session, over TLS and in the simulator alike. `Line` is
// an Actor that can `send` letters to the other end, among them `Closed{session, cause}`.

#include "actors/core/actor.hpp"
#include "protocol/interfaces/catalogue.hpp"

namespace troupe {

/// Stands for the node's session on the controller.
template <class Line, class Closed>
class ControllerRelay : public Line {
 public:
  using Line::Line;
  using Line::on;

  void on(Joined& joined) {
    const auto node = caf::actor_cast<NodeHandle>(joined.node);
    if (joined.session != session_) {
      return this->tell(node, SessionClosed{joined.session, "the node has ended that session"});
    }
    watch(node);
    send_opened(joined.session, std::move(joined.welcome));
  }

  void on(SessionClosed& closed) {
    if (closed.session == session_) close_remote_session(std::move(closed.cause));
  }

 protected:
  virtual void send_opened(uint64_t session, Welcome welcome) = 0;

  // From the other end.
  void hear(Hello& hello) {
    if (hello.session != session_) watch({});
    session_ = hello.session;
    this->tell(at::nodes(), Join{std::move(hello), this->handle()});
  }
  void hear(FromNode& message) { this->tell(node_, std::move(message)); }
  void hear(Closed& closed) {
    if (closed.session == session_) close_local_session(std::move(closed.cause));
  }

  void close_local_session(std::string cause) {
    if (session_) this->tell(node_, SessionClosed{*session_, std::move(cause)});
    session_.reset();
    watch({});
  }

 private:
  void close_remote_session(std::string cause) {
    if (session_) this->send(Closed{*session_, std::move(cause)});
    session_.reset();
    watch({});
  }

  void watch(const NodeHandle& node) {
    if (node_) this->self().demonitor(node_.address());
    node_ = node;
    if (node_) this->self().monitor(node_);
  }

  void on_down(const caf::down_msg& down) override {
    if (down.source == node_.address()) close_remote_session("the controller's node actor ended");
  }

  std::optional<uint64_t> session_;  ///< Of the latest Hello, until it is closed.
  NodeHandle node_;                  ///< Null until that session is Joined.
};

/// Stands for the controller on a node.
template <class Line, class Closed>
class NodeRelay : public Line {
 public:
  using Line::on;

  NodeRelay(Birth birth, const std::string& node)
      : Line{std::move(birth)}, address_{at::session(node)} {}

  void on(Join& join) {
    if (!is_present(join.hello.session) || join.session != session_) is_open_ = false;
    if (session_) this->self().demonitor(session_.address());
    session_ = std::move(join.session);
    this->self().monitor(session_);
    hello_ = std::move(join.hello);
    say_hello();
  }

  void on(FromNode& message) { this->send(std::move(message)); }

  void on(SessionClosed& closed) {
    if (is_present(closed.session)) close_remote_session(std::move(closed.cause));
  }

 protected:
  virtual void send_hello(Hello hello) = 0;

  /// Due on each new connection: a Hello that was never answered serves again.
  void say_hello() {
    if (hello_) send_hello(*hello_);
  }

  bool is_present(uint64_t session) const { return hello_ && hello_->session == session; }
  bool is_open() const { return is_open_; }

  // From the other end.
  void hear_opened(uint64_t present_session, Welcome welcome) {
    is_open_ = true;
    this->tell(address_, Joined{present_session, this->handle(), std::move(welcome)});
  }
  void hear(ToNode& message) { this->tell(address_, std::move(message)); }
  void hear(Closed& closed) {
    if (is_present(closed.session)) close_local_session(std::move(closed.cause));
  }

  void close_local_session(std::string cause) {
    if (hello_) this->tell(address_, SessionClosed{hello_->session, std::move(cause)});
    hello_.reset();
    is_open_ = false;
  }

 private:
  void close_remote_session(std::string cause) {
    if (hello_) this->send(Closed{hello_->session, std::move(cause)});
    hello_.reset();
    is_open_ = false;
  }

  void on_down(const caf::down_msg& down) override {
    if (down.source == session_.address()) close_remote_session("the node's session actor ended");
  }

  Address<SessionHandle> address_;
  caf::actor session_;
  std::optional<Hello> hello_;
  bool is_open_ = false;
};

}  // namespace troupe
