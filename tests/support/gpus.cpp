#include "support/gpus.hpp"

#include <cstdlib>
#include <filesystem>

namespace tercet::test {
namespace {

std::string plugin_for(Processor processor) {
  return processor == Processor::emulation ? emulated_plugin() : "";
}

}  // namespace

ScopedVariable::ScopedVariable(std::string name, const std::string& value)
    : name_(std::move(name)) {
  if (const char* before = std::getenv(name_.c_str())) before_ = before;
  setenv(name_.c_str(), value.c_str(), 1);
}

ScopedVariable::~ScopedVariable() {
  before_ ? setenv(name_.c_str(), before_->c_str(), 1) : unsetenv(name_.c_str());
}

std::string emulated_plugin() {
  return std::filesystem::read_symlink("/proc/self/exe")
      .replace_filename("libtercet_cuda_emulated.so");
}

bool has_emulation() { return std::filesystem::exists(emulated_plugin()); }

void Conformance::SetUp() {
  if (GetParam() == Processor::emulation && !has_emulation()) GTEST_SKIP() << "not built";
  if (GetParam() != Processor::device) return;
  gpu::Gpus probe(std::nullopt, "");
  if (probe.visible().empty()) GTEST_SKIP() << probe.why_none();
}

gpu::Gpus Conformance::gpus() {
  if (GetParam() == Processor::cpu) return gpu::Gpus(0);
  const std::string plugin = plugin_for(GetParam());
  gpu::Gpus probe(std::nullopt, plugin);
  EXPECT_FALSE(probe.visible().empty()) << probe.why_none();
  return gpu::Gpus(static_cast<int>(probe.visible().size()), plugin);
}

std::string processor_name(const testing::TestParamInfo<Processor>& parameter) {
  constexpr std::array names{"cpu", "emulation", "device"};
  return names[static_cast<int>(parameter.param)];
}

}  // namespace tercet::test
