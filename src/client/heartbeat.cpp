#include "client/heartbeat.hpp"

#include <condition_variable>

#include "client/client.hpp"

namespace interlock::client {

Heartbeat::Heartbeat(Address address, Duration lease)
    : thread_([this, address = std::move(address), pause = lease / 4](const std::stop_token& stop) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any never;
        std::optional<Client> client;
        while (!never.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); })) {
          try {
            if (!client) client = Client::connect_if_running(address);
            if (client) client->post_text(task_path(task_, "/renew"), "");
          } catch (const Error&) {
            client.reset();  // The task's own calls report what has become of it.
          }
        }
      }) {}

}  // namespace interlock::client
