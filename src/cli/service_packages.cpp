#include "cli/service_packages.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "base/error.hpp"
#include "base/plain_text.hpp"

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

}  // namespace

void read_packages(const Path& folder, Json& packages) {
  if (!fs::is_directory(folder)) reject("{} is not a folder", folder.string());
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

}  // namespace interlock::cli
