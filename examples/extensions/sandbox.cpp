// An executor that confines a job with bubblewrap. The job can write only to its own folder, and
// reaches neither the network nor its node's daemon. Use it with `troupe submit --executor
// sandbox`.
//
//   [extensions.sandbox]
//   library = "/usr/local/lib/troupe/sandbox.so"
//   runs_on = "nodes"
//   settings = { network = false, writable = ["/scratch"] }

#include <unistd.h>

#include <filesystem>
#include <troupe/extension.hpp>

using namespace troupe::ext;

class Sandbox : public Extension {
 public:
  using Extension::Extension;

  Words on_launch(const Launch& launch) override {
    // Not a Refusal: it is this node's fault, and the job may do better on another.
    if (::access(bwrap_.c_str(), X_OK) != 0) throw Unavailable{"cannot run " + bwrap_};
    if (std::error_code unseen; std::filesystem::equivalent(launch.folder, "/", unseen))
      throw Refusal{"a job in / could write anywhere; use --chdir"};

    Words words{bwrap_, "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--cap-drop", "ALL"};
    const auto add = [&](const Words& more) {
      words.insert(words.end(), more.begin(), more.end());
    };
    if (!has_network_) add({"--unshare-net"});
    add({"--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev"});
    add({"--tmpfs", "/tmp", "--tmpfs", "/run"});
    for (const auto& folder : writable_) add({"--bind", folder, folder});
    // Later mounts cover earlier ones. A Nomad task's folder lies within the daemon's home.
    const Words own_folder{"--bind", launch.folder, launch.folder};
    if (launch.task.empty()) add(own_folder);
    add({"--tmpfs", host.home()});
    if (!launch.task.empty()) add(own_folder);
    add({"--"});
    return words;
  }

 private:
  std::string bwrap_ = host.settings().text("bwrap", "/usr/bin/bwrap");
  bool has_network_ = host.settings().flag("network", false);
  Words writable_ = host.settings().list("writable");
};

TROUPE_EXTENSION(Sandbox)
