#pragma once

#include <gtest/gtest.h>

#include <optional>
#include <string>

#include "cuda/host/gpus.hpp"

namespace tercet::test {

/// Sets an environment variable, for this process and its children, within a scope.
class ScopedVariable {
 public:
  ScopedVariable(std::string name, const std::string& value);
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable();

 private:
  std::string name_;
  std::optional<std::string> before_;
};

/// The plugin that runs the GPU code on the CPU. support/emulation/cards.hpp lists its settings.
std::string emulated_plugin();
bool has_emulation();

enum class Processor { cpu, emulation, device };

/// A suite whose tests run on each kind of processor, and skip those that are absent. Name it
/// *Conformance or *ConformanceOnRanks, which is how jobs/gpu finds it, and instantiate it with
/// TERCET_ON_EACH_PROCESSOR.
class Conformance : public testing::TestWithParam<Processor> {
 protected:
  void SetUp() override;

  /// As with --gpus 0 for the CPU, and otherwise with all cards demanded.
  static gpu::Gpus gpus();
};

std::string processor_name(const testing::TestParamInfo<Processor>& parameter);

}  // namespace tercet::test

#define TERCET_ON_EACH_PROCESSOR(suite)                                                       \
  INSTANTIATE_TEST_SUITE_P(                                                                   \
      , suite,                                                                                \
      ::testing::Values(::tercet::test::Processor::cpu, ::tercet::test::Processor::emulation, \
                        ::tercet::test::Processor::device),                                   \
      ::tercet::test::processor_name)
