#ifndef CONGENIAL_DATA_TYPES_H_
#define CONGENIAL_DATA_TYPES_H_

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

namespace congenial {

using Vector = Eigen::VectorXd;
using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Array = Eigen::ArrayXd;   // one value for each row of a batch
using Table = Eigen::ArrayXXd;  // several such arrays, side by side
using ArrayView = Eigen::Map<const Array>;
using Ints = std::vector<int>;
using Doubles = std::vector<double>;
using Flags = std::vector<bool>;
using Columns = std::vector<const double*>;  // one for each variable; NaN is a gap

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
constexpr int kNone = -1;
constexpr int kBatch = 256;  // rows handled together: they stay in the nearest cache

template <class Container>
int length(const Container& container) {
  return static_cast<int>(container.size());
}

inline Ints sequence(int count) {
  Ints numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

// A view of row numbers that are stored elsewhere.
class Rows {
 public:
  Rows() = default;
  Rows(const int* first, int size) : first_(first), size_(size) {}
  Rows(const Ints& rows) : first_(rows.data()), size_(length(rows)) {}  // NOLINT: a view converts freely

  int size() const { return size_; }
  int operator[](int i) const { return first_[i]; }
  const int* begin() const { return first_; }
  const int* end() const { return first_ + size_; }
  Rows slice(int start, int most) const { return {first_ + start, std::min(most, size_ - start)}; }

 private:
  const int* first_ = nullptr;
  int size_ = 0;
};

inline Array gather(const double* values, Rows rows) {
  Array gathered(rows.size());
  for (int i = 0; i < rows.size(); ++i) gathered[i] = values[rows[i]];
  return gathered;
}

inline Table gather(const Table& table, Rows rows) {
  Table gathered(rows.size(), table.cols());
  for (int k = 0; k < table.cols(); ++k) gathered.col(k) = gather(table.col(k).data(), rows);
  return gathered;
}

// The places of the NaNs.
inline Ints gaps_in(const double* values, int size) {
  Ints rows(size + 1);
  int count = 0;
  for (int i = 0; i < size; ++i) {
    rows[count] = i;
    count += static_cast<int>(std::isnan(values[i]));
  }
  rows.resize(count);
  return rows;
}

// At most `most` of the rows, spread over them in golden-ratio steps, which no period in the data matches.
inline Ints thin(Rows rows, int most) {
  if (rows.size() <= most) return {rows.begin(), rows.end()};
  const double stride = static_cast<double>(rows.size()) / most;
  Ints kept(most);
  for (int i = 0; i < most; ++i) {
    const int first = static_cast<int>(i * stride);
    const int width = std::min(rows.size(), static_cast<int>((i + 1) * stride)) - first;
    const double turns = i * 0.6180339887498949;
    kept[i] = rows[first + static_cast<int>((turns - static_cast<int>(turns)) * width)];
  }
  return kept;
}

// A fault in the data. The core gives only its kind and the variable; R words the message.
struct Failure : std::runtime_error {
  explicit Failure(const char* kind, int culprit = kNone) : std::runtime_error(kind), variable(culprit) {}
  int variable;
};

}  // namespace congenial

#endif
