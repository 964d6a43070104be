#include "linalg/newton.h"

#include "linalg/dense.h"

namespace congenial {
namespace {

constexpr int kMostSteps = 100;
constexpr int kMostUnchecked = 4;
constexpr double kSlowContraction = 0.02;
constexpr double kAliased = 1e-12;   // a Cox information is a difference, with more rounding error
constexpr double kLongestStep = 10;  // coefficients are on standardised scales

}  // namespace

void Newton::factorise(Information information) {
  if (blocks_.empty()) aliased_ = Cholesky(information[0], sequence(aliasable_), kAliased).aliased();
  blocks_.clear();
  for (Matrix& block : information) {
    int free = static_cast<int>(block.rows());
    for (int j = 0; j < length(aliased_); ++j) {
      if (!aliased_[j]) continue;
      block.row(j).setZero();
      block.col(j).setZero();
      --free;
    }
    // Away from the maximum the information may be indefinite: inflate its diagonal until it is not.
    Cholesky factor(block, 0);
    const Vector diagonal = block.diagonal().cwiseAbs();
    for (int attempt = 0; attempt < 12 && factor.rank() < free; ++attempt) {
      block.diagonal() += std::pow(10.0, attempt - 6) * diagonal;
      factor = Cholesky(block, 0);
    }
    blocks_.push_back(std::move(factor));
  }
  contraction_ = 1;
}

Vector Newton::solve(const Vector& gradient) const {
  Vector step(gradient.size());
  int start = 0;
  for (const Cholesky& block : blocks_) {
    step.segment(start, block.size()) = block.solve(gradient.segment(start, block.size()));
    start += block.size();
  }
  return step;
}

Vector Newton::correlate(const Vector& noise) const {
  Vector deviation(noise.size());
  int start = 0;
  for (const Cholesky& block : blocks_) {
    deviation.segment(start, block.size()) = block.backward(noise.segment(start, block.size()));
    start += block.size();
  }
  return deviation;
}

Matrix Newton::covariance() const {
  std::vector<Matrix> inverses;
  inverses.reserve(blocks_.size());
  for (const Cholesky& block : blocks_) inverses.push_back(block.inverse());
  return block_diagonal(inverses);
}

bool Newton::maximise(const Objective& objective, Vector& at, Precision precision) {
  const bool exact = precision == Precision::kExact;
  // The decrement g' H^-1 g is the squared distance to the maximum, in standard errors.
  const double tolerance = exact ? 1e-12 : 0.01 + 0.003 * length(at);
  Vector gradient;
  Information information;
  const auto refresh = [&] {
    maximum_ = objective(at, gradient, &information);
    factorise(std::move(information));
  };
  bool fresh = blocks_.empty();
  if (fresh) {
    refresh();
  } else {
    maximum_ = objective(at, gradient, nullptr);
  }
  if (at.size() == 0) return true;

  bool converged = false;
  double previous = kInfinity;
  for (int iteration = 0; iteration < kMostSteps; ++iteration) {
    Vector step = solve(gradient);
    double decrement = gradient.dot(step);
    if (iteration > 0) {
      contraction_ = decrement / previous;
      unchecked_ = 0;
      if (contraction_ > kSlowContraction) {
        refresh();
        fresh = true;
        step = solve(gradient);
        decrement = gradient.dot(step);
      }
    }
    if (!std::isfinite(decrement)) break;
    const bool predictable = !exact && iteration == 0 && contraction_ < kSlowContraction &&
                             4 * contraction_ * decrement < tolerance && unchecked_++ < kMostUnchecked;
    if (decrement < tolerance || predictable) {
      at += step;
      maximum_ += decrement / 2;
      converged = true;
      break;
    }
    previous = decrement;
    step *= std::min(1.0, kLongestStep * (1 + iteration) / step.cwiseAbs().maxCoeff());
    const double lowest = maximum_ - 1e-11 * (1 + std::abs(maximum_));
    Vector next_gradient;
    double next = objective(at + step, next_gradient, nullptr);
    for (int halvings = 0; !(next >= lowest) && halvings < 30; ++halvings) {
      step /= 2;
      next = objective(at + step, next_gradient, nullptr);
    }
    if (next >= lowest) {
      at += step;
      gradient = next_gradient;
      maximum_ = next;
      fresh = false;
    } else if (fresh) {
      break;
    }
  }
  if (exact) refresh();
  return converged;
}

}  // namespace congenial
