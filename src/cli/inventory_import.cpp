#include <cstdlib>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/json_writer.hpp"
#include "base/plain_text.hpp"
#include "cli/inventory_commands.hpp"
#include "cli/task_watcher.hpp"
#include "cli/token_file.hpp"
#include "formats/read.hpp"
#include "importer/request.hpp"

// Returns freed memory to the system. Null in builds that do not use mimalloc.
extern "C" [[gnu::weak]] void mi_collect(bool force);

namespace interlock::cli {
namespace {

struct ImportOptions {
  std::string location;
  std::string format;
  std::optional<std::string> source;
  std::optional<std::string> token_file;
  std::optional<double> lock_timeout;
  bool dry_run = false;
  bool prune = false;
  bool overwrite = false;
  bool trust_references = false;
};

std::string netbox_token(const ImportOptions& options) {
  if (options.token_file) return read_token_file(*options.token_file);
  const char* const token = std::getenv("NETBOX_TOKEN");
  return std::string(trimmed(token == nullptr ? "" : token));
}

// A path within the workspace is taken from its root, so that it still holds when the workspace moves.
std::string source_name(const std::string& location, const workspace::Workspace& workspace) {
  if (formats::is_url(location)) return location.substr(0, location.find_last_not_of('/') + 1);
  const Path path = weakly_canonical(absolute(Path(location)));
  const Path inside = path.lexically_relative(canonical(workspace.root()));
  return *inside.begin() == ".." ? path : inside;
}

formats::Trust trust_in(const ImportOptions& options, const workspace::Workspace& workspace) {
  if (options.trust_references) return formats::Trust::granted;
  const bool own =
      !formats::is_url(options.location) && Path(source_name(options.location, workspace)).is_relative();
  return own ? formats::Trust::own_file : formats::Trust::none;
}

// The server's report, with what the reader had to say, and the task.
std::string full_report(formats::JsonView report, const formats::Inventory& read, const Json& task) {
  JsonWriter out;
  out.open('{').key("format").string(read.format).key("task").raw(to_text(task));
  for (const auto& member : report.members()) {
    const std::string name = member.name();
    if (name != "skipped" && name != "warnings") {
      out.key(name).raw(member.value);
      continue;
    }
    out.key(name).open('[');
    for (const auto& [what, why] : name == "skipped" ? read.skipped : read.warnings) {
      out.open('{').key("what").string(what).key("why").string(why).close('}');
    }
    out.members(member.value).close(']');
  }
  return out.close('}').take();
}

// `fields` are for the task, and gain `retry_of` for any further attempt.
void attempt_import(const ImportOptions& options, const Console& console, Json& fields) {
  const auto workspace = workspace::Workspace::find(console.folder);
  importer::Request request = {options.source.value_or(source_name(options.location, workspace)),
                               options.prune, options.overwrite,
                               formats::read_inventory(options.location, options.format,
                                                       netbox_token(options), trust_in(options, workspace))};
  fields["arguments"] = Json::array({request.source});
  client::Client client = connect(console);
  const std::int64_t id = client.begin_task(fields);
  fields["retry_of"] = id;
  const TaskWatcher watcher(client.address(), id);

  // A fleet is large, and the server is about to need the memory.
  std::string body = importer::encode(request);
  request.inventory.devices = std::vector<formats::Device>();
  if (mi_collect != nullptr) mi_collect(true);
  std::string report;
  try {
    report = client.post_text(client::task_path(id, "/import"), std::exchange(body, {}));
  } catch (const Error& error) {
    client.post(client::task_path(id, "/abort"),
                {{"kind", name_of(error.kind())}, {"message", error.what()}});
    throw;
  }
  const Json task = client.post(client::task_path(id, "/commit"), Json::object());
  if (const auto failure = client::failure_of(task)) throw Error(*failure);

  report = full_report(report, request.inventory, task);
  if (console.json) {
    print(report += '\n');
  } else {
    print(printable(describe_import(report, options.dry_run)));
    print(fmt::format("Task {} {}.\n", id, options.dry_run ? "was a dry run; nothing changed" : "committed"));
  }
}

int import_inventory(const ImportOptions& options, const Console& console) {
  Json fields = {{"name", "inventory import"}, {"dry_run", options.dry_run}};
  if (options.lock_timeout) fields["lock_timeout"] = *options.lock_timeout;
  while (true) {
    try {
      attempt_import(options, console, fields);
      return kDone;
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::retry) throw;
      say(fmt::format("{}; importing again", error.what()));
    }
  }
}

}  // namespace

void add_import_command(Command& inventory) {
  const auto options = std::make_shared<ImportOptions>();
  inventory
      .subcommand("import", "Add and update devices and links from another tool's inventory, as one task")
      .required("PATH", &options->location, "A file, a folder, or the URL of a NetBox")
      .choice("--format", &options->format, formats::import_formats(),
              "Of PATH (default: recognised from the files)")
      .option("--dry-run", &options->dry_run, "Show each change, and make none")
      .option("--prune", &options->prune, "Remove the devices that this source no longer lists")
      .option("--overwrite", &options->overwrite, "Replace values that tasks have changed")
      .option("--trust-references", &options->trust_references,
              "Follow secret references in NetBox, or in files outside the workspace")
      .option("--source NAME", &options->source,
              "The name by which later imports know this source (default: its path)")
      .option("--netbox-token-file FILE", &options->token_file,
              "A file that holds the NetBox token (default: $NETBOX_TOKEN)")
      .option("--lock-timeout SECONDS", &options->lock_timeout, "Seconds to wait for a lock (default: 900)")
      .example("interlock inventory import lab.clab.yml")
      .example("interlock inventory import --dry-run --prune ../ansible/inventory")
      .example(
          "interlock inventory import --netbox-token-file ~/.netbox "
          "'https://netbox.example.com/?status=active'")
      .action(options, import_inventory);
}

}  // namespace interlock::cli
