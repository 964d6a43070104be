#ifndef CONGENIAL_MODELS_FORMS_H_
#define CONGENIAL_MODELS_FORMS_H_

#include "models/model.h"

namespace congenial {

// What a model is for. Draws keep to the sign of a variable; a straight expectation does not. A
// variable that only predicts others needs no form.
enum class Purpose { kDraws, kExpectations, kPredictorOnly };

// The form that a variable's own values suggest, before any regression.
Form first_form(const Problem& problem, int variable, Purpose purpose);

// Where donors or the user's function cannot serve: the method that takes their place.
std::string parametric_method(const Variable& about, const std::string& method);

// Whether a regression has anything to decide about it.
bool is_open(const Problem& problem, int variable, const Form& form);

// The best form for the response of `spec`, given its predictors, by the Bayesian information criterion.
Form choose_form(const Problem& problem, const ModelSpec& spec, const Sample& sample, Purpose purpose);

// Whether score tests find nothing against the normal model.
bool looks_normal(const Problem& problem, const ModelSpec& spec, const Sample& sample);

// The complete predictors with whose squares the residuals' mean or spread changes, under `form`.
Ints find_squares(const Problem& problem, ModelSpec spec, const Form& form, const Sample& sample);

Feature square_of(const Problem& problem, int variable);

// Adds the features through which a variable predicts others, and returns their columns.
Ints add_main_effects(const Problem& problem, int variable, const Form& form, FeatureSet& set);

// A power or odds transform from `origin`, standardised on `x`.
Transform power_transform(const Array& x, double origin, double power);
Transform odds_transform(const Array& x, double origin, double end);

// Narrows the form's limits to what its transform and the range of `x` allow.
void limit_form(Form& form, const Array& x, bool whole, Purpose purpose);

}  // namespace congenial

#endif
