#include "bindings.h"
#include "linalg/kernels.h"
#include "outcomes/risk_sets.h"

using namespace congenial;
using Rcpp::Named;

// [[Rcpp::export(rng = false)]]
SEXP core_summarise(SEXP columns, int rows) {
  return guarded([&] {
    const Columns data = read_columns(columns);
    Rcpp::NumericMatrix moments(6, length(data));
    Rcpp::List values(data.size());
    std::uint64_t hash = 0;
    for (int k = 0; k < length(data); ++k) {
      const Summary summary = summarise(data[k], rows);
      const double row[] = {static_cast<double>(summary.observed),
                            summary.mean,
                            summary.sd,
                            summary.min,
                            summary.max,
                            summary.whole ? 1.0 : 0.0};
      std::copy_n(row, 6, &moments(0, k));
      values[k] = summary.values;
      hash = scramble(hash + summary.hash);
      checkpoint();
    }
    return Rcpp::List::create(Named("moments") = moments, Named("values") = values,
                              Named("hash") = static_cast<double>(hash >> 11));
  });
}

// The rows, from one, in which a column is NaN.
// [[Rcpp::export(rng = false)]]
SEXP core_gaps(SEXP column) { return write_numbers(gaps_in(REAL(column), Rf_length(column))); }

// The rows, from one, in which any column is NaN. Null columns are passed over.
// [[Rcpp::export(rng = false)]]
SEXP core_incomplete_rows(SEXP columns, int rows) {
  Array sum = Array::Zero(rows);
  for (const double* column : read_columns(columns)) {
    if (column != nullptr) sum += 0 * ArrayView(column, rows);
  }
  return write_numbers(gaps_in(sum.data(), rows));
}

// The lowest and the highest value of each column; NaN for one that is null or has no value.
// [[Rcpp::export(rng = false)]]
SEXP core_ranges(SEXP columns) {
  const Columns data = read_columns(columns);
  Table ranges(2, data.size());
  for (int k = 0; k < length(data); ++k) {
    // NaN compares false, and so never becomes an end.
    double low[4] = {kInfinity, kInfinity, kInfinity, kInfinity};
    double high[4] = {-kInfinity, -kInfinity, -kInfinity, -kInfinity};
    const int size = Rf_length(VECTOR_ELT(columns, k));
    for (int i = 0; i < size; i += 4) {
#pragma GCC unroll 4
      for (int r = 0; r < 4; ++r) {
        const double value = data[k][std::min(i + r, size - 1)];
        low[r] = std::min(low[r], value);
        high[r] = std::max(high[r], value);
      }
    }
    ranges.col(k) << *std::min_element(low, low + 4), *std::max_element(high, high + 4);
    if (ranges(0, k) > ranges(1, k)) ranges.col(k) = kNaN;
  }
  return write_table(ranges);
}

// [[Rcpp::export(rng = false)]]
SEXP core_evaluate(SEXP program, SEXP columns, int rows, SEXP nodes) {
  return guarded([&] {
    const Columns data = read_columns(columns);
    const Program compiled = read_program(program, length(data));
    const Ints outputs = read_numbers(nodes);
    const Ints route = compiled.route(outputs);
    Evaluator evaluator(compiled);
    Rcpp::NumericMatrix result(rows, length(outputs));
    const auto evaluate = [&](Rows batch, int start) {
      evaluator.run(route, data, batch);
      for (int k = 0; k < length(outputs); ++k)
        std::copy_n(evaluator[outputs[k]].data(), batch.size(), &result(start, k));
    };
    for_batches(sequence(rows), evaluate, 32 * kBatch);
    return result;
  });
}

// The Nelson-Aalen cumulative hazard that each row went through. `columns` are time, status, entry and
// stratum.
// [[Rcpp::export(rng = false)]]
SEXP core_nelson_aalen(SEXP columns, int rows, int cause) {
  return guarded([&] {
    const Columns data = read_columns(columns);
    const RiskSets sets(rows, data[0], data[1], cause, data[2], data[3]);
    return write_vector(Hazards(sets, Array::Ones(rows), nullptr).exposure(sets));
  });
}

// Sums of weight * value within consecutive groups, numbered from one.
// [[Rcpp::export(rng = false)]]
SEXP core_group_sums(SEXP values, SEXP weights, SEXP group, int groups) {
  Rcpp::NumericVector sums(groups);
  const double* value = REAL(values);
  const double* weight = REAL(weights);
  const int* place = INTEGER(group);
  double* sum = sums.begin();
  for (R_xlen_t i = 0, size = Rf_xlength(group); i < size; ++i) sum[place[i] - 1] += weight[i] * value[i];
  return sums;
}

// [[Rcpp::export(rng = false)]]
std::string core_kernels() { return kernel_name(); }
