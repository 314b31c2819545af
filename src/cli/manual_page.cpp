#include <fmt/format.h>

#include "cli/outline.hpp"

namespace interlock::cli {
namespace {

constexpr std::string_view kManualEnd = R"(.SH EXIT STATUS
.IP 0
Done, or the answer is yes.
.IP 1
The answer is no: a task was aborted or rolled back, there is no plan, a test failed, or drift was found.
Also, the server could not be reached.
.IP 2
Bad usage or input. Nothing changed.
.IP 3
Refused by a rule, a conflict, the want of a token or role, or a lock wait that timed out. Nothing changed.
.IP 4
A task is held, and needs a person.
.SH FILES
.IP interlock.yaml
Marks a workspace, and holds its settings.
.IP .interlock/
The workspace's state, and its server's socket and log.
.SH SEE ALSO
The manual, in /usr/share/doc/interlock/docs. Begin with tutorial.md.
)";

// A line of text that roff prints as it is, so that it can be copied into a shell.
std::string roff_line(std::string_view text) {
  std::string line = "\\&";
  for (const char c : text) {
    line += c == '\\'   ? "\\e"
            : c == '-'  ? "\\-"
            : c == '\'' ? "\\(aq"
            : c == '~'  ? "\\(ti"
                        : std::string(1, c);
  }
  return line + "\n";
}

std::string roff_options(const Outline& command) {
  std::string text;
  for (const Outline::Option& option : command.options) {
    text += ".TP\n.B\n" + roff_line(option.label()) + roff_line(option.help);
  }
  return text;
}

std::string roff_examples(const Outline& command) {
  std::string text;
  for (const std::string& example : command.examples) text += ".PP\n.EX\n" + roff_line(example) + ".EE\n";
  return text;
}

std::string roff_commands(const Outline& parent, const std::string& path) {
  std::string text;
  for (const Outline& command : parent.commands) {
    const std::string own = path + " " + command.name;
    text += ".SS\n" + roff_line(own + " " + command.usage) + roff_line(command.summary + ".") +
            roff_options(command) + roff_examples(command) + roff_commands(command, own);
  }
  return text;
}

}  // namespace

std::string manual_page(const Outline& root, std::string_view version) {
  return fmt::format(
      ".TH INTERLOCK 1 \"\" \"interlock {}\"\n.nh\n.ad l\n.SH NAME\ninterlock \\- network changes as "
      "transactions\n"
      ".SH SYNOPSIS\n.B interlock\n{}.SH DESCRIPTION\n{}"
      "Results go to standard output, and messages to standard error. Every command takes these options:\n"
      "{}.SH EXAMPLES\n{}.SH COMMANDS\n{}{}",
      version, roff_line(root.usage), roff_line(root.summary), roff_options(root), roff_examples(root),
      roff_commands(root, root.name), kManualEnd);
}

}  // namespace interlock::cli
