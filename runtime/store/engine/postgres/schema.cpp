#include "runtime/store/engine/postgres/schema.hpp"

#include "runtime/store/engine/format.hpp"

namespace troupe::postgres {
namespace {

// The tables of ../format.cpp, column for column, and the lease. Events are numbered as SQLite
// numbers them, which one writer at a time makes safe.
const char* const creation = R"(DO $create$ BEGIN
  PERFORM pg_advisory_xact_lock(x'54525045'::int);
  IF EXISTS (SELECT FROM pg_tables WHERE schemaname = 'troupe' AND tablename = 'format') THEN
    RETURN;
  END IF;
  IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'troupe') THEN
    CREATE SCHEMA troupe;
  END IF;

  CREATE TABLE troupe.format (version bigint NOT NULL);
  INSERT INTO format VALUES (1);
  CREATE TABLE cluster (id text PRIMARY KEY, epoch bigint NOT NULL);
  INSERT INTO cluster VALUES (replace(gen_random_uuid()::text, '-', ''), 0);
  CREATE TABLE lease (
    epoch bigint PRIMARY KEY,
    seat bytea NOT NULL,
    holder bytea NOT NULL,
    address bytea NOT NULL,
    expires timestamptz NOT NULL);
  INSERT INTO lease VALUES (0, '', '', '', '-infinity');

  CREATE TABLE jobs (
    id bigint PRIMARY KEY,
    array_id bigint NOT NULL,
    last_id bigint NOT NULL,
    version bigint NOT NULL,
    state text NOT NULL,
    ended bigint NOT NULL,
    cpu_micros bigint NOT NULL,
    uid bigint NOT NULL,
    "user" bytea NOT NULL,
    name bytea NOT NULL,
    key bytea,
    script bigint NOT NULL,
    environment bigint NOT NULL,
    tasks bigint NOT NULL,
    record bytea NOT NULL);
  CREATE INDEX unfinished ON jobs (id) WHERE ended = 0;
  CREATE INDEX active ON jobs (id) WHERE ended = 0 AND state <> 'pending';
  CREATE INDEX namesakes ON jobs (uid, name, id) WHERE ended = 0 AND array_id = 0;
  CREATE UNIQUE INDEX keys ON jobs (key, uid) WHERE key IS NOT NULL;

  CREATE FUNCTION next_sequence() RETURNS bigint LANGUAGE plpgsql
    AS 'BEGIN RETURN (SELECT coalesce(max(sequence), 0) + 1 FROM troupe.events); END';
  CREATE TABLE events (
    sequence bigint PRIMARY KEY DEFAULT next_sequence(),
    job bigint NOT NULL,
    ends bigint NOT NULL,
    record bytea NOT NULL);
  CREATE INDEX events_by_job ON events (job, sequence);

  CREATE TABLE blobs (id bigint PRIMARY KEY, hash bigint NOT NULL, bytes bytea NOT NULL);
  CREATE INDEX blobs_by_hash ON blobs (hash);

  CREATE TABLE tallies (array_id bigint PRIMARY KEY, record bytea NOT NULL);
  CREATE TABLE nodes (name bytea PRIMARY KEY, record bytea NOT NULL);
  CREATE TABLE documents (name bytea PRIMARY KEY, bytes bytea NOT NULL);
END $create$)";
static_assert(sqlite::format_version == 1, "both engines have one format");

}  // namespace

void create_if_absent(Database& database) {
  database.run(creation);
  const auto version = database.number("SELECT version FROM format").value_or(0);
  if (version == 0) throw database.damage("it has no format version");
  sqlite::check_marks(database.name(), sqlite::application_id, version);
}

}  // namespace troupe::postgres
