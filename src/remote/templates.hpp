#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "remote/backend.hpp"

namespace interlock::remote {

struct Rendered {
  std::string text;                            // Holds the values of the secrets that it used.
  std::vector<std::vector<std::string>> owns;  // The arguments of each call of owns() in the template.
  std::vector<std::string> peers_read;
};

// The interpreter that interlock.yaml names, running a module of Interlock's own Python package.
Launch python_module(const device::Access& access, const std::string& module);

// What a template's text is for, which decides how the values that it prints are kept from becoming more.
enum class Syntax {
  lines,  // A device's command line. A value that holds a line break or control character is refused.
  shell,  // A POSIX shell script. A value stays text however the script quotes it.
  xml,    // A value is escaped.
};

// Renders Jinja2 in a Python process that is kept between calls. Any thread may use it.
// A template sees the device's attributes, `name`, `links` and `args`. Using a value that is undefined,
// unresolved or a secret that cannot be had is an `input` error.
class Templates {
 public:
  // The file under templates/ that is named by the function's argument `template`, else its recipe's, else
  // the device's attribute; else the first of PLATFORM, DRIVER and `default` that exists with the ending .j2
  // (for XML, .xml.j2); else nothing. Throws an `input` error if one is named and missing.
  static std::optional<std::string> find(const Request& request, Syntax syntax);

  // Renders what find() gives. Throws an `input` error if that is nothing.
  Rendered render_configuration(Request& request, Syntax syntax = Syntax::lines);

  // Text with no Jinja2 in it is returned as it is, at no cost.
  Rendered render_text(Request& request, const std::string& source, Syntax syntax);

 private:
  Rendered render(Request& request, Json order, Syntax syntax);
  Json converse(Request& request, Json order);

  std::mutex mutex_;
  std::unique_ptr<Channel> host_;
  std::vector<std::string> host_command_;
  std::string host_library_;  // The digest of the library that the host has.
};

}  // namespace interlock::remote
