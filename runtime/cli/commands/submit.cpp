#include "runtime/cli/commands.hpp"
#include "runtime/cli/output.hpp"
#include "runtime/cli/submission.hpp"

namespace troupe::cli {
namespace {

struct Receipt {
  std::string id;
  TROUPE_RECORD(Receipt, id)
};

}  // namespace

int commands::submit(const Invocation& call) {
  auto submission = read_job(call, config::DefaultOutput::file);
  if (submission.dry_run) {
    print_reading(submission);
    return 0;
  }
  const bool json = submission.json;
  client::Client client;
  const Receipt receipt{to_text(send_job(client, std::move(submission)))};
  try {
    print((json ? to_json(receipt) : receipt.id) + '\n');
  } catch (const std::exception& error) {
    throw std::runtime_error{error.what() + ("; the job was accepted, with the id " + receipt.id)};
  }
  return 0;
}

}  // namespace troupe::cli
