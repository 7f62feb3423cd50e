#include "qr/factor/orthogonal.hpp"

#include "core/stage_timer.hpp"
#include "qr/factor/panel.hpp"
#include "qr/kernels/kernels.hpp"

namespace tercet::qr {
namespace {

/// A factorisation's panels as block reflectors.
class Reflectors {
 public:
  Reflectors(const Factorisation& qr, Backend& backend) : qr_(qr), backend_(backend) {}

  /// The panel that is `turn`th in a product with Q or Qᵀ.
  Index step_at(Index turn, Apply apply) const {
    return apply == Apply::q ? qr_.blocks.panels() - 1 - turn : turn;
  }

  /// On the grid column that holds panel `step`: calls body(reflector) with R set aside.
  template <class Body>
  void with_own(Index step, const Body& body) {
    const DistributedView panel = qr_.panel(step);
    Matrix top = Matrix::identity(panel.columns.size);
    swap_upper(panel, top, backend_);
    body(BlockReflector{panel.local, qr_.t_transposed[step]});
    swap_upper(panel, top, backend_);
  }

  /// On every rank: applies panel `step` to the rows of `c` that it changes.
  void apply_everywhere(Index step, Apply apply, View c) {
    const auto reflect = [&](const BlockReflector& h) { apply_one(h, apply, c); };
    if (!qr_.blocks.is_shared()) return with_own(step, reflect);
    const Range columns = qr_.blocks.columns(step);
    Matrix v(qr_.matrix.rows.from(columns.begin).local_size(), columns.size());
    Matrix t = qr_.t_transposed[step];
    if (qr_.blocks.is_mine(step)) {
      with_own(step, [&](const BlockReflector& h) { backend_.read(h.v, v); });
    }
    Communicator& across = qr_.matrix.grid->across();
    across.broadcast(v.values(), qr_.blocks.owner(step));
    broadcast(across, t, columns.size(), columns.size(), qr_.blocks.owner(step));
    reflect({v, t});
  }

  void apply_one(const BlockReflector& h, Apply apply, View c) {
    backend_.reflect(h, apply, c.rows_from(c.rows - h.v.rows), qr_.matrix.grid->down(), {});
  }

  /// Overwrites a panel with its reflectors times the identity's columns: I - V (T V₁ᵀ).
  void expand(Index step) {
    const Range range = qr_.blocks.columns(step);
    const Index width = range.size();
    swap_upper(qr_.panel(step), Matrix::identity(width).view(), backend_);
    with_panel(qr_.panel(step), backend_, [&](const Panel& panel) {
      Matrix v_top_transposed(width, width);
      add(-1, transposed(panel.gather_top(width)), v_top_transposed);
      Matrix weights(width, width);
      kernels::add_transposed_product(qr_.t_transposed[step], v_top_transposed, weights);
      panel.backend->multiply_right(panel.local, weights);
      Matrix top = panel.gather_top(width);
      add(1, Matrix::identity(width), top);
      panel.set_top(top);
    });
    const View above = qr_.matrix.block({0, range.begin}, range).local;
    backend_.write(Matrix(above.rows, width), above);
  }

 private:
  const Factorisation& qr_;
  Backend& backend_;
};

/// LAPACK's dlarft, from the Gram matrix of V: T(:j, j) = -tau(j) T(:j, :j) V(:, :j)ᵀ v(j).
Matrix t_transposed_from(ConstView gram, std::span<const double> tau) {
  Matrix t(gram.rows, gram.rows);
  for (Index j = 0; j < gram.rows; ++j) {
    kernels::add_matrix_vector(-tau[j], t.view().block({0, j}, {0, j}), &gram(0, j), 1, &t(0, j));
    t(j, j) = tau[j];
  }
  return transposed(t);
}

}  // namespace

Factorisation partly_factored(const DistributedView& matrix, const Plan& plan,
                              std::span<const double> tau, Backend& backend) {
  Factorisation qr(matrix,
                   Blocks(matrix.rows.size, matrix.columns, plan.block_size, std::ssize(tau)));
  for (; qr.blocks.columns_before(qr.steps) < std::ssize(tau); ++qr.steps) {
    if (!qr.blocks.is_mine(qr.steps)) continue;
    Matrix gram;
    Reflectors(qr, backend).with_own(qr.steps, [&](const BlockReflector&) {
      with_panel(qr.panel(qr.steps), backend, [&](const Panel& panel) { gram = panel.gram(); });
    });
    Matrix& t = qr.t_transposed[qr.steps];
    t = t_transposed_from(gram, tau.subspan(qr.blocks.columns_before(qr.steps)));
    matrix.grid->down().broadcast(t.values());
  }
  return qr;
}

void apply_q(const Factorisation& qr, Apply apply, const DistributedView& c, Backend& backend) {
  const StageTimer timer("apply Q");
  Reflectors reflectors(qr, backend);
  const std::unique_ptr<Resident> resident = backend.attach(c.local, qr.blocks.widest());
  for (Index turn = 0; turn < qr.blocks.panels(); ++turn) {
    reflectors.apply_everywhere(reflectors.step_at(turn, apply), apply, c.local);
  }
  resident->copy_back();
}

void apply_q_to_vectors(const Factorisation& qr, Apply apply, Matrix& my_rows, Backend& backend) {
  const StageTimer timer("apply Q");
  Reflectors reflectors(qr, backend);
  for (Index turn = 0; turn < qr.blocks.panels(); ++turn) {
    const Index step = reflectors.step_at(turn, apply);
    if (qr.blocks.is_mine(step)) {
      reflectors.with_own(
          step, [&](const BlockReflector& h) { reflectors.apply_one(h, apply, my_rows); });
    }
    qr.matrix.grid->across().broadcast(my_rows.values(), qr.blocks.owner(step));
  }
}

void continue_forming_q(Factorisation& qr, Backend& backend, const Pause& pause) {
  const StageTimer timer("form Q");
  const Range rows{0, qr.matrix.rows.size};
  const View q = qr.matrix.block(rows, {0, qr.matrix.diagonal()}).local;
  const std::unique_ptr<Resident> resident = backend.attach(q, qr.blocks.widest());
  Reflectors reflectors(qr, backend);
  while (qr.steps > 0) {
    const Index step = --qr.steps;
    const Range later{qr.blocks.columns(step).end, qr.matrix.diagonal()};
    if (!later.empty()) {
      reflectors.apply_everywhere(step, Apply::q, qr.matrix.block(rows, later).local);
    }
    if (qr.blocks.is_mine(step)) reflectors.expand(step);
    if (pause && qr.matrix.grid->all().any(pause())) break;
  }
  resident->copy_back();
}

DistributedView form_q(Factorisation qr, Backend& backend) {
  if (qr.steps > 0) continue_forming_q(qr, backend, {});
  return qr.matrix.block({0, qr.matrix.rows.size}, {0, qr.matrix.diagonal()});
}

}  // namespace tercet::qr
