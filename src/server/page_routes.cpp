// The dashboard's files, which hold no data and so need no token.

#include "server/services.hpp"

namespace interlock::server {
namespace {

constexpr std::string_view kPagePolicy =
    "Content-Security-Policy: default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'\r\n"
    "Cross-Origin-Opener-Policy: same-origin\r\nReferrer-Policy: no-referrer\r\n";

std::string_view media_type(const Path& file) {
  static const std::map<Path, std::string_view> types = {{".html", "text/html; charset=utf-8"},
                                                         {".js", "text/javascript"},
                                                         {".css", "text/css"},
                                                         {".svg", "image/svg+xml"},
                                                         {".png", "image/png"}};
  const auto found = types.find(file.extension());
  return found == types.end() ? "application/octet-stream" : found->second;
}

// Any path that is not a file's is one of the dashboard's own addresses, such as /devices/spine.1.
Async<std::string> send_page(Services& /*services*/, Request& request) {
  const Path folder = data_folder() / "web";
  const Path asked = Path(request.subject).relative_path();
  const bool is_asset = request.subject.starts_with("/assets/");  // Named by its content.
  std::error_code error;
  const bool exists = std::ranges::count(asked, "..") == 0 && is_regular_file(folder / asked, error);
  const Path file = folder / (exists ? asked : "index.html");
  if (!exists && (is_asset || !is_regular_file(file, error)))
    fail(Error::Kind::not_found, "there is no page {}", request.subject);
  request.response.type = media_type(file);
  request.response.headers = fmt::format("{}Cache-Control: {}\r\n", kPagePolicy,
                                         is_asset ? "max-age=31536000, immutable" : "no-cache");
  co_return read_file(file);
}

}  // namespace

void add_page_routes(Router& router) { router.add({"GET", "/", Role::anyone, Reach::checked, send_page}); }

}  // namespace interlock::server
