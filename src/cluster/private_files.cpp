#include "cluster/private_files.hpp"

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "base/clock.hpp"
#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/time.hpp"
#include "cluster/team_key.hpp"
#include "store/schema.hpp"

namespace interlock::cluster {
namespace {

namespace fs = std::filesystem;

bool is_schema_file(const Path& name) { return name.parent_path() == "yang" && name.extension() == ".json"; }

// With the key in it, the digest of the passwords is of no use in guessing them.
std::string file_digest(std::string_view key, std::string_view content) {
  return hex_digest(std::string(key).append(content));
}

std::string content_of(std::string_view key, std::string_view name, std::string_view stored) {
  return name == kSecretsFile ? unseal(key, stored) : std::string(stored);
}

}  // namespace

store::Files read_private_files(const workspace::Workspace& workspace) {
  const Path state = workspace.state_folder();
  store::Files files;
  if (fs::exists(state / kSecretsFile)) files.emplace(kSecretsFile, read_file(state / kSecretsFile));
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(state / "yang", missing)) {
    const Path name = entry.path().lexically_relative(state);
    if (is_schema_file(name)) files.emplace(name, read_file(entry.path()));
  }
  return files;
}

void write_private_file(const workspace::Workspace& workspace, std::string_view name,
                        std::string_view content) {
  if (name != kSecretsFile && name != kKeyFile && !is_schema_file(name))
    reject("{} is not one of the files that Interlock keeps", name);
  const Path path = workspace.state_folder() / name;
  if (fs::exists(path) && read_file(path) == content) return;
  fs::create_directories(path.parent_path());
  write_file(path, content, Privacy::owner_only);
}

Path set_aside(const workspace::Workspace& workspace, const std::vector<std::string_view>& names) {
  const Path state = workspace.state_folder();
  if (std::ranges::none_of(names, [&](std::string_view name) { return fs::exists(state / name); })) return {};
  const Time now = wall_time();
  std::string folder = state / fmt::format("set-aside-{:.10}-XXXXXX", format_time(now));
  if (::mkdtemp(folder.data()) == nullptr) fail_system("cannot make " + folder);
  for (const std::string_view name : names) {
    if (fs::exists(state / name)) fs::rename(state / name, Path(folder) / name);
  }
  return folder;
}

store::Files read_shared_files(store::Sql& sql, std::string_view key) {
  store::Files files;
  sql.query("SELECT name, content FROM files", {},
            [&](store::Row row) { files.emplace(row[0].text, content_of(key, row[0].text, row[1].text)); });
  return files;
}

void put_shared_files(store::Sql& sql, std::string_view key, const store::Files& files) {
  for (const auto& [name, content] : files) {
    sql.put(store::kFiles, store::Values{name, file_digest(key, content),
                                         name == kSecretsFile ? seal(key, content) : content});
  }
}

store::Files private_files_of(const workspace::Workspace& workspace, store::Sql& sql, bool of_team) {
  const Path key_file = workspace.state_folder() / kKeyFile;
  std::optional<std::string> key;
  if (of_team) {
    key = held_key(workspace, sql);
    if (!key && holds_secrets(sql)) {
      fail(Error::Kind::refused,
           "this workspace lacks the key of the team's secrets; do this where a server or a worker has run");
    }
  } else if (std::filesystem::exists(key_file)) {
    key = read_file(key_file);
  }
  store::Files files = of_team ? read_shared_files(sql, key.value_or("")) : read_private_files(workspace);
  if (key) files.emplace(kKeyFile, *key);
  return files;
}

void FileMirror::pull(store::Sql& sql) {
  const std::scoped_lock lock(mutex_);
  std::map<std::string, std::string> changed;
  sql.query("SELECT name, digest FROM files", {}, [&](store::Row row) {
    if (const std::string name(row[0].text); digests_[name] != row[1].text) changed[name] = row[1].text;
  });
  for (const auto& [name, digest] : changed) {
    const std::string stored = sql.text("SELECT content FROM files WHERE name = $1", {name});
    write_private_file(workspace_, name, content_of(key_, name, stored));
    digests_[name] = digest;
  }
}

void FileMirror::push(store::Sql& sql, bool passwords_too) {
  const std::scoped_lock lock(mutex_);
  const Path state = workspace_.root() / ".interlock";
  std::error_code missing;
  // A schema is replaced by renaming, which its folder's time shows.
  const std::vector changed_at = {fs::last_write_time(state / kSecretsFile, missing),
                                  fs::last_write_time(state / "yang", missing)};
  if (changed_at == pushed_at_) return;
  // A file's time is coarse: one that has only just been written could change again and keep it.
  const bool settled = std::ranges::max(changed_at) < fs::file_time_type::clock::now() - Duration(20);
  store::Files files = read_private_files(workspace_);
  std::erase_if(files, [&](const auto& file) {
    return (file.first == kSecretsFile && !passwords_too) ||
           digests_[file.first] == file_digest(key_, file.second);
  });
  if (const auto passwords = files.find(std::string(kSecretsFile));
      passwords != files.end() && !Json::parse(passwords->second, nullptr, false).is_object()) {
    if (settled) log_(".interlock/secrets.json is not a JSON object, so the team keeps the last that was");
    files.erase(passwords);
  }
  if (!files.empty()) sql.transact([&] { put_shared_files(sql, key_, files); });
  for (const auto& [name, content] : files) digests_[name] = file_digest(key_, content);
  if (settled) pushed_at_ = changed_at;
}

}  // namespace interlock::cluster
