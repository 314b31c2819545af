#include "frr/driver.hpp"

#include "base/error.hpp"
#include "config/push.hpp"
#include "frr/step.hpp"

namespace interlock::frr {
namespace {

using device::Action;
using device::Outcome;

void serve_push(const Step& step) { config::push(step.editor, step.templates); }

const std::map<std::string_view, void (*)(const Step&)> kBuiltIn = {
    {"push", serve_push},
    {"sync_to", serve_push},
    {"diff",
     [](const Step& step) { config::diff(step.editor, step.templates, is_drained(step.editor.running())); }},
    {"sync_from",
     [](const Step& step) {
       config::sync_from(step.editor, step.templates, is_drained(step.editor.running()));
     }},
    {"drain", [](const Step& step) { drain(step, true); }},
    {"undrain", [](const Step& step) { drain(step, false); }},
    {"alloc_ip", [](const Step& step) { set_test_address(step, true); }},
    {"dealloc_ip", [](const Step& step) { set_test_address(step, false); }},
    {"ping_test", ping_test},
    {"optic_test", optic_test},
    {"exec", exec},
    {"upgrade", check_firmware},
};

void serve_function(const Step& step) {
  const device::Function& function = step.request.job.function;
  const Json& recipe = step.request.recipe(function);
  if (recipe.contains("template") && recipe.size() == 1) {
    if (function.kind != rollback::Kind::push)
      reject("f_{} has a `template`, so its kind must be push", function.name);
    return serve_push(step);
  }
  if (!recipe.is_null()) return run_recipe(step);
  const auto built_in = kBuiltIn.find(function.name);
  if (built_in == kBuiltIn.end()) {
    reject("f_{0} has no way to run on this device: add `linux:` under `run:` in functions/{0}.yaml",
           function.name);
  }
  built_in->second(step);
}

class LinuxBackend final : public remote::Backend {
 public:
  bool needs_links() const override { return true; }

  void serve(remote::Request& request, device::Reply& reply) override {
    Router router(request, connections_);
    if (request.job.action == Action::confirm) {
      reply.outcome = Outcome::unchanged;  // FRR has no provisional changes.
    } else if (request.job.action == Action::probe) {
      if (!router.operation_is_over())
        fail(Error::Kind::failed, "the operation is still running on the device");
      reply.outcome = Outcome::unchanged;
    } else {
      config::Editor editor(request, reply, router, config::frr_dialect());
      serve_function({request, reply, router, editor, templates_});
    }
  }

 private:
  remote::Connections connections_;
  remote::Templates templates_;
};

}  // namespace

std::unique_ptr<device::Driver> make_driver() {
  return remote::make_driver(std::make_unique<LinuxBackend>());
}

}  // namespace interlock::frr
