#include "p4/syntax/confinement.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"

// The preprocessor gets the very text that was checked, and in it each # is the first of a line that
// continues no other, and is followed by a harmless directive. So the check holds even where the two differ
// on what a comment is.

namespace interlock::p4 {
namespace {

constexpr std::string_view kBlanks = " \t";
constexpr std::size_t kNowhere = std::string_view::npos;
constexpr std::array<std::string_view, 10> kHarmless = {"define", "undef", "if",    "ifdef", "ifndef",
                                                        "elif",   "else",  "endif", "error", "warning"};

bool is_word_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

std::string_view without_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(kBlanks), text.size()));
}

// With one kind of line break, and no other control character but tabs.
std::string plain_lines(std::string_view source) {
  if (source.starts_with("\xEF\xBB\xBF")) source.remove_prefix(3);
  std::string text;
  for (std::size_t at = 0; at < source.size(); ++at) {
    if (source.substr(at, 2) == "\r\n") continue;
    const char letter = source[at] == '\r' ? '\n' : source[at];
    text += letter >= 0 && letter < ' ' && letter != '\n' && letter != '\t' ? ' ' : letter;
  }
  return text;
}

void blank_comments(std::string& text) {
  for (std::size_t at = 0; (at = text.find_first_of("/\"", at)) != kNowhere;) {
    std::size_t end = at + 1;
    if (text[at] == '"') {
      end = std::min(text.find_first_of("\"\n", end), text.size()) + 1;
    } else if (text[end] == '/' || text[end] == '*') {
      end = text[end] == '/' ? std::min(text.find('\n', at), text.size())
                             : std::min(text.find("*/", at + 2), text.size() - 2) + 2;
      std::replace_if(&text[at], &text[end], [](char letter) { return letter != '\n'; }, ' ');
    }
    at = end;
  }
}

bool is_harmless(std::string_view directive) {
  directive = without_blanks(directive);
  const std::string_view name(directive.begin(), std::ranges::find_if_not(directive, is_word_letter));
  directive.remove_prefix(name.size());
  if (name != "include") return std::ranges::count(kHarmless, name) > 0 && !directive.starts_with('\\');
  directive = without_blanks(directive);
  const std::size_t end = directive.starts_with('<')   ? directive.find('>')
                          : directive.starts_with('"') ? directive.find('"', 1)
                                                       : kNowhere;
  return end != kNowhere && stays_below(directive.substr(1, end - 1));
}

}  // namespace

bool stays_below(std::string_view path) {
  const auto is_plain = [](char letter) {
    return is_word_letter(letter) || std::string_view("./-+ ()").find(letter) != kNowhere;
  };
  return !path.empty() && !path.starts_with('/') && path.find("..") == kNowhere &&
         std::ranges::all_of(path, is_plain);
}

std::string confined(std::string_view source, std::string_view file) {
  std::string text = plain_lines(source);
  blank_comments(text);
  const auto refuse = [&](std::size_t at, std::string_view what) {
    reject_at(file, text, at, fmt::format("{} is not allowed in a program that is sent to the server", what));
  };

  std::string spliced;
  bool continued = false;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    std::string_view line = std::string_view(text).substr(start, end - start);
    line = line.substr(0, line.find_last_not_of(kBlanks) + 1);
    const std::size_t hash = line.rfind('#');
    if (hash != kNowhere && (continued || hash != line.find_first_not_of(kBlanks)))
      refuse(start + hash, "# within a line");
    if (hash != kNowhere && !is_harmless(line.substr(hash + 1))) refuse(start + hash, "this directive");

    continued = line.ends_with('\\');
    spliced += line.substr(0, line.size() - (continued ? 1 : 0));
    if (continued && end + 1 < text.size()) continue;
    for (const std::string_view word : {"%:", "_Pragma", "__has_"}) {
      if (spliced.find(word) != kNowhere) refuse(start, word);
    }
    spliced.clear();
  }
  return text;
}

}  // namespace interlock::p4
