#include "cluster/versions.hpp"

#include <unistd.h>

#include <array>
#include <boost/algorithm/hex.hpp>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/published.hpp"
#include "base/text.hpp"
#include "rules/rulebook.hpp"
#include "sfp/parser.hpp"
#include "store/schema.hpp"
#include "store/sql_store.hpp"
#include "workspace/settings.hpp"

namespace interlock::cluster {
namespace {

constexpr const char* kSettingsFile = "interlock.yaml";
constexpr std::array kMachineSettings = {"python", "idle_timeout", "server", "ca"};

std::unique_ptr<sfp::Program> parse_rules(const Path& folder) {
  auto program = std::make_unique<sfp::Program>();
  program->folder = folder;
  for (const Path& file : rules::rule_files(folder)) sfp::parse_file(*program, file);
  return program;
}

std::string digest_of_files(const store::Files& files) { return device::Library(files).digest(); }

bool stays_inside(const Path& path) {
  return path.is_relative() && path.has_filename() && path == path.lexically_normal() &&
         !path.native().starts_with("..") && path != "." && path.native().find('\0') == std::string::npos;
}

// Whole or not at all, also if another process in the workspace is doing the same.
Path lay_out(const workspace::Workspace& workspace, const store::Files& files, const std::string& digest) {
  Path folder = workspace.state_folder() / "versions" / digest;
  if (std::filesystem::exists(folder)) return folder;
  const Path draft = fmt::format("{}.{}", folder.string(), ::gettid());
  for (const auto& [path, content] : files) {
    if (!stays_inside(path)) reject("{} is not a path within a workspace", quote(path));
  }
  for (const auto& [path, content] : files) {
    std::error_code error;
    std::filesystem::create_directories((draft / path).parent_path(), error);
    write_file(draft / path, content, Privacy::owner_only);
  }
  std::error_code there_already;
  std::filesystem::rename(draft, folder, there_already);
  std::filesystem::remove_all(draft);
  return folder;
}

Version open_version(const workspace::Workspace& workspace, const store::Files& files) {
  if (!files.contains(kSettingsFile)) reject("a version must have an {}", kSettingsFile);
  Version version = {.digest = digest_of_files(files),
                     .settings = workspace::read_settings(files.at(kSettingsFile), kSettingsFile)};
  version.folder = lay_out(workspace, files, version.digest);
  const Json own = workspace.settings();
  for (const char* name : kMachineSettings) {
    version.settings.erase(name);
    if (own.contains(name)) version.settings[name] = own[name];
  }
  version.library = std::make_shared<device::Library>(workspace::library_files_in(version.folder));
  return version;
}

}  // namespace

store::Files files_to_publish(const workspace::Workspace& checkout) {
  store::Files files = checkout.library_files();
  files.merge(workspace::files_in(checkout.root(), {"rules", "yang"}));
  files[kSettingsFile] = read_file(checkout.settings_file());
  const auto program = parse_rules(checkout.root());
  for (const sfp::Program::Source& source : program->sources()) {
    const Path path = source.path.lexically_normal().lexically_relative(checkout.root());
    if (!stays_inside(path)) {
      reject("the rules include {}, which a team cannot share, as it is outside the workspace",
             source.path.string());
    }
    files[path] = read_file(source.path);
  }
  return files;
}

bool has_unpublished_files(const workspace::Workspace& checkout, std::string_view published_digest) {
  try {
    const store::Files files = files_to_publish(checkout);
    return files.size() > 1 && digest_of_files(files) != published_digest;
  } catch (const Error&) {
    return true;
  }
}

void check_out(const workspace::Workspace& workspace, const store::Files& files) {
  std::vector<std::string> edited;
  for (const auto& [path, content] : files) {
    if (!stays_inside(path) || path.starts_with('.'))
      reject("{} is not a path within a workspace", quote(path));
    if (!std::filesystem::exists(workspace.root() / path)) continue;
    const std::string own = read_file(workspace.root() / path);
    if (own != content && own != workspace::first_settings(true) && own != workspace::first_settings(false))
      edited.push_back(path);
  }
  if (!edited.empty())
    fail(Error::Kind::refused, "this workspace has its own {}; move that away, or use a new workspace",
         list_some(edited));
  for (const auto& [path, content] : files) {
    std::filesystem::create_directories((workspace.root() / path).parent_path());
    if (!std::filesystem::exists(workspace.root() / path) || path == kSettingsFile)
      write_file(workspace.root() / path, content);
  }
}

Json compare_files(const store::Files& before, const store::Files& after) {
  Json paths = {{"added", Json::array()}, {"changed", Json::array()}, {"removed", Json::array()}};
  for (const auto& [path, content] : after) {
    if (!before.contains(path) || before.at(path) != content)
      paths[before.contains(path) ? "changed" : "added"].push_back(path);
  }
  for (const auto& file : before) {
    if (!after.contains(file.first)) paths["removed"].push_back(file.first);
  }
  return paths;
}

Json encode_files(const store::Files& files) {
  Json encoded = Json::object();
  for (const auto& [path, content] : files) encoded[path] = boost::algorithm::hex_lower(content);
  return encoded;
}

store::Files decode_files(const Json& encoded) {
  auto files = encoded.get<store::Files>();
  for (auto& [path, content] : files) {
    try {
      content = boost::algorithm::unhex(content);
    } catch (const boost::algorithm::hex_decode_error&) {
      reject("the content of {} is not in hexadecimal", quote(path));
    }
  }
  return files;
}

Version unpack_version(const workspace::Workspace& workspace, const store::Files& files) {
  Version version = open_version(workspace, files);
  for (const auto& entry : version.library->files()) {
    const Path file = entry.first;
    if (file.parent_path() == "functions" && (file.extension() == ".yaml" || file.extension() == ".yml"))
      version.library->function(file.stem().string());
  }
  const network::Inventory nothing;
  const rules::Rulebook checked(parse_rules(version.folder), nothing);
  return version;
}

void put_version(store::Sql& sql, const store::Files& files, std::string_view author, std::string_view note) {
  const std::string digest = digest_of_files(files);
  const Time now = wall_time();
  const std::int64_t number = sql.integer("SELECT max(number) FROM versions") + 1;
  store::put_library(sql, digest, files);
  sql.put(store::kVersions, store::Values{number, digest, author, now.time_since_epoch().count(), note});
}

void ensure_published(const workspace::Workspace& workspace, store::Sql& sql) {
  if (sql.integer("SELECT count(*) FROM versions") > 0) return;
  const store::Files files = files_to_publish(workspace);
  unpack_version(workspace, files);
  put_version(sql, files, "", "The files of the first server");
}

store::Files files_of_version(store::Sql& sql, std::int64_t number) {
  const std::string digest = sql.text("SELECT digest FROM versions WHERE number = $1", {number});
  if (digest.empty()) fail(Error::Kind::not_found, "there is no version {}", number);
  return store::read_library(sql, digest);
}

Json list_versions(store::Sql& sql) {
  Json versions = Json::array();
  sql.query("SELECT * FROM versions ORDER BY number", {}, [&](store::Row row) {
    versions.push_back({{"number", row[0].integer},
                        {"digest", row[1].text},
                        {"author", row[2].text},
                        {"published", format_time(Time(Duration(row[3].integer)))},
                        {"note", row[4].text}});
  });
  return versions;
}

void catch_up(const workspace::Workspace& workspace, store::Sql& sql, Version& version) {
  const std::int64_t newest = sql.integer("SELECT max(number) FROM versions");
  if (newest == version.number) return;
  Version next = open_version(workspace, files_of_version(sql, newest));
  next.number = newest;
  const Path link = published_link(workspace.root());
  const Path draft = fmt::format("{}.{}", link.string(), ::gettid());
  std::filesystem::remove(draft);
  std::filesystem::create_symlink(Path("versions") / next.digest, draft);
  std::filesystem::rename(draft, link);
  version = std::move(next);
}

}  // namespace interlock::cluster
