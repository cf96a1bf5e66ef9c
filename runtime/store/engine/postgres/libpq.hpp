#pragma once

// libpq is loaded on first use. With the TLS, Kerberos and LDAP libraries that it brings, it would
// be a seventh of a node daemon's memory.

#include <libpq-fe.h>

namespace troupe::postgres {

/// Throws StoreError.
void* libpq_function(const char* name);

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a member's name.
#define TROUPE_PQ(name) \
  decltype(&PQ##name) name = reinterpret_cast<decltype(&PQ##name)>(libpq_function("PQ" #name))
// NOLINTEND(bugprone-macro-parentheses)

/// Its functions, without their prefix.
struct Libpq {
  TROUPE_PQ(clear);
  TROUPE_PQ(connectdbParams);
  TROUPE_PQ(conninfoFree);
  TROUPE_PQ(conninfoParse);
  TROUPE_PQ(consumeInput);
  TROUPE_PQ(enterPipelineMode);
  TROUPE_PQ(errorMessage);
  TROUPE_PQ(finish);
  TROUPE_PQ(flush);
  TROUPE_PQ(getResult);
  TROUPE_PQ(getlength);
  TROUPE_PQ(getvalue);
  TROUPE_PQ(isBusy);
  TROUPE_PQ(ntuples);
  TROUPE_PQ(pipelineSync);
  TROUPE_PQ(resultErrorField);
  TROUPE_PQ(resultErrorMessage);
  TROUPE_PQ(resultStatus);
  TROUPE_PQ(sendPrepare);
  TROUPE_PQ(sendQueryPrepared);
  TROUPE_PQ(setNoticeProcessor);
  TROUPE_PQ(setnonblocking);
  TROUPE_PQ(socket);
  TROUPE_PQ(status);
};

#undef TROUPE_PQ

/// Throws StoreError if it is missing or too old.
const Libpq& libpq();

}  // namespace troupe::postgres
