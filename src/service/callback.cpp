#include "service/callback.hpp"

#include "base/error.hpp"
#include "service/template/render.hpp"
#include "tree/json.hpp"
#include "tree/route.hpp"

namespace interlock::service {
namespace {

constexpr Duration kCallbackTimeout = std::chrono::minutes(2);

tree::Variables variables_for(const Call& call, const Texts& more) {
  tree::Variables variables = {{"SERVICE", tree::Nodes{call.service}}};
  for (const Texts* texts : std::initializer_list<const Texts*>{&call.opaque, &call.variables, &more}) {
    variables.insert(variables.end(), texts->begin(), texts->end());
  }
  return variables;
}

void apply_template(const Template& body, const Call& call, Texts more) {
  const std::string_view file = std::string_view(body.source).substr(body.source.rfind('/') + 1);
  more.emplace("TEMPLATE_NAME", file.substr(0, file.rfind('.')));
  render(body,
         {*call.work.state.catalog, call.service, variables_for(call, more), call.allocate,
          &call.work.visited, &call.owned},
         call.edit);
}

Json answer_xpath(const Call& call, const std::string& text, const Texts& more) {
  const tree::Variables variables = variables_for(call, more);
  const tree::Value value =
      tree::evaluate(xpath::Expression(text, "xpath()"),
                     {call.service, call.service, call.service.top(), &variables, call.allocate});
  if (const auto* number = std::get_if<double>(&value)) return *number;
  if (const auto* truth = std::get_if<bool>(&value)) return *truth;
  if (const auto* string = std::get_if<std::string>(&value)) return *string;
  Json nodes = Json::array();
  for (const tree::Cursor& node : std::get<tree::Nodes>(value)) nodes.push_back(with_defaults(node));
  return nodes;
}

Json answer(const Call& call, const Json& question) {
  const std::string ask = question.at("ask");
  const std::string text = question.at("text");
  const Texts more = question.value("variables", Texts());
  if (ask == "xpath") return answer_xpath(call, text, more);
  if (ask == "template") {
    const Template* body = call.work.state.catalog->template_named(text);
    if (body == nullptr) reject("no package has templates/{}.xml", text);
    apply_template(*body, call, more);
    return nullptr;
  }
  const Edit edit = ask == "merge" ? read_edit(call.work.state, text, "merge()")
                                   : deletion_of(call.service.top().node(), text);
  call.work.visit(edit);
  call.edit.add(edit);
  return nullptr;
}

}  // namespace

void run_callback(const Callback& callback, const std::string& name, const Call& call) {
  if (callback.python != nullptr) {
    const Json order = {{"callback", name},
                        {"path", call.service.path()},
                        {"input", with_defaults(call.service)},
                        {"variables", call.variables},
                        {"opaque", call.opaque}};
    const Surroundings& outside = call.work.outside;
    const auto serve = [&](const Json& question) { return answer(call, question); };
    call.opaque =
        outside.python.call(*callback.python, outside.access, order, serve, kCallbackTimeout).get<Texts>();
  }
  if (callback.body != nullptr) apply_template(*callback.body, call, {});
}

Edit read_edit(const State& state, std::string_view text, const std::string& source,
               const tree::Sighted& sighted) {
  const tree::Node& data = state.layers.data;
  Edit edit(*data.shape);
  if (yang::without_margins(text).empty()) reject("{} is empty", source);
  if (yang::without_margins(text).starts_with('<')) {
    render(Template(text, source),
           {.catalog = *state.catalog, .service = tree::Cursor(data), .sighted = sighted}, edit);
  } else {
    if (!yang::without_margins(text).starts_with('{')) reject("{} is neither XML nor a JSON object", source);
    if (!Json::accept(text)) parse_json(text, source);
    read_json(edit.writes, &data, text, tree::Trust::user, source, sighted);
  }
  return edit;
}

Edit deletion_of(const tree::Node& data, const std::string& path) {
  Edit edit(*data.shape);
  auto [route, tail] = parse_address(data, path);
  const tree::Node* parent = find(data, route);
  if (tail != nullptr && tail->is_key()) reject("{} is a key, which only goes with its entry", path);
  if (tail == nullptr && (route.empty() || route.back().shape->name == "devices"))
    reject("{} cannot be deleted: devices belong to the inventory", path);
  if (tail == nullptr) edit.remove(route);
  if (tail == nullptr || parent == nullptr) return edit;
  for (const tree::Node* entry : parent->entries(*tail)) {
    route.push_back(entry->stem());
    edit.remove(route);
    route.pop_back();
  }
  return edit;
}

}  // namespace interlock::service
