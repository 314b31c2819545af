#include "yang/catalog.hpp"

#include <fmt/format.h>

#include <mutex>
#include <nlohmann/json.hpp>
#include <set>

#include "base/digest.hpp"
#include "base/json.hpp"
#include "base/plain_text.hpp"
#include "base/published.hpp"
#include "yang/value.hpp"

namespace interlock::yang {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Module, name, revision, features)

namespace {

namespace fs = std::filesystem;

// The files under a workspace's yang/. In a team they are those of the published version.
class ModuleFolder {
 public:
  explicit ModuleFolder(const Path& workspace) {
    std::error_code missing;
    for (const auto& entry : fs::recursive_directory_iterator(files_in_force(workspace) / "yang", missing)) {
      if (entry.path().extension() == ".yang") files_.emplace(entry.path().stem(), entry.path());
    }
  }

  // Changes whenever a file does.
  std::string stamp() const {
    std::string text;
    for (const auto& [stem, path] : files_) {
      std::error_code gone;
      text += fmt::format("{} {}\n", stem, fs::last_write_time(path, gone).time_since_epoch().count());
    }
    return hex_digest(text);
  }

  std::optional<std::string> exact(const std::string& name, const std::string& revision) const {
    const auto found = files_.find(name + "@" + revision);
    return found == files_.end() ? std::nullopt : std::optional(text_of(found->second));
  }

  // The file without a revision in its name, else the newest.
  std::optional<std::string> any(const std::string& name) const {
    if (files_.contains(name)) return text_of(files_.at(name));
    const auto end = files_.lower_bound(name + "@~");
    if (files_.lower_bound(name + "@") == end) return std::nullopt;
    return text_of(std::prev(end)->second);
  }

  std::vector<Module> modules() const {
    std::set<std::string> names;
    for (const auto& [stem, path] : files_) {
      if (!is_submodule(text_of(path))) names.insert(stem.substr(0, stem.find('@')));
    }
    std::vector<Module> all;
    all.reserve(names.size());
    for (const std::string& name : names) all.push_back({name, "", {"*"}});
    return all;
  }

 private:
  static std::string text_of(const Path& path) {
    return std::string(utf8_text(read_file(path), path.string()));
  }

  static bool is_submodule(std::string_view text) {
    for (text = without_margins(text); text.starts_with('/'); text = without_margins(text)) {
      const std::string_view end = text.starts_with("//") ? "\n" : "*/";
      if (text.find(end) == std::string_view::npos) break;
      text.remove_prefix(text.find(end) + end.size());
    }
    return text.starts_with("submodule");
  }

  std::map<std::string, Path> files_;  // By name without ".yang".
};

// Lets one thread compile while others that want the same schema wait.
std::shared_ptr<const Schema> remembered(const Path& key, const std::string& stamp,
                                         const std::function<std::shared_ptr<const Schema>()>& compile) {
  struct Slot {
    std::mutex mutex;
    std::string stamp;
    std::shared_ptr<const Schema> schema;
  };
  // Never destroyed, since drivers' threads may outlive main().
  static auto& slots = *new std::map<Path, Slot>();
  static std::mutex slots_mutex;
  std::unique_lock finding(slots_mutex);
  Slot& slot = slots[key];
  finding.unlock();
  const std::scoped_lock compiling(slot.mutex);
  if (!slot.schema || slot.stamp != stamp) slot.schema = compile();
  slot.stamp = stamp;
  return slot.schema;
}

// `bundle` holds the modules, the texts that a device gave, and the faults that were found with `stamp`.
std::shared_ptr<const Schema> compile_bundle(Json& bundle, const ModuleFolder& folder,
                                             const Schema::Source& fetch) {
  const std::vector<Module> modules =
      bundle["modules"].empty() ? folder.modules() : bundle["modules"].get<std::vector<Module>>();
  const auto source = [&](const std::string& name, std::string revision) -> std::optional<std::string> {
    const auto listed = std::ranges::find(modules, name, &Module::name);
    if (revision.empty() && listed != modules.end()) revision = listed->revision;
    if (auto text = folder.exact(name, revision)) return text;
    const std::string key = name + "@" + revision;
    if (bundle["texts"].contains(key)) return bundle["texts"][key];
    std::optional<std::string> text = fetch ? fetch(name, revision) : std::nullopt;
    if (text) bundle["texts"][key] = *text;
    return text ? text : folder.any(name);
  };
  const bool known = bundle["stamp"] == folder.stamp();
  auto schema = std::make_shared<const Schema>(
      modules, source, known ? bundle["faults"].get<Schema::Faults>() : Schema::Faults());
  bundle["stamp"] = folder.stamp();
  bundle["faults"] = schema->faults();
  return schema;
}

Path bundle_path(const Path& workspace, const std::string& name) {
  return workspace / ".interlock" / "yang" / (name + ".json");
}

}  // namespace

std::shared_ptr<const Schema> workspace_schema(const Path& workspace) {
  const ModuleFolder folder(workspace);
  return remembered(workspace, folder.stamp(), [&] {
    Json bundle;
    return compile_bundle(bundle, folder, nullptr);
  });
}

std::string schema_name(const std::vector<Module>& modules, const Schema::Source& fetch) {
  std::string text = to_text(modules);
  for (const Module& module : modules) {
    if (module.revision.empty()) text += fetch(module.name, "").value_or("");
  }
  return hex_digest(text);
}

std::shared_ptr<const Schema> device_schema(const Path& workspace, const std::string& name,
                                            const std::vector<Module>& modules, const Schema::Source& fetch) {
  const ModuleFolder folder(workspace);
  const Path path = bundle_path(workspace, name);
  return remembered(path, folder.stamp(), [&]() -> std::shared_ptr<const Schema> {
    const bool kept = fs::exists(path);
    if (!kept && !fetch) return nullptr;
    Json bundle = kept ? parse_json(read_file(path), path.string()) : Json{{"modules", modules}};
    const bool current = bundle["stamp"] == folder.stamp();
    auto schema = compile_bundle(bundle, folder, fetch);
    if (fetch && !current) {
      fs::create_directories(path.parent_path());
      write_file(path, to_text(bundle));
    }
    return schema;
  });
}

std::shared_ptr<const Schema> kept_schema(const Path& workspace, const std::string& name) {
  return device_schema(workspace, name, {}, nullptr);
}

}  // namespace interlock::yang
