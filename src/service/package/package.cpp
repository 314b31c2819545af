#include "service/package/package.hpp"

#include <algorithm>
#include <atomic>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/files.hpp"
#include "yang/xml_document.hpp"

namespace interlock::service {
namespace {

// In one that is not built yet, NSO's build would name a device's model after its name, protocol and version.
void read_meta_data(Package& package, const std::string& file, bool built) {
  const yang::XmlDocument document(package.files.at(file), package.source(file));
  if (const std::string name = document.root()["name"].word(); !name.empty()) package.name = name;
  package.version = document.root()["package-version"].word();
  const std::string release =
      package.version.substr(0, package.version.find('.', package.version.find('.') + 1));
  for (const yang::Element component : document.root().children("component")) {
    package.is_ned |= static_cast<bool>(component["ned"]);
    for (const auto& [kind, protocol] : {std::pair("netconf", "nc"), {"cli", "cli"}, {"generic", "gen"}}) {
      const yang::Element id = component["ned"][kind]["ned-id"];
      if (!id) continue;
      package.ned_id = built ? std::string(local_name(id.word()))
                             : fmt::format("{}-{}-{}", package.name, protocol, release);
    }
  }
  if (!built && !package.ned_id.empty()) package.name = package.ned_id;
}

bool any_file(const Package& package, std::string_view ending, std::string_view holding) {
  return std::ranges::any_of(package.files, [&](const auto& file) {
    return file.first.ends_with(ending) && file.second.find(holding) != std::string::npos;
  });
}

}  // namespace

Package::Package(std::string folder, Files files) : folder(std::move(folder)), files(std::move(files)) {
  static std::atomic<std::uint64_t> made = 0;
  serial = ++made;
  name = Path(this->folder).filename();
  for (const auto& [file, text] : this->files) {
    if (file == "package-meta-data.xml" || file == "src/package-meta-data.xml.in")
      read_meta_data(*this, file, !file.ends_with(".in"));
    // NSO keeps a device's live status, which no tree here holds, in modules of its own.
    if (!file.ends_with(".yang") || (is_ned && file.ends_with("-stats.yang"))) continue;
    const Module& module = modules.emplace_back(source(file), text);
    is_service |= !is_ned && std::ranges::any_of(*module.prefixes, [](const auto& known) {
      return known.second == "tailf-ncs";
    });
  }
  if (this->files.empty())
    reject("{} is not a package: it has no package-meta-data.xml and no src/yang/*.yang", this->folder);
  if (modules.empty()) return;
  std::vector<const Module*> own;
  own.reserve(modules.size());
  for (const Module& module : modules) own.push_back(&module);
  for (const Module& module : built_in_modules()) {
    if (is_service && module.name() == "tailf-ncs") own.push_back(&module);
  }
  try {
    device_schema = compile_modules(own, {});
  } catch (const Error&) {
    // It may import from other packages. Its faults show when it is compiled with them.
    if (is_ned) throw;
  }
}

std::shared_ptr<Package> Package::from_text(std::string_view text) {
  const Json fields = Json::parse(text);
  auto package = std::make_shared<Package>(fields.at("folder"), fields.at("files").get<Files>());
  package->callbacks = fields.value("callbacks", std::vector<std::string>());
  return package;
}

std::string Package::to_text() const {
  return interlock::to_text({{"folder", folder}, {"files", files}, {"callbacks", callbacks}});
}

bool Package::has_python() const { return any_file(*this, ".py", "interlock.services"); }

std::vector<std::string> Package::notes() const {
  std::vector<std::string> notes;
  if (any_file(*this, ".java", "") || any_file(*this, "package-meta-data.xml", "java-class-name")) {
    notes.emplace_back(is_ned ? "Its Java is not run: devices are reached through Interlock's drivers."
                              : "Its Java is not run: only templates and interlock.services callbacks are.");
  }
  if (any_file(*this, ".py", "import ncs") || any_file(*this, ".py", "from ncs")) {
    notes.emplace_back("Its Python for NSO's module ncs is not run: only interlock.services callbacks are.");
  }
  return notes;
}

std::string callback_name(std::string_view kind, std::string_view servicepoint,
                          std::string_view component_type, std::string_view state) {
  if (state.empty()) return fmt::format("{} {}", kind, servicepoint);
  return fmt::format("{} {} {} {}", kind, servicepoint, local_name(component_type), local_name(state));
}

}  // namespace interlock::service
