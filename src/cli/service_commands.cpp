// The commands `config` and `service`.

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "cli/commands.hpp"
#include "cli/server_access.hpp"
#include "cli/service_text.hpp"
#include "cli/task_text.hpp"

namespace interlock::cli {
namespace {

struct ServiceOptions {
  std::vector<std::string> words;
  std::string path = "/";
  std::string text;
  std::string device;
  std::string component;
  std::string state;
  std::optional<std::string> file;
  std::optional<double> lock_timeout;
  bool dry_run = false;
  bool no_wait = false;
  bool shallow = false;
  bool reconcile = false;
  bool discard = false;
  bool variant = false;  // A question's one flag.
};

using SharedOptions = std::shared_ptr<ServiceOptions>;
using Describe = std::string (*)(const Json&);

std::string text_in(const std::string& file) {
  return std::string(utf8_text(read_file(file == "-" ? "/dev/stdin" : file), file));
}

std::string post_change(const ServiceOptions& options, const Console& console, const std::string& operation,
                        Json fields) {
  fields.emplace("dry_run", options.dry_run);
  fields["wait"] = !options.no_wait;
  if (options.lock_timeout) fields["lock_timeout"] = *options.lock_timeout;
  return connect(console).post_as_user("/services/" + operation, std::move(fields));
}

// The change itself has committed even if a stage or action that followed from it failed.
int report_change(const Console& console, const std::string& answer) {
  print_answer(console, answer, describe_service_changes);
  const std::size_t at = answer.rfind("],\"failure\":");
  if (at == std::string::npos) return kDone;
  const Json failure = Json::parse(answer)["failure"];
  say("The change is committed, but " + plain(failure["message"]));
  return exit_status(error_kind_named(failure.value("kind", "")));
}

// Declares a command that makes a change, whose fields `describe` gives.
Command add_change(Command& parent, const SharedOptions& options, const std::string& operation,
                   const std::string& summary, Json (*describe)(const ServiceOptions&)) {
  Command command = parent.subcommand(operation, summary);
  command.option("--dry-run", &options->dry_run, "Show the change for each device, and change nothing")
      .option("--no-wait", &options->no_wait,
              "Return after the first stage; later ones follow in the background")
      .option("--lock-timeout SECONDS", &options->lock_timeout, "Seconds to wait for a lock (default: 900)")
      .action([=](const Console& console) {
        return report_change(console, post_change(*options, console, operation, describe(*options)));
      });
  return command;
}

Command add_question(Command& parent, const SharedOptions& options, const std::string& name,
                     const std::string& summary, const std::string& route, Describe describe,
                     Describe variant = nullptr) {
  Command command = parent.subcommand(name, summary);
  command.action([=](const Console& console) {
    const std::string query =
        fmt::format("/services/{0}?path={1}&state={2}&reverse={2}&expression={3}&variables={4}", route,
                    http::escaped(options->path), options->variant, http::escaped(options->text),
                    http::escaped(to_text(read_assignments(options->words))));
    print_answer(console, connect(console).get_text(query),
                 options->variant && variant != nullptr ? variant : describe);
    return kDone;
  });
  return command;
}

Json document_fields(const ServiceOptions& options) {
  return {{"source", *options.file}, {"data", text_in(*options.file)}};
}

Json path_fields(const ServiceOptions& options) {
  return {{"path", options.path},       {"value", options.text},
          {"deep", !options.shallow},   {"reconcile", options.reconcile || options.discard},
          {"discard", options.discard}, {"component", options.component},
          {"state", options.state}};
}

void add_data_commands(Command& root, const SharedOptions& options) {
  Command config = root.subcommand("config", "Change and read services, pools, kickers and devices' trees");
  add_change(config, options, "merge", "Add a file's data, and keep what it does not mention",
             document_fields)
      .required("FILE", &options->file, "XML or RFC 7951 JSON; - for standard input")
      .example("interlock config merge --dry-run vpn.json");
  add_change(config, options, "replace", "Make each entry that a file names exactly what the file says",
             document_fields)
      .required("FILE", &options->file, "XML or RFC 7951 JSON; - for standard input")
      .example("interlock config replace circuit-north.json");
  add_change(config, options, "set", "Set one leaf of configuration or operational data", path_fields)
      .required("PATH", &options->path, "The leaf")
      .option("VALUE", &options->text, "Its value")
      .example("interlock config set \"/circuit[name='c1']/route[name='north']/verified\" true");
  add_change(config, options, "delete", "Delete a node, or all the entries of a list", path_fields)
      .required("PATH", &options->path, "What to delete")
      .example("interlock config delete \"/vpn[name='red']\"");
  add_question(config, options, "show", "Show data as RFC 7951 JSON", "data",
               [](const Json& data) { return data.dump(2) + "\n"; })
      .option("PATH", &options->path, "What to show (default: everything)")
      .option("--state", &options->variant, "Include operational data")
      .example("interlock config show \"/vpn[name='red']\"");
  add_question(config, options, "blame", "Show which services own each node", "blame", describe_owners)
      .required("PATH", &options->path, "Where to look")
      .example("interlock config blame \"/devices/device[name='pe1']/config\"");
  add_question(config, options, "xpath", "Evaluate an XPath expression, and show what it read", "xpath",
               describe_xpath_result)
      .required("EXPRESSION", &options->text, "XPath 1.0")
      .option("--at PATH", &options->path, "The context node (default: the root)")
      .option("--variable NAME=VALUE", &options->words, "Define $NAME; may be repeated")
      .example("interlock config xpath \"count(site)\" --at \"/vpn[name='red']\"");
}

int check_sync(const ServiceOptions& options, const Console& console) {
  Json answer = Json::parse(post_change(options, console, "re-deploy",
                                        {{"path", options.path}, {"dry_run", true}, {"deep", true}}));
  const bool in_sync = answer["devices"].empty() && answer["data"].empty();
  answer["in_sync"] = in_sync;
  console.result(answer, [&] {
    return in_sync ? "In sync.\n" : "A re-deploy would change:\n" + describe_service_changes(answer);
  });
  return in_sync ? kDone : kNo;
}

void add_instance_commands(Command& service, const SharedOptions& options) {
  const auto on_instance = [&](Command command, const std::string& name) {
    return command.required("PATH", &options->path, "The instance, as `service list` names it")
        .example(fmt::format("interlock service {} \"/circuit[name='c1']\"", name));
  };
  const auto change = [&](const std::string& name, const std::string& summary) {
    return on_instance(add_change(service, options, name, summary, path_fields), name);
  };
  on_instance(add_question(service, options, "plan", "Draw an instance's plan", "plan", draw_service_plan,
                           draw_service_plan_as_dot),
              "plan")
      .option("--dot", &options->variant, "As a Graphviz graph");
  on_instance(add_question(service, options, "why", "Show what a plan waits on, with the values that it sees",
                           "why", describe_waits),
              "why");
  on_instance(add_question(service, options, "get-modifications", "Show what an instance changes",
                           "modifications", describe_service_changes),
              "get-modifications")
      .option("--reverse", &options->variant, "Show what removing it would change, were it the last");
  on_instance(service.subcommand("check-sync", "Exit with 1 if a re-deploy would change anything"),
              "check-sync")
      .action(options, check_sync);
  change("re-deploy", "Run an instance's logic again; a list or / stands for all its instances")
      .option("--shallow", &options->shallow,
              "Leave out the instances that it writes, unless their input changes")
      .option("--reconcile", &options->reconcile, "Let services own what was configured before them")
      .option("--discard", &options->discard,
              "Reconcile, and remove what else lies in the entries that it writes");
  change("reactive-re-deploy", "Run an instance's logic again, unless it is un-deployed");
  change("un-deploy", "Remove an instance's effects, and keep the instance");
  change("resurrect", "Bring a zombie back, with its plan");
  change("force-back-track",
         "Take back what components wrote, with no pre-conditions, callbacks or post-actions")
      .option("--component NAME", &options->component, "Only this one")
      .option("--to STATE", &options->state, "Keep this state and those before it");
}

}  // namespace

void add_service_commands(Command& root) {
  const auto options = std::make_shared<ServiceOptions>();
  add_data_commands(root, options);
  Command service = root.subcommand("service", "Follow and steer service instances");
  add_question(service, options, "list", "List instances and zombies", "instances", describe_instances)
      .example("interlock service list");
  add_instance_commands(service, options);
  add_question(service, options, "queue", "List the actions that are queued or have failed", "queue",
               describe_queue)
      .example("interlock service queue");
  add_change(service, options, "retry", "Try failed actions and stages again",
             [](const ServiceOptions& given) {
               return given.text.empty() ? Json::object() : Json{{"id", given.text}};
             })
      .option("ID", &options->text, "One action (default: all that has failed)")
      .example("interlock service retry");
  add_change(service, options, "skip", "Take a failed action off the queue, as if it had succeeded",
             [](const ServiceOptions& given) { return Json{{"id", given.text}}; })
      .required("ID", &options->text, "The action, as `service queue` lists it")
      .example("interlock service skip 1798890000000-00000001");
  const auto notification = [](const ServiceOptions& given) {
    return Json{{"device", given.device},
                {"name", given.text},
                {"body", given.file ? parse_json(text_in(*given.file), *given.file) : Json::object()}};
  };
  add_change(service, options, "notify", "Hand a device's notification to the kickers", notification)
      .required("DEVICE", &options->device, "The device that sent it")
      .required("NAME", &options->text, "The notification's name")
      .option("FILE", &options->file, "Its content, as a JSON object")
      .example("interlock service notify pe1 link-status event.json");
}

}  // namespace interlock::cli
