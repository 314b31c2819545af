#include "client/heartbeat.hpp"

#include "base/clock.hpp"
#include "client/client.hpp"

namespace interlock::client {

Heartbeat::Heartbeat(Address address, Duration lease)
    : thread_([this, address = std::move(address), pause = lease / 4](const std::stop_token& stop) {
        std::optional<Client> client;
        while (sleep_unless(stop, pause)) {
          try {
            if (!client) client = Client::connect_if_running(address);
            if (client) client->post_text(task_path(task_, "/renew"), "");
          } catch (const Error&) {
            client.reset();  // The task's own calls report what has become of it.
          }
        }
      }) {}

}  // namespace interlock::client
