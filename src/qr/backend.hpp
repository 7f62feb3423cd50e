#pragma once

#include <functional>
#include <memory>

#include "parallel/communicator.hpp"
#include "qr/matrix/view.hpp"
#include "qr/verdict.hpp"

namespace tercet::qr {

/// This rank's rows of H = I - V T Vᵀ.
struct BlockReflector {
  ConstView v;             ///< With its ones and zeros written out.
  ConstView t_transposed;  ///< In host memory.
};

/// What is left of a panel beside its reflectors V: panel = (I - V T Vᵀ) [R; 0].
struct PanelFactors {
  Matrix r;
  Matrix t_transposed;  ///< Lower triangular, with LAPACK's tau on the diagonal.
};

enum class Apply { q, q_transposed };

/// Called between slices of a long operation, from any thread, to keep transfers moving.
using Poll = std::function<void()>;

/// What can be done to a matrix wherever a back end keeps it. Views that are not called host are
/// the back end's, and only it may follow them.
class Storage {
 public:
  virtual ~Storage() = default;

  virtual void read(ConstView from, View host) = 0;
  virtual void write(ConstView host, View to) = 0;
  /// Lets `body` change a part in host memory.
  virtual void edit(View part, const std::function<void(View)>& body) {
    Matrix host(part.rows, part.columns);
    read(part, host);
    body(host);
    write(host, part);
  }

  /// c = H c or Hᵀ c. Collective over `down`, the ranks that hold the other rows: one sum of Vᵀ c.
  virtual void reflect(const BlockReflector& h, Apply apply, View c, Communicator& down,
                       const Poll& poll) = 0;
};

/// The operations on tall operands in one memory from which panels and updates are built. Only
/// matrices with as many rows as a panel has columns cross to the host.
class PanelBackend : public Storage {
 public:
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
  /// What is left of reflect() once Vᵀ c has been summed.
  virtual void finish_reflection(const BlockReflector& h, Apply apply, ConstView host_product,
                                 View c) = 0;

  struct Pass {
    Verdict verdict = Verdict::dependent;
    PanelFactors factors;
  };
  /// A back end that is far from the host may do the small matrices too, up to this width.
  virtual Index widest_pass() const { return 0; }
  /// Judges a whole panel. A nearly orthogonal one becomes V. An independent one is divided by its
  /// Cholesky factor, which is returned as R. Any other is left as it is.
  virtual Pass make_pass(View /*panel*/) { return {}; }
};

/// While it lives, a back end may keep some host memory's content elsewhere.
class Resident {
 public:
  virtual ~Resident() = default;
  /// Brings the host's memory up to date.
  virtual void copy_back() {}
};

/// Floating-point operations, by where they ran.
struct Workload {
  double on_cards = 0;
  double on_cpu = 0;
};

/// A rank's processors. Its views are host addresses, which it maps to where the content is now.
class Backend : public Storage {
 public:
  /// Places a matrix for work on blocks of `block` columns. If it is already attached, nothing
  /// moves, either now or at copy_back().
  virtual std::unique_ptr<Resident> attach(View host, Index block) = 0;
  /// Places a copy of the V of another rank's panel. There are at most three at a time.
  virtual std::unique_ptr<Resident> attach_reflectors(ConstView host) = 0;
  /// The back end for one of several tasks that run at once: a single thread, or a stream.
  virtual Backend& worker(int index) = 0;

  using PanelWork = std::function<void(PanelBackend&, View)>;
  /// Runs `work` on a panel, in the memory of the processor that suits its shape.
  virtual void with_panel(View panel, const PanelWork& work) = 0;

  /// The work so far, if the back end has cards.
  virtual Workload workload() const { return {}; }
};

/// Splits each operation among `threads` threads by a fixed rule.
std::unique_ptr<Backend> cpu_backend(int threads);

}  // namespace tercet::qr
