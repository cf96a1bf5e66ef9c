#include "protocol/records/text.hpp"
#include "runtime/cli/commands.hpp"
#include "runtime/cli/nomad_file.hpp"
#include "runtime/cli/output.hpp"
#include "runtime/cli/submission.hpp"

namespace troupe::cli {
namespace {

struct Receipt {
  std::string id;
  TROUPE_RECORD(Receipt, id)
};

/// For a Nomad job of several groups.
struct GroupsReceipt {
  std::string id;
  std::vector<std::string> ids;
  TROUPE_RECORD(GroupsReceipt, id, ids)
};

void print_receipt(const std::vector<std::string>& ids, bool json) {
  try {
    if (!json) return print(join(ids, "\n") + '\n');
    ids.size() == 1 ? print_json(Receipt{ids.front()})
                    : print_json(GroupsReceipt{ids.front(), ids});
  } catch (const std::exception& error) {
    throw std::runtime_error{error.what() +
                             ("; the job was accepted, with the id " + join(ids, ", "))};
  }
}

}  // namespace

int commands::submit(const Invocation& call) {
  auto here = surroundings();
  auto file = read_nomad_file(call, here, config::DefaultOutput::file);
  auto submission =
      file ? file->groups.front().submission : read_job(call, here, config::DefaultOutput::file);
  const bool json = submission.json;
  if (submission.dry_run) {
    print_reading(submission);
  } else if (file) {
    print_receipt(send_nomad_job(std::move(*file)), json);
  } else {
    client::Client client;
    print_receipt({to_text(send_job(client, std::move(submission)))}, json);
  }
  return 0;
}

}  // namespace troupe::cli
