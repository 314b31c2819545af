#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "p4/program.hpp"

namespace interlock::p4 {

// One parser, control, package, extern, table or value set of the instantiated program.
struct Instance {
  std::size_t number;
  std::string name;  // As the control plane knows it.
  const Type* type;
  const Decl* decl = nullptr;          // Null if it was constructed as an argument.
  const Expr* construction = nullptr;  // Null for a table or a value set.
  const Instance* scope = nullptr;     // The parser or control in whose text it stands.
  Bindings bindings;
  std::map<const Decl*, const Instance*> named;  // By local declaration and constructor parameter.
};

// A parser or a control that the architecture runs.
struct Stage {
  std::string name;  // Its role, such as "ingress".
  const Instance* instance;
  std::vector<const Type*> parameters;
};

enum class Architecture { v1model, psa, pna, other };

// Where code runs: in which instance, and with which types for its type variables.
struct Frame {
  const Instance* instance = nullptr;
  Bindings bindings;
};

// A program with its `main` instantiated.
class Design {
 public:
  // Throws an `input` error if there is no main. `program` must outlive it.
  explicit Design(const Program& program);
  Design(const Design&) = delete;
  Design& operator=(const Design&) = delete;

  const Program& program() const { return program_; }
  Architecture architecture() const { return architecture_; }
  std::string_view architecture_name() const;
  const std::vector<Stage>& stages() const { return stages_; }
  const std::deque<Instance>& instances() const { return instances_; }

  // The instance that a declaration stands for in `scope`. Null for one that is passed at run time.
  const Instance* find(const Decl* decl, const Instance* scope) const;

  const Type& concrete(const Type& type, const Frame& frame) const {
    return type.generic ? *program_.types.substitute(&type, frame.bindings) : type;
  }

  // The frame in which the action, function, parser or control that `call` names runs.
  Frame callee_frame(const Expr& call, const Frame& caller) const;

 private:
  Instance& add(std::string name, const Type* type, const Instance* scope, Position at);
  Instance& construct(const Expr& construction, const Instance* scope, std::string name);
  const Instance* declare(const Decl& decl, const Instance* scope);
  void collect_stages(const Instance& package);

  const Program& program_;
  Architecture architecture_ = Architecture::other;
  std::deque<Instance> instances_;
  std::map<const Decl*, const Instance*> globals_;
  std::vector<Stage> stages_;
  int depth_ = 0;
};

// Whether `name` is `wanted`, or ends in it after a dot.
bool is_called(std::string_view name, std::string_view wanted);

}  // namespace interlock::p4
