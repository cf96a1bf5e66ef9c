#include "runtime/http/exchange/exchange.hpp"

namespace troupe::http {
namespace {

int status_for(RefusalKind kind) {
  switch (kind) {
    case RefusalKind::invalid: return 400;
    case RefusalKind::forbidden: return 403;
    case RefusalKind::not_found: return 404;
    case RefusalKind::wrong_state: return 409;
    case RefusalKind::over_limit: return 422;
    default: return 503;
  }
}

}  // namespace

Failure::Failure(const Refusal& refusal)
    : runtime_error{refusal.message}, status{status_for(refusal.kind)}, kind{refusal.kind} {}

}  // namespace troupe::http
