#include "runtime/console/model/console.hpp"

#include <algorithm>
#include <utility>

#include "runtime/console/pages/pages.hpp"

namespace troupe::console {
namespace {

constexpr std::chrono::seconds notice_lasts{6};
constexpr size_t longest_filter = 256;

void drop_last_character(std::string& text) {
  while (!text.empty() && (text.back() & 0xc0) == 0x80) text.pop_back();
  if (!text.empty()) text.pop_back();
}

}  // namespace

Console::Console() {
  const auto add = [this](PagePointer page) { tabs_.emplace_back().emplace_back(std::move(page)); };
  add(actors_page());
  add(jobs_page());
  add(nodes_page());
  add(evaluations_page());
  add(overview_page());
}

std::vector<Errand> Console::advance(Size size, Instant now, Duration clock) {
  size_ = size;
  now_ = now;
  clock_ = clock;
  refresh();
  auto wants = std::move(surroundings_.wants);
  // No page gets the answer to another's request, or to one from before a key changed it.
  for (auto& want : wants) want.variant.append(" on turn ").append(std::to_string(turns_));
  // These go last, or else a listing would always find them in the scheduler's mailbox.
  std::ranges::move(standing_wants(), std::back_inserter(wants));
  auto errands = std::exchange(confirmed_, {});
  std::ranges::move(readings_.ask_for(std::move(wants), clock), std::back_inserter(errands));
  return errands;
}

std::vector<Want> Console::standing_wants() const {
  using namespace std::chrono_literals;
  const auto* list = readings_.get<api::NodeList>(topic::nodes);
  const auto nodes = list != nullptr ? std::ssize(list->nodes) : 0;
  return {{topic::daemon, api::Ping{}, "", 10s},
          {topic::metrics, api::ShowMetrics{}},
          {topic::nodes, api::ListNodes{}, "", std::max<Duration>(1s, 1ms * nodes)}};
}

void Console::refresh() {
  surroundings_ = visit().refresh({readings_, history_, now_, size_, visit().filter()});
}

void Console::turn() {
  ++turns_;
  refresh();
}

void Console::receive(uint64_t ticket, api::Response response) {
  if (const auto deed = deeds_under_way_.extract(ticket)) {
    const auto* done = std::get_if<api::Done>(&response);
    const auto* refusal = std::get_if<Refusal>(&response);
    const auto note = done == nullptr || done->note.empty() ? "" : " (" + done->note + ')';
    notice_ = refusal != nullptr ? Span{"Failed: " + refusal->message, ink::bad}
                                 : Span{"Done: " + deed.mapped() + note, ink::good};
    notice_ends_ = clock_ + notice_lasts;
    return;
  }
  const auto topic = readings_.receive(ticket, std::move(response));
  if (!topic) return;
  if (const auto* metrics = readings_.get<Metrics>(*topic)) history_.add(*metrics);
  visit().page().take(*topic, readings_);
}

void Console::press(Key pressed) {
  notice_ends_ = {};
  if (question_) {
    answer_question(pressed);
  } else if (is_typing_) {
    edit_filter(pressed);
  } else if (!visit().move(pressed) && !navigate(pressed)) {
    // Earlier keys of this batch may have moved the selection.
    refresh();
    const auto bindings = std::move(surroundings_.bindings);
    const auto bound = std::ranges::find(bindings, pressed, &Binding::key);
    if (bound != bindings.end()) carry_out(*bound);
    turn();
  }
}

void Console::answer_question(Key pressed) {
  auto deed = *std::exchange(question_, std::nullopt);
  if (pressed != U'y' && pressed != U'Y') return;
  const auto ticket = readings_.new_ticket();
  confirmed_.push_back({ticket, std::move(deed.request)});
  notice_ = {"Asked to " + deed.what + "…", ink::warning};
  notice_ends_ = Duration::max();
  deeds_under_way_.emplace(ticket, std::move(deed.what));
}

void Console::edit_filter(Key pressed) {
  auto filter = visit().filter();
  if (pressed == key::escape || pressed == key::erase_line) filter.clear();
  if (pressed == key::backspace) drop_last_character(filter);
  if (is_character(pressed) && filter.size() < longest_filter) filter += utf8_of(pressed);
  visit().set_filter(std::move(filter));
  if (!is_character(pressed)) visit().move(pressed);
  is_typing_ = pressed != key::enter && pressed != key::escape;
  if (!is_typing_) turn();
}

bool Console::navigate(Key pressed) {
  const auto go_to = [this](size_t tab) {
    if (is_helping_) go_back();
    if (tab == tab_) tabs_[tab].erase(tabs_[tab].begin() + 1, tabs_[tab].end());
    tab_ = tab % tabs_.size();
  };
  switch (pressed) {
    case U'q': is_over_ = true; break;
    case U'/': is_typing_ = true; break;
    case key::tab: go_to(tab_ + 1); break;
    case key::back_tab: go_to(tab_ + tabs_.size() - 1); break;
    case key::escape: visit().filter().empty() ? go_back() : visit().set_filter(""); break;
    case U'?':
      if (is_helping_) {
        go_back();
        break;
      }
      refresh();
      open(help_page(surroundings_.bindings));
      is_helping_ = true;
      break;
    default:
      if (pressed < U'1' || pressed - U'1' >= tabs_.size()) return false;
      go_to(pressed - U'1');
  }
  turn();
  return true;
}

void Console::carry_out(const Binding& binding) {
  std::visit(Overloaded{[this](const Adjust& adjust) {
                          adjust.change();
                          if (adjust.starts_at_top) visit().start_at_top();
                          if (adjust.selects) visit().select(*adjust.selects);
                        },
                        [this](const Open& next) { open(next.page()); },
                        [this](const Deed& deed) { question_ = deed; }},
             binding.effect);
}

void Console::open(PagePointer page) { tabs_[tab_].emplace_back(std::move(page)); }

void Console::go_back() {
  if (tabs_[tab_].size() > 1) tabs_[tab_].pop_back();
  is_helping_ = false;
}

}  // namespace troupe::console
