#include <utility>

#include "qr/factor/small.hpp"
#include "qr/kernels/kernels.hpp"

namespace tercet::qr {

PanelFactors factor_unblocked(View panel, Need need) {
  const Index width = panel.columns;
  PanelFactors factors{Matrix(width, width), Matrix(width, width)};
  std::vector<double> tau(static_cast<std::size_t>(width));
  kernels::factor_in_cache(panel, tau.data(),
                           need == Need::whole_t ? factors.t_transposed.view() : View());
  for (Index j = 0; j < width; ++j) {
    for (Index i = 0; i <= j; ++i) factors.r(i, j) = std::exchange(panel(i, j), 0);
    panel(j, j) = 1;
    factors.t_transposed(j, j) = tau[j];
  }
  return factors;
}

}  // namespace tercet::qr
