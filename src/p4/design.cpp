#include "p4/design.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "p4/limits.hpp"

namespace interlock::p4 {
namespace {

struct KnownArchitecture {
  Architecture architecture;
  std::string_view name;
  std::string_view package;
  std::vector<std::string_view> stages;
};

const std::vector<KnownArchitecture> kArchitectures = {
    {Architecture::v1model,
     "v1model",
     "V1Switch",
     {"parser", "verify_checksum", "ingress", "egress", "compute_checksum", "deparser"}},
    {Architecture::psa,
     "PSA",
     "PSA_Switch",
     {"parser", "ingress", "ingress_deparser", "egress_parser", "egress", "deparser"}},
    {Architecture::pna, "PNA", "PNA_NIC", {"parser", "pre_control", "main_control", "deparser"}},
};

std::string qualified(const Instance* scope, std::string_view name) {
  if (name.starts_with('.')) return std::string(name.substr(1));
  return scope == nullptr ? std::string(name) : fmt::format("{:.500}.{}", scope->name, name);
}

// A generic parser or control that was given no type arguments takes them from what it is applied to.
void learn(Bindings& bindings, const Type& declared, const Type& given) {
  if (declared.is(Type::Kind::variable)) bindings[declared.decl] = &given;
  if (!declared.generic || declared.decl != given.decl) return;
  for (std::size_t i = 0; i < declared.arguments.size(); ++i)
    learn(bindings, *declared.arguments[i], *given.arguments[i]);
}

}  // namespace

Design::Design(const Program& program) : program_(program) {
  if (program.main == nullptr)
    reject("{}: there is no instance named main, so no packet has a way through it", program.file);
  for (const Decl* decl : program.tree.top) {
    if (decl->kind == Decl::Kind::instance) globals_[decl] = declare(*decl, nullptr);
  }
  collect_stages(*globals_[program.main]);
  for (const KnownArchitecture& known : kArchitectures) {
    if (known.package != program.main->type->decl->name || known.stages.size() != stages_.size()) continue;
    architecture_ = known.architecture;
    for (std::size_t i = 0; i < stages_.size(); ++i) stages_[i].name = known.stages[i];
  }
}

std::string_view Design::architecture_name() const {
  const auto known = std::ranges::find(kArchitectures, architecture_, &KnownArchitecture::architecture);
  return known == kArchitectures.end() ? program_.main->type->decl->name : known->name;
}

Instance& Design::add(std::string name, const Type* type, const Instance* scope, Position at) {
  if (instances_.size() == kMaxInstances)
    program_.source.reject(at, "the program has more than {} instances", kMaxInstances);
  if (scope != nullptr) type = program_.types.substitute(type, scope->bindings);
  return instances_.emplace_back(
      Instance{.number = instances_.size(), .name = std::move(name), .type = type, .scope = scope});
}

const Instance* Design::declare(const Decl& decl, const Instance* scope) {
  std::string name = qualified(scope, public_name(decl.annotations, decl.name));
  Instance& instance = decl.kind == Decl::Kind::instance ? construct(*decl.value, scope, std::move(name))
                                                         : add(std::move(name), decl.type, scope, decl.at);
  instance.decl = &decl;
  return &instance;
}

Instance& Design::construct(const Expr& construction, const Instance* scope, std::string name) {
  const Nested nested(depth_);
  if (nested.too_deep())
    program_.source.reject(construction.at, "instances are nested more than {} deep", kMaxNesting);
  Instance& instance = add(std::move(name), construction.type, scope, construction.at);
  const Decl& type = *instance.type->decl;
  instance.construction = &construction;
  instance.bindings = bindings_of(type.type_parameters, instance.type->arguments);
  for (const auto& [label, value, parameter, parameter_type] : construction.arguments) {
    if (value->kind == Expr::Kind::construct) {
      const Decl& made = *value->type->decl;
      instance.named[parameter] = &construct(
          *value, scope,
          type.kind == Decl::Kind::package ? qualified(nullptr, public_name(made.annotations, made.name))
                                           : qualified(&instance, parameter->name));
    } else if (const Instance* given = find(value->decl, scope)) {
      instance.named[parameter] = given;
    }
  }
  for (const Decl* local : type.members) {
    if (local->kind == Decl::Kind::instance || local->kind == Decl::Kind::table ||
        local->kind == Decl::Kind::value_set)
      instance.named[local] = declare(*local, &instance);
  }
  return instance;
}

void Design::collect_stages(const Instance& package) {
  const Nested nested(depth_);
  for (const Decl* parameter : package.type->decl->constructor_parameters) {
    if (nested.too_deep() || stages_.size() > kMaxNesting)
      program_.source.reject(parameter->at, "main has too many parts");
    const auto given = package.named.find(parameter);
    if (given == package.named.end() || given->second->type->is(Type::Kind::external)) continue;
    Instance& block = instances_[given->second->number];
    if (block.type->is(Type::Kind::package)) {
      collect_stages(block);
      continue;
    }
    const Type& role = *program_.types.substitute(parameter->type, package.bindings);
    const std::vector<Decl*>& declared = block.type->decl->parameters;
    Stage& stage = stages_.emplace_back(Stage{block.name, &block});
    for (std::size_t i = 0; i < declared.size(); ++i) {
      if (role.kind == block.type->kind) {
        learn(block.bindings, *declared[i]->type,
              *program_.types.substitute(role.decl->parameters[i]->type,
                                         bindings_of(role.decl->type_parameters, role.arguments)));
      }
      stage.parameters.push_back(program_.types.substitute(declared[i]->type, block.bindings));
    }
  }
}

const Instance* Design::find(const Decl* decl, const Instance* scope) const {
  for (const auto* named : {scope != nullptr ? &scope->named : &globals_, &globals_}) {
    if (const auto found = named->find(decl); found != named->end()) return found->second;
  }
  return nullptr;
}

Frame Design::callee_frame(const Expr& call, const Frame& caller) const {
  if (call.builtin != Builtin::apply) {
    Frame frame = call.decl->owner != nullptr ? caller : Frame{caller.instance};
    for (std::size_t i = 0; i < call.bound.size(); ++i)
      frame.bindings[call.decl->type_parameters[i]] = &concrete(*call.bound[i], caller);
    return frame;
  }
  const Instance* instance = find(call.operands[0]->operands[0]->decl, caller.instance);
  if (instance == nullptr)
    program_.source.reject(call.at, "what is applied here must be a declared instance");
  Frame frame{instance, instance->bindings};
  const std::vector<Decl*>& declared = instance->type->decl->parameters;
  for (std::size_t i = 0; i < declared.size(); ++i) {
    if (const Argument* given = argument_at(call, i))
      learn(frame.bindings, *declared[i]->type, concrete(*given->type, caller));
  }
  return frame;
}

bool is_called(std::string_view name, std::string_view wanted) {
  return name.ends_with(wanted) &&
         (name.size() == wanted.size() || name[name.size() - wanted.size() - 1] == '.');
}

}  // namespace interlock::p4
