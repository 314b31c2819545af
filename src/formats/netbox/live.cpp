#include "formats/netbox/live.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "base/process.hpp"
#include "formats/netbox/pages.hpp"

namespace interlock::formats {
namespace {

// curl waits as Retry-After asks, or else for 1, 2, 4... seconds, after a timeout, a 429 or a 5xx.
constexpr std::string_view kCurlOptions = R"(silent
show-error
fail
globoff
compressed
proto = "=http,https"
connect-timeout = 20
max-time = 300
retry = 4
retry-max-time = 600
header = "Accept: application/json"
write-out = "%{http_code}"
)";

constexpr std::size_t kMaxPagesWithoutNews = 10;

// As a string of curl's configuration.
std::string curl_string(std::string_view text, std::string_view what) {
  if (std::ranges::any_of(text, [](unsigned char c) { return c < ' '; }))
    reject("{} holds a control character", what);
  return quote(text);
}

std::string query_of(std::string_view url) {
  url = url.substr(0, url.find('#'));
  return url.find('?') == std::string_view::npos ? "" : std::string(url.substr(url.find('?') + 1));
}

std::string fetch_page(const std::string& url, const std::string& token) {
  std::string config = fmt::format("{}url = {}\n", kCurlOptions, curl_string(url, "a NetBox URL"));
  if (!token.empty()) {
    const std::string header =
        fmt::format("Authorization: {} {}", token.starts_with("nbt_") ? "Bearer" : "Token", token);
    config += fmt::format("header = {}\n", curl_string(header, "the NetBox token"));
  }
  Finished curl = run_process({.arguments = {"curl", "--disable", "--config", "-"}, .own_session = false},
                              config, std::chrono::minutes(16));
  if (!curl.status) reject("{}: the answer is too large or too slow", url);
  const std::string status =
      curl.output.substr(curl.output.size() - std::min<std::size_t>(3, curl.output.size()));
  if (status == "401" || status == "403") {
    reject("{}: NetBox refused with status {}; {}", url, status,
           token.empty() ? "give a token in $NETBOX_TOKEN or with --netbox-token-file"
                         : "check the token and its permissions");
  }
  if (status.starts_with('3'))
    reject("{}: redirects elsewhere (status {}); name the final address", url, status);
  if (*curl.status != 0) {
    const std::string_view errors = trimmed(curl.errors);
    reject("{}: {}", url, errors.substr(errors.rfind('\n') + 1));
  }
  curl.output.resize(curl.output.size() - status.size());
  return std::move(curl.output);
}

// Of a `next` link only the query is used, since a NetBox behind a proxy often names the wrong host or
// scheme.
void fetch_all(const std::string& base, const std::string& kind, std::string query, const std::string& token,
               NetboxPages& pages) {
  std::set<std::string> asked;
  for (std::size_t idle = 0; !query.empty() && asked.insert(query).second && idle < kMaxPagesWithoutNews;) {
    const std::string url = fmt::format("{}/api/dcim/{}/?{}", base, kind, query);
    const NetboxPages::Page page = pages.add(fetch_page(url, token), url, kind);
    idle = page.new_rows == 0 ? idle + 1 : 0;
    query = query_of(page.next);
  }
}

}  // namespace

void read_live_netbox(std::string_view url, const std::string& token, Inventory& inventory) {
  const std::size_t host = url.find("://") + 3;
  if (url.substr(host, url.find_first_of("/?#", host) - host).find('@') != std::string_view::npos) {
    reject("a NetBox URL cannot hold a login; give a token in $NETBOX_TOKEN or with --netbox-token-file");
  }
  std::string base(url.substr(0, url.find_first_of("?#")));
  for (const std::string_view ending : {"/", "/dcim/devices", "/api"}) {
    if (base.ends_with(ending) && base.size() - ending.size() > host) base.erase(base.size() - ending.size());
  }
  // Without an order of their own, pages repeat and drop rows.
  const std::string paging = "limit=1000&ordering=id";
  const std::string filters = query_of(url);
  NetboxPages pages(inventory);
  fetch_all(base, "devices", filters.empty() ? paging : paging + "&" + filters, token, pages);
  fetch_all(base, "cables", paging, token, pages);
  pages.finish(base);
}

}  // namespace interlock::formats
