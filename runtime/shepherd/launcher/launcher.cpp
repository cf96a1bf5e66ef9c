#include "runtime/shepherd/launcher/launcher.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <stdexcept>

#include "runtime/shepherd/channel.hpp"
#include "runtime/shepherd/launcher/output_reader.hpp"
#include "runtime/shepherd/launcher/steps.hpp"
#include "runtime/shepherd/spool/former_spools.hpp"
#include "runtime/shepherd/spool/group_folders.hpp"

namespace troupe::shepherd {
namespace {

using namespace std::chrono_literals;

constexpr auto first_tidy_delay = 1s;
constexpr auto tidy_interval = 1h;
/// Tidying comes sooner once steps have left this much, or the disk is short of room.
constexpr uint64_t untidy_output_bytes = uint64_t{64} << 20;
constexpr size_t untidy_folders = most_finished_folders / 10;
constexpr auto room_check_interval = 10s;
constexpr auto pulse_interval = 100ms;
/// Spare cgroups go once the launcher has had nothing to do for this long.
constexpr auto spare_lifetime = 2s;
constexpr size_t outbox_bytes = size_t{8} << 10;

class Launcher {
 public:
  Launcher(Site& site, int channel) : site_{site}, channel_{channel} {}

  void run() {
    for (flush(); is_connected_; flush()) handle_events();
  }

 private:
  void handle_events() {
    enum Fixed { commands, children, doorbell, count };
    watched_ = {{channel_, POLLIN}, {signals_.fd(), POLLIN}, {site_.doorbell.fd(), POLLIN}};
    steps_.add_watches(watched_);
    errands_.add_watches(watched_);
    const auto first_delivery = watched_.size();
    deliveries_.add_watches(watched_);
    const auto idle_at = site_.cgroups.has_spares() ? Clock::now() + spare_lifetime : never;
    poll_until(watched_,
               std::min({steps_.next_deadline(), errands_.next_deadline(),
                         deliveries_.next_deadline(), idle_at, tidy_at_, room_check_at_}));

    deliveries_.advance(std::span{watched_}.subspan(first_delivery));
    const auto now = Clock::now();
    if (now >= idle_at) site_.cgroups.remove_spares();
    if (now >= room_check_at_) check_room();
    if (now >= tidy_at_) tidy();
    steps_.check_keepers(std::span{watched_}.subspan(count));
    if (watched_[children].revents != 0 && signals_.next()) steps_.reap_children();
    if (watched_[doorbell].revents != 0) steps_.answer_doorbell();
    errands_.advance();
    if (watched_[commands].revents != 0) take_commands();
  }

  void take_commands() {
    if (!inbox_.fill_from(channel_)) is_connected_ = false;
    const auto began = Clock::now();
    while (auto command = inbox_.next_command()) {
      std::visit([&](auto& held) { on(held); }, *command);
      if (Clock::now() >= std::max(began, spoke_at_) + pulse_interval) speak_up();
    }
    if (Clock::now() >= spoke_at_ + pulse_interval) speak_up();
  }

  /// So that the daemon can tell a busy launcher from a hung one.
  void speak_up() {
    if (outbox_.empty()) outbox_ = pulse_frame();
    flush();
  }

  void on(launcher::Launch& launch) {
    if (launch.spec) steps_.launch(std::move(launch.spec));
  }
  void on(const launcher::Inspect& inspect) { notify(steps_.report(inspect.step)); }
  void on(const launcher::Tell& tell) { steps_.tell(tell.step, tell.control); }
  void on(const launcher::Forget& forget) { steps_.forget(forget.step); }
  void on(const launcher::Contact& contact) { site_.contact.record(Deadline{contact.at}); }
  void on(const launcher::TakeSurvey&) {
    notify(Survey{site_.spool.incarnation(), steps_.reports(), site_.cgroups.warnings()});
    notify(steps_.stuck());
  }
  void on(const launcher::Deliver& deliver) { deliveries_.start(deliver); }
  void on(const launcher::Read& read) {
    read_output(read.query, site_.spool, errands_, groups_,
                [this, tag = read.tag](Result<OutputChunk> result) {
                  notify(launcher::Output{tag, std::move(result)});
                });
  }

  void check_room() {
    room_check_at_ = Clock::now() + room_check_interval;
    if (DiskRoom::at(site_.spool.output_folder()).is_short()) tidy();
  }

  void count_leavings(const StepReport& report) {
    constexpr uint64_t disk_block_bytes = 4096;
    for (const auto bytes : {report.usage.output_bytes, report.usage.error_bytes}) {
      if (bytes > 0) output_since_tidy_ += std::max(bytes, disk_block_bytes);
    }
    if (report.outcome && !report.tasks.empty()) ++folders_since_tidy_;
    if (output_since_tidy_ < untidy_output_bytes && folders_since_tidy_ < untidy_folders) return;
    tidy_at_ = std::min(tidy_at_, Clock::now() + first_tidy_delay);
  }

  /// All clean-up whose cost grows with history.
  void tidy() {
    output_since_tidy_ = 0;
    folders_since_tidy_ = 0;
    tidy_at_ = Clock::now() + tidy_interval;
    const auto work = [&] {
      ::setpriority(PRIO_PROCESS, 0, 10);
      site_.cgroups.remove_abandoned();
      site_.spool.purge_output();
      site_.spool.remove_spare_scripts();
      purge_group_folders(site_.spool);
      remove_former_spools(site_.spool.path());
      return std::string{};
    };
    try {
      errands_.start(work, tidy_interval, [](const auto&) {});
    } catch (const std::runtime_error&) {
      // It can wait for the next time.
    }
  }

  void notify(const launcher::Notice& notice) {
    outbox_ += to_frame(notice);
    if (const auto* report = std::get_if<StepReport>(&notice)) {
      count_leavings(*report);
      deliveries_.on_report(*report);
    }
    if (outbox_.size() < outbox_bytes) return;
    flush();
    outbox_.shrink_to_fit();
  }

  /// Blocks, which bounds the launcher's memory. The daemon's end reads whatever else it does.
  void flush() {
    if (outbox_.empty()) return;
    if (!write_all(channel_, outbox_)) is_connected_ = false;
    spoke_at_ = Clock::now();
    outbox_.clear();
  }

  Site& site_;
  int channel_;
  bool is_connected_ = true;
  Inbox inbox_;
  std::string outbox_;
  std::vector<pollfd> watched_;
  Deadline tidy_at_ = Clock::now() + first_tidy_delay;
  Deadline room_check_at_ = Clock::now() + room_check_interval;
  Deadline spoke_at_;
  uint64_t output_since_tidy_ = 0;
  size_t folders_since_tidy_ = 0;
  SignalQueue signals_{SIGCHLD};
  Errands errands_;
  GroupCache groups_{errands_};
  Deliveries deliveries_{site_.spool, [this](const StepId& step) { return steps_.addressee(step); },
                         [this](launcher::Delivered delivered) { notify(std::move(delivered)); }};
  Steps steps_{site_, groups_, [this](const launcher::Notice& notice) { notify(notice); }};
};

}  // namespace

void run_launcher(Site& site, int channel) { Launcher{site, channel}.run(); }

}  // namespace troupe::shepherd
