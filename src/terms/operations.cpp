// What a formula's terms can do without calling R.

#include <unordered_map>

#include "random/special.h"
#include "terms/program.h"

namespace congenial {
namespace {

using Inputs = const double* const*;

#define UNARY(expression)                              \
  [](const Node&, Inputs in, int count, double* out) { \
    for (int i = 0; i < count; ++i) {                  \
      const double x = in[0][i];                       \
      out[i] = (expression);                           \
    }                                                  \
  }

#define BINARY(expression)                             \
  [](const Node&, Inputs in, int count, double* out) { \
    for (int i = 0; i < count; ++i) {                  \
      const double x = in[0][i];                       \
      const double y = in[1][i];                       \
      out[i] = (expression);                           \
    }                                                  \
  }

double unless_gap(double x, double y, double result) { return std::isunordered(x, y) ? kNaN : result; }

// A branch on the data would often be mispredicted.
double truth(double x, double y, bool holds) {
  static constexpr double kResults[] = {0, 1, kNaN, kNaN};
  return kResults[static_cast<int>(holds) + 2 * static_cast<int>(std::isunordered(x, y))];
}

void constant(const Node& node, Inputs, int count, double* out) {
  std::fill_n(out, count, node.constants[0]);
}

void column(const Node& node, Inputs in, int count, double* out) {
  std::copy_n(in[0] + static_cast<std::ptrdiff_t>(node.constants[0]) * count, count, out);
}

// Constants: a coefficient for each input, and then the intercept.
void combination(const Node& node, Inputs in, int count, double* out) {
  Eigen::Map<Array> sum(out, count);
  sum = node.constants.back();
  for (int k = 0; k < length(node.inputs); ++k) sum += node.constants[k] * ArrayView(in[k], count);
}

void if_else(const Node&, Inputs in, int count, double* out) {
  for (int i = 0; i < count; ++i) out[i] = std::isnan(in[0][i]) ? kNaN : in[in[0][i] != 0 ? 1 : 2][i];
}

// Constants: the value for each of the codes 1, 2, ...
void lookup(const Node& node, Inputs in, int count, double* out) {
  const int size = length(node.constants);
  for (int i = 0; i < count; ++i) {
    const double code = in[0][i];
    out[i] = code >= 1 && code <= size ? node.constants[static_cast<int>(code) - 1] : kNaN;
  }
}

// Constants: ascending values. Gives the code of the one that matches.
void match(const Node& node, Inputs in, int count, double* out) {
  const Doubles& values = node.constants;
  for (int i = 0; i < count; ++i) {
    const auto found = std::lower_bound(values.begin(), values.end(), in[0][i]);
    const bool matches = found != values.end() && *found == in[0][i];
    out[i] = matches ? static_cast<double>(found - values.begin() + 1) : kNaN;
  }
}

// Constants: ascending breaks. Gives the code of the interval (a, b] that holds the value.
void interval(const Node& node, Inputs in, int count, double* out) {
  const Doubles& breaks = node.constants;
  for (int i = 0; i < count; ++i) {
    int code = 0;
    for (const double at : breaks) code += static_cast<int>(at < in[0][i]);
    out[i] = code == 0 || code == length(breaks) ? kNaN : code;
  }
}

// Constants: the number of breaks; the breaks; then for each piece a centre, a scale and the coefficients of
// the rising powers of (x - centre) / scale. Polynomial and spline bases all take this form.
void piecewise(const Node& node, Inputs in, int count, double* out) {
  const int breaks = static_cast<int>(node.constants[0]);
  const double* at = node.constants.data() + 1;
  const int stride = (length(node.constants) - 1 - breaks) / (breaks + 1);
  for (int i = 0; i < count; ++i) {
    int offset = breaks;
    for (int k = 0; k < breaks; ++k) offset += stride * static_cast<int>(at[k] <= in[0][i]);
    const double* piece = at + offset;
    const double t = (in[0][i] - piece[0]) / piece[1];
    double value = 0 * t;
    for (int k = stride - 1; k >= 2; --k) value = value * t + piece[k];
    out[i] = value;
  }
}

}  // namespace

Operation find_operation(const std::string& name) {
  static const std::unordered_map<std::string, Operation> operations = {
      {"constant", constant},
      {"column", column},
      {"combination", combination},
      {"ifelse", if_else},
      {"lookup", lookup},
      {"match", match},
      {"interval", interval},
      {"piecewise", piecewise},
      {"+", BINARY(x + y)},
      {"-", BINARY(x - y)},
      {"*", BINARY(x * y)},
      {"/", BINARY(x / y)},
      {"^", BINARY(unless_gap(x, y, std::pow(x, y)))},
      {"<", BINARY(truth(x, y, x < y))},
      {">", BINARY(truth(x, y, x > y))},
      {"<=", BINARY(truth(x, y, x <= y))},
      {">=", BINARY(truth(x, y, x >= y))},
      {"==", BINARY(truth(x, y, x == y))},
      {"!=", BINARY(truth(x, y, x != y))},
      {"&", BINARY(truth(x, y, x != 0 && y != 0))},
      {"|", BINARY(truth(x, y, x != 0 || y != 0))},
      {"pmin", BINARY(unless_gap(x, y, std::min(x, y)))},
      {"pmax", BINARY(unless_gap(x, y, std::max(x, y)))},
      {"!", UNARY(truth(x, x, x == 0))},
      {"sign", UNARY(unless_gap(x, x, (x > 0) - (x < 0)))},
      {"abs", UNARY(std::abs(x))},
      {"sqrt", UNARY(std::sqrt(x))},
      {"exp", UNARY(std::exp(x))},
      {"expm1", UNARY(std::expm1(x))},
      {"log", UNARY(std::log(x))},
      {"log1p", UNARY(std::log1p(x))},
      {"log2", UNARY(std::log2(x))},
      {"log10", UNARY(std::log10(x))},
      {"sin", UNARY(std::sin(x))},
      {"cos", UNARY(std::cos(x))},
      {"tan", UNARY(std::tan(x))},
      {"asin", UNARY(std::asin(x))},
      {"atan", UNARY(std::atan(x))},
      {"tanh", UNARY(std::tanh(x))},
      {"asinh", UNARY(std::asinh(x))},
      {"floor", UNARY(std::floor(x))},
      {"ceiling", UNARY(std::ceil(x))},
      {"trunc", UNARY(std::trunc(x))},
      {"round", UNARY(std::nearbyint(x))},
      {"plogis", UNARY(1 / (1 + std::exp(-x)))},
      {"qlogis", UNARY(std::log(x / (1 - x)))},
      {"pnorm", UNARY(normal_cdf(x))},
  };
  return operations.at(name);
}

}  // namespace congenial
