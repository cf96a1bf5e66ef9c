#include "runtime/shepherd/group/task_setup.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <stdexcept>

#include "config/nomad/attributes.hpp"
#include "config/nomad/ids.hpp"
#include "runtime/shepherd/group/task_log.hpp"
#include "runtime/shepherd/group/task_variables.hpp"
#include "runtime/shepherd/group/variable_file.hpp"
#include "runtime/shepherd/step/job_start.hpp"
#include "runtime/shepherd/system/beneath.hpp"

namespace troupe::shepherd {
namespace {

void add_allocation(TaskVariables& variables, const ForemanSeat& seat, const Task& task) {
  const auto& launch = *seat.assignment.launch;
  const auto planned = [&](std::string_view name, const std::string& otherwise) {
    const auto found = task.plan->variables.find(name);
    return found != task.plan->variables.end() ? found->second : otherwise;
  };
  const auto id = config::nomad::allocation_id(launch.step.attempt, launch.cluster.id);
  const auto index = std::to_string(launch.element ? launch.element->index : 0);
  const auto own_folder = seat.path + '/' + task.name;
  variables.set("NOMAD_ALLOC_ID", id);
  variables.set("NOMAD_SHORT_ALLOC_ID", id.substr(0, id.find('-')));
  variables.set("NOMAD_ALLOC_INDEX", index);
  variables.set("NOMAD_ALLOC_NAME", planned("NOMAD_JOB_ID", launch.spec.name) + '.' +
                                        planned("NOMAD_GROUP_NAME", task.name) + '[' + index + ']');
  variables.set("NOMAD_ALLOC_DIR", seat.path + "/alloc");
  variables.set("NOMAD_TASK_DIR", own_folder + "/local");
  variables.set("NOMAD_SECRETS_DIR", own_folder + "/secrets");
  variables.set("NOMAD_TASK_NAME", task.name);
  if (const auto* center = variables.find("node.datacenter")) variables.set("NOMAD_DC", *center);
  variables.set("PWD", own_folder);
}

/// From the attempt's folder.
std::string place_of(const ForemanSeat& seat, const Task& task, const std::string& path) {
  if (path.starts_with(seat.path + '/')) return '.' + path.substr(seat.path.size());
  return task.name + (path.starts_with('/') ? "" : "/") + path;
}

void write_file(const ForemanSeat& seat, const Task& task, const TaskFile& file,
                TaskVariables& variables) {
  const auto place = place_of(seat, task, variables.interpolated(file.path));
  std::string content;
  try {
    content = variables.rendered(file.content);
    if (file.sets_variables) {
      for (auto& [name, value] : parse_variable_file(content))
        variables.set(name, std::move(value));
    }
  } catch (const std::runtime_error& error) {
    throw std::runtime_error{place + ": " + error.what()};
  }
  const auto written = create_beneath(seat.folder, place, 0600);
  if (::ftruncate(written.get(), 0) != 0 || !write_all(written.get(), content) ||
      ::fchmod(written.get(), file.mode & ALLPERMS) != 0) {
    throw_errno("cannot write " + place);
  }
}

/// A template's file has no such right unless it asks, and Nomad's users seldom do.
void make_executable(const Fd& folder, const std::string& place, mode_t mode) {
  if ((mode & S_IXUSR) != 0) return;
  const auto file = open_beneath(folder, place, O_RDONLY | O_NONBLOCK | O_NOCTTY);
  if (file) ::fchmod(file.get(), (mode & ALLPERMS) | S_IXUSR);
}

}  // namespace

void lay_out_folders(const ForemanSeat& seat) {
  const auto make = [&](const std::string& path) {
    if (::mkdirat(seat.folder.get(), path.c_str(), path.ends_with("/secrets") ? 0700 : 0755) != 0) {
      throw_errno("cannot create " + seat.path + '/' + path);
    }
  };
  for (const char* path : {"alloc", "alloc/data", "alloc/logs", "alloc/tmp"}) make(path);
  for (const auto& task : seat.assignment.launch->payload->tasks) {
    for (const char* part : {"", "/local", "/secrets", "/tmp"}) make(task.name + part);
  }
}

ReadyTask set_up_task(const ForemanSeat& seat, const Task& task) {
  const auto& launch = *seat.assignment.launch;
  const auto& plan = *task.plan;
  for (const auto stream : {OutputStream::out, OutputStream::err}) {
    if (plan.logs.files > 0) TaskLog{seat.folder, task.name, stream, plan.logs}.open();
  }

  const auto here = whereabouts(seat.site, launch);
  TaskVariables variables{
      job_environment(launch, here, seat.prolog_changes),
      launch.node ? config::nomad::node_values(*launch.node) : TaskVariables::Values{}};
  add_allocation(variables, seat, task);
  variables.add_planned(plan.variables);
  for (const bool sets_variables : {true, false}) {
    for (const auto& file : plan.files) {
      if (file.sets_variables == sets_variables) write_file(seat, task, file, variables);
    }
  }

  ReadyTask ready{.folder = variables.interpolated(plan.folder)};
  if (!ready.folder.starts_with('/')) {
    ready.folder = seat.path + '/' + task.name + (ready.folder.empty() ? "" : "/") + ready.folder;
  }
  variables.set("PWD", ready.folder);
  // A driver confines the task to this, so it is set after all that the job itself can set.
  if (!plan.driver.empty()) variables.set("TROUPE_ATTEMPT_FOLDER", seat.path);
  ready.command.reserve(plan.command.size());
  for (const auto& word : plan.command) ready.command.push_back(variables.interpolated(word));
  // This way no task can lose the step's mark.
  auto changes = seat.prolog_changes;
  for (const auto& [name, value] : variables.all()) changes[name] = value;
  ready.environment = job_environment(launch, here, changes);
  return ready;
}

std::string find_program(const ForemanSeat& seat, const Task& task, const std::string& command) {
  for (const auto& place : {task.name + "/local/" + command, place_of(seat, task, command)}) {
    struct stat info {};
    if (::fstatat(seat.folder.get(), place.c_str(), &info, 0) != 0 || !S_ISREG(info.st_mode)) {
      continue;
    }
    make_executable(seat.folder, place, info.st_mode);
    return seat.path + '/' + place;
  }
  return command;
}

}  // namespace troupe::shepherd
