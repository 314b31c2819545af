#include "yang/schema.hpp"

#include <libyang/libyang.h>

#include <exception>
#include <span>

#include "base/error.hpp"
#include "yang/define.hpp"

namespace interlock::yang {
namespace {

using Context = std::unique_ptr<ly_ctx, void (*)(ly_ctx*)>;

class Compiler {
 public:
  explicit Compiler(const Schema::Source& source) : source_(source) {
    [[maybe_unused]] static const auto quiet = ly_log_options(LY_LOSTORE);
  }

  // Compiling once for all modules is far quicker than once for each, but a fault then spoils the lot. So
  // halves are tried until the faulty module stands alone.
  void add(std::span<const Module> modules) {
    const std::size_t before = accepted_.size();
    for (const Module& module : modules) accepted_.push_back(&module);
    const std::optional<std::string> fault = compile();
    if (!fault) return;
    accepted_.resize(before);
    if (modules.size() == 1) {
      faults.emplace(modules.front().name, *fault);
    } else if (!modules.empty()) {
      add(modules.first(modules.size() / 2));
      add(modules.subspan(modules.size() / 2));
    }
  }

  Context context{nullptr, ly_ctx_destroy};  // Of the last compilation that succeeded.
  Schema::Faults faults;

 private:
  std::optional<std::string> compile() {
    constexpr auto kOptions = LY_CTX_DISABLE_SEARCHDIRS | LY_CTX_EXPLICIT_COMPILE | LY_CTX_NO_YANGLIBRARY |
                              LY_CTX_REF_IMPLEMENTED | LY_CTX_ENABLE_IMP_FEATURES;
    ly_ctx* made = nullptr;
    if (ly_ctx_new(nullptr, kOptions, &made) != LY_SUCCESS) fail(Error::Kind::unavailable, "libyang failed");
    Context attempt(made, ly_ctx_destroy);
    ly_ctx_set_module_imp_clb(made, supply, this);
    for (const Module* module : accepted_) {
      if (faults.contains(module->name) || load(*made, *module)) continue;
      if (thrown_) std::rethrow_exception(thrown_);
      // A failed load takes back all that has not been compiled yet.
      faults.emplace(module->name, first_error(*made));
      attempt.reset();
      return compile();
    }
    if (ly_ctx_compile(made) != LY_SUCCESS) return first_error(*made);
    ly_ctx_set_module_imp_clb(made, nullptr, nullptr);
    ly_err_clean(made, nullptr);
    context = std::move(attempt);
    return std::nullopt;
  }

  static bool load(ly_ctx& into, const Module& module) {
    std::vector<const char*> features;
    features.reserve(module.features.size() + 1);
    for (const std::string& feature : module.features) features.push_back(feature.c_str());
    features.push_back(nullptr);
    ly_err_clean(&into, nullptr);
    return ly_ctx_load_module(&into, module.name.c_str(),
                              module.revision.empty() ? nullptr : module.revision.c_str(),
                              features.data()) != nullptr;
  }

  static std::string first_error(const ly_ctx& of) {
    for (const ly_err_item* item = ly_err_first(&of); item != nullptr; item = item->next) {
      if (item->level != LY_LLERR) continue;
      return item->path == nullptr ? item->msg : fmt::format("{} ({})", item->msg, item->path);
    }
    return "it does not compile";
  }

  static LY_ERR supply(const char* module, const char* module_revision, const char* submodule,
                       const char* submodule_revision, void* self, LYS_INFORMAT* format, const char** text,
                       ly_module_imp_data_free_clb* release) {
    auto& compiler = *static_cast<Compiler*>(self);
    const char* revision = submodule != nullptr ? submodule_revision : module_revision;
    const std::pair<std::string, std::string> key = {submodule != nullptr ? submodule : module,
                                                     revision != nullptr ? revision : ""};
    const auto [found, added] = compiler.texts_.try_emplace(key);
    try {
      if (added && !compiler.thrown_) found->second = compiler.source_(key.first, key.second);
    } catch (...) {
      compiler.thrown_ = std::current_exception();
    }
    if (!found->second) return LY_ENOTFOUND;
    *format = LYS_IN_YANG;
    *text = found->second->c_str();
    *release = nullptr;
    return LY_SUCCESS;
  }

  const Schema::Source& source_;
  std::map<std::pair<std::string, std::string>, std::optional<std::string>> texts_;
  std::vector<const Module*> accepted_;
  std::exception_ptr thrown_;
};

}  // namespace

Schema::Schema(const std::vector<Module>& modules, const Source& source, Faults known_faults)
    : context_(nullptr, ly_ctx_destroy) {
  Compiler compiler(source);
  compiler.faults = std::move(known_faults);
  compiler.add(modules);
  context_ = std::move(compiler.context);
  faults_ = std::move(compiler.faults);
  if (context_) define_all(root_, *context_);
}

std::string Schema::describe_faults() const {
  constexpr std::size_t kShown = 10;
  std::string text;
  std::size_t count = 0;
  for (const auto& [name, fault] : faults_) {
    if (++count <= kShown) text += fmt::format("The module {} was left out: {}\n", name, fault);
  }
  return count > kShown ? fmt::format("{}So were {} more.\n", text, count - kShown) : text;
}

}  // namespace interlock::yang
