#ifndef CONGENIAL_SAMPLER_PLAN_H_
#define CONGENIAL_SAMPLER_PLAN_H_

#include "outcomes/factor.h"

namespace congenial {

// The redrawing of one variable's gaps. With no factors it is a step of classic chained equations: a model
// of the variable given all others, fitted where it is observed. With factors the model is of the variable
// given the other predictors alone, is fitted on all rows, and its draws are weighted by the factors.
struct Step {
  int variable = kNone;
  ModelSpec spec;
  Ints factors;
  FeatureRoute moving;   // the features that change with the variable
  int degree = 0;        // of the factors' linear predictors in it
  Ints observed;         // rows; left empty where cross products make them needless
  bool fixed = false;    // no fill enters the fit
  bool tracked = false;  // the cross products of its missing rows are kept up to date

  bool tilted() const { return !factors.empty(); }
  bool by_user() const { return spec.form.method == "user"; }
};

struct Policy {
  bool compatible = true;
  bool use_outcome = true;
  Flags force_tilt;  // variables to draw with factors even where a classic step is as good; may be empty
};

// Which model each variable has, and on which features. All chains share one.
class Plan {
 public:
  Plan(const Problem& the_problem, const Layout& the_layout, std::vector<Form> the_forms,
       const Policy& policy);
  Plan(const Plan&) = delete;

  // Whether the variable's draws may be weighted by factors, and whether those of any variable must be.
  static bool can_tilt(const Problem& problem, int variable, const Form& form, const Policy& policy);
  static bool would_tilt(const Problem& problem, const std::vector<Form>& forms, const Policy& policy);

  // Marks the forms whose draws are to be calibrated.
  void calibrate();

  // The outcome's factors, then those of the auxiliary variables.
  Factors make_factors() const;
  bool has_factors() const { return !steps.empty() && steps.front().tilted(); }
  Ints tracked() const;
  bool sums_all_rows() const;  // whether a model of all rows is fitted from cross products
  // Whether one sweep is an exact draw, whatever it starts from.
  bool independent() const;
  Flags kept() const;

  const Problem& problem;
  const Layout& layout;
  std::vector<Form> forms;
  FeatureSet set;
  std::vector<Step> steps;  // the tilted ones first
  ModelSpec outcome;
  std::vector<ModelSpec> auxiliaries;  // each given the outcome, the predictors and those before it
  int outcome_column = 0;
  Array weights;  // of the tilted fits, summing to the effective sample size; empty if there are none

 private:
  Ints main_effects(Role role, int before = std::numeric_limits<int>::max()) const;
  ModelSpec spec_for(int variable, Ints columns, const Form& form);
  void add_auxiliaries(const Ints& design);
  void add_tilted(int variable, const Ints& complete_curves);
  void add_classic(int variable, const Policy& policy, const Ints& design);
  void draw_together();
  void finish(Step& step) const;
  void choose_tracking();

  std::vector<Ints> main_;
};

}  // namespace congenial

#endif
