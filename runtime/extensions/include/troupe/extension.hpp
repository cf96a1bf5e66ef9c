#pragma once

// Adds an actor to Troupe's daemons: derive from Extension, override the handlers that you need,
// and name the class in TROUPE_EXTENSION. An extension links no library of Troupe's.

#include <concepts>
#include <stdexcept>
#include <string_view>

#include "troupe/extension_records.hpp"

namespace troupe::ext {

/// A daemon loads only the libraries that were built for its own.
inline constexpr uint32_t api_version = 1;

/// A deliberate no, whose reason reaches the user. It is no failure of the extension.
/// The host throws it when the cluster says no.
struct Refusal : std::runtime_error {
  using runtime_error::runtime_error;
};

/// Something outside is away just now; the host throws it when the controller is. If it leaves a
/// handler, that call's changes to the state are undone, and an event or a timer comes again later.
struct Unavailable : std::runtime_error {
  using runtime_error::runtime_error;
};

/// [extensions.NAME.settings], with dots between nested keys. Each reader throws, naming the key,
/// if the value is of another kind, or is missing and has no default.
class Settings {
 public:
  template <class T>
  using Default = const std::optional<T>&;

  virtual bool has(std::string_view key) const = 0;
  virtual Words keys() const = 0;
  virtual std::string text(std::string_view key, Default<std::string> unset = {}) const = 0;
  virtual bool flag(std::string_view key, Default<bool> unset = {}) const = 0;
  virtual int64_t integer(std::string_view key, Default<int64_t> unset = {}) const = 0;
  virtual double number(std::string_view key, Default<double> unset = {}) const = 0;
  /// Like "512M", in bytes.
  virtual int64_t size(std::string_view key, Default<int64_t> unset = {}) const = 0;
  /// Like "90s".
  virtual Duration duration(std::string_view key, Default<Duration> unset = {}) const = 0;
  /// Empty if it is missing. A single value is a list of one.
  virtual Words list(std::string_view key) const = 0;

 protected:
  ~Settings() = default;
};

/// What outlasts restarts: up to 1M of keys and values. A handler's changes are saved together,
/// and together with the extension's place in the events; if it fails, none of them is.
class State {
 public:
  virtual std::optional<std::string> get(std::string_view key) const = 0;
  virtual Texts all() const = 0;
  virtual void set(std::string_view key, std::string_view value) = 0;
  virtual void erase(std::string_view key) = 0;

 protected:
  ~State() = default;
};

/// The daemon. But for `log` and `warn`, use it only from the constructor and the handlers.
class Host {
 public:
  virtual const std::string& name() const = 0;
  virtual const std::string& node() const = 0;  ///< Empty on the controller.
  virtual const std::string& home() const = 0;  ///< The daemon's state folder.
  virtual const Settings& settings() const = 0;
  virtual State& state() = 0;

  virtual void log(std::string_view text) = 0;
  virtual void warn(std::string_view text) = 0;
  /// Adds to the status in `troupe actors` and the console; an empty value removes the key.
  /// With the key "trouble", the extension shows as faulty.
  virtual void show(std::string_view key, std::string_view value) = 0;

  /// Has `on_timer(name)` called once, in place of any timer of that name. A restart forgets it.
  virtual void set_timer(std::string_view name, Duration delay) = 0;
  virtual void cancel_timer(std::string_view name) = 0;

  // These act as an administrator, and return once the change is on disk.
  virtual Job job(std::string_view id) = 0;
  /// Gives its id. It passes the submit hook, but no extension's `on_submit`.
  virtual std::string submit(const NewJob& job) = 0;
  /// Changes what differs, as `troupe update`, then `hold` or `release`, would. But the job's owner
  /// can release this hold.
  virtual void update(std::string_view id, const Terms& terms) = 0;
  virtual void requeue(std::string_view id, bool hold = false) = 0;
  virtual void cancel(std::string_view id) = 0;
  virtual void drain(std::string_view node, std::string_view reason) = 0;
  virtual void resume(std::string_view node) = 0;
  /// A token with which just these nodes can join.
  virtual std::string node_token(const Words& nodes, Duration lifetime) = 0;

 protected:
  ~Host() = default;
};

/// Its handlers run one at a time, on a thread of its own, each within the configured deadline.
/// One that is late, or throws anything but the two above, has the extension made anew.
class Extension {
 public:
  explicit Extension(Host& its_host) : host{its_host} {}
  virtual ~Extension() = default;
  Extension(const Extension&) = delete;
  Extension& operator=(const Extension&) = delete;

  /// Each event since the extension first ran, in order. After a crash the last few may come again.
  virtual void on_job_event(const JobEvent&) {}
  virtual void on_node_event(const NodeEvent&) {}
  /// On the controller. Change the terms, add a warning, or throw a Refusal.
  virtual void on_submit(Submission&) {}
  /// On the controller, for the pools that name it as their provider. A Refusal fails the action.
  virtual void on_power(const PowerRequest&) {}
  /// On a node, for the jobs that name it as their executor or driver. Gives the words to put
  /// before the command. They run as the job's user. A Refusal ends the job.
  virtual Words on_launch(const Launch&) { return {}; }
  virtual Reply on_call(const Call&) { return {}; }
  virtual void on_timer(const std::string& /*name*/) {}

 protected:
  Host& host;
};

namespace detail {

/// The bits of `Stamp::roles`.
enum class Role : uint32_t { events, filter, power, executor, calls };

/// An ELF note, so that a daemon can read it without running any of the library's code.
/// Its layout is the same in every version.
struct Stamp {
  uint32_t owner_bytes = 8;
  uint32_t content_bytes = 12;
  uint32_t type = 1;
  char owner[8] = "Troupe.";
  uint32_t version = api_version;
#if defined(__GLIBCXX__) && _GLIBCXX_USE_CXX11_ABI && !defined(_GLIBCXX_DEBUG)
  uint32_t has_usual_containers = 1;
#else
  uint32_t has_usual_containers = 0;
#endif
  uint32_t roles = 0;

  bool has(Role role) const { return (roles >> static_cast<uint32_t>(role) & 1U) != 0; }
};

/// What a class does follows from the handlers that it overrides.
template <std::derived_from<Extension> T>
constexpr Stamp stamp_for() {
  // clang-format off
#define TROUPE_OVERRIDES(handler) \
  !requires { { &T::handler } -> std::same_as<decltype(&Extension::handler)>; }
  const bool by_role[]{TROUPE_OVERRIDES(on_job_event) || TROUPE_OVERRIDES(on_node_event),
                       TROUPE_OVERRIDES(on_submit), TROUPE_OVERRIDES(on_power),
                       TROUPE_OVERRIDES(on_launch), TROUPE_OVERRIDES(on_call)};
#undef TROUPE_OVERRIDES
  // clang-format on
  Stamp stamp;
  for (uint32_t bit = 0; const bool has : by_role) stamp.roles |= (has ? 1U : 0U) << bit++;
  return stamp;
}

}  // namespace detail
}  // namespace troupe::ext

/// Once in a library, outside any namespace.
#define TROUPE_EXTENSION(Class)                                                              \
  [[gnu::used, gnu::section(".note.troupe"),                                                 \
    gnu::aligned(4)]] static constexpr auto troupe_extension_stamp =                         \
      ::troupe::ext::detail::stamp_for<Class>();                                             \
  extern "C" [[gnu::visibility("default")]] ::troupe::ext::Extension* troupe_make_extension( \
      ::troupe::ext::Host& host) {                                                           \
    return new Class(host);                                                                  \
  }
