#include <array>
#include <bit>
#include <climits>
#include <cmath>
#include <limits>
#include <vector>

#include "search/cpu/banded.hpp"
#include "search/extension/traceback.hpp"
#include "search/scoring/composition.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "search/cpu/banded_kernel.cpp"
#include <hwy/foreach_target.h>

#include "search/scoring/score_lookup-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::search::HWY_NAMESPACE {
namespace {

using Workspace = BandedAligner::Workspace;
/// For scores alone, of bands that are unlikely to be reported.
using Tiny = hn::CappedTag<std::uint8_t, 64>;
using Narrow = hn::CappedTag<std::uint16_t, 32>;
/// For scores beyond 16 bits, and matrices too large to keep for many lanes.
using Wide = hn::CappedTag<std::uint32_t, 1>;

/// Added to every score in a lookup, so that none is negative.
constexpr int score_offset = 32;
/// Tiny lanes give any lower score exactly, and at least this for the others.
constexpr int tiny_ceiling = UINT8_MAX - score_offset + least_correction;

/// The rows and width that a group of bands spans.
struct Extent {
  static Extent of(const Band& band, int query_length) {
    return {band.first_row(), band.end_row(query_length), band.width()};
  }
  Extent with(const Extent& other) const {
    return {std::min(first_row, other.first_row), std::max(end_row, other.end_row),
            std::max(width, other.width)};
  }
  int rows() const { return end_row - first_row; }
  std::int64_t cells() const { return std::int64_t{rows()} * width; }

  /// Strips and checkpoints take about three times the square root of the rows.
  bool fits_narrow(std::size_t strip_bytes) const {
    return rows() < UINT16_MAX &&
           3 * std::sqrt(rows()) * width * sizeof(hn::Vec<Narrow>) <= 6.0 * strip_bytes;
  }

  int first_row;
  int end_row;
  int width;
};

/// The matrix of one band a lane. Column c of row i pairs query residue i with subject residue
/// i + low + c, so a pair continues straight down, and a gap in the subject down and to the left.
template <class D>
class BandedMatrix {
  using Score = hn::TFromD<D>;
  using Vector = hn::Vec<D>;
  static constexpr std::size_t lanes = hn::MaxLanes(D());
  static constexpr bool is_tiny = sizeof(Score) == 1;

 public:
  BandedMatrix(Workspace& work, const QueryRows& query, std::span<const Band> bands, Extent extent)
      : work_(work), query_(query), bands_(bands), extent_(extent), width_(extent.width) {
    if (const int rows = extent.rows(); !is_tiny) {
      strip_rows_ = std::min<int>(rows, std::max<int>(work.strip_bytes / (width_ * sizeof(Vector)),
                                                      static_cast<int>(std::sqrt(rows))));
      strips_ = (rows + strip_rows_ - 1) / strip_rows_;
    }
    allocate();
    gather_subjects();
  }

  /// By lane. Each row overwrites the one before.
  const std::array<Score, lanes>& best_scores() {
    std::fill_n(scores_, width_ * lanes, 0);
    Vector best = hn::Zero(D());
    for (int row = extent_.first_row; row < extent_.end_row; ++row)
      best = hn::Max(best, fill_row(row, scores_));
    hn::Store(best, D(), best_.data());
    return best_;
  }

  /// Bands whose score outgrew a lane go to `overflowed` instead of `results`.
  void align(const BandedResults& results, std::vector<Band>& overflowed) {
    hn::Store(hn::Zero(D()), D(), best_.data());
    hn::Store(hn::Zero(D()), D(), best_row_.data());
    for (int strip = 0; strip < strips_; ++strip) {
      save_checkpoint(strip);
      fill(strip);
    }
    std::array<Traceback<Alignment>, lanes> paths;
    std::uint64_t wanted = 0;
    work_.alignments.resize(std::max(work_.alignments.size(), lanes));
    const auto least_score = static_cast<std::size_t>(results.least_score());
    for (std::size_t lane = 0; lane < bands_.size(); ++lane) {
      if (best_[lane] > std::numeric_limits<Score>::max() - 4 * score_offset) {
        overflowed.push_back(bands_[lane]);
      } else if (best_[lane] >= least_score) {
        paths[lane] =
            Traceback(best_[lane], extent_.first_row + best_row_[lane], work_.alignments[lane]);
        wanted |= std::uint64_t{1} << lane;
      }
    }
    trace(paths);
    for (; wanted != 0; wanted &= wanted - 1) {
      const int lane = std::countr_zero(wanted);
      std::ranges::reverse(work_.alignments[lane].gaps);
      results.add(bands_[lane], work_.alignments[lane]);
    }
  }

 private:
  static HWY_INLINE Vector minus_down_to_zero(Vector value, Vector amount) {
    if constexpr (sizeof(Score) <= 2) {
      return hn::SaturatedSub(value, amount);
    } else {
      return hn::Sub(hn::Max(value, amount), amount);
    }
  }

  static HWY_INLINE Vector plus(Vector value, Vector amount) {
    if constexpr (is_tiny) {
      return hn::SaturatedAdd(value, amount);
    } else {
      return hn::Add(value, amount);
    }
  }

  static HWY_INLINE Vector load_residues(const Residue* residues) {
    const auto bytes = hn::LoadU(hn::Rebind<Residue, D>(), residues);
    if constexpr (is_tiny) {
      return bytes;
    } else {
      return hn::PromoteTo(D(), bytes);
    }
  }

  int first_row_of(int strip) const { return extent_.first_row + strip * strip_rows_; }
  std::size_t subject_columns() const { return extent_.rows() + width_; }

  void allocate() {
    const std::size_t checkpoint_vectors = 2 * width_ * strips_;
    const std::size_t vectors =
        2 * subject_columns() + 2 * width_ + 1 + width_ * (strip_rows_ + 1) + checkpoint_vectors;
    letters_ = reinterpret_cast<Score*>(
        work_.reserve(vectors * sizeof(Vector) + subject_columns() * lanes));
    limits_ = letters_ + 2 * subject_columns() * lanes;
    gaps_ = limits_ + width_ * lanes;
    scores_ = gaps_ + (width_ + 1) * lanes;
    checkpoints_ = scores_ + width_ * (strip_rows_ + 1) * lanes;
    gathered_ = reinterpret_cast<Residue*>(checkpoints_ + checkpoint_vectors * lanes);
    std::fill_n(gaps_, (width_ + 1) * lanes, 0);
  }

  void gather_subjects() {
    const D d;
    const auto columns = static_cast<int>(subject_columns());
    std::fill_n(gathered_, columns * lanes, padding_residue);
    HWY_ALIGN std::uint32_t widths[lanes] = {};
    for (std::size_t lane = 0; lane < bands_.size(); ++lane) {
      const std::span<const Residue> subject = bands_[lane].subject;
      const int shift = extent_.first_row + bands_[lane].low;
      const int end = std::min(columns, static_cast<int>(subject.size()) - shift);
      Residue* HWY_RESTRICT out = gathered_ + lane;
      for (int column = std::max(0, -shift); column < end; ++column)
        out[column * lanes] = subject[column + shift];
      widths[lane] = bands_[lane].width();
      subjects_begin_ = std::min(subjects_begin_, -bands_[lane].low);
      subjects_end_ = std::max(subjects_end_, static_cast<int>(subject.size()) - bands_[lane].low);
    }
    for (int column = 0; column < columns; ++column) {
      const auto split = SplitLetters<D>::of(load_residues(gathered_ + column * lanes));
      hn::Store(split.low, d, letters_ + 2 * column * lanes);
      hn::Store(split.high, d, letters_ + (2 * column + 1) * lanes);
    }
    for (std::size_t column = 0; column < width_; ++column) {
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        limits_[column * lanes + lane] = static_cast<std::uint32_t>(column) < widths[lane]
                                             ? std::numeric_limits<Score>::max()
                                             : 0;
      }
    }
  }

  Score* checkpoint(int strip) const { return checkpoints_ + 2 * width_ * lanes * strip; }

  void save_checkpoint(int strip) {
    const std::size_t count = width_ * lanes;
    if (strip == 0) return void(std::fill_n(checkpoint(0), 2 * count, 0));
    std::copy_n(scores_ + strip_rows_ * count, count, checkpoint(strip));
    std::copy_n(gaps_, count, checkpoint(strip) + count);
  }

  void fill(int strip) {
    const D d;
    const std::size_t count = width_ * lanes;
    std::copy_n(checkpoint(strip), count, scores_);
    std::copy_n(checkpoint(strip) + count, count, gaps_);
    Vector best = hn::Load(d, best_.data());
    Vector best_row = hn::Load(d, best_row_.data());
    const int first = first_row_of(strip);
    const int end = std::min(extent_.end_row, first + strip_rows_);
    for (int row = first; row < end; ++row) {
      const Vector row_best = fill_row(row, scores_ + (row - first) * count);
      const Vector higher = hn::Max(best, row_best);
      best_row = hn::IfThenElse(hn::Eq(higher, best), best_row,
                                hn::Set(d, static_cast<Score>(row - extent_.first_row)));
      best = higher;
    }
    hn::Store(best, d, best_.data());
    hn::Store(best_row, d, best_row_.data());
  }

  /// Computes the row after `above`, and returns its best score. A band may be far wider than its
  /// subject is long, so columns that lie outside every subject are skipped.
  HWY_INLINE Vector fill_row(int row, Score* HWY_RESTRICT above) {
    const D d;
    const ScoreRow<D> scores(work_.scoring.rows[query_.residues[row]], score_offset);
    const Vector offset = hn::Set(d, static_cast<Score>(score_offset - query_.corrections[row]));
    const Vector open = hn::Set(d, static_cast<Score>(work_.scoring.gap_cost(1)));
    const Vector extend = hn::Set(d, static_cast<Score>(work_.scoring.gap_extend));
    const Score* HWY_RESTRICT letters = letters_ + 2 * (row - extent_.first_row) * lanes;
    const Score* HWY_RESTRICT limits = limits_;
    Score* HWY_RESTRICT gaps = gaps_;
    const std::size_t count = width_ * lanes;
    Score* cells = is_tiny ? above : above + count;
    Vector query_gap = hn::Zero(d);
    Vector best = hn::Zero(d);
    const std::size_t first = std::max(0, subjects_begin_ - row) * lanes;
    const std::size_t end = std::min(count, (subjects_end_ - row) * lanes);
    if (first > 0) hn::Store(hn::Zero(d), d, cells + first - lanes);
    work_.cells += static_cast<std::int64_t>((end - first) / lanes * bands_.size());
    for (std::size_t at = first; at < end; at += lanes) {
      const Vector score =
          scores.against({hn::Load(d, letters + 2 * at), hn::Load(d, letters + 2 * at + lanes)});
      const Vector subject_gap = hn::Load(d, gaps + at + lanes);
      const Vector paired = minus_down_to_zero(plus(hn::Load(d, above + at), score), offset);
      const Vector from_above = hn::Max(paired, subject_gap);
      const Vector cell = hn::Min(hn::Max(from_above, query_gap), hn::Load(d, limits + at));
      hn::Store(cell, d, cells + at);
      best = hn::Max(best, cell);
      const Vector opened = minus_down_to_zero(cell, open);
      hn::Store(hn::Max(minus_down_to_zero(subject_gap, extend), opened), d, gaps + at);
      // Opening a gap from one never beats extending it, so the next column need not wait for
      // `cell`.
      query_gap =
          hn::Max(minus_down_to_zero(query_gap, extend), minus_down_to_zero(from_above, open));
    }
    return best;
  }

  void trace(std::array<Traceback<Alignment>, lanes>& paths) {
    for (int strip = strips_ - 1; strip >= 0; --strip) {
      const int first_row = first_row_of(strip);
      const auto enters = [&](const Traceback<Alignment>& path) {
        return path.active() && path.row() >= first_row;
      };
      if (std::ranges::none_of(paths, enters)) continue;
      if (strip < strips_ - 1) fill(strip);
      const auto row_step = static_cast<std::ptrdiff_t>(width_ * lanes);
      for (std::size_t lane = 0; lane < bands_.size(); ++lane) {
        if (!enters(paths[lane])) continue;
        paths[lane].follow(StripView<Score>{scores_ + row_step + lane, first_row, row_step, lanes},
                           work_.scoring, query_, bands_[lane]);
      }
    }
  }

  HWY_ALIGN std::array<Score, lanes> best_;
  HWY_ALIGN std::array<Score, lanes> best_row_;
  Workspace& work_;
  QueryRows query_;
  std::span<const Band> bands_;
  Extent extent_;
  std::size_t width_;
  int strip_rows_ = 0;
  int strips_ = 0;
  int subjects_begin_ = INT_MAX;  // the columns of row 0 between which some lane has a subject
  int subjects_end_ = 0;

  Score* letters_;      // two vectors for each subject column
  Score* limits_;       // by column: 0 in the lanes whose band is narrower
  Score* gaps_;         // by column: the best score that leaves it for the next row in a gap
  Score* scores_;       // the row before a strip, and the strip
  Score* checkpoints_;  // for each strip, the scores and gaps of the row before it
  Residue* gathered_;
};

/// How many of the first bands go into one vector, and their extent.
std::pair<std::size_t, Extent> next_group(std::span<const Band> bands, std::size_t lanes,
                                          int query_length, std::size_t strip_bytes) {
  Extent extent = Extent::of(bands[0], query_length);
  std::size_t count = 1;
  for (; count < std::min(bands.size(), lanes); ++count) {
    const Extent own = Extent::of(bands[count], query_length);
    const Extent joined = extent.with(own);
    if (joined.cells() > extent.cells() + own.cells() || !joined.fits_narrow(strip_bytes)) break;
    extent = joined;
  }
  return {count, extent};
}

/// Bands that share a vector all pay for the widest and for every row that any of them needs.
void sort_by_shape(std::span<Band> bands) {
  constexpr int rows_apart = 512;
  const auto shape = [](const Band& band) {
    return std::pair(band.first_row() / rows_apart, band.width() / 8);
  };
  if (!std::ranges::is_sorted(bands, {}, shape)) std::ranges::stable_sort(bands, {}, shape);
}

/// Gives the bands that may reach `least_score`. Those that are expected to are not tried.
std::span<Band> screen(Workspace& work, const QueryRows& query, std::span<Band> bands,
                       int least_score) {
  const int bar = std::min(least_score, tiny_ceiling);
  const auto is_likely = [&](const Band& band) { return band.estimate >= bar; };
  if (bands.size() - std::ranges::count_if(bands, is_likely) <= hn::MaxLanes(Narrow()))
    return bands;
  auto kept = std::partition(bands.begin(), bands.end(), is_likely);
  std::span<Band> rest(kept, bands.end());
  sort_by_shape(rest);
  while (!rest.empty()) {
    const auto [count, extent] =
        next_group(rest, hn::MaxLanes(Tiny()), query.length, work.strip_bytes);
    const auto scores = BandedMatrix<Tiny>(work, query, rest.first(count), extent).best_scores();
    for (std::size_t lane = 0; lane < count; ++lane) {
      if (scores[lane] >= bar) *kept++ = rest[lane];
    }
    rest = rest.subspan(count);
  }
  return {bands.begin(), kept};
}

}  // namespace

void align_bands(Workspace& work, const QueryRows& query, std::span<Band> bands,
                 const BandedResults& results) {
  if (bands.size() > hn::MaxLanes(Narrow()))
    bands = screen(work, query, bands, results.least_score());
  sort_by_shape(bands);
  std::vector<Band> need_wide;
  while (!bands.empty()) {
    const auto [count, extent] =
        next_group(bands, hn::MaxLanes(Narrow()), query.length, work.strip_bytes);
    if (extent.fits_narrow(work.strip_bytes)) {
      BandedMatrix<Narrow>(work, query, bands.first(count), extent).align(results, need_wide);
    } else {
      need_wide.push_back(bands[0]);
    }
    bands = bands.subspan(count);
  }
  std::vector<Band> never;
  for (const Band& band : need_wide) {
    BandedMatrix<Wide>(work, query, {&band, 1}, Extent::of(band, query.length))
        .align(results, never);
  }
}

}  // namespace tercet::search::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tercet::search {

HWY_EXPORT(align_bands);

BandedAligner::BandedAligner(const Scoring& scoring, std::size_t strip_bytes)
    : workspace_{scoring, strip_bytes} {}

std::int64_t BandedAligner::align(const QueryRows& query, std::span<Band> bands,
                                  const BandedResults& results) {
  workspace_.cells = 0;
  HWY_DYNAMIC_DISPATCH(align_bands)(workspace_, query, bands, results);
  return workspace_.cells;
}

}  // namespace tercet::search
#endif
