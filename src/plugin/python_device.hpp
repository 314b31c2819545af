#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "config/editor.hpp"
#include "plugin/worker.hpp"
#include "remote/ssh.hpp"

namespace interlock::plugin {

// The workers of one driver. Any thread may use it.
struct Workers {
  Nursery nursery;
  remote::Connections idle;

  // By device, those whose write passed its deadline. Only they can tell when it has ended.
  std::mutex mutex;
  std::map<std::string, std::shared_ptr<Worker>> overdue;

  std::shared_ptr<Worker> take_overdue(const std::string& device);
  void keep_overdue(const std::string& device, std::shared_ptr<Worker> worker);
};

// A device as its Python driver shows it, for the length of one call.
class PythonDevice final : public config::Device {
 public:
  PythonDevice(remote::Request& request, Workers& workers);
  PythonDevice(const PythonDevice&) = delete;
  PythonDevice& operator=(const PythonDevice&) = delete;
  ~PythonDevice() override;

  std::string read() override { return call("read_config"); }
  std::string send(const std::vector<std::string>& commands) override;
  void save() override { call("save"); }

  std::string command(const std::string& text) { return call("command", {Json::object(), text}); }

  // The driver's own method for a function.
  bool has_method(const std::string& function) const;
  std::string call_method(const std::string& function);

  const config::Dialect& dialect() const;
  bool alive();

 private:
  std::string call(const std::string& method, Worker::Message order = {});
  Json answer(const std::string& question, const std::string& subject);

  remote::Request& request_;
  Workers& workers_;
  Worker::Oracle oracle_;
  std::vector<remote::Ssh::Login> logins_;
  std::shared_ptr<Worker> worker_;
};

}  // namespace interlock::plugin
