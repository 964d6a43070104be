#include "sampler/plan.h"

#include "models/forms.h"

namespace congenial {
namespace {

constexpr double kMostTrackedBytes = 256e6;

Ints joined(Ints first, const Ints& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// Where a linear analysis is additive in the incomplete variables, the classic model of a normal or a
// nominal variable is the compatible one, and mixes faster.
bool needs_tilt(const Problem& problem, int variable, const Form& form, const Policy& policy) {
  if (!Plan::can_tilt(problem, variable, form, policy)) return false;
  if (!policy.force_tilt.empty() && policy.force_tilt[variable]) return true;
  const Analysis& analysis = problem.analysis;
  const auto complete = [&](int node) { return node == kNone || problem.is_complete(node); };
  const bool additive = analysis.family == "gaussian" && analysis.weights == kNone &&
                        complete(analysis.offset) &&
                        std::all_of(analysis.curves.begin(), analysis.curves.end(), complete);
  return !additive || !(is_least_squares(form) || form.method == "logistic" || form.method == "multinomial");
}

}  // namespace

Plan::Plan(const Problem& the_problem, const Layout& the_layout, std::vector<Form> the_forms,
           const Policy& policy)
    : problem(the_problem),
      layout(the_layout),
      forms(std::move(the_forms)),
      set(problem.program),
      main_(forms.size()) {
  const Analysis& analysis = problem.analysis;
  Ints tilted;
  Ints classic;
  for (int variable = 0; variable < length(forms); ++variable) {
    const Role role = problem.variables[variable].role;
    if (role == Role::kPassive) continue;
    main_[variable] = add_main_effects(problem, variable, forms[variable], set);
    if (role == Role::kOutcome && outcome_column == 0) outcome_column = main_[variable][0];
    if (problem.incomplete(variable))
      (needs_tilt(problem, variable, forms[variable], policy) ? tilted : classic).push_back(variable);
  }

  Ints design;
  Ints complete_curves;
  Ints curves = policy.compatible ? analysis.curves : Ints();
  if (analysis.offset != kNone) curves.push_back(analysis.offset);
  for (const int node : curves) {
    design.push_back(set.add(problem.feature(node)));
    if (problem.is_complete(node)) complete_curves.push_back(design.back());
  }
  for (const int node : problem.constraints) {
    if (!problem.is_complete(node)) set.add(problem.feature(node));
  }
  if (!tilted.empty()) {
    outcome = outcome_spec(problem, set);
    add_auxiliaries(design);
  }
  for (const int variable : tilted) add_tilted(variable, complete_curves);
  for (const int variable : classic) add_classic(variable, policy, design);
  draw_together();
  for (Step& step : steps) finish(step);
  choose_tracking();
  if (analysis.weights != kNone && has_factors()) {
    weights = gather(problem.columns[analysis.weights], layout.source);
    weights *= weights.sum() / weights.square().sum();
  }
}

bool Plan::can_tilt(const Problem& problem, int variable, const Form& form, const Policy& policy) {
  const Analysis& analysis = problem.analysis;
  const Variable& about = problem.variables[variable];
  if (!policy.compatible || !policy.use_outcome || analysis.family.empty() || !problem.incomplete(variable))
    return false;
  if (about.role != Role::kPredictor || about.custom || form.method == "mean" || form.method == "user")
    return false;
  // A row's stratum cannot be weighted by a hazard that jumps only at the events of other strata.
  const Ints stratifying = analysis.strata == kNone ? Ints() : problem.program.uses(analysis.strata);
  return !std::binary_search(stratifying.begin(), stratifying.end(), variable);
}

bool Plan::would_tilt(const Problem& problem, const std::vector<Form>& forms, const Policy& policy) {
  const Ints variables = sequence(length(forms));
  return std::any_of(variables.begin(), variables.end(),
                     [&](int v) { return needs_tilt(problem, v, forms[v], policy); });
}

Ints Plan::main_effects(Role role, int before) const {
  Ints columns;
  for (int variable = 0; variable < std::min(before, length(forms)); ++variable) {
    if (problem.variables[variable].role == role) columns = joined(std::move(columns), main_[variable]);
  }
  return columns;
}

ModelSpec Plan::spec_for(int variable, Ints columns, const Form& form) {
  ModelSpec spec = model_spec(problem, variable, form);
  if (is_least_squares(form)) {
    spec.response_feature =
        set.add({variable, form.transform, problem.variables[variable].summary.values.size() == 2});
  }
  for (const int squared : form.squares) columns.push_back(set.add(square_of(problem, squared)));
  if (form.method == "mean") columns.clear();
  columns.push_back(0);
  std::sort(columns.begin(), columns.end());
  columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
  const Ints& unidentified = problem.variables[variable].unidentified;
  const auto own = [&](int column) {
    return set.uses(column, variable) ||
           (column > 0 && std::count(unidentified.begin(), unidentified.end(), set[column].node) > 0);
  };
  columns.erase(std::remove_if(columns.begin(), columns.end(), own), columns.end());
  spec.use(set, std::move(columns));
  return spec;
}

void Plan::add_auxiliaries(const Ints& design) {
  const Ints known = joined(joined(main_effects(Role::kPredictor), main_effects(Role::kOutcome)), design);
  for (int variable = 0; variable < length(forms); ++variable) {
    Form form = forms[variable];
    if (problem.variables[variable].role != Role::kAuxiliary || form.method == "mean") continue;
    form.method = parametric_method(problem.variables[variable], form.method);
    auxiliaries.push_back(spec_for(variable, joined(known, main_effects(Role::kAuxiliary, variable)), form));
  }
}

void Plan::add_tilted(int variable, const Ints& complete_curves) {
  Step step;
  step.variable = variable;
  step.spec = spec_for(variable, joined(main_effects(Role::kPredictor), complete_curves), forms[variable]);
  step.spec.all_rows = true;
  step.factors = sequence(problem.analysis.causes + length(auxiliaries));
  steps.push_back(std::move(step));
}

void Plan::add_classic(int variable, const Policy& policy, const Ints& design) {
  const Variable& about = problem.variables[variable];
  const Analysis& analysis = problem.analysis;
  const bool is_outcome = about.role == Role::kOutcome;
  Ints columns = main_effects(Role::kAuxiliary);
  ModelSpec as_analysed;
  if (about.custom) {
    columns.clear();
    for (const int node : *about.custom) columns.push_back(set.add(problem.feature(node)));
  } else if (is_outcome && policy.compatible) {
    as_analysed = outcome_spec(problem, set);
    columns = joined(columns, as_analysed.columns);
  } else {
    columns = joined(joined(columns, main_effects(Role::kPredictor)), design);
    if (policy.use_outcome) columns = joined(columns, main_effects(Role::kOutcome));
  }
  Step step;
  step.variable = variable;
  const bool same_family = as_analysed.form.method == forms[variable].method;
  if (same_family && columns == as_analysed.columns) {
    step.spec = as_analysed;
    step.spec.whole = about.whole;
    step.spec.form.lower = forms[variable].lower;
    step.spec.form.upper = forms[variable].upper;
  } else {
    const bool offset_is_predictor = !same_family && !about.custom && analysis.offset != kNone;
    if (offset_is_predictor) columns.push_back(design.back());
    step.spec = spec_for(variable, columns, forms[variable]);
    if (same_family) step.spec.offset = as_analysed.offset;
  }
  steps.push_back(std::move(step));
}

// Numeric variables with the very same gaps are drawn as a block: each given those before it. Drawn each
// given all the others, closely related ones would hold each other in place.
void Plan::draw_together() {
  const auto joins = [&](const Step& step) {
    return !step.tilted() && is_least_squares(step.spec.form) && !problem.variables[step.variable].custom &&
           problem.variables[step.variable].applies == kNone && step.variable != problem.analysis.response;
  };
  for (auto first = steps.begin(); first != steps.end(); ++first) {
    if (!joins(*first)) continue;
    const auto end = std::stable_partition(first + 1, steps.end(), [&](const Step& other) {
      return joins(other) && layout.runs_with[other.variable] == layout.runs_with[first->variable];
    });
    Ints columns;
    for (const int column : first->spec.columns) {
      const auto later = [&](const Step& other) { return set.uses(column, other.variable); };
      if (std::none_of(first + 1, end, later)) columns.push_back(column);
    }
    first->spec.use(set, std::move(columns));
  }
}

void Plan::finish(Step& step) const {
  step.moving = set.route_from(step.variable);
  const Ints& runs = layout.runs_with[step.variable];
  const auto within_own_gaps = [&](int variable) {
    return std::includes(runs.begin(), runs.end(), layout.runs_with[variable].begin(),
                         layout.runs_with[variable].end());
  };
  const auto unchanging = [&](int column) {
    return std::all_of(set.variables_of(column).begin(), set.variables_of(column).end(), within_own_gaps);
  };
  step.fixed = !step.tilted() && problem.variables[step.variable].applies == kNone &&
               std::all_of(step.spec.columns.begin(), step.spec.columns.end(), unchanging) &&
               (step.spec.offset.size() == 0 || unchanging(length(step.spec.offset) - 1));
  if (!step.tilted()) return;

  Flags unknown(forms.size(), false);
  unknown[step.variable] = true;
  const Ints degrees = problem.program.degrees(unknown);
  for (const int column : step.moving.features) {
    const bool plain = set[column].transform.kind == Transform::kIdentity;
    if (plain) step.degree = std::max(step.degree, degrees[set[column].node]);
    if (!plain && !auxiliaries.empty()) step.degree = kNotPolynomial;
  }
}

// A fill touches one row of the cross products for each gap in its row. Where rows have very many gaps it
// is cheaper to sum the few observed rows afresh.
void Plan::choose_tracking() {
  const auto could = [&](const Step& step) {
    return !step.tilted() && !step.fixed && is_least_squares(step.spec.form) &&
           problem.variables[step.variable].applies == kNone;
  };
  const double width = set.width();
  double updating = 0;
  double summing = 0;
  double bytes = 0;
  for (int run = 0; run < layout.runs(); ++run) {
    const double gaps = layout.missing_in(run).size();
    updating += gaps * (2 * gaps + layout.run_start[run + 1] - layout.run_start[run]);
  }
  for (const Step& step : steps) {
    if (!could(step)) continue;
    summing += problem.variables[step.variable].summary.observed * width / 2;
    bytes += 8 * width * width;
  }
  for (Step& step : steps) {
    step.tracked = could(step) && updating < summing && bytes < kMostTrackedBytes;
    if (!step.tilted() && (!step.tracked || step.spec.form.method == "pmm"))
      step.observed = layout.observed(step.variable);
  }
}

// The default leaves the normal model only for another that is near the truth, not at it. A method that the
// user named stays as it is.
void Plan::calibrate() {
  for (Step& step : steps) {
    Form& form = step.spec.form;
    form.calibrated = step.degree > 1 && problem.variables[step.variable].method == "auto" &&
                      is_continuous(form) && !is_least_squares(form);
    forms[step.variable].calibrated = form.calibrated;
  }
}

Factors Plan::make_factors() const {
  if (!has_factors()) return {};
  Factors factors = make_outcome(problem, outcome);
  for (const ModelSpec& spec : auxiliaries)
    factors.emplace_back(std::make_unique<ModelFactor<Model>>(make_model(spec)));
  return factors;
}

Ints Plan::tracked() const {
  Ints variables;
  for (const Step& step : steps) {
    if (step.tracked) variables.push_back(step.variable);
  }
  return variables;
}

bool Plan::sums_all_rows() const {
  const auto by_squares = [](const ModelSpec& spec) { return is_least_squares(spec.form); };
  return by_squares(outcome) || std::any_of(auxiliaries.begin(), auxiliaries.end(), by_squares) ||
         std::any_of(steps.begin(), steps.end(),
                     [&](const Step& step) { return step.tilted() && by_squares(step.spec); });
}

bool Plan::independent() const {
  Flags drawn(forms.size(), false);
  for (const Step& step : steps) {
    if (!step.fixed) return false;
    for (const int column : joined(step.spec.columns, step.moving.features)) {
      for (const int variable : set.variables_of(column)) {
        if (variable != step.variable && problem.incomplete(variable) && !drawn[variable]) return false;
      }
    }
    drawn[step.variable] = true;
  }
  return true;
}

Flags Plan::kept() const {
  Flags flags = working_variables(problem, set);
  for (const ModelSpec& spec : auxiliaries) flags[spec.variable] = true;
  return flags;
}

}  // namespace congenial
