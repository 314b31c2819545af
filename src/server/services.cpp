#include "server/services.hpp"

#include "cluster/leadership.hpp"

namespace interlock::server {

engine::Caller Services::caller(const Request& request, const Json& fields) {
  const Principal& who = *request.principal;
  // Variables such as PATH decide what the server runs, and another machine's mean nothing here.
  const bool is_owner = request.connection->is_local() && request.token.empty();
  engine::Caller caller = own_caller(who.name, is_owner && fields.contains("environment")
                                                   ? fields["environment"].get<Environment>()
                                                   : own_environment());
  caller.permit = request.principal;
  if (who.region) caller.confined_to = who.region->pattern();
  return caller;
}

std::string Services::listen_on_loopback() {
  if (loopback_url.empty()) loopback_url = loop.listen({"127.0.0.1"}, std::nullopt).url();
  return loopback_url;
}

Json Services::settings() const { return team != nullptr ? team->version().settings : workspace.settings(); }

const Path& Services::files_root() const {
  return team != nullptr ? team->version().folder : workspace.root();
}

engine::Caller Services::own_caller(std::string user, Environment environment) {
  auto access = std::make_shared<device::Access>();
  access->workspace = workspace.root();
  access->settings = settings();
  access->environment = std::move(environment);
  if (team != nullptr) return {std::move(user), std::move(access), team->version().library};

  device::Library::Files files = workspace.library_files();
  if (!last_library || last_library->files() != files)
    last_library = std::make_shared<device::Library>(std::move(files));
  return {std::move(user), std::move(access), last_library};
}

}  // namespace interlock::server
