#include <algorithm>
#include <charconv>

#include "base/error.hpp"
#include "formats/ansible/hosts.hpp"

namespace interlock::formats::ansible {
namespace {

constexpr std::string_view kRangeLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
constexpr std::size_t kNowhere = std::string_view::npos;

std::optional<std::uint64_t> whole_number(std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

// One range, and the text before it.
struct Range {
  std::string_view before;
  std::uint64_t first = 0, last = 0, step = 1;
  std::size_t width = 0;
  bool letters = false;

  std::uint64_t steps() const { return (last - first) / step; }

  std::string item(std::uint64_t index) const {
    const std::uint64_t value = first + index * step;
    return letters ? fmt::format("{}{}", before, kRangeLetters[value])
                   : fmt::format("{}{:0{}}", before, value, width);
  }
};

Range parse_range(std::string_view text, std::string_view where) {
  const auto refuse = [&](std::string_view why) { reject("{}: the range [{}] {}", where, text, why); };
  const std::size_t colon = text.find(':');
  if (colon == kNowhere) refuse("must read [first:last] or [first:last:step]");
  const std::size_t second = text.find(':', colon + 1);
  const std::string_view from = colon == 0 ? "0" : text.substr(0, colon);
  const std::string_view to = text.substr(colon + 1, second - colon - 1);
  const bool letters = from.size() == 1 && to.size() == 1 && kRangeLetters.find(from) != kNowhere &&
                       kRangeLetters.find(to) != kNowhere;
  const auto first = letters ? kRangeLetters.find(from) : whole_number(from);
  const auto last = letters ? kRangeLetters.find(to) : whole_number(to);
  const auto step = second == kNowhere ? 1 : whole_number(text.substr(second + 1));
  if (!first || !last || step.value_or(0) == 0)
    refuse("needs two numbers or two letters, and a step above zero");
  if (*first > *last) refuse("runs backwards");
  const bool padded = from.size() > 1 && from[0] == '0';
  if (padded && from.size() != to.size()) refuse("is padded with zeros, so both ends need the same length");
  return {{}, *first, *last, *step, padded ? from.size() : 1, letters};
}

// Takes off :PORT, and the brackets that an IPv6 address needs before one.
std::optional<int> take_port(std::string_view& pattern) {
  const std::size_t colon = pattern.rfind(':');
  const auto port = colon == kNowhere ? std::nullopt : whole_number(pattern.substr(colon + 1));
  if (!port || *port > 65535) return std::nullopt;
  const std::string_view host = pattern.substr(0, colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  int depth = 0;
  for (const char c : host) {
    depth += c == '[' ? 1 : 0;
    depth -= c == ']' ? 1 : 0;
    if (c == ':' && depth == 0) return std::nullopt;
  }
  pattern = bracketed ? host.substr(1, host.size() - 2) : host;
  return static_cast<int>(*port);
}

struct ParsedPattern {
  std::optional<int> port;
  std::vector<Range> ranges;
  std::string_view ending;
  std::uint64_t total = 1;
};

ParsedPattern parse_pattern(std::string_view pattern, std::string_view where) {
  if (pattern.empty()) reject("{}: a host needs a name", where);
  if (pattern.size() > kMaxNameBytes)
    reject("{}: a name is longer than the limit of {} bytes", where, kMaxNameBytes);
  const std::optional<int> port = take_port(pattern);
  std::vector<Range> ranges;
  std::uint64_t total = 1;
  for (std::size_t open = 0; (open = pattern.find('[')) != kNowhere;) {
    const std::size_t close = pattern.find(']', open);
    if (close == kNowhere) reject("{}: a range has no closing ]", where);
    Range& range = ranges.emplace_back(parse_range(pattern.substr(open + 1, close - open - 1), where));
    range.before = pattern.substr(0, open);
    pattern.remove_prefix(close + 1);
    total *= std::min<std::uint64_t>(range.steps(), kMaxDevices) + 1;
    if (total > kMaxDevices) {
      reject("{}: this range expands to more than the limit of {} hosts", where, kMaxDevices);
    }
  }
  return {port, std::move(ranges), pattern, total};
}

}  // namespace

std::size_t pattern_size(std::string_view pattern, std::string_view where) {
  return parse_pattern(pattern, where).total;
}

Pattern expand_pattern(std::string_view pattern, std::string_view where) {
  const ParsedPattern parsed = parse_pattern(pattern, where);
  Pattern result = {{""}, parsed.port};
  for (const Range& range : parsed.ranges) {
    std::vector<std::string> longer;
    for (const std::string& head : result.names) {
      for (std::uint64_t index = 0; index <= range.steps(); ++index)
        longer.push_back(head + range.item(index));
    }
    result.names = std::move(longer);
  }
  for (std::string& name : result.names) name += parsed.ending;
  return result;
}

}  // namespace interlock::formats::ansible
