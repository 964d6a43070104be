#include "terms/features.h"

#include "linalg/kernels.h"

namespace congenial {

int FeatureSet::add(const Feature& feature) {
  for (int column = 1; column < size(); ++column) {
    const Feature& other = features_[column];
    if (other.node == feature.node && other.transform.kind == feature.transform.kind &&
        other.transform.centre == feature.transform.centre &&
        other.transform.scale == feature.transform.scale) {
      return column;
    }
  }
  features_.push_back(feature);
  uses_.push_back(program_->uses(feature.node));
  return size() - 1;
}

int FeatureSet::width() const { return padded(size()); }

bool FeatureSet::uses(int column, int variable) const {
  return std::binary_search(uses_[column].begin(), uses_[column].end(), variable);
}

FeatureRoute FeatureSet::route_to(Ints features) const {
  Ints outputs;
  for (const int column : features) outputs.push_back(features_[column].node);
  return {std::move(features), program_->route(outputs)};
}

FeatureRoute FeatureSet::route_to_all() const {
  Ints features = sequence(size());
  features.erase(features.begin());
  return route_to(std::move(features));
}

FeatureRoute FeatureSet::route_from(int variable) const {
  Ints features;
  for (int column = 1; column < size(); ++column) {
    if (uses(column, variable)) features.push_back(column);
  }
  return route_to(std::move(features));
}

int FeatureSet::batch_size(const FeatureRoute& route) const {
  return program_->calls_back(route.nodes) ? 32 * kBatch : 2 * kBatch;
}

Table FeatureSet::collect(const FeatureRoute& route, const Evaluator& evaluator, int count) const {
  Table values(count, length(route.features));
  for (int k = 0; k < values.cols(); ++k) {
    const Feature& feature = features_[route.features[k]];
    feature.transform.apply(evaluator[feature.node], values.col(k).data());
  }
  return values;
}

}  // namespace congenial
