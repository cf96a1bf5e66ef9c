#include "protocol/records/codec.hpp"

#include "protocol/records/frame.hpp"
#include "protocol/records/json.hpp"
#include "protocol/records/launcher_wire.hpp"
#include "protocol/records/stored.hpp"
#include "random_record.hpp"
#include "tests/support/property.hpp"

namespace troupe::test {
namespace {

using namespace std::string_literals;

struct Older {
  int64_t kept = 0;
  std::vector<std::string> dropped;
  std::string name;
  TROUPE_RECORD(Older, kept, dropped, name)
};

struct Newer {
  std::string name;
  int added = 7;
  int16_t kept = 0;
  TROUPE_RECORD(Newer, name, added, kept)
};

template <class T>
void check_round_trips() {
  check_property([](uint64_t seed) {
    const auto value = random_record<T>(seed);
    const auto bytes = encode(value);
    const auto decoded = decode<T>(bytes);
    RC_ASSERT(encode(decoded) == bytes);
    RC_ASSERT(to_json(decoded) == to_json(value));
    RC_ASSERT(encode(decode<T>(encode_briefly(value))) == bytes);
    RC_ASSERT(encode(decode<T>(encode_for_memory(value))) == bytes);
  });
}

/// Empty if the bytes decode.
template <class T>
std::string failure_of(std::string_view bytes) {
  try {
    decode<T>(bytes);
    return "";
  } catch (const DecodeError& error) {
    return error.what();
  }
}

BOOST_AUTO_TEST_SUITE(codec)

BOOST_AUTO_TEST_CASE(every_record_survives_a_round_trip) {
  check_round_trips<api::Request>();
  check_round_trips<api::Response>();
  check_round_trips<launcher::Command>();
  check_round_trips<launcher::Notice>();
  check_round_trips<Change>();
}

BOOST_AUTO_TEST_CASE(fields_may_be_added_removed_and_reordered) {
  const auto newer = decode<Newer>(encode(Older{-3, {"x"}, "ada"}));
  BOOST_TEST(to_json(newer) == to_json(Newer{"ada", 7, -3}));
  BOOST_TEST(to_json(decode<Older>(encode(newer))) == to_json(Older{-3, {}, "ada"}));
}

BOOST_AUTO_TEST_CASE(the_brief_form_leaves_out_only_zeros_that_a_reader_assumes) {
  BOOST_TEST(encode_briefly(Older{}) == "\x80");
  BOOST_TEST(encode_briefly(Newer{}) ==
             "\x81\xa5"
             "added\x07");
  BOOST_TEST(decode<Newer>(encode_briefly(Newer{.added = 0})).added == 0);
  // A chunk gives its resources a default that they do not have by themselves.
  BOOST_TEST(decode<Chunk>(encode_briefly(Chunk{.each = Resources{}})).each.millicpus == 0);
  BOOST_TEST((decode<Outcome>(encode_briefly(Outcome{.exit_status = 0})).exit_status == 0));
}

BOOST_AUTO_TEST_CASE(a_failure_names_its_field) {
  BOOST_TEST(failure_of<Newer>(encode(Older{.kept = 40'000})) ==
             "kept: number out of range '40000'");
  BOOST_TEST(failure_of<Job>("\x81\xa4spec\x81\xa4name\x01") == "spec: name: expected text");
  BOOST_TEST(failure_of<Job>("\x81\xa2id\xff") == "id: expected a whole number");
  BOOST_TEST(failure_of<Job>("\x81\xa5state\xa2x\x1b") == "state: unknown name 'x\\x1b'");
  BOOST_TEST(failure_of<api::Request>("\x81\xa4Sing\x80") == "unknown kind 'Sing'");
  BOOST_TEST(failure_of<Job>("\x80\x80") == "bytes follow the end of the msgpack value");
}

BOOST_AUTO_TEST_CASE(a_failure_names_its_field_whatever_the_order_and_the_gaps) {
  BOOST_TEST(failure_of<Job>("\x82\xa4held\x01\xa2id\x01") == "held: expected true or false");
  BOOST_TEST(failure_of<Job>("\x83\xa4held\xc3\xa1?\x01\xa6ticket\xc3") ==
             "ticket: expected a whole number");
}

BOOST_AUTO_TEST_CASE(claimed_sizes_and_depths_are_not_believed) {
  for (const auto& bytes :
       {"\xdd\xff\xff\xff\xff"s, "\xdf\xff\xff\xff\xff"s, "\xdb\xff\xff\xff\xff"s,
        "\xc6\xff\xff\xff\xff"s, "\xc9\xff\xff\xff\xff\x01"s, ""s,
        std::string(100'000, '\x91') + '\x01'}) {
    BOOST_TEST(failure_of<Job>(bytes).starts_with("malformed msgpack"));
  }
}

BOOST_AUTO_TEST_CASE(a_list_can_name_every_other_element_of_the_largest_array) {
  const std::vector<uint32_t> list(limits::array_elements / 2, 1);
  BOOST_TEST(decode<std::vector<uint32_t>>(encode(list)).size() == list.size());
}

BOOST_AUTO_TEST_CASE(a_cut_message_never_decodes) {
  check_property([](uint64_t seed) {
    const auto bytes = encode(random_record<api::Request>(seed));
    RC_ASSERT(!failure_of<api::Request>(bytes.substr(0, seed % bytes.size())).empty());
  });
}

BOOST_AUTO_TEST_CASE(a_damaged_message_is_refused_or_decodes_to_a_sound_one) {
  check_property(
      [](uint64_t seed, uint16_t position, char byte) {
        auto bytes = encode(random_record<api::Request>(seed));
        bytes[position % bytes.size()] = byte;
        if (!failure_of<api::Request>(bytes).empty()) return;
        RC_ASSERT(failure_of<api::Request>(encode(decode<api::Request>(bytes))).empty());
      },
      2000);
}

BOOST_AUTO_TEST_CASE(a_frame_is_a_big_endian_header_and_a_body) {
  const auto frame = request_frame(0x0102, api::Ping{});
  BOOST_TEST(frame == "\0\0\0\7\0\0\0\1\0\0\0\0\0\0\1\2\x81\xa4Ping\x80"s);
  BOOST_TEST(FrameHeader::parse(frame).body_bytes == 7U);
  BOOST_TEST(FrameHeader::parse(frame).request_id == 0x0102U);
  const auto reply = response_frame(1, api::Accepted{.id = 12}).substr(FrameHeader::size);
  BOOST_TEST(std::get<api::Accepted>(parse_response(reply)).id == 12U);
}

BOOST_AUTO_TEST_CASE(json_is_plain_ascii_whatever_the_text) {
  BOOST_TEST(to_json("a\"\x1b\x7f\xff\xc3 é"s) == R"("a\"\u001b\u007f\ufffd\ufffd \u00e9")");
  check_property([](uint64_t seed) {
    for (const char c : to_json(random_record<Job>(seed))) {
      RC_ASSERT(c == '\n' || (c >= ' ' && c <= '~'));
    }
  });
}

BOOST_AUTO_TEST_CASE(json_has_a_line_for_each_value) {
  const std::map<std::string, std::vector<Older>> lists{{"", {}}, {"a\\", {{1, {"x", "y"}}, {}}}};
  BOOST_TEST(to_json(lists) == R"({
  "": [],
  "a\\": [
    {
      "kept": 1,
      "dropped": [
        "x",
        "y"
      ],
      "name": ""
    },
    {
      "kept": 0,
      "dropped": [],
      "name": ""
    }
  ]
})");
}

BOOST_AUTO_TEST_CASE(json_of_items_that_come_singly_is_that_of_their_list) {
  std::vector<Job> jobs;
  for (uint64_t seed = 0; seed < 3; ++seed) {
    const auto each_job = [&](const auto& add) { std::ranges::for_each(jobs, add); };
    BOOST_TEST(to_json_list(each_job) == to_json(jobs));
    jobs.push_back(random_record<Job>(seed));
  }
}

BOOST_AUTO_TEST_CASE(json_shows_every_field_in_order) {
  auto json = to_json(Wait{.reason = WaitReason::held, .since = Instant{}});
  std::erase_if(json, [](char c) { return c == ' ' || c == '\n'; });
  BOOST_TEST(json == R"({"reason":"held","detail":"","since":"1970-01-01T00:00:00.000Z",)"
                     R"("deadline":null,"expected_start":null,"priority":null,"limit":null})");
  BOOST_TEST(to_json(Duration{1'500'000}) == "1.5");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
