// The numbers in what a program is being handed.
#pragma once

#include <map>

#include "programs/lineup/folds.hpp"
#include "programs/lineup/side.hpp"

namespace parity::programs {

struct Figure {
  double value;
  Column column;  ///< valid only while the bytes are
  std::int64_t index;
  std::optional<Fold> fold;  ///< if the host has yet to make it from the whole column
  /// The same for each value that one kernel hands over in one place.
  Index series;
  double terms = 0;  ///< their size, as far as the twin shows
  bool is_taken = false;
};

class FigureReader {
 public:
  /// `kernel` computed the bytes, in `array` or `none`. They must outlive the figures' columns.
  /// They are read in the `likely` form, if there is one.
  std::vector<Figure> read(const Contents& contents, Index kernel, Index array,
                           const trace::Form* likely = nullptr);
  const trace::Form& last_form() const { return last_->form; }
  /// Sets the terms from the twin's bytes.
  void add_terms(std::vector<Figure>& figures, const Contents& twin);

 private:
  struct Place {
    std::vector<std::string> samples;
    trace::Form form;
    std::vector<Index> series;
  };

  std::map<std::tuple<Index, Index, std::size_t>, Place> places_;
  const Place* last_ = nullptr;
  std::vector<double> last_terms_;  ///< by series
};

/// Changes the bytes under a figure, so that the host gets that value from them.
void set_figure(const Figure& figure, double value, char* bytes);

}  // namespace parity::programs
