#include "config/footprint.hpp"

#include <fmt/format.h>

namespace interlock::config {
namespace {

// A device that rewords a line keeps at least this of it.
Line stem_of(const Line& line) {
  Words command = command_of(line);
  command.resize(command.size() > 2 ? 2 : 1);
  return line_in(section_of(line), joined(command));
}

}  // namespace

Json footprint(const Configuration& before, const Configuration& after, const Pushed::Mask& mask) {
  Json sums = Json::array();
  for (const auto& [one, other] : {std::pair(&before, &after), std::pair(&after, &before)}) {
    for (const Line& line : one->lines()) {
      if (!other->has(line)) sums.push_back(fmt::format("{:x}", checksum(mask(line))));
    }
  }
  return sums;
}

LineTest in_footprint(const Json& footprint, Pushed::Mask mask) {
  return [sums = footprint.get<std::set<std::string>>(), mask = std::move(mask)](const Line& line) {
    return sums.contains(fmt::format("{:x}", checksum(mask(line))));
  };
}

LineTest in_reach_of(const std::vector<Line>& planned, const Configuration& now) {
  Configuration lines;
  LineSet stems;
  for (const Line& line : planned) {
    lines.add(line);
    if (!now.has(line)) stems.insert(stem_of(line));
  }
  return [lines = std::move(lines), stems = std::move(stems)](const Line& line) {
    return lines.has(line) || stems.contains(stem_of(line));
  };
}

Configuration without_write(const Configuration& now, const Configuration& before, const LineTest& concerned,
                            const Dialect& dialect) {
  Configuration wanted;
  for (const Line& line : before.lines()) {
    if (now.has(line) || concerned(line)) wanted.add(line);
  }
  const auto present = [&](const Line& line) { return now.has(line); };
  const auto unwanted = [&](const Line& line) { return !before.has(line) && concerned(line); };
  return make_edit(now, wanted, present, unwanted, dialect).applied_to(now);
}

}  // namespace interlock::config
