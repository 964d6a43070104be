#include "data/layout.h"

#include "linalg/sort.h"
#include "parallel/tasks.h"

namespace congenial {

Layout::Layout(const Problem& problem)
    : all(sequence(problem.rows)),
      source(problem.rows),
      gaps(problem.variables.size()),
      slots(problem.variables.size()),
      runs_with(problem.variables.size()) {
  const int n = problem.rows;
  Ints open;
  for (int variable = 0; variable < length(problem.variables); ++variable) {
    if (problem.incomplete(variable)) open.push_back(variable);
  }

  // A pattern is one bit for each incomplete variable. Stable sorts, word by word, bring equal ones together.
  const int words = (length(open) + 31) / 32;
  std::vector<std::vector<std::uint32_t>> pattern(words, std::vector<std::uint32_t>(n, 0));
  for (int k = 0; k < length(open); ++k) {
    const double* column = problem.columns[open[k]];
    std::uint32_t* word = pattern[k / 32].data();
    for (int i = 0; i < n; ++i) word[i] |= static_cast<std::uint32_t>(std::isnan(column[i])) << (k % 32);
    checkpoint();
  }
  source = all;
  std::vector<Keyed> items(n);
  for (int w = 0; w < words; ++w) {
    for (int i = 0; i < n; ++i) items[i] = keyed(pattern[w][source[i]], source[i]);
    sort_by_key(items, std::min(32, length(open) - 32 * w));
    for (int i = 0; i < n; ++i) source[i] = row_of(items[i]);
  }

  const auto same = [&](int a, int b) {
    return std::all_of(pattern.begin(), pattern.end(), [&](const auto& word) { return word[a] == word[b]; });
  };
  for (int start = 0, end = 0; start < n; start = end) {
    // Equal patterns are together, so the end of a run is found by doubling and halving.
    int stride = 1;
    while (start + stride < n && same(source[start], source[start + stride])) stride *= 2;
    const auto in_run = [&](int row) { return same(source[start], row); };
    const auto beyond = source.begin() + std::min(n, start + stride);
    end = static_cast<int>(std::partition_point(source.begin() + start + stride / 2, beyond, in_run) -
                           source.begin());
    for (int k = 0; k < length(open); ++k) {
      if ((pattern[k / 32][source[start]] >> (k % 32) & 1) == 0) continue;
      run_gaps.push_back(open[k]);
      runs_with[open[k]].push_back(length(run_start));
      gaps[open[k]].insert(gaps[open[k]].end(), all.begin() + start, all.begin() + end);
    }
    if (run_gaps.empty()) complete_count = end;
    run_start.push_back(start);
    run_gaps_start.push_back(length(run_gaps));
  }
  run_start.push_back(n);

  Ints rank(n);
  for (const int variable : open) {
    const double* column = problem.columns[variable];
    for (int i = 0, seen = 0; i < n; ++i) {
      rank[i] = seen;
      seen += static_cast<int>(std::isnan(column[i]));
    }
    slots[variable] = gaps[variable];
    for (int& slot : slots[variable]) slot = rank[source[slot]];
    checkpoint();
  }
}

Ints Layout::observed(int variable) const {
  Ints rows;
  rows.reserve(all.size() - gaps[variable].size());
  std::set_difference(all.begin(), all.end(), gaps[variable].begin(), gaps[variable].end(),
                      std::back_inserter(rows));
  return rows;
}

}  // namespace congenial
