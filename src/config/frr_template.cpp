#include "config/frr_template.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/error.hpp"

namespace interlock::config {
namespace {

// vtysh reads 4,096 bytes at a time, and takes the rest of a longer line for the next command.
constexpr std::size_t kMaxCommandLength = 4000;

const Patterns kOnlyAtTop = {"router bgp|ospf|ospf6|isis|openfabric|rip|ripng|eigrp|babel|pim|pim6",
                             "route-map * permit|deny",
                             "ip|ipv6 prefix-list",
                             "access-list",
                             "ipv6|mac access-list",
                             "bgp as-path|community-list|large-community-list|extcommunity-list",
                             "line vty",
                             "key chain"};
const Patterns kUsuallyAtTop = {
    "interface|vrf|hostname|domainname|log|debug|service|frr|banner|agentx|password|enable",
    "username|zebra|bfd|rpki|nexthop-group|pbr-map|l2vpn|segment-routing", "mpls ldp|lsp",
    "ip|ipv6 forwarding", "bgp route-map delay-timer"};
const Patterns kAtTopOrInVrf = {"ip|ipv6 route|protocol|nht|router-id|import-table|mroute"};

// Straight under `router bgp`, these are taken for IPv4 unicast.
const Patterns kOfFamily = {"network|redistribute|aggregate-address|maximum-paths|table-map|distance",
                            "bgp dampening",
                            "neighbor * activate|route-map|prefix-list|filter-list|distribute-list",
                            "neighbor * next-hop-self|send-community|weight|allowas-in|as-override",
                            "neighbor * route-reflector-client|route-server-client|soft-reconfiguration",
                            "neighbor * default-originate|maximum-prefix|remove-private-AS",
                            "neighbor * unsuppress-map|attribute-unchanged"};
const Patterns kOfInstance = {"neighbor * remote-as|interface|description|password|update-source",
                              "neighbor * peer-group|timers|ebgp-multihop|shutdown|bfd|passive",
                              "bgp router-id|bestpath|ebgp-requires-policy|default|log-neighbor-changes",
                              "timers bgp"};

// Sections whose first word is a plain command elsewhere, by the header that they lie under.
const Patterns kNested = {"bfd peer|profile",   "key key",
                          "address-family vni", "traffic-eng segment-list|policy|pcep",
                          "locators locator",   "l2vpn member pseudowire"};

const Patterns kTakesNetwork = {"network|aggregate-address", "ip|ipv6 route"};
const Patterns kInDefaultVrf = {"router bgp * vrf default $", "router|interface * vrf default $"};
const Patterns kFreeText = {"description", "neighbor * description|password"};

// An IPv6 address or prefix as FRR prints it. With `masked`, any prefix loses its host bits.
std::string canonical_address(std::string_view word, bool masked) {
  const std::size_t slash = std::min(word.find('/'), word.size());
  const int family = word.find(':') == std::string_view::npos ? AF_INET : AF_INET6;
  std::array<unsigned char, 16> bytes{};
  if (::inet_pton(family, std::string(word.substr(0, slash)).c_str(), bytes.data()) != 1)
    return std::string(word);
  std::size_t length = 128;
  if (masked && slash < word.size())
    std::from_chars(word.data() + slash + 1, word.data() + word.size(), length);
  for (std::size_t bit = length; bit < 128; ++bit) bytes.at(bit / 8) &= ~(0x80U >> (bit % 8));
  std::array<char, INET6_ADDRSTRLEN> text{};
  return ::inet_ntop(family, bytes.data(), text.data(), text.size()) + std::string(word.substr(slash));
}

std::string canonical_text(Words words) {
  if (words[0] == "address-family" && words.size() == 2 && words[1].starts_with("ipv"))
    words.emplace_back("unicast");
  if (kInDefaultVrf.match(words)) words.resize(words.size() - 2);
  const bool masked = kTakesNetwork.match(words);
  const bool free_text = kFreeText.match(words);
  std::string text;
  for (const std::string_view& word : words) {
    const bool address = !free_text || (words[0] == "neighbor" && &word == &words[1]);
    text.append(text.empty() ? "" : " ").append(address ? canonical_address(word, masked) : word);
  }
  return text;
}

class TemplateReader {
 public:
  explicit TemplateReader(const Dialect& dialect) : dialect_(dialect) {}

  void read(const TextLine& line, bool next_is_deeper) {
    const Words& words = line.words;
    if (words.size() == 1 && (words[0] == "end" || words[0] == "quit" || words[0].starts_with("exit")))
      return close(line);
    if (dialect_.noise.match(words)) return;
    const Words command(words.begin() + (words[0] == "no" && words.size() > 1 ? 1 : 0), words.end());
    leave_sections(line.indent, command);
    if (!open_.empty() && line.indent > open_.back().indent) open_.back().indented = true;

    const bool ldp = !open_.empty() && open_.front().header == "mpls ldp";
    const std::string text = ldp ? joined(words) : canonical_text(words);
    check_frr_command(text);
    Line section = open_.empty() ? "" : open_.back().header;
    if (within("router bgp") && kOfFamily.match(command))
      section = line_in(section, "address-family ipv4 unicast");
    const Line added = line_in(section, text);
    configuration_.add(added);

    const bool known =
        kOnlyAtTop.match(command) || kUsuallyAtTop.match(command) || kAtTopOrInVrf.match(command);
    if (dialect_.opens_section(added) || opens_nested(words) || (open_.empty() && !known && next_is_deeper)) {
      open_.push_back({added, line.indent});
    }
  }

  Configuration take() { return std::move(configuration_); }

 private:
  struct Section {
    Line header;
    std::size_t indent;
    bool indented = false;  // Its lines are, so the first that is not ends it.
  };

  bool within(std::string_view start) const {
    return !open_.empty() && text_of(open_.back().header).starts_with(start);
  }

  bool opens_nested(Words words) const {
    if (open_.empty()) return false;
    words.insert(words.begin(), words_of(text_of(open_.back().header))[0]);
    return kNested.match(words);
  }

  void close(const TextLine& line) {
    if (line.words[0] == "end" || line.words[0] == "exit-vrf") return open_.clear();
    while (open_.size() > 1 && open_.back().indent > line.indent && !within("address-family"))
      open_.pop_back();
    if (line.words[0] == "exit-address-family" && !within("address-family")) return;
    if (line.words[0] == "exit" && open_.size() > 1 && open_.back().indent > line.indent) open_.pop_back();
    if (!open_.empty()) open_.pop_back();
  }

  void leave_sections(std::size_t indent, const Words& command) {
    while (!open_.empty() && open_.back().indented && indent <= open_.back().indent) open_.pop_back();
    if (open_.empty()) return;
    const bool level_with_top = indent <= open_.front().indent;
    if (kOnlyAtTop.match(command) || (level_with_top && kUsuallyAtTop.match(command)) ||
        (kAtTopOrInVrf.match(command) && !within("vrf "))) {
      return open_.clear();
    }
    if (command[0] == "address-family" ||
        (within("address-family") && open_.front().header.starts_with("router bgp") &&
         kOfInstance.match(command))) {
      open_.resize(1);
    }
    // An empty section ends at its next sibling.
    if (open_.size() > 1 && indent <= open_.back().indent && within(std::string(command[0]) + ' '))
      open_.pop_back();
  }

  const Dialect& dialect_;
  std::vector<Section> open_;
  Configuration configuration_;
};

}  // namespace

void check_frr_command(std::string_view text) {
  const std::string_view start = text.substr(0, text.find(' '));
  if (text.size() > kMaxCommandLength)
    reject("a `{}` line is longer than FRR's limit of {} bytes", start.substr(0, 40), kMaxCommandLength);
  if (text.find("| ") != std::string_view::npos)
    reject("a `{}` line holds \"| \", which FRR takes for a pipe", start);
}

Configuration read_frr_template(std::string_view text, const Dialect& dialect) {
  const std::vector<TextLine> lines = significant_lines(text);
  TemplateReader reader(dialect);
  for (std::size_t at = 0; at < lines.size(); ++at) {
    reader.read(lines[at], at + 1 < lines.size() && lines[at + 1].indent > lines[at].indent);
  }
  return reader.take();
}

}  // namespace interlock::config
