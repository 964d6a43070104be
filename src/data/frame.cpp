#include "data/frame.h"

#include "data/large_pages.h"
#include "parallel/tasks.h"

namespace congenial {

Frame::Frame(const FeatureSet& set, const Columns& data, Rows source, const Flags& kept)
    : features(source.size(), set.width()), set_(&set), evaluator_(set.program()) {
  ask_for_large_pages(features);
  copy_values(data, source, kept);

  // The data are read in their own order, which the cache favours, and each row is written to its place.
  Ints places = sequence(source.size());
  int highest = kNone;
  for (const int row : source) highest = std::max(highest, row);
  const bool permuted = highest == source.size() - 1 && !std::is_sorted(source.begin(), source.end());
  for (int i = 0; permuted && i < source.size(); ++i) places[source[i]] = i;
  const bool copied = kept.empty() && !permuted;
  const std::ptrdiff_t width = set.width();
  const bool long_padding = width - set.size() > 4;
  const FeatureRoute route = set.route_to_all();
  const auto build = [&](Rows batch, int) {
    Ints from(batch.size());
    double* const first = features.data();
    for (int i = 0; i < batch.size(); ++i) {
      from[i] = source[batch[i]];
      double* row = first + batch[i] * width;
      std::fill_n(row + width - 4, 4, 0.0);
      if (long_padding) std::fill_n(row + width - 8, 4, 0.0);
      row[0] = 1;
    }
    evaluator_.run(route.nodes, copied ? columns_ : data, copied ? batch : from);
    write(route, set.collect(route, evaluator_, batch.size()), batch);
  };
  // A power of two would make the columns of a batch collide in the cache.
  const int batch = set.batch_size(route) * 4 / std::min(16, set.width()) - 8;
  for_batches(places, build, batch);
}

Frame::Frame(const Frame& other, Rows source)
    : features(source.size(), other.features.cols()), set_(other.set_), evaluator_(other.set_->program()) {
  ask_for_large_pages(features);
  for_batches(source, [&](Rows batch, int start) {
    for (int i = 0; i < batch.size(); ++i) features.row(start + i) = other.features.row(batch[i]);
  });
  copy_values(other.columns_, source, {});
}

void Frame::copy_values(const Columns& data, Rows source, const Flags& kept) {
  Ints copied;
  for (int variable = 0; variable < length(data); ++variable) {
    if (data[variable] != nullptr && (kept.empty() || kept[variable])) copied.push_back(variable);
  }
  values_.resize(length(copied), source.size());
  ask_for_large_pages(values_);
  columns_.resize(data.size());
  for (int k = 0; k < length(copied); ++k) {
    const double* from = data[copied[k]];
    double* to = values_.row(k).data();
    for (int i = 0; i < source.size(); ++i) to[i] = from[source[i]];
    columns_[copied[k]] = to;
    checkpoint();
  }
}

void Frame::write(const FeatureRoute& route, Table values, Rows rows) {
  if (!std::isfinite(values.sum())) {
    for (double* value = values.data(); value != values.data() + values.size(); ++value) {
      const double choices[2] = {0, *value};
      *value = choices[static_cast<int>(*value - *value == 0)];
    }
  }
  const int count = length(route.features);
  const int* columns = route.features.data();
  if (count == 1) {
    for (int i = 0; i < rows.size(); ++i) features(rows[i], columns[0]) = values(i);
    return;
  }
  for (int i = 0; i < rows.size(); ++i) {
    double* row = features.row(rows[i]).data();
    for (int k = 0; k < count; ++k) row[columns[k]] = values(i, k);
  }
}

Table Frame::evaluate(const FeatureRoute& route, Rows rows, int variable, const double* candidates) {
  evaluator_.run(route.nodes, columns_, rows, variable, candidates);
  return set_->collect(route, evaluator_, rows.size());
}

Array Frame::evaluate_node(int node, Rows rows) {
  evaluator_.run(set_->program().route({node}), columns_, rows);
  return evaluator_[node];
}

Ints Frame::refresh(const FeatureRoute& route, Rows rows) {
  Ints invalid;
  const auto update = [&](Rows batch, int) {
    Table values = evaluate(route, batch);
    const bool valid = std::isfinite(values.sum());
    for (int i = 0; !valid && i < batch.size(); ++i) {
      if (!std::isfinite(values.row(i).sum())) invalid.push_back(batch[i]);
    }
    write(route, std::move(values), batch);
  };
  for_batches(rows, update, set_->batch_size(route));
  return invalid;
}

Ints Frame::load(const Layout& layout, const Fills& fills, int number) {
  for (int variable = 0; variable < length(fills); ++variable) {
    const Ints& gaps = layout.gaps[variable];
    if (gaps.empty() || columns_[variable] == nullptr) continue;
    const double* from = fills[variable] + gaps.size() * number;
    double* to = writable(variable);
    for (int i = 0; i < length(gaps); ++i) to[gaps[i]] = from[layout.slots[variable][i]];
  }
  for (int variable = length(routes_); variable < length(fills); ++variable)
    routes_.push_back(layout.gaps[variable].empty() ? FeatureRoute() : set_->route_from(variable));
  Ints invalid;
  for (int variable = 0; variable < length(fills); ++variable) {
    if (layout.gaps[variable].empty()) continue;
    const Ints rows = refresh(routes_[variable], layout.gaps[variable]);
    invalid.insert(invalid.end(), rows.begin(), rows.end());
  }
  return invalid;
}

void Frame::save(const Layout& layout, const Fills& fills, int number) const {
  for (int variable = 0; variable < length(fills); ++variable) {
    const Ints& gaps = layout.gaps[variable];
    if (gaps.empty()) continue;
    double* to = fills[variable] + gaps.size() * number;
    for (int i = 0; i < length(gaps); ++i) to[layout.slots[variable][i]] = columns_[variable][gaps[i]];
  }
}

Flags working_variables(const Problem& problem, const FeatureSet& set) {
  Flags kept(problem.variables.size(), false);
  const auto keep = [&](const Ints& variables) {
    for (const int variable : variables) {
      if (variable != kNone) kept[variable] = true;
    }
  };
  const Analysis& analysis = problem.analysis;
  keep({analysis.response, analysis.cause, analysis.entry, analysis.weights});
  if (analysis.strata != kNone) keep(problem.program.uses(analysis.strata));
  for (int column = 1; column < set.size(); ++column) {
    if (!problem.is_complete(set[column].node)) keep(set.variables_of(column));
  }
  return kept;
}

}  // namespace congenial
