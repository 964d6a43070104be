#ifndef CONGENIAL_TERMS_FEATURES_H_
#define CONGENIAL_TERMS_FEATURES_H_

#include "terms/program.h"
#include "terms/transform.h"

namespace congenial {

// One column of the matrix on which all models regress: a node, standardised.
struct Feature {
  int node = kNone;  // none for the intercept
  Transform transform;
  bool two_valued = false;  // then scaled by half its range, however rare one value is
};

// Some features, and how to compute them.
struct FeatureRoute {
  Ints features;
  Ints nodes;
};

// The features that the models of one job share. The first is the intercept.
class FeatureSet {
 public:
  explicit FeatureSet(const Program& program) : program_(&program), features_(1), uses_(1) {}

  // Returns the feature's column. One that is there already is not added again.
  int add(const Feature& feature);

  void silence(int column) { features_[column].transform.scale = kInfinity; }  // it is then zero throughout

  const Program& program() const { return *program_; }
  int size() const { return length(features_); }
  int width() const;  // with the padding that the kernels need
  const Feature& operator[](int column) const { return features_[column]; }
  const Ints& variables_of(int column) const { return uses_[column]; }
  bool uses(int column, int variable) const;

  FeatureRoute route_to_all() const;
  FeatureRoute route_from(int variable) const;  // the features that change with it

  // How many rows to evaluate together: a call to R is worth making only for many.
  int batch_size(const FeatureRoute& route) const;

  // One column for each feature of the route, from an evaluator that has run its nodes.
  Table collect(const FeatureRoute& route, const Evaluator& evaluator, int count) const;

 private:
  FeatureRoute route_to(Ints features) const;

  const Program* program_;
  std::vector<Feature> features_;
  std::vector<Ints> uses_;
};

}  // namespace congenial

#endif
