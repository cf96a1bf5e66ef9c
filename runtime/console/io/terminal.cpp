#include "runtime/console/io/terminal.hpp"

#define NCURSES_NOMACROS
#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <langinfo.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <cstdlib>
#include <stdexcept>

#include "protocol/records/text.hpp"

namespace troupe::console {
namespace {

struct KeyCode {
  wint_t code;
  Key key;
};

constexpr auto function_keys = std::to_array<KeyCode>({
    {KEY_UP, key::up},
    {KEY_DOWN, key::down},
    {KEY_LEFT, key::left},
    {KEY_RIGHT, key::right},
    {KEY_PPAGE, key::page_up},
    {KEY_NPAGE, key::page_down},
    {KEY_HOME, key::home},
    {KEY_END, key::end},
    {KEY_ENTER, key::enter},
    {KEY_BACKSPACE, key::backspace},
    {KEY_BTAB, key::back_tab},
});

constexpr wint_t control(char letter) { return letter & 0x1f; }

constexpr auto control_keys = std::to_array<KeyCode>({
    {'\n', key::enter},
    {'\r', key::enter},
    {'\t', key::tab},
    {0x1b, key::escape},
    {0x7f, key::backspace},
    {control('H'), key::backspace},
    {control('B'), key::page_up},
    {control('F'), key::page_down},
    {control('U'), key::erase_line},
});

constexpr auto colours = std::to_array<std::pair<Tone, short>>({{Tone::accent, COLOR_CYAN},
                                                                {Tone::good, COLOR_GREEN},
                                                                {Tone::warning, COLOR_YELLOW},
                                                                {Tone::bad, COLOR_RED},
                                                                {Tone::special, COLOR_MAGENTA}});

char32_t in_ascii(char32_t code) {
  constexpr std::u32string_view signs = U"─│┌┐└┘├▾▸›…·■▁▂▃▄▅▆▇█←→↑↓";
  constexpr std::u32string_view plain = U"-|++`+|v>>~.#.,:-=*%#<>^v";
  static_assert(signs.size() == plain.size());
  if (code >= U' ' && code <= U'~') return code;
  const auto found = signs.find(code);
  return found == std::u32string_view::npos ? U'?' : plain[found];
}

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

Terminal::Terminal() {
  if (::isatty(STDIN_FILENO) == 0 || ::isatty(STDOUT_FILENO) == 0) {
    throw std::runtime_error{
        "the console needs a terminal; scripts can use `troupe actors`, `jobs`, `nodes`, "
        "`evaluations` and `metrics`, with --json"};
  }
  std::setlocale(LC_CTYPE, "");
  knows_unicode_ = std::string_view{::nl_langinfo(CODESET)} == "UTF-8";
  const bool is_known = ::newterm(nullptr, stdout, stdin) != nullptr;
  if (!is_known || ::tigetstr("cup") == nullptr) {
    if (is_known) ::endwin();
    throw std::runtime_error{"the console cannot draw on a terminal of the type '" +
                             printable(variable("TERM")) + "'; set TERM, as to xterm"};
  }
  ::cbreak();
  ::noecho();
  ::curs_set(0);
  ::keypad(stdscr, true);
  ::nodelay(stdscr, true);
  if (variable("ESCDELAY").empty()) ::set_escdelay(25);
  has_colour_ = variable("NO_COLOR").empty() && ::has_colors() && ::start_color() == OK;
  if (!has_colour_) return;
  const short background = ::use_default_colors() == OK ? -1 : COLOR_BLACK;
  for (const auto& [tone, colour] : colours)
    ::init_pair(static_cast<short>(tone), colour, background);
}

Terminal::~Terminal() { ::endwin(); }

Size Terminal::size() const { return {static_cast<size_t>(COLS), static_cast<size_t>(LINES)}; }

std::optional<Key> Terminal::next_key() {
  for (wint_t code = 0;;) {
    const int kind = ::get_wch(&code);
    if (kind == ERR) return std::nullopt;
    const auto find_in = [code](const auto& table) {
      const auto* found = std::ranges::find(table, code, &KeyCode::code);
      return found != table.end() ? std::optional{found->key} : std::nullopt;
    };
    if (const auto key = kind == OK ? find_in(control_keys) : find_in(function_keys)) return key;
    if (kind == OK && is_character(code)) return code;
    if (kind == OK && code == control('L')) ::clearok(curscr, true);
  }
}

void Terminal::show(const Grid& grid) const {
  for (size_t y = 0; y < grid.size().height; ++y) {
    for (size_t x = 0; x < grid.size().width; ++x) {
      const auto& [code, accent, style] = grid.at(x, y);
      if (code == 0 && knows_unicode_) continue;
      const bool is_faint = style.tone == Tone::faint;
      const attr_t attributes = (style.is_bold ? A_BOLD : A_NORMAL) |
                                (is_faint ? A_DIM : A_NORMAL) |
                                (style.is_inverse ? A_REVERSE : A_NORMAL);
      const auto pair = static_cast<short>(has_colour_ && !is_faint ? style.tone : Tone::plain);
      const std::array<wchar_t, 3> text{
          static_cast<wchar_t>(knows_unicode_ ? code : in_ascii(code)),
          static_cast<wchar_t>(knows_unicode_ ? accent : 0)};
      cchar_t cell{};
      ::setcchar(&cell, text.data(), attributes, pair, nullptr);
      ::mvadd_wch(static_cast<int>(y), static_cast<int>(x), &cell);
    }
  }
  ::refresh();
}

}  // namespace troupe::console
