#include "qr/factor/orthogonal.hpp"

#include "core/stage_timer.hpp"
#include "qr/factor/panel.hpp"
#include "qr/kernels/kernels.hpp"

namespace tercet::qr {
namespace {

/// A factorisation in a back end's memory.
class Reflectors {
 public:
  Reflectors(const Factorisation& qr, Backend& backend)
      : qr_(qr), backend_(backend), resident_(backend.attach(qr.matrix.local)), matrix_(qr.matrix) {
    matrix_.local = resident_->view();
  }

  /// The panel that is `turn`th in a product with Q or Qᵀ.
  Index step_at(Index turn, Apply apply) const {
    return apply == Apply::q ? qr_.blocks.panels() - 1 - turn : turn;
  }

  /// On the grid column that holds panel `step`: calls body(reflector) with R set aside.
  template <class Body>
  void with_own(Index step, const Body& body) {
    const Panel columns = panel(step);
    Matrix top = Matrix::identity(columns.width());
    columns.swap_upper(top);
    body(BlockReflector{columns.local, qr_.t_transposed[step]});
    columns.swap_upper(top);
  }

  /// On every rank: applies panel `step` to the rows of the resident `c` that it changes.
  void apply_everywhere(Index step, Apply apply, View c) {
    const auto reflect = [&](const BlockReflector& h) { apply_one(h, apply, c); };
    if (!qr_.blocks.is_shared()) return with_own(step, reflect);
    const Range columns = qr_.blocks.columns(step);
    Matrix v(matrix_.rows.from(columns.begin).local_size(), columns.size());
    Matrix t = qr_.t_transposed[step];
    if (qr_.blocks.is_mine(step)) {
      with_own(step, [&](const BlockReflector& h) { backend_.read(h.v, v); });
    }
    matrix_.grid->across().broadcast(v.values(), qr_.blocks.owner(step));
    broadcast(matrix_.grid->across(), t, columns.size(), columns.size(), qr_.blocks.owner(step));
    reflect({backend_.attach(v)->view(), t});
  }

  void apply_one(const BlockReflector& h, Apply apply, View c) {
    backend_.reflect(h, apply, c.rows_from(c.rows - h.v.rows), matrix_.grid->down(), {});
  }

  /// Overwrites a panel with its reflectors times the identity's columns: I - V (T V₁ᵀ).
  void expand(Index step) {
    const Panel columns = panel(step);
    const Index width = columns.width();
    columns.swap_upper(Matrix::identity(width).view());
    Matrix v_top_transposed(width, width);
    add(-1, transposed(columns.gather_top(width)), v_top_transposed);
    Matrix weights(width, width);
    kernels::add_transposed_product(qr_.t_transposed[step], v_top_transposed, weights);
    backend_.multiply_right(columns.local, weights);
    Matrix top = columns.gather_top(width);
    add(1, Matrix::identity(width), top);
    columns.set_top(top);
    const Range range = qr_.blocks.columns(step);
    const View above = matrix_.block({0, range.begin}, range).local;
    backend_.write(Matrix(above.rows, width), above);
  }

  const DistributedView& matrix() const { return matrix_; }
  void copy_back() { resident_->copy_back(); }

 private:
  Panel panel(Index step) const { return panel_at(matrix_, qr_.blocks.columns(step), backend_); }

  const Factorisation& qr_;
  Backend& backend_;
  std::unique_ptr<Resident> resident_;
  DistributedView matrix_;
};

}  // namespace

void apply_q(const Factorisation& qr, Apply apply, const DistributedView& c, Backend& backend) {
  const StageTimer timer("apply Q");
  Reflectors reflectors(qr, backend);
  const std::unique_ptr<Resident> resident = backend.attach(c.local);
  for (Index turn = 0; turn < qr.blocks.panels(); ++turn) {
    reflectors.apply_everywhere(reflectors.step_at(turn, apply), apply, resident->view());
  }
  resident->copy_back();
}

void apply_q_to_vectors(const Factorisation& qr, Apply apply, Matrix& my_rows, Backend& backend) {
  const StageTimer timer("apply Q");
  Reflectors reflectors(qr, backend);
  for (Index turn = 0; turn < qr.blocks.panels(); ++turn) {
    const Index step = reflectors.step_at(turn, apply);
    if (qr.blocks.is_mine(step)) {
      const std::unique_ptr<Resident> vectors = backend.attach(my_rows);
      reflectors.with_own(
          step, [&](const BlockReflector& h) { reflectors.apply_one(h, apply, vectors->view()); });
      vectors->copy_back();
    }
    qr.matrix.grid->across().broadcast(my_rows.values(), qr.blocks.owner(step));
  }
}

DistributedView form_q(const Factorisation& qr, Backend& backend) {
  const StageTimer timer("form Q");
  const Range rows{0, qr.matrix.rows.size};
  Reflectors reflectors(qr, backend);
  for (Index step = qr.blocks.panels(); step-- > 0;) {
    const Range later{qr.blocks.columns(step).end, qr.matrix.diagonal()};
    if (!later.empty()) {
      reflectors.apply_everywhere(step, Apply::q, reflectors.matrix().block(rows, later).local);
    }
    if (qr.blocks.is_mine(step)) reflectors.expand(step);
  }
  reflectors.copy_back();
  return qr.matrix.block(rows, {0, qr.matrix.diagonal()});
}

}  // namespace tercet::qr
