#include "config/edit.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "config/rivals.hpp"
#include "remote/text.hpp"

namespace interlock::config {
namespace {

const Patterns kDeclaresNeighbor = {"neighbor * remote-as|peer-group", "neighbor * interface $",
                                    "neighbor * interface remote-as|peer-group|v6only"};
const Patterns kJoinsGroup = {"neighbor * peer-group *", "neighbor * interface peer-group *",
                              "neighbor * interface v6only peer-group *", "bgp listen range * peer-group *"};

bool declares_neighbor(const Line& line) {
  return line.starts_with("router bgp") && kDeclaresNeighbor.match(words_of(text_of(line)));
}

// "router bgp 1\nneighbor NAME", which stands for all that the instance says of that neighbour or group.
Line neighbor_named(const Line& line, std::string_view name) {
  return line.substr(0, line.find('\n')) + "\nneighbor " + std::string(name);
}

Line neighbor_of(const Line& line) {
  const Words command = command_of(line);
  const bool about_one = line.starts_with("router bgp") && command.size() > 1 && command[0] == "neighbor";
  return about_one ? neighbor_named(line, command[1]) : "";
}

Line group_of(const Line& line) {
  const Words command = command_of(line);
  return line.starts_with("router bgp") && kJoinsGroup.match(command) ? neighbor_named(line, command.back())
                                                                      : "";
}

class Planner {
 public:
  Planner(const Configuration& running, const Configuration& wanted, const Dialect& dialect)
      : running_(running), wanted_(wanted), dialect_(dialect) {}

  Edit plan(const LineTest& present, const LineTest& unwanted) {
    for (const Line& line : wanted_.lines()) {
      if (!present(line) && !(dialect_.is_permanent(line) && dialect_.opens_section(line)))
        adding_.insert(line);
    }
    find_stale(unwanted);
    remove_neighbors();
    remove_stale();
    for (const Line& line : wanted_.lines()) {
      if (adding_.contains(line) || edit_.gone.contains(line)) edit_.additions.push_back(line);
    }
    restore_bystanders();
    // What uses a name goes before what defines it: the deepest first, and of those routing processes first.
    std::ranges::sort(edit_.removals, std::greater(), [](const Line& line) {
      return std::tuple(line.starts_with("router "), section_of(line), text_of(line));
    });
    return std::move(edit_);
  }

 private:
  void find_stale(const LineTest& unwanted) {
    const Rivals rivals(running_, dialect_);
    for (const Line& line : adding_) {
      for (const std::string_view rival : rivals.of(line)) {
        if (wanted_.has(rival)) continue;
        const bool in_place = !dialect_.numbered.match(command_of(rival)) || is_negated(line);
        if (in_place) mark_gone(Line(rival));
        if (!in_place) stale_.emplace(rival);
      }
    }
    // Backwards, so that a section is judged after its lines.
    std::set<std::string_view> needed;
    for (const Line& line : running_.lines() | std::views::reverse) {
      if (stale_.contains(line) || edit_.gone.contains(line)) continue;
      if (!unwanted(line) || wanted_.has(line) || needed.contains(line)) {
        needed.insert(section_of(line));
      } else if (!dialect_.is_permanent(line)) {
        stale_.insert(line);
      }
    }
  }

  void mark_gone(const Line& line) {
    edit_.gone.insert(line);
    for (const std::string_view inner : running_.inside(line)) edit_.gone.emplace(inner);
  }

  bool under_stale_section(const Line& line) const {
    for (auto section = section_of(line); !section.empty(); section = section_of(section)) {
      if (stale_.contains(section)) return true;
    }
    return false;
  }

  // Removing any line that declares a BGP neighbour removes the neighbour, and a group takes its members
  // along. So it is done with one command, which also leaves no moment with a session up and its filters
  // gone.
  void remove_neighbors() {
    LineSet doomed;
    for (const Line& line : stale_) {
      if (!declares_neighbor(line) || under_stale_section(line)) continue;
      doomed.insert(neighbor_of(line));
    }
    if (doomed.empty()) return;
    LineSet members;
    std::map<Line, std::string_view> endings;
    for (const Line& line : running_.lines()) {
      if (doomed.contains(group_of(line))) members.insert(neighbor_of(line));
      if (!declares_neighbor(line)) continue;
      const Words command = command_of(line);
      if (command[2] == "interface") endings[neighbor_of(line)] = " interface";
      if (command[2] == "peer-group" && command.size() == 3) endings[neighbor_of(line)] = " peer-group";
    }
    members.erase("");
    for (const Line& neighbor : doomed) {
      if (!members.contains(neighbor)) edit_.removals.push_back(neighbor + std::string(endings[neighbor]));
    }
    doomed.merge(members);
    for (const Line& line : running_.lines()) {
      if (!doomed.contains(neighbor_of(line)) && !doomed.contains(group_of(line))) continue;
      const bool expected = !edit_.gone.insert(line).second || wanted_.has(line);
      if (stale_.erase(line) == 0 && !expected) bystanders_.push_back(line);
    }
  }

  void remove_stale() {
    for (const Line& line : stale_) {
      if (edit_.gone.contains(line)) continue;
      edit_.removals.push_back(line);
      mark_gone(line);
    }
  }

  // Others' lines that went with a neighbour are put back, if the neighbour is declared again.
  void restore_bystanders() {
    std::ranges::sort(bystanders_);
    LineSet declared;
    const auto declare = [&](const Line& line) {
      const Line group = group_of(line);
      const bool group_lives =
          group.empty() || declared.contains(group) ||
          (running_.has(group + " peer-group") && !edit_.gone.contains(group + " peer-group"));
      return declares_neighbor(line) && group_lives && (declared.insert(neighbor_of(line)), true);
    };
    std::vector<Line> first;
    std::erase_if(bystanders_, [&](const Line& line) {
      return group_of(line).empty() && declare(line) && (first.push_back(line), true);
    });
    std::ranges::for_each(edit_.additions, declare);
    edit_.additions.insert(edit_.additions.begin(), first.begin(), first.end());
    std::ranges::stable_partition(bystanders_, declare);
    for (const Line& line : bystanders_) {
      const Line subject = neighbor_of(line).empty() ? group_of(line) : neighbor_of(line);
      (declared.contains(subject) ? edit_.additions : edit_.casualties).push_back(line);
    }
  }

  const Configuration& running_;
  const Configuration& wanted_;
  const Dialect& dialect_;
  LineSet adding_;
  LineSet stale_;
  std::vector<Line> bystanders_;
  Edit edit_;
};

std::string_view closing_line(std::string_view header) {
  if (header.starts_with("address-family ")) return "exit-address-family";
  return "exit";
}

}  // namespace

Configuration Edit::applied_to(const Configuration& running) const {
  Configuration result;
  for (const Line& line : running.lines()) {
    if (!gone.contains(line)) result.add(line);
  }
  for (const Line& line : additions) result.add(line);
  return result;
}

Edit make_edit(const Configuration& running, const Configuration& wanted, const LineTest& present,
               const LineTest& unwanted, const Dialect& dialect) {
  return Planner(running, wanted, dialect).plan(present, unwanted);
}

Edit difference(const Configuration& running, const Configuration& target, const Dialect& dialect) {
  return make_edit(
      running, target, [&](const Line& line) { return running.has(line); }, [](const Line&) { return true; },
      dialect);
}

Line negation(const Line& line) {
  const std::string_view text = text_of(line);
  return line_in(section_of(line),
                 is_negated(line) ? std::string(text.substr(3)) : "no " + std::string(text));
}

std::vector<std::string> commands_for(const std::vector<Line>& lines, const Dialect& dialect) {
  std::vector<std::string> commands;
  Words open;
  const auto leave_to = [&](std::size_t depth) {
    for (; open.size() > depth; open.pop_back()) {
      commands.push_back(std::string(open.size() - 1, ' ').append(closing_line(open.back())));
    }
  };
  LineSet headers;
  for (const Line& line : lines) headers.emplace(section_of(line));
  for (const Line& line : lines) {
    const Words path = remote::split(line, "\n");
    const bool header = headers.contains(line) || dialect.opens_section(line);
    leave_to(std::ranges::mismatch(open, path).in1 - open.begin());
    while (open.size() < path.size()) {
      commands.push_back(std::string(open.size(), ' ').append(path[open.size()]));
      open.push_back(path[open.size()]);
    }
    if (!header) open.pop_back();
  }
  leave_to(0);
  return commands;
}

}  // namespace interlock::config
