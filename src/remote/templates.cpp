#include "remote/templates.hpp"

#include <fmt/ranges.h>

#include "base/error.hpp"

namespace interlock::remote {
namespace {

constexpr std::string_view kTemplateFolder = "templates/";
constexpr Duration kRenderTime = std::chrono::seconds(90);

std::string_view ending(Syntax syntax) { return syntax == Syntax::xml ? ".xml.j2" : ".j2"; }

std::optional<std::string> named_template(const Request& request) {
  for (const Json& source : {request.job.arguments, request.recipe(request.job.function),
                             Json{{"template", request.call.record.attributes.get("template")}}}) {
    if (!source.contains("template") || source["template"].is_null()) continue;
    const Json named = request.secrets.resolve_all(source["template"], "the attribute template");
    if (!named.is_string()) reject("`template` must be the name of a file in templates/");
    return named.get<std::string>();
  }
  return std::nullopt;
}

bool has_jinja(std::string_view source) {
  return std::ranges::any_of(std::array{"{{", "{%", "{#"},
                             [&](const char* mark) { return source.find(mark) != std::string_view::npos; });
}

Json template_files(const device::Library& library) {
  Json files = Json::object();
  for (const auto& [path, content] : library.files()) {
    if (path.starts_with(kTemplateFolder)) files[path.substr(kTemplateFolder.size())] = content;
  }
  return files;
}

Json answer_secret(Secrets& secrets, const std::string& reference) {
  try {
    return {{"value", secrets.resolve(reference)}};
  } catch (const Error& error) {
    return {{"error", error.what()}};
  }
}

}  // namespace

Launch python_module(const device::Access& access, const std::string& module) {
  const Json python = access.settings.value("python", Json("/usr/bin/python3"));
  if (!python.is_string()) reject("`python:` in interlock.yaml must be the path of an interpreter");
  Launch launch = {.arguments = {python, "-B", "-m", module},
                   .environment = access.environment,
                   .folder = access.workspace};
  std::string& path = (*launch.environment)["PYTHONPATH"];
  path = (data_folder() / "python").string() + (path.empty() ? "" : ":" + path);
  (*launch.environment)["PYTHONSAFEPATH"] = "1";  // A task named select.py must not stand in for that module.
  return launch;
}

std::optional<std::string> Templates::find(const Request& request, Syntax syntax) {
  const auto exists = [&](const std::string& name) {
    return request.job.library->files().contains(std::string(kTemplateFolder) + name);
  };
  if (const auto named = named_template(request)) {
    for (const std::string& name : {*named, *named + std::string(ending(syntax))}) {
      if (exists(name)) return name;
    }
    reject("the workspace has no templates/{}", *named);
  }
  for (std::string name :
       {request.endpoint.text("platform"), request.endpoint.driver(), std::string("default")}) {
    if (exists(name.append(ending(syntax)))) return name;
  }
  return std::nullopt;
}

Rendered Templates::render_configuration(Request& request, Syntax syntax) {
  const auto name = find(request, syntax);
  if (!name) {
    reject(
        "no template to push: write templates/{}{}, or name another file there in the attribute `template`",
        request.endpoint.driver(), ending(syntax));
  }
  return render(request, {{"template", *name}}, syntax);
}

Rendered Templates::render_text(Request& request, const std::string& source, Syntax syntax) {
  return has_jinja(source) ? render(request, {{"source", source}}, syntax) : Rendered{source};
}

Rendered Templates::render(Request& request, Json order, Syntax syntax) {
  order["syntax"] = std::array{"lines", "shell", "xml"}.at(static_cast<std::size_t>(syntax));
  order["name"] = request.call.device;
  order["args"] = request.job.arguments;
  order["attributes"] = request.call.record.attributes.text();
  order["config"] = request.call.record.notes.find("config").value_or("{}");
  order["links"] = request.call.links.empty() ? "[]" : request.call.links;
  const Json answer = converse(request, std::move(order));
  if (answer.contains("error")) reject("{}", answer["error"].get<std::string>());
  return {answer.at("text"), answer.at("owns"), answer.at("peers")};
}

// Each message is a line of JSON. The host may ask for secrets before it answers an order.
Json Templates::converse(Request& request, Json order) {
  const std::scoped_lock lock(mutex_);
  const Deadline deadline = deadline_in(std::min(kRenderTime, request.job.function.timeout));
  const Launch launch = python_module(*request.job.access, "interlock.host");
  if (!host_ || !host_->open() || host_command_ != launch.arguments) {
    host_ = std::make_unique<Channel>(launch, "the template renderer");
    host_command_ = launch.arguments;
    host_library_.clear();
  }
  const device::Library& library = *request.job.library;
  if (std::exchange(host_library_, library.digest()) != library.digest())
    order["files"] = template_files(library);
  try {
    for (Json message = std::move(order);;) {
      host_->send(to_text(message) + "\n", deadline);
      Json answer = parse_json(host_->receive_until("\n", deadline), "the template renderer's answer");
      if (!answer.contains("secret")) return answer;
      message = answer_secret(request.secrets, answer["secret"]);
    }
  } catch (const Error& error) {
    host_.reset();
    fail(Error::Kind::failed, "{}", error.what());
  }
}

}  // namespace interlock::remote
