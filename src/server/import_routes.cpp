#include "importer/import.hpp"
#include "server/services.hpp"

namespace interlock::server {
namespace {

Async<std::string> import_source(Services& services, Request& request) {
  engine::Transaction transaction = co_await services.enter(request);
  importer::Request source = importer::decode_request(std::move(request.body));
  co_return co_await importer::run_import(transaction, services.engine.inventory(), std::move(source),
                                          services.workspace.state_folder() / "secrets.json");
}

}  // namespace

void add_import_routes(Router& router) {
  router.post("/tasks/{}/import", Role::admin, import_source, Reach::network, Replay::none);
}

}  // namespace interlock::server
