#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace tercet::test {

/// Calls body() once for each Highway target that this processor runs, with dispatch forced to it.
template <class Body>
void on_each_vector_target(Body body) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    body();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace tercet::test
