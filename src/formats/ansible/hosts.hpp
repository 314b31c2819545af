#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "formats/inventory.hpp"

namespace interlock::formats::ansible {

// The key under which Ansible wraps text that is never to be taken as a template.
inline constexpr std::string_view kUnsafe = "__ansible_unsafe";

struct Group {
  std::string name;
  std::string where;  // Where it was first named.
  std::vector<Group*> parents;
  std::vector<const Attributes*> variables;  // Later ones win.
  bool declared = false;
};

struct Host {
  std::string name;
  std::vector<Group*> groups;
  std::vector<const Attributes*> variables;
};

// The hosts and groups that inventory files declare, before anything is inherited.
class Hosts {
 public:
  Hosts();

  // Each is created when it is first named.
  Group& group(std::string_view name, std::string_view where);
  Host& host(std::string_view name);

  // Adds the hosts of a pattern such as leaf[01:16]:2222. Ranges, and all that follows one, are only counted
  // until expand(), so that a file with too many hosts, or too much for each, is refused before any is made.
  void add_pattern(std::string_view pattern, Group& group, Attributes variables, std::string_view where);
  void expand();

  // Holds variables that many may share.
  const Attributes* keep(Attributes variables) { return &variables_.emplace_back(std::move(variables)); }

  const std::deque<Group>& groups() const { return groups_; }
  const std::deque<Host>& hosts() const { return hosts_; }

 private:
  struct Mention {
    std::string pattern;
    Group* group;
    const Attributes* variables;
    std::string where;
  };

  void add_hosts(const Mention& mention);

  std::deque<Group> groups_;  // The first two are `all` and `ungrouped`.
  std::deque<Host> hosts_;
  std::deque<Attributes> variables_;
  std::unordered_map<std::string_view, Group*> group_named_;
  std::unordered_map<std::string_view, Host*> host_named_;
  std::vector<Mention> waiting_;
  std::unordered_set<std::string> ranges_;
  std::size_t in_ranges_ = 0;
  std::size_t mentions_ = 0;
};

struct Pattern {
  std::vector<std::string> names;
  std::optional<int> port;
};

// Expands ranges such as [1:9], [01:20:2] and [a:f]. Refuses, before it expands them, more than kMaxDevices.
Pattern expand_pattern(std::string_view pattern, std::string_view where);

// How many names that would give.
std::size_t pattern_size(std::string_view pattern, std::string_view where);

void read_ini(std::string_view text, std::string_view file, Hosts& hosts);

// An inventory in YAML or JSON, or what `ansible-inventory --list` and inventory scripts print. For any other
// document, such as a playbook, it adds nothing and returns the reason.
std::optional<std::string> read_tree(std::string_view text, std::string_view file, Hosts& hosts,
                                     Inventory& inventory);

// A file of variables. As in Ansible, the later of two equal keys wins.
Attributes read_variables(std::string_view text, std::string_view file, Inventory& inventory);

}  // namespace interlock::formats::ansible
