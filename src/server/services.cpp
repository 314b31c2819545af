#include "server/services.hpp"

namespace interlock::server {

engine::Caller Services::caller(const Request& request, const Json& fields) {
  return own_caller(request.connection->user(), fields.contains("environment")
                                                    ? fields["environment"].get<Environment>()
                                                    : own_environment());
}

engine::Caller Services::own_caller(std::string user, Environment environment) {
  auto access = std::make_shared<device::Access>();
  access->workspace = workspace.root();
  access->settings = workspace.settings();
  access->environment = std::move(environment);

  device::Library::Files files = workspace.library_files();
  if (!last_library || last_library->files() != files)
    last_library = std::make_shared<device::Library>(std::move(files));
  return {std::move(user), std::move(access), last_library};
}

}  // namespace interlock::server
