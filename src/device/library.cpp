#include "device/library.hpp"

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "device/function_file.hpp"

namespace interlock::device {
namespace {

std::string_view bare(std::string_view name) { return name.starts_with("f_") ? name.substr(2) : name; }

std::string digest_of(const Library::Files& files) {
  std::string digests;
  for (const auto& [path, content] : files) digests += sha256(path) + sha256(content);
  return hex_digest(digests).substr(0, 32);  // It is in the summary of every task.
}

}  // namespace

Library::Library(Files files) : files_(std::move(files)), digest_(digest_of(files_)) {
  for (Function& function : built_in_functions()) functions_.emplace(function.name, function);
  // A faulty file fails only the tasks that use it, so that it cannot stand in the way of an emergency.
  std::map<std::string, std::string> defined_in;
  for (const auto& [path, text] : files_) {
    const Path file = path;
    if (file.parent_path() != "functions" || (file.extension() != ".yaml" && file.extension() != ".yml"))
      continue;
    const std::string name(bare(file.stem().string()));
    try {
      if (const auto [first, fresh] = defined_in.emplace(name, path); !fresh) {
        reject("{} and {} both define f_{}", first->second, path, name);
      }
      const auto [slot, added] = functions_.emplace(name, Function{.name = name});
      slot->second = read_function(slot->second, !added, text, path);
    } catch (const Error& error) {
      faults_.emplace(name, error.what());
    }
  }
  for (const auto& [name, path] : defined_in) {
    const std::string& undo = functions_.at(name).undo;
    if (const auto fault = faults_.find(undo); fault != faults_.end()) faults_.emplace(name, fault->second);
    if (!undo.empty() && !functions_.contains(undo)) {
      faults_.emplace(name, fmt::format("{}: `undo` names f_{}, which is not defined", path, undo));
    }
  }
}

const Function& Library::function(std::string_view name) const {
  name = bare(name);
  if (const auto fault = faults_.find(name); fault != faults_.end()) reject("{}", fault->second);
  if (const auto found = functions_.find(name); found != functions_.end()) return found->second;
  std::vector<std::string> known;
  known.reserve(functions_.size());
  for (const auto& entry : functions_) known.push_back("f_" + entry.first);
  reject("unknown function f_{0}: define it in functions/{0}.yaml, or use one of {1}", name,
         list_some(known, 30));
}

}  // namespace interlock::device
