#ifndef CONGENIAL_DATA_PROBLEM_H_
#define CONGENIAL_DATA_PROBLEM_H_

#include <optional>

#include "data/summary.h"
#include "terms/features.h"

namespace congenial {

enum class Role {
  kPredictor,
  kOutcome,  // for survival, the event indicators and cumulative hazards that stand for it
  kAuxiliary,
  kPassive  // read by the analysis, and no predictor of anything
};

struct Variable {
  Role role = Role::kPredictor;
  std::string method;  // "auto" to choose from the data
  Doubles levels;      // the values that occur, ascending, where they are few
  bool whole = false;
  double lower = -kInfinity;  // from `bounds` and from the domains of the terms
  double upper = kInfinity;
  Ints indicators;             // for a factor, the nodes that stand for it as a predictor
  std::optional<Ints> custom;  // the nodes of a conditional model that the user wrote
  int applies = kNone;         // a node that is zero in rows where the variable does not apply
  Ints unidentified;           // nodes that the rows where it applies say nothing about
  Summary summary;
};

struct Analysis {
  std::string family;  // empty when there is no outcome
  Ints design;         // nodes, without the intercept
  Ints curves;         // those of them that are not plain main effects
  bool intercept = true;
  int offset = kNone;  // nodes
  int strata = kNone;
  int response = kNone;  // variables; for survival the time, negative if censored
  int cause = kNone;
  int entry = kNone;
  int weights = kNone;
  int causes = 1;
};

// The user's own imputer: given a variable's column, which rows are gaps and the predictors, the fills.
using Imputer =
    std::function<Array(int variable, const Array& values, const Ints& gaps, const Matrix& design)>;

// What R hands to the core.
struct Problem {
  int rows = 0;
  Columns columns;
  std::vector<Variable> variables;
  Program program;
  Analysis analysis;
  Ints constraints;  // nodes that every fill must leave finite
  Imputer imputer;

  bool incomplete(int variable) const { return variables[variable].summary.observed < rows; }
  bool is_complete(int node) const;
  Ints observed_rows(const Ints& needed, Rows among) const;  // in which all those variables are observed

  // A node, standardised by the rows in which it can be computed.
  Feature feature(int node, bool centred = true) const;
};

}  // namespace congenial

#endif
