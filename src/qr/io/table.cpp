#include "qr/io/table.hpp"

#include <deque>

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
      : text_(std::move(text)), threads_(threads) {
    read_head(header);
    if (can_reopen(text_->stream())) {
      count_rows();
      InputStream again(text_->name());
      const std::string start = take_start(again);
      text_ = std::make_unique<TextSlabs>(std::move(again), start);
      read_head(header);
    } else {
      for (Slab slab; parse_slab(slab); slab = {}) kept_.push_back(std::move(slab));
      rows_ = parsed_ / dialect_.columns;
    }
  }

  Layout layout() const override { return {rows_, dialect_.columns, Order::by_rows}; }

  bool next(Slab& slab) override {
    if (!kept_.empty()) {
      slab = std::move(kept_.front());
      kept_.pop_front();
      return true;
    }
    const bool more = parse_slab(slab);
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

  bool parse_slab(Slab& slab) {
    if (!text_->refill()) return false;
    const auto parse = [&](std::string_view text, Slab& piece) {
      for_rows(text, [&](std::string_view line) { dialect_.parse_row(line, piece.run); });
    };
    text_->explain([&] { text_->parse_rest(threads_, parse, slab); });
    parsed_ += std::ssize(slab.run);
    return true;
  }

  std::unique_ptr<TextSlabs> text_;
  int threads_;
  Dialect dialect_;
  Index rows_ = 0;
  Index parsed_ = 0;
  std::deque<Slab> kept_;
};

}  // namespace

std::unique_ptr<Source> open_table(std::unique_ptr<TextSlabs> text, Header header, int threads) {
  return std::make_unique<Table>(std::move(text), header, threads);
}

}  // namespace tercet::qr
