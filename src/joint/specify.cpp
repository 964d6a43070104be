#include "joint/joint.h"
#include "models/projection.h"

namespace congenial {
namespace {

bool in_block(const Form& form) {
  return is_least_squares(form) || (form.method == "skewed" && !form.spread);
}

Array fitted_means(const ModelSpec& spec, const Frame& frame, Rows rows) {
  const std::unique_ptr<Model> model = make_model(spec);
  model->fit({frame, rows});
  return model->mean(model->predict(frame, rows));
}

class Specifier {
 public:
  Specifier(const Problem& problem, const std::vector<Part>& parts, Purpose purpose)
      : problem_(problem), parts_(parts), purpose_(purpose) {
    for (int variable = 0; variable < length(parts); ++variable) {
      if (parts[variable] != Part::kAbsent) present_.push_back(variable);
      if (parts[variable] == Part::kModelled) modelled_.push_back(variable);
      forms_.push_back(first_form(problem, variable,
                                  parts[variable] == Part::kModelled ? purpose : Purpose::kPredictorOnly));
    }
  }

  JointSpec specify(const std::vector<std::optional<Form>>& known) {
    Ints open;
    for (const int variable : modelled_) {
      if (known[variable]) forms_[variable] = *known[variable];
      if (!known[variable] && is_open(problem_, variable, forms_[variable])) open.push_back(variable);
    }
    // A variable that is straight in another need not be so in that one's transform.
    for (int pass = 0; pass < 2 && !open.empty(); ++pass) {
      choose_forms(open);
      const auto bent = [&](int variable) { return forms_[variable].transform.kind != Transform::kIdentity; };
      if (std::none_of(open.begin(), open.end(), bent)) break;
      open.erase(std::remove_if(open.begin(), open.end(), bent), open.end());
    }
    for (const int variable : modelled_) make_parametric(variable);

    // Categories before grids, and the longest first, which keeps the large multinomial models small.
    const auto rank = [&](int variable) {
      const Variable& about = problem_.variables[variable];
      return std::make_tuple(in_block(forms_[variable]), about.custom.has_value(),
                             -length(about.levels) * !in_block(forms_[variable]));
    };
    std::stable_sort(modelled_.begin(), modelled_.end(), [&](int a, int b) { return rank(a) < rank(b); });

    FeatureSet set(problem_.program);
    Ints columns = given_columns(set);
    JointSpec joint;
    for (const int variable : modelled_) {
      const Form& form = forms_[variable];
      ModelSpec spec = model_spec(problem_, variable, form);
      spec.whole = false;
      Ints predictors =
          problem_.variables[variable].custom ? custom_columns(variable, set, columns) : columns;
      for (const int squared : form.squares) {
        if (parts_[squared] == Part::kGiven) predictors.push_back(set.add(square_of(problem_, squared)));
      }
      spec.use(set, form.method == "mean" ? Ints{0} : predictors);
      Ints own;
      if (in_block(form)) {
        spec.response_feature = set.add({variable, form.transform, false});
        own = {spec.response_feature};
      } else {
        own = add_main_effects(problem_, variable, form, set);
      }
      if (form.method != "mean") columns.insert(columns.end(), own.begin(), own.end());
      (in_block(form) ? joint.block : joint.head).push_back(std::move(spec));
    }
    for (int column = 1; column < set.size(); ++column) joint.features.push_back(set[column]);
    return joint;
  }

 private:
  bool only_given(int node) const {
    const Ints used = problem_.program.uses(node);
    return std::all_of(used.begin(), used.end(),
                       [&](int variable) { return parts_[variable] == Part::kGiven; });
  }

  Ints given_columns(FeatureSet& set) const {
    for (const int variable : present_) {
      if (parts_[variable] == Part::kGiven) add_main_effects(problem_, variable, forms_[variable], set);
    }
    for (const int node : problem_.analysis.curves) {
      if (only_given(node)) set.add(problem_.feature(node));
    }
    const int offset = problem_.analysis.offset;
    if (offset != kNone && only_given(offset)) set.add(problem_.feature(offset));
    return sequence(set.size());
  }

  // A term may be any function of the given variables and the head before it, or a variable of the block.
  Ints custom_columns(int variable, FeatureSet& set, const Ints& available) const {
    Ints columns = {0};
    for (const int node : *problem_.variables[variable].custom) {
      const auto same = std::find_if(available.begin(), available.end(),
                                     [&](int column) { return set[column].node == node; });
      for (const int used : same == available.end() ? problem_.program.uses(node) : Ints()) {
        const bool earlier = std::any_of(available.begin(), available.end(),
                                         [&](int column) { return set.uses(column, used); });
        if (parts_[used] != Part::kGiven && (!earlier || in_block(forms_[used])))
          throw Failure("custom_model", variable);
      }
      columns.push_back(same == available.end() ? set.add(problem_.feature(node)) : *same);
    }
    return columns;
  }

  // On the rows that are complete, if there are enough; otherwise given the complete variables alone.
  void choose_forms(const Ints& open) {
    FeatureSet set(problem_.program);
    const Ints given = given_columns(set);
    for (const int variable : modelled_) add_main_effects(problem_, variable, forms_[variable], set);
    const Ints all = sequence(problem_.rows);
    const Ints complete = thin(problem_.observed_rows(present_, all), kMostSearchRows);
    const bool enough = length(complete) >= std::max(50, 5 * set.size());
    std::optional<Frame> frame;
    for (const int variable : open) {
      if (!enough)
        frame.emplace(set, problem_.columns, thin(problem_.observed_rows({variable}, all), kMostSearchRows));
      if (!frame) frame.emplace(set, problem_.columns, complete);
      Ints columns;
      for (const int column : enough ? sequence(set.size()) : given) {
        if (!set.uses(column, variable)) columns.push_back(column);
      }
      ModelSpec spec = model_spec(problem_, variable, forms_[variable]);
      spec.use(set, columns);
      const Ints rows = sequence(frame->rows());
      const Form chosen = choose_form(problem_, spec, {*frame, rows}, purpose_);
      if (spec.form.method == "normal")
        spec.response_feature = add_main_effects(problem_, variable, spec.form, set).back();
      if (spec.form.method != "normal" || improves(spec, chosen, *frame, rows)) forms_[variable] = chosen;
    }
  }

  // Where only its mean is used, a variable keeps the linear model unless another predicts it better, or as
  // well and without a change of sign.
  bool improves(ModelSpec spec, Form chosen, const Frame& frame, Rows rows) const {
    const Variable& about = problem_.variables[spec.variable];
    Flags unknown(parts_.size(), false);
    for (const int variable : modelled_) unknown[variable] = is_continuous(forms_[variable]);
    const Ints degrees = problem_.program.degrees(unknown);
    const Ints& design = problem_.analysis.design;
    const bool curved = std::any_of(design.begin(), design.end(), [&](int node) {
      const Ints used = problem_.program.uses(node);
      return degrees[node] > 1 && std::binary_search(used.begin(), used.end(), spec.variable);
    });
    if (chosen.method == "normal" || curved || about.method != "auto" || purpose_ == Purpose::kDraws)
      return true;
    if (chosen.method != "count" && chosen.transform.kind == Transform::kIdentity) return false;
    spec.whole = false;
    const Array y = gather(frame.values(spec.variable), rows);
    const Array linear = fitted_means(spec, frame, rows);
    chosen.shape = chosen.method == "mixture";
    spec.form = chosen;
    const double ratio = (fitted_means(spec, frame, rows) - y).square().sum() / (linear - y).square().sum();
    const bool impossible = about.summary.min >= 0 && linear.minCoeff() < 0;
    return ratio < 1 + (impossible ? 4.0 : -4.0) / rows.size();
  }

  // No donors, no user's function, and no shape that the block cannot hold.
  void make_parametric(int variable) {
    Form& form = forms_[variable];
    const Variable& about = problem_.variables[variable];
    const std::string method = parametric_method(about, form.method);
    if (method != form.method && about.summary.min >= 0 && purpose_ == Purpose::kDraws)
      form.lower = std::max(form.lower, 0.0);
    form.method = method;
    if (form.method == "poisson") form.method = "count";
    if (in_block(form)) form.shape = false;
    if (form.method == "skewed" && !form.spread && form.transform.kind == Transform::kIdentity) {
      form.method = "normal";
      form.lower = about.summary.min >= 0 ? form.lower : about.lower;
      form.upper = about.upper;
    }
  }

  const Problem& problem_;
  const std::vector<Part>& parts_;
  Purpose purpose_;
  Ints present_;
  Ints modelled_;
  std::vector<Form> forms_;
};

}  // namespace

JointSpec specify_joint(const Problem& problem, const std::vector<Part>& parts,
                        const std::vector<std::optional<Form>>& known, Purpose purpose) {
  return Specifier(problem, parts, purpose).specify(known);
}

}  // namespace congenial
