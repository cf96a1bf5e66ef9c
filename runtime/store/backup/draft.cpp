#include "runtime/store/backup/draft.hpp"

#include <unistd.h>

#include <filesystem>

#include "runtime/posix/fd.hpp"
#include "runtime/store/engine/format.hpp"

namespace troupe::backup {
namespace {

std::string create_beside(const std::string& path) {
  auto name = path + ".partial-XXXXXX";
  if (!Fd{::mkstemp(name.data())}) throw_errno("cannot create a file beside " + path);
  return name;
}

}  // namespace

Draft::TemporaryFile::~TemporaryFile() { ::unlink(path.c_str()); }

Draft::Draft(std::string path) : path_{std::move(path)}, file_{create_beside(path_)} {
  sqlite::write_empty_store(file_.path);
  database_.emplace(file_.path, sql::Mode::write);
  // Without a log it can be read where nothing can be written.
  database_->run_script("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;");
}

void Draft::publish() {
  database_.reset();
  sqlite::sync(file_.path);
  if (::rename(file_.path.c_str(), path_.c_str()) != 0) throw_errno("cannot create " + path_);
  sqlite::sync(std::filesystem::absolute(path_).parent_path());
}

}  // namespace troupe::backup
