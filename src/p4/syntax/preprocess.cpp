#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "base/process.hpp"
#include "p4/limits.hpp"
#include "p4/syntax/source.hpp"

namespace interlock::p4 {
namespace {

// What the preprocessor said from its first error on, without the chain of includes that led there.
std::string_view complaint_in(std::string_view errors) {
  const std::size_t error = errors.find("error: ");
  if (error == std::string_view::npos) return trimmed(errors);
  errors.remove_prefix(errors.rfind('\n', error) + 1);
  return trimmed(errors.substr(0, std::min<std::size_t>(errors.find("compilation terminated"), 2000)));
}

}  // namespace

std::string preprocess(const Input& input) {
  const std::string name = input.file.string();
  if (exists(input.file) && !is_regular_file(input.file)) reject("{} is not a plain file", name);
  // Comments may be in any 8-bit encoding, but UTF-16 and binary files would pass for nonsense.
  const std::string written = read_file(input.file, kMaxSourceBytes);
  if (written.find('\0') != std::string::npos) utf8_text(written, name);
  // The limits on memory and processor time stop macros that expand without bound.
  Launch launch{.arguments = {"prlimit", "--as=1073741824", "--cpu=3", "--core=0", "cpp", "-undef",
                              "-nostdinc", "-w", "-Wfatal-errors", "-ftrack-macro-expansion=0",
                              fmt::format("-fmax-include-depth={}", kMaxIncludeDepth), "-x",
                              "assembler-with-cpp"}};
  // A leading '-' would make an option of a name, and a leading '@' a file of options.
  const auto as_path = [](const std::string& path) {
    return path.starts_with('-') || path.starts_with('@') ? "./" + path : path;
  };
  for (const std::string& folder : input.include_folders) {
    if (!std::filesystem::is_directory(folder)) reject("-I {}: no such folder", folder);
    launch.arguments.push_back("-I" + as_path(folder));
  }
  launch.arguments.push_back("-I" + (data_folder() / "p4" / "include").string());
  for (const std::string& definition : input.definitions) {
    if (definition.empty() || definition.starts_with('@'))
      reject("-D '{}': expected NAME[=VALUE]", definition);
    launch.arguments.push_back("-D" + definition);
  }
  launch.arguments.push_back(as_path(name));
  launch.environment = Environment{{"PATH", own_environment()["PATH"]}};

  Finished run = run_process(launch, "", std::chrono::seconds(30));
  if (!run.status || run.output.size() > kMaxSourceBytes ||
      run.errors.find("terminated program") != std::string::npos) {
    reject("{}: the preprocessor expands it to more than {} MiB, or without end", name,
           kMaxSourceBytes >> 20);
  }
  if (run.status != 0) reject("{}", complaint_in(run.errors));
  return std::move(run.output);
}

}  // namespace interlock::p4
