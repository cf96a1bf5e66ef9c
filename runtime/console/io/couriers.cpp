#include "runtime/console/io/couriers.hpp"

#include <poll.h>
#include <sys/eventfd.h>

#include <csignal>

namespace troupe::console {
namespace {

constexpr size_t most_couriers = 160;
constexpr std::chrono::seconds courier_patience{30};

/// Nothing comes on an idle connection but its end.
bool has_ended(const client::Connection& connection) {
  pollfd watched{.fd = connection.descriptor(), .events = POLLIN};
  return ::poll(&watched, 1, 0) != 0;
}

}  // namespace

Couriers::Couriers(Home home)
    : home_{std::move(home)}, bell_{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)} {
  if (!bell_) throw_errno("cannot make an event descriptor");
}

Couriers::~Couriers() {
  {
    const std::scoped_lock lock{mutex_};
    is_closing_ = true;
    for (const auto& courier : couriers_) {
      if (courier.connection) ::shutdown(courier.connection->descriptor(), SHUT_RDWR);
    }
  }
  has_work_.notify_all();
  for (auto& courier : couriers_) {
    if (courier.thread.joinable()) courier.thread.join();
  }
}

void Couriers::send(Errand errand) {
  const std::scoped_lock lock{mutex_};
  errands_.push_back(std::move(errand));
  if (++unanswered_ > couriers_.size() && couriers_.size() < most_couriers) hire();
  has_work_.notify_one();
}

void Couriers::hire() {
  // Signals must wake the thread that draws, so a courier is born with all of them blocked.
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  auto& courier = couriers_.emplace_back();
  courier.thread = std::thread{[this, &courier] { work(courier); }};
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

Couriers::Answers Couriers::collect() {
  const std::scoped_lock lock{mutex_};
  eventfd_t rings = 0;
  ::eventfd_read(bell_.get(), &rings);
  return std::exchange(answers_, {});
}

void Couriers::work(Courier& courier) {
  for (std::unique_lock lock{mutex_};;) {
    has_work_.wait(lock, [this] { return is_closing_ || !errands_.empty(); });
    if (is_closing_) return;
    const auto errand = std::move(errands_.front());
    errands_.pop_front();
    auto response = carry(courier, errand.request, lock);
    answers_.emplace_back(errand.ticket, std::move(response));
    --unanswered_;
    ::eventfd_write(bell_.get(), 1);
  }
}

api::Response Couriers::carry(Courier& courier, const api::Request& request,
                              std::unique_lock<std::mutex>& lock) {
  auto& connection = courier.connection;
  try {
    if (!connection || has_ended(*connection)) connection.emplace(home_);
    lock.unlock();
    auto response = connection->exchange(request, courier_patience);
    lock.lock();
    return response;
  } catch (const std::exception& error) {
    if (!lock) lock.lock();
    connection.reset();
    return Refusal{RefusalKind::unavailable, error.what()};
  }
}

}  // namespace troupe::console
