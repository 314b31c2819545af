#include "p4/cost/target.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "base/yaml.hpp"
#include "p4/cost/price_text.hpp"
#include "p4/cost/quantity.hpp"

namespace interlock::p4 {
namespace {

constexpr auto kSizeNames =
    std::to_array<std::string_view>({"access", "bits", "bytes", "words", "copy_words", "entries"});

// Formulas use m and p, p1, p2... for probabilities.
bool is_free_name(std::string_view name) {
  return !name.empty() && std::isalpha(static_cast<unsigned char>(name[0])) != 0 && name != "m" &&
         !(name[0] == 'p' && name.find_first_not_of("0123456789", 1) == std::string_view::npos) &&
         std::ranges::count(kSizeNames, name) == 0 && std::ranges::all_of(name, [](unsigned char letter) {
           return std::isalnum(letter) != 0 || letter == '_';
         });
}

double number_in(const YamlDocument::Member& member, double least, double most) {
  const std::optional<double> number = parse_quantity(member.value.text(member.name));
  if (!number || *number < least || *number > most)
    member.value.reject(fmt::format("{} must be a number from {:g} to {:g}", member.name, least, most));
  return *number;
}

Target::Formula formula_in(const YamlDocument::Member& member) {
  return {std::string(member.value.text(member.name)), member.value.where()};
}

void read_limit(Limits& limits, const YamlDocument::Member& member) {
  const std::map<std::string_view, std::tuple<std::int64_t*, double, double>> known = {
      {"packet_bytes", {&limits.packet_bytes, 1, 65535}},
      {"passes", {&limits.passes, 1, 64}},
      {"replicas", {&limits.replicas, 1, 4096}},
      {"clones", {&limits.clones, 1, 4096}},
      {"parser_steps", {&limits.parser_steps, 1, 65536}},
      {"loop_iterations", {&limits.loop_iterations, 1, 1e9}},
      {"table_entries", {&limits.table_entries, 1, 1e12}}};
  const auto found = known.find(member.name);
  if (found == known.end())
    member.key.reject(
        fmt::format("unknown limit: expected one of {}", fmt::join(std::views::keys(known), ", ")));
  const auto& [slot, least, most] = found->second;
  *slot = std::llround(number_in(member, least, most));
}

void read_entry(Target& target, std::string_view section, const YamlDocument::Member& entry) {
  const std::string name(entry.name);
  if (section == "limits") return read_limit(target.limits, entry);
  if (section == "externs") {
    for (const auto each : std::views::split(entry.name, ',')) {
      target.externs[std::string(trimmed({each.begin(), each.end()}))] = formula_in(entry);
    }
  } else if (section == "operations") {
    if (std::ranges::count(kOperationNames, name) == 0)
      entry.key.reject(
          fmt::format("unknown operation: expected one of {}", fmt::join(kOperationNames, ", ")));
    target.operations[name] = formula_in(entry);
  } else if (!is_free_name(name)) {
    entry.key.reject(
        "expected a name of letters, digits and _ that is not m, p or a size, and starts with a letter");
  } else if (section == "constants") {
    target.constants[name] = number_in(entry, 0, 1e12);
  } else {
    target.shorthands.emplace_back(name, Target::Formula());
    const auto first =
        std::ranges::find(target.shorthands, name, [](const auto& known) { return known.first; });
    first->second = formula_in(entry);
    if (&*first != &target.shorthands.back()) target.shorthands.pop_back();
  }
}

void read_setting(Target& target, const YamlDocument::Member& member) {
  const std::string_view key = member.name;
  if (key == "clock") {
    target.clock = number_in(member, 1e3, 1e15);
  } else if (key == "cache_miss") {
    target.cache_miss = number_in(member, 0, 1);
  } else if (key == "word_bytes" || key == "copy_bytes") {
    (key == "word_bytes" ? target.word_bytes : target.copy_bytes) = std::llround(number_in(member, 1, 65536));
  } else if (key == "miss") {
    target.miss_formula = formula_in(member);
  } else if (key == "constants" || key == "shorthands" || key == "limits" || key == "operations" ||
             key == "externs") {
    for (const auto& entry : member.value.members(key)) read_entry(target, key, entry);
  } else if (key != "extends") {
    member.key.reject(
        "unknown key: expected extends, clock, word_bytes, copy_bytes, cache_miss, miss, constants, "
        "shorthands, limits, operations or externs");
  }
}

Path file_of(const std::string& name, const Path& folder) {
  const Path shipped = data_folder() / "p4" / "targets";
  Path own = shipped / (lower_case(name) + ".yaml");
  if (name.find('/') == std::string::npos && exists(own)) return own;
  if (exists(folder / name)) return folder / name;
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(shipped))
    names.insert(entry.path().stem().string());
  reject("no target '{}': name a file, or one of {}", name, fmt::join(names, ", "));
}

void read_into(Target& target, const Path& file) {
  constexpr std::size_t kMaxChain = 16;
  const YamlDocument document(read_file(file, std::size_t{1} << 20), file.string());
  target.files.push_back(file);
  if (const auto base = document.root().find("extends")) {
    if (target.files.size() == kMaxChain) base->reject("these targets extend one another in a circle");
    read_into(target, file_of(std::string(base->text("extends")), file.parent_path()));
  }
  for (const auto& member : document.root().members("a target")) read_setting(target, member);
}

Polynomial value_of(const Target::Formula& formula, const Meanings& meanings) {
  try {
    return evaluate_price(formula.text, meanings);
  } catch (const Error& error) {
    reject("{}: {}", formula.where, error.what());
  }
}

Price price_by(const Target& target, const Target::Formula& formula, std::int64_t bits,
               std::int64_t entries) {
  const auto units = [&](std::int64_t bytes) { return std::ceil(static_cast<double>(bits) / 8 / bytes); };
  Meanings meanings = {
      {"access", Polynomial::symbol("access")},
      {"bits", static_cast<double>(bits)},
      {"bytes", units(1)},
      {"words", units(target.word_bytes)},
      {"copy_words", std::ceil(units(target.copy_bytes) * target.copy_bytes / target.word_bytes)},
      {"entries", static_cast<double>(entries > 0 ? entries : target.limits.table_entries)}};
  for (const auto& [name, value] : target.constants) meanings[name] = Polynomial::symbol(name);
  for (const auto& [name, shorthand] : target.shorthands) meanings[name] = value_of(shorthand, meanings);
  const Polynomial whole = value_of(formula, meanings);
  const double accesses = whole.coefficient({"access"});
  Price price{whole + meanings["access"] * -accesses, accesses};
  if (const double cycles = target.cycles(price.cycles);
      !(cycles >= 0 && accesses >= 0 && std::isfinite(cycles + accesses))) {
    reject("{}: this price is negative or not finite for {} bits", formula.where, bits);
  }
  return price;
}

}  // namespace

Target Target::load(const std::string& name, const Path& folder) {
  Target target{name};
  read_into(target, file_of(name, folder));
  const auto require = [&](bool given, std::string_view what) {
    if (!given)
      reject("{}: {} is missing; give it, or start from another target with `extends: paper`", name, what);
  };
  const Limits& limits = target.limits;
  require(target.clock > 0, "clock");
  require(target.word_bytes > 0 && target.copy_bytes > 0, "word_bytes or copy_bytes");
  require(!target.miss_formula.text.empty(), "miss");
  require(std::min({limits.packet_bytes, limits.passes, limits.replicas, limits.clones, limits.parser_steps,
                    limits.loop_iterations, limits.table_entries}) > 0,
          "one of the limits");
  for (const std::string_view operation : kOperationNames)
    require(target.operations.contains(operation), fmt::format("the price of {}", operation));
  for (const auto* prices : {&target.operations, &target.externs}) {
    for (const auto& [priced, formula] : *prices) price_by(target, formula, 32, 0);
  }
  target.miss = price_by(target, target.miss_formula, 0, 0).cycles;
  return target;
}

std::optional<Price> Target::price(const Work& work) const {
  const auto& prices = work.method != nullptr ? externs : operations;
  const auto found = prices.find(work.name());
  if (found == prices.end()) return std::nullopt;
  return price_by(*this, found->second, work.bits, work.entries);
}

double Target::cycles(const Polynomial& price) const {
  double sum = 0;
  for (const auto& [product, count] : price.terms())
    sum += count * (product.empty() ? 1 : constants.at(product[0]));
  return sum;
}

}  // namespace interlock::p4
