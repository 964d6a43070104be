#ifndef CONGENIAL_MODELS_MODEL_H_
#define CONGENIAL_MODELS_MODEL_H_

#include <memory>

#include "models/row_model.h"
#include "random/quadrature.h"

namespace congenial {

// How a draw can take other likelihoods into account.
enum class Tilting {
  kEnumerate,  // support() lists every value
  kNormal,     // normal on the variable's own scale
  kLatent,     // value_at() and latent() map it to a standard normal
  kResample    // it can only be drawn from
};

// The conditional model of one variable: what imp_model(), the chains and prediction all use.
class Model : public RowModel {
 public:
  using RowModel::RowModel;

  virtual std::unique_ptr<Model> clone() const = 0;
  virtual Tilting tilting() const { return Tilting::kEnumerate; }

  // The possible values, or a grid over them, which `jitter` shifts at random unless it is null.
  virtual Support support(const Linear& linear, Random* jitter) const = 0;

  // The defaults below work from support().
  virtual Array draw(const Linear& linear, Random& random) const;
  virtual Table draw_many(const Linear& linear, int count, Random& random) const;  // a column for each
  virtual Array mean(const Linear& linear) const;
  // The value whose normal score is u, and the normal score of y: a random one, if y has a mass of its own.
  virtual Array value_at(const Linear& linear, const Array& u) const;
  virtual Array latent(const Linear& linear, const Array& y, Random& random) const;

  // Makes ready to draw at the estimate, for improper imputation.
  virtual void keep_estimate(const Sample&, Random&) { set_parameters(estimate_); }
  // Frees what only the draws needed, and unless `keep_fit` what the next fit() makes anew.
  virtual void finish_draws(bool /*keep_fit*/) {}

 protected:
  Support on_levels(Table probabilities) const;
  Ints level_codes(const Array& y) const;
  Array level_shares(const Sample& sample) const;  // kept away from zero
};

// A pointer that copies what it points to.
template <class T>
class Cloned : public std::unique_ptr<T> {
 public:
  Cloned(std::unique_ptr<T> owned) : std::unique_ptr<T>(std::move(owned)) {}  // NOLINT: from a factory
  Cloned(const Cloned& other) : std::unique_ptr<T>(other->clone()) {}
  Cloned(Cloned&&) noexcept = default;
  Cloned& operator=(Cloned&&) noexcept = default;
};

// By the name in spec.form.method.
std::unique_ptr<Model> make_model(ModelSpec spec);

// Whether the method is fitted from cross products, and so needs its response among the features.
inline bool is_least_squares(const Form& form) {
  return form.method == "normal" || form.method == "pmm" || form.method == "mean";
}

// Whether the first linear predictor is the mean of the standardised, transformed variable.
inline bool is_continuous(const Form& form) {
  return is_least_squares(form) || form.method == "skewed" || form.method == "unequal_spread" ||
         form.method == "two_part" || form.method == "mixture";
}

// The spec of a variable's model, still without predictors.
ModelSpec model_spec(const Problem& problem, int variable, const Form& form);

std::unique_ptr<Model> make_normal(ModelSpec spec);
std::unique_ptr<Model> make_mean(ModelSpec spec);
std::unique_ptr<Model> make_pmm(ModelSpec spec);
std::unique_ptr<Model> make_flexible(ModelSpec spec);
std::unique_ptr<Model> make_two_part(ModelSpec spec);
std::unique_ptr<Model> make_mixture(ModelSpec spec);
std::unique_ptr<Model> make_logistic(ModelSpec spec);
std::unique_ptr<Model> make_multinomial(ModelSpec spec);
std::unique_ptr<Model> make_ordinal(ModelSpec spec);
std::unique_ptr<Model> make_count(ModelSpec spec);

}  // namespace congenial

#endif
