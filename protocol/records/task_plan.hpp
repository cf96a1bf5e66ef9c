#pragma once

// The tasks of a job that runs several programs side by side, in a folder of its own on one node.

#include <map>
#include <string>
#include <vector>

#include "protocol/records/record.hpp"
#include "protocol/records/time.hpp"

namespace troupe {

/// The executor of such a job.
inline constexpr std::string_view group_executor = "group";

/// A variable's value or, if it has none, `text`.
struct TextPiece {
  std::string text;
  std::string variable;
  bool is_required = false;
  TROUPE_RECORD(TextPiece, text, variable, is_required)
};

/// Written before the task first starts.
struct TaskFile {
  std::string path;  ///< From the task's folder. It cannot leave the job's.
  std::vector<TextPiece> content;
  uint32_t mode = 0644;
  bool sets_variables = false;  ///< Its NAME=value lines join the task's environment.
  TROUPE_RECORD(TaskFile, path, content, mode, sets_variables)
};

/// How often a failed task is started again on the same node.
struct RestartRule {
  uint32_t attempts = 0;  ///< In each interval.
  Duration interval{};
  Duration delay{};
  bool persists =
      false;  ///< Once they are used up it waits for the next interval, and never fails.
  TROUPE_RECORD(RestartRule, attempts, interval, delay, persists)
};

struct LogRule {
  uint32_t files = 10;  ///< For each stream. Zero keeps nothing.
  uint64_t file_bytes = uint64_t{10} << 20;
  TROUPE_RECORD(LogRule, files, file_bytes)
};

// When a task starts: ahead of the main ones, once they have started, or once they have ended.
TROUPE_ENUM(TaskPhase, before, main, alongside, after)

/// In its command, paths and variables, ${NAME} stands for a variable or an attribute of the node.
struct TaskPlan {
  std::string driver;         ///< Empty, or the extension that makes its command.
  std::string driver_config;  ///< For that extension, as JSON.
  std::vector<std::string> command;
  std::string folder;  ///< To start in. Empty: its own.
  std::map<std::string, std::string, std::less<>> variables;
  std::vector<TaskFile> files;
  RestartRule restart;
  LogRule logs;
  int kill_signal = 0;
  Duration kill_delay{};    ///< Until that signal.
  Duration kill_timeout{};  ///< From there to KILL.
  TaskPhase phase = TaskPhase::main;
  bool is_sidecar = false;  ///< Nothing waits for its end; it is stopped after the main tasks.
  bool is_leader = false;   ///< Its end stops the others.
  TROUPE_RECORD(TaskPlan, driver, driver_config, command, folder, variables, files, restart, logs,
                kill_signal, kill_delay, kill_timeout, phase, is_sidecar, is_leader)
};

TROUPE_ENUM(TaskEventKind, received, set_up, set_up_failed, started, start_failed, terminated,
            restarting, not_restarting, sibling_failed, leader_ended, main_ended, killing, killed)

struct TaskEvent {
  TaskEventKind kind = TaskEventKind::received;
  Instant at;
  std::optional<int> exit_status;
  std::optional<int> signal;
  std::string detail;
  TROUPE_RECORD(TaskEvent, kind, at, exit_status, signal, detail)
};

TROUPE_ENUM(TaskState, pending, running, dead)

struct TaskReport {
  std::string name;
  uint64_t serial = 0;  ///< Grows with each change.
  TaskState state = TaskState::pending;
  bool has_failed = false;
  uint32_t restarts = 0;
  std::optional<Instant> started_at;
  std::optional<Instant> ended_at;
  std::vector<TaskEvent> events;  ///< The latest.
  TROUPE_RECORD(TaskReport, name, serial, state, has_failed, restarts, started_at, ended_at, events)
};

}  // namespace troupe
