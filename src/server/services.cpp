#include "server/services.hpp"

namespace interlock::server {

engine::Caller Services::caller(const Request& request, const Json& fields) {
  auto access = std::make_shared<device::Access>();
  access->workspace = workspace.root();
  access->settings = workspace.settings();
  access->environment = fields.contains("environment") ? fields["environment"].get<Environment>() : own_environment();

  device::Library::Files files = workspace.library_files();
  if (!last_library || last_library->files() != files) last_library = std::make_shared<device::Library>(std::move(files));
  return {request.connection->user(), std::move(access), last_library};
}

}  // namespace interlock::server
