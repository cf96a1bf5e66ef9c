#pragma once

#include "runtime/console/model/visit.hpp"

namespace troupe::console {

/// The console as a plain machine: keys, answers and time go in; requests and a picture come out.
class Console {
 public:
  Console();

  /// Call it first, and after each batch of keys and answers. Gives the requests to send.
  std::vector<Errand> advance(Size size, Instant now, Duration clock);
  void press(Key pressed);
  /// Each request gets one answer. If the daemon gave none, that is a refusal which says so.
  void receive(uint64_t ticket, api::Response response);

  Grid picture() const;
  bool is_over() const { return is_over_; }

 private:
  Visit& visit() { return tabs_[tab_].back(); }
  const Visit& visit() const { return tabs_[tab_].back(); }
  void refresh();
  void turn();
  std::vector<Want> standing_wants() const;

  void answer_question(Key pressed);
  void edit_filter(Key pressed);
  bool navigate(Key pressed);
  void carry_out(const Binding& binding);
  void open(PagePointer page);
  void go_back();

  Line tabs_line() const;
  Line summary_line() const;
  Line title_line() const;
  Line footer_line() const;

  Readings readings_;
  History history_;
  Size size_;
  Instant now_;
  Duration clock_{};

  std::vector<std::vector<Visit>> tabs_;  ///< Each is a stack.
  size_t tab_ = 0;
  uint64_t turns_ = 0;  ///< Keys that may have changed the page, or what it asks.
  Surroundings surroundings_;

  bool is_typing_ = false;
  bool is_helping_ = false;
  bool is_over_ = false;
  std::optional<Deed> question_;
  std::vector<Errand> confirmed_;
  std::map<uint64_t, std::string> deeds_under_way_;
  Span notice_;
  Duration notice_ends_{};
};

}  // namespace troupe::console
