#pragma once

#include <functional>
#include <memory>

#include "parallel/communicator.hpp"
#include "qr/matrix/view.hpp"

namespace tercet::qr {

/// Host memory as a back end sees it: the memory itself, or a copy that stays on a device.
class Resident {
 public:
  virtual ~Resident() = default;
  virtual View view() const = 0;
  /// Brings the host's memory up to date.
  virtual void copy_back() = 0;
};

/// This rank's rows of H = I - V T Vᵀ.
struct BlockReflector {
  ConstView v;             ///< Resident, with its ones and zeros written out.
  ConstView t_transposed;  ///< In host memory.
};

enum class Apply { q, q_transposed };

/// Called between slices of a long operation, from any thread, to keep transfers moving.
using Poll = std::function<void()>;

/// The operations on tall operands from which both panels and updates are built. Operands are
/// resident unless they are called host; only matrices of a panel's width squared cross over.
class Backend {
 public:
  virtual ~Backend() = default;

  /// Whether the host may read and write what is resident.
  virtual bool is_host() const = 0;
  virtual std::unique_ptr<Resident> attach(View host) = 0;
  /// The back end for one of several tasks that run at once: a single thread, or a stream.
  virtual Backend& worker(int index) = 0;

  virtual void read(ConstView from, View host) = 0;
  virtual void write(ConstView host, View to) = 0;

  /// aᵀ a, in the upper triangle.
  virtual Matrix gram(ConstView a) = 0;
  /// aᵀ b.
  virtual Matrix cross_product(ConstView a, ConstView b) = 0;
  /// Each column's largest absolute value, or infinity if any is not finite, as a column.
  virtual Matrix column_magnitudes(ConstView a) = 0;
  /// a = a U⁻¹ by substitution.
  virtual void solve_right(View a, ConstView host_upper) = 0;
  /// a = a F, for a square F.
  virtual void multiply_right(View a, ConstView host_factor) = 0;

  /// c = H c or Hᵀ c. Collective over `down`, the ranks that hold the other rows.
  virtual void reflect(const BlockReflector& h, Apply apply, View c, Communicator& down,
                       const Poll& poll) = 0;
};

/// Splits each operation among `threads` threads by a fixed rule.
std::unique_ptr<Backend> cpu_backend(int threads);

}  // namespace tercet::qr
