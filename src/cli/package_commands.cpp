#include <nlohmann/json.hpp>
#include <set>

#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "cli/commands.hpp"
#include "cli/server_access.hpp"
#include "cli/task_text.hpp"

namespace interlock::cli {
namespace {

namespace fs = std::filesystem;

bool is_package(const Path& folder) {
  return fs::exists(folder / "package-meta-data.xml") || fs::is_directory(folder / "src/yang") ||
         fs::is_directory(folder / "yang");
}

Json package_files(const Path& folder) {
  Json files = Json::object();
  const auto add = [&](const Path& file) {
    // Java is only mentioned, so that the server can say that it is not run.
    files[file.lexically_relative(folder).string()] =
        file.extension() == ".java" ? "" : std::string(utf8_text(read_file(file), file.string()));
  };
  for (const char* name : {"package-meta-data.xml", "src/package-meta-data.xml.in"}) {
    if (files.empty() && fs::exists(folder / name)) add(folder / name);
  }
  for (const auto& [part, extension] : {std::pair("src/yang", ".yang"),
                                        {"yang", ".yang"},
                                        {"templates", ".xml"},
                                        {"python", ".py"},
                                        {"src/java", ".java"}}) {
    std::error_code missing;
    for (const auto& entry : fs::recursive_directory_iterator(folder / part, missing)) {
      if (entry.path().extension() == extension && !entry.path().filename().string().starts_with('.'))
        add(entry.path());
    }
  }
  return files;
}

// Adds {"folder", "files"} to `packages` for a folder in NSO's layout, or for each such folder in it.
void read_packages(const Path& folder, Json& packages) {
  if (!fs::is_directory(folder)) reject("{}: there is no such folder", folder.string());
  std::set<Path> found;
  if (is_package(folder)) found.insert(folder);
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (!is_package(folder) && is_package(entry.path())) found.insert(entry.path());
  }
  if (found.empty())
    reject("{} holds no package: expected package-meta-data.xml or src/yang/", folder.string());
  for (const Path& package : found) {
    const Path whole = (fs::absolute(package) / "").lexically_normal().parent_path();
    packages.push_back({{"folder", whole.string()}, {"files", package_files(whole)}});
  }
}

std::string describe_packages(const Json& answer) {
  if (answer["packages"].empty()) return "No packages.\n";
  std::vector<std::vector<std::string>> rows = {{"PACKAGE", "VERSION", "KIND", "FOLDER"}};
  for (const Json& package : answer["packages"]) {
    rows.push_back({plain(package["name"]), plain(package["version"]),
                    package["device_model"] ? "device model" : "service", plain(package["folder"])});
  }
  return format_table(rows);
}

int load_packages(const std::vector<std::string>& folders, const Console& console) {
  Json packages = Json::array();
  for (const std::string& folder : folders) read_packages(folder, packages);
  const Json answer = Json::parse(connect(console).post_as_user("/packages", {{"load", packages}}));
  for (const Json& package : answer["packages"]) {
    if (std::ranges::none_of(packages, [&](const Json& sent) { return sent["folder"] == package["folder"]; }))
      continue;
    for (const Json& note : package["notes"]) say(fmt::format("{}: {}", plain(package["name"]), plain(note)));
  }
  console.result(answer, [&] { return describe_packages(answer); });
  return kDone;
}

int unload_packages(const std::vector<std::string>& names, const Console& console) {
  print_answer(console, connect(console).post_as_user("/packages", {{"unload", names}}), describe_packages);
  return kDone;
}

int list_packages(const Console& console) {
  print_answer(console, connect(console).get_text("/services/packages"), describe_packages);
  return kDone;
}

}  // namespace

void add_package_commands(Command& root) {
  const auto words = std::make_shared<std::vector<std::string>>();
  Command package = root.subcommand("package", "Load the packages that define services and device models");
  package.subcommand("load", "Load packages in NSO's layout, or load them again")
      .required("DIR", words.get(), "A package, or a folder of packages")
      .example("interlock package load packages/")
      .action(words, load_packages);
  package.subcommand("unload", "Remove packages that no data needs")
      .required("NAME", words.get(), "A package's name")
      .example("interlock package unload vrouter")
      .action(words, unload_packages);
  package.subcommand("list", "List the loaded packages")
      .example("interlock package list")
      .action(list_packages);
}

}  // namespace interlock::cli
