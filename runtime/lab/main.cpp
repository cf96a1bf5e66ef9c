#include "runtime/cli/dispatch.hpp"
#include "runtime/lab/commands.hpp"

int main(int argc, char** argv) {
  using namespace troupe;
  return cli::dispatch({argv + 1, argv + argc}, [](const cli::Invocation& call) {
    if (call.name == "simulate") return lab::simulate(call);
    if (call.name == "replay") return lab::replay(call);
    throw cli::UsageError{"`" + call.name + "` is a command of troupe, not of troupe-lab"};
  });
}
