#pragma once

#include <array>
#include <optional>

#include "core/deadline.hpp"
#include "qr/factor/factor.hpp"
#include "qr/restart/saved_matrix.hpp"

namespace tercet::qr {

/// What a run keeps in its checkpoint. A resumed run takes the same steps as a fresh one, and each
/// step first asks for its part. Calls are collective unless they are const.
class Restart {
 public:
  /// For the run's Identity.
  static constexpr int state_format = 1;

  /// Each is a matrix, some numbers that are the same on all ranks, or both.
  enum class Part { factors, r, residual, basis, solution };
  using Notes = std::vector<double>;

  Restart(Checkpoint& checkpoint, const Deadline& deadline, Communicator& ranks);

  bool is_on() const { return checkpoint_.is_on(); }
  /// How many leading columns the save has as reflectors or as Q, until factor() takes them back.
  Index saved_columns() const;

  /// Makes a part belong to later saves. Returns its saved notes, having filled the matrix from
  /// the save, if there is one to take back.
  std::optional<Notes> keep(Part part, const DistributedView& matrix = {});
  void note(Part part, Notes notes);
  /// Saves if that is due. At the deadline it saves and throws an agreed stop. Call it only after
  /// new work, since saved parts that have not been taken back would be dropped.
  void rest();

  /// As qr::factor(), with rests. If the save was made within form_q(), the result is for that
  /// only.
  Factorisation factor(const DistributedView& matrix, const Plan& plan, Backend& backend, Use use,
                       const Monitor& monitor);
  /// As qr::form_q(), with rests, for the result of factor().
  DistributedView form_q(Factorisation qr, Backend& backend);

 private:
  struct Saved {
    SavedLayout layout;
    Notes notes;
  };
  struct Kept {
    DistributedView matrix;
    Notes notes;
  };
  static constexpr int part_count = 5;

  bool wants_rest() const { return deadline_.passed() || checkpoint_.is_due_here(); }
  void note_reflectors(const Factorisation& qr);
  void save();

  Checkpoint& checkpoint_;
  const Deadline& deadline_;
  Communicator& ranks_;
  std::array<std::optional<Saved>, part_count> saved_;
  std::array<std::optional<Kept>, part_count> kept_;
  bool is_forming_q_ = false;
};

}  // namespace tercet::qr
