#pragma once

#include <list>

#include "protocol/records/task_wire.hpp"
#include "runtime/shepherd/spool/runner_socket.hpp"
#include "runtime/shepherd/system/events.hpp"

namespace troupe::shepherd {

/// The runner's end of the stream to its client, which the launcher carries in deliveries.
class ClientLine {
 public:
  explicit ClientLine(Fd listener) : listener_{std::move(listener)} {}

  void send(const task_wire::FromTasks& message) { stream_.send(message); }
  /// Throws DecodeError.
  std::optional<task_wire::ToTasks> receive() { return stream_.receive<task_wire::ToTasks>(); }
  /// False while so much is unconfirmed that the tasks should wait.
  bool has_room() const { return stream_.unconfirmed_bytes() < 2 * ResumableStream::parcel_bytes; }
  bool is_all_confirmed() const { return stream_.unconfirmed_bytes() == 0; }
  /// When a delivery was last here.
  std::optional<Deadline> last_heard() const { return last_heard_; }

  void watch(Events& events) const;
  void take_deliveries(const Events& events);
  /// Answers the deliveries that have news or cannot wait; with `is_leaving`, all.
  void answer(bool is_leaving);

 private:
  enum class Stage { receiving, waiting, answering };

  struct Caller {
    RunnerCall call;
    Stage stage = Stage::receiving;
    Deadline answer_by = never;
    std::string answer;
  };

  /// False if the caller is of no more use.
  bool listen_to(Caller& caller);

  Fd listener_;
  ResumableStream stream_;
  std::list<Caller> callers_;
  std::optional<Deadline> last_heard_;
};

}  // namespace troupe::shepherd
