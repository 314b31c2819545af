#include "service/package/module.hpp"

#include <algorithm>
#include <ranges>

#include "base/error.hpp"
#include "base/json.hpp"

namespace interlock::service {
namespace {

// By where each starts: where it ends, and what stands in its place.
using Patches = std::map<std::size_t, std::pair<std::size_t, std::string>>;

bool leaves_standard_yang(const std::string& path) {
  return path.find("deref(") != std::string::npos ||
         (path.find("devices/") != std::string::npos && path.find("config/") != std::string::npos);
}

void find_patches(const Module& module, const Statement& statement, Patches& patches) {
  const std::string keyword =
      statement.keyword.find(':') == std::string::npos ? "" : module.qualify(statement.keyword);
  const bool declared = keyword.ends_with(":info") || keyword.ends_with(":actionpoint") ||
                        keyword.ends_with(":callpoint") || keyword.ends_with(":hidden");
  const Statement* path = statement.keyword == "type" ? statement.find("path") : nullptr;
  const auto ours = std::ranges::find_if(*module.prefixes, [](const auto& known) {
    return !known.first.empty() && (known.second == "tailf-ncs" || known.second == "tailf-common");
  });
  if (keyword.starts_with("tailf-common:") && (!declared || !statement.children.empty())) {
    patches[statement.start] = {statement.end, ""};
  } else if (path != nullptr && leaves_standard_yang(path->argument) && ours != module.prefixes->end()) {
    patches[statement.start] = {
        statement.end, fmt::format("type string {{ {}:reference {}; }}", ours->first, quote(path->argument))};
  } else {
    for (const Statement& child : statement.children) find_patches(module, child, patches);
  }
}

std::string patched(std::string_view source, const Patches& patches) {
  std::string text;
  std::size_t done = 0;
  for (const auto& [start, patch] : patches) {
    if (start < done) continue;
    const auto lines = std::ranges::count(source.substr(start, patch.first - start), '\n');
    text.append(source.substr(done, start - done)).append(patch.second).append(lines, '\n');
    done = patch.first;
  }
  return text.append(source.substr(done));
}

// Of the statements whose argument the message quotes, or that end its path, the one under most of that path.
struct Suspect {
  const Statement* statement = nullptr;
  int score = 0;

  void search(const Statement& candidate, const std::string& message, int above) {
    const std::string& argument = candidate.argument;
    const auto has = [&](std::string_view before, std::string_view after) {
      return !argument.empty() &&
             message.find(fmt::format("{}{}{}", before, argument, after)) != std::string::npos;
    };
    const bool on_path = has("/", "/") || has(":", "/") || has("/", ")") || has(":", ")") || has("='", "'") ||
                         has("/", "\"") || has(":", "\"");
    const int own = above + (has("\"", "\"") ? 3 : 0) + (on_path ? 1 : 0);
    if (own > score && own > above) *this = {&candidate, own};
    for (const Statement& child : candidate.children) search(child, message, above + (on_path ? 1 : 0));
  }
};

[[noreturn]] void reject_module(const Module& module, const std::string& message) {
  constexpr std::string_view kLine = "ine number ";
  Suspect suspect = {&module.top};
  for (const Statement& child : module.top.children) suspect.search(child, message, 0);
  const std::size_t given = message.find(kLine);
  reject(
      "{}:{}: {}", module.file,
      given == std::string::npos ? suspect.statement->line : std::stoul(message.substr(given + kLine.size())),
      message);
}

}  // namespace

Module::Module(std::string file, std::string source) : file(std::move(file)) {
  if (source.find('\n') == std::string::npos) std::ranges::replace(source, '\r', '\n');
  ParsedYang parsed = parse_yang(source, this->file);
  top = std::move(parsed.top);
  auto known = std::make_shared<std::map<std::string, std::string, std::less<>>>();
  const Statement& owner = top.find("belongs-to") != nullptr ? *top.find("belongs-to") : top;
  (*known)[""] = owner.argument;
  if (const Statement* prefix = owner.find("prefix")) (*known)[prefix->argument] = owner.argument;
  for (const Statement& child : top.children) {
    if (child.keyword == "import" && child.find("prefix") != nullptr)
      (*known)[child.find("prefix")->argument] = child.argument;
  }
  prefixes = std::move(known);
  Patches patches;
  for (const std::size_t at : parsed.bare_backslashes) patches[at] = {at + 1, "\\\\"};
  find_patches(*this, top, patches);
  text = patched(source, patches);
}

std::string Module::where(const Statement& statement) const {
  return fmt::format("{}:{}", file, statement.line);
}

std::string Module::qualify(std::string_view identifier) const {
  const std::size_t colon = identifier.find(':');
  const auto found = prefixes->find(identifier.substr(0, colon == std::string_view::npos ? 0 : colon));
  return found == prefixes->end() ? std::string(identifier)
                                  : fmt::format("{}:{}", found->second, identifier.substr(colon + 1));
}

std::shared_ptr<const yang::Schema> compile_modules(std::span<const Module* const> own,
                                                    std::span<const Module* const> others) {
  std::map<std::string, const Module*> by_name;
  for (const Module& module : built_in_modules()) by_name[module.name()] = &module;
  for (const Module* module : others) by_name.emplace(module->name(), module);
  std::vector<yang::Module> wanted;
  for (const Module* module : own) {
    by_name[module->name()] = module;
    if (module->top.keyword == "module") wanted.push_back({module->name(), "", {"*"}});
  }
  const auto source = [&](const std::string& name, const std::string&) {
    return by_name.contains(name) ? std::optional(by_name[name]->text) : std::nullopt;
  };
  auto schema = std::make_shared<const yang::Schema>(wanted, source);
  if (!schema->faults().empty())
    reject_module(*by_name.at(schema->faults().begin()->first), schema->faults().begin()->second);
  return schema;
}

}  // namespace interlock::service
