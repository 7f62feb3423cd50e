#include "qr/io/table.hpp"

#include <deque>

#include "core/parallel_for.hpp"

namespace tercet::qr {
namespace {

template <class Body>
void for_rows(std::string_view text, const Body& body) {
  while (!text.empty()) {
    if (const std::string_view line = split_line(text); holds_data(line)) body(line);
  }
}

class Table final : public Source {
 public:
  Table(std::unique_ptr<TextSlabs> text, Header header, int threads)
      : text_(std::move(text)), threads_(threads), pieces_(threads) {
    read_head(header);
    if (can_reopen(text_->stream())) {
      count_rows();
      InputStream again(text_->name());
      const std::string start = take_start(again);
      text_ = std::make_unique<TextSlabs>(std::move(again), start);
      read_head(header);
    } else {
      for (std::vector<double> run; parse_slab(run); run = {}) kept_.push_back(std::move(run));
      rows_ = parsed_ / dialect_.columns;
    }
  }

  [[nodiscard]] Layout layout() const override { return {rows_, dialect_.columns, Order::kByRows}; }

  bool next(Slab& slab) override {
    if (!kept_.empty()) {
      slab.run = std::move(kept_.front());
      kept_.pop_front();
      return true;
    }
    const bool more = parse_slab(slab.run);
    if (more ? parsed_ > rows_ * dialect_.columns : parsed_ < rows_ * dialect_.columns) {
      throw InputError("{}: it changed while it was being read", text_->name());
    }
    return more;
  }

 private:
  void read_head(Header header) {
    dialect_ = text_->explain([&] { return read_dialect(*text_, header); });
  }

  void count_rows() {
    for (; text_->refill(); text_->consume(text_->text().size())) {
      for_rows(text_->text(), [&](std::string_view) { ++rows_; });
    }
  }

  bool parse_slab(std::vector<double>& run) {
    if (!text_->refill()) return false;
    const std::vector<std::string_view> parts = text_->take_pieces(threads_);
    text_->explain([&] {
      parallel_for(parts.size(), threads_, [&](std::size_t i, int) {
        std::vector<double> values = std::move(pieces_[i]);
        values.clear();
        for_rows(parts[i], [&](std::string_view line) { dialect_.parse_row(line, values); });
        pieces_[i] = std::move(values);
      });
    });
    for (const std::vector<double>& piece : std::span(pieces_).first(parts.size())) {
      run.insert(run.end(), piece.begin(), piece.end());
    }
    parsed_ += std::ssize(run);
    return true;
  }

  std::unique_ptr<TextSlabs> text_;
  int threads_;
  std::vector<std::vector<double>> pieces_;
  Dialect dialect_;
  Index rows_ = 0;
  Index parsed_ = 0;
  std::deque<std::vector<double>> kept_;
};

}  // namespace

std::unique_ptr<Source> open_table(std::unique_ptr<TextSlabs> text, Header header, int threads) {
  return std::make_unique<Table>(std::move(text), header, threads);
}

}  // namespace tercet::qr
