#include "terms/program.h"

namespace congenial {

Program::Program(int variables, std::vector<Node> nodes, Callback callback)
    : variables_(variables), nodes_(std::move(nodes)), callback_(std::move(callback)) {
  for (Node& node : nodes_) {
    if (node.name != "call") node.operation = find_operation(node.name);
  }
}

Ints Program::route(const Ints& outputs) const {
  Flags needed(size(), false);
  Ints found;
  const auto need = [&](int number) {
    if (!needed[number]) found.push_back(number);
    needed[number] = true;
  };
  for (const int output : outputs) need(output);
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (found[i] < variables_) continue;
    for (const int input : node(found[i]).inputs) need(input);
  }
  std::sort(found.begin(), found.end());
  return found;
}

Ints Program::uses(int number) const {
  Ints found = route({number});
  found.erase(std::lower_bound(found.begin(), found.end(), variables_), found.end());
  return found;
}

Ints Program::degrees(const Flags& unknown) const {
  Ints degree(unknown.begin(), unknown.end());
  for (const Node& node : nodes_) {
    int highest = 0;
    int sum = 0;
    for (const int input : node.inputs) {
      highest = std::max(highest, degree[input]);
      sum += degree[input];
    }
    int result = highest == 0 ? 0 : kNotPolynomial;
    if (node.name == "+" || node.name == "-" || node.name == "combination") result = highest;
    if (node.name == "*") result = sum;
    if (node.name == "/" && degree[node.inputs[1]] == 0) result = highest;
    if (node.name == "ifelse" && degree[node.inputs[0]] == 0) result = highest;
    if (node.name == "piecewise" && node.constants[0] == 0) result = highest * (length(node.constants) - 4);
    degree.push_back(std::min(result, kNotPolynomial));
  }
  return degree;
}

bool Program::calls_back(const Ints& route) const {
  return std::any_of(route.begin(), route.end(),
                     [&](int number) { return number >= variables_ && node(number).operation == nullptr; });
}

Evaluator::Evaluator(const Program& program)
    : program_(&program), buffers_(program.size()), results_(program.size()) {}

void Evaluator::run(const Ints& route, const Columns& columns, Rows rows, int variable,
                    const double* candidates) {
  count_ = rows.size();
  const auto skips = [](int row, int next) { return next != row + 1; };
  const bool consecutive = count_ > 0 && rows[count_ - 1] - rows[0] == count_ - 1 &&
                           std::adjacent_find(rows.begin(), rows.end(), skips) == rows.end();
  for (const int number : route) {
    if (number == variable) {
      results_[number] = candidates;
      continue;
    }
    const bool is_variable = number < program_->variables();
    if (is_variable && consecutive) {
      results_[number] = columns[number] + rows[0];
      continue;
    }
    const bool is_call = !is_variable && program_->node(number).operation == nullptr;
    const auto width = is_call ? static_cast<std::size_t>(program_->node(number).constants[1]) : 1;
    Doubles& buffer = buffers_[number];
    if (buffer.size() < width * count_) buffer.resize(width * count_);
    double* out = buffer.data();
    results_[number] = out;
    if (is_variable) {
      const double* column = columns[number];
      for (int i = 0; i < rows.size(); ++i) out[i] = column[rows[i]];
      continue;
    }
    const Node& node = program_->node(number);
    inputs_.clear();
    for (const int input : node.inputs) inputs_.push_back(results_[input]);
    if (is_call) {
      call_back(node, out);
    } else {
      node.operation(node, inputs_.data(), count_, out);
    }
  }
}

// A user's function never sees a gap.
void Evaluator::call_back(const Node& node, double* out) {
  Ints usable;
  for (int i = 0; i < count_; ++i) {
    const auto is_finite = [i](const double* input) { return std::isfinite(input[i]); };
    if (std::all_of(inputs_.begin(), inputs_.end(), is_finite)) usable.push_back(i);
  }
  Eigen::Map<Table> result(out, count_, static_cast<int>(node.constants[1]));
  result.setConstant(kNaN);
  if (usable.empty()) return;
  std::vector<Array> arguments;
  for (const double* input : inputs_) arguments.push_back(gather(input, usable));
  Table returned(length(usable), result.cols());
  program_->callback()(static_cast<int>(node.constants[0]), arguments, returned);
  for (int i = 0; i < length(usable); ++i) result.row(usable[i]) = returned.row(i);
}

}  // namespace congenial
