#include "sfp/program.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace interlock::sfp {

Program::Program() : frames(1) { name(""); }

Name Program::name(std::string_view spelling) {
  if (const auto found = by_spelling_.find(spelling); found != by_spelling_.end()) return found->second;
  const Name name = names_.size();
  by_spelling_.emplace(names_.emplace_back(spelling), name);
  return name;
}

std::uint32_t Program::add_source(Path path, std::string text) {
  sources_.push_back({std::move(path), std::move(text)});
  return sources_.size() - 1;
}

std::string Program::file_name(Place place) const {
  const Path& path = sources_[place.file].path;
  return folder.empty() ? path : path.lexically_proximate(folder);
}

void Program::reject(Place place, std::string_view message) const {
  reject_at(file_name(place), source(place.file), place.begin, message);
}

std::string Program::position(Place place) const {
  const auto lines = std::ranges::count(source(place.file).substr(0, place.begin), '\n');
  return fmt::format("{}:{}", file_name(place), lines + 1);
}

std::string Program::excerpt(Place place) const {
  constexpr std::size_t kLongest = 160;
  std::string line;
  for (const char byte : source(place.file).substr(place.begin, place.end - place.begin)) {
    const bool blank = static_cast<unsigned char>(byte) <= ' ';
    if (blank && line.size() >= kLongest) return line + " ...";
    if (!blank || !line.ends_with(' ')) line += blank ? ' ' : byte;
  }
  return line;
}

}  // namespace interlock::sfp
