// Where gaps depend on the outcome, the observed values of a predictor are a selected sample: a normal
// variable can look skewed there. So a form given the predictors alone is chosen on completed data, and
// chosen again after more sweeps until it stays.

#include "sampler/pilot.h"

#include "models/edges.h"
#include "models/forms.h"

namespace congenial {
namespace {

constexpr int kLeadInSweeps = 2;
constexpr int kFirstRoundSweeps = 3;
constexpr int kLaterRoundSweeps = 8;
constexpr int kMostRounds = 6;

// Limits that have moved far out show that the fills were pressing on the old ones.
bool alike(const Form& a, const Form& b) {
  return !(a.upper - a.lower > 1.5 * (b.upper - b.lower)) && a.method == b.method && a.spread == b.spread &&
         a.shape == b.shape && a.squares == b.squares && a.transform.kind == b.transform.kind &&
         a.transform.power == b.transform.power && (a.transform.unit > 0) == (b.transform.unit > 0);
}

class Pilot {
 public:
  Pilot(const Problem& problem, const Layout& layout, const Fills& start, std::uint64_t seed)
      : problem_(problem), layout_(layout), start_(start), seed_(seed), open_(problem.variables.size()) {
    for (int variable = 0; variable < length(open_); ++variable) {
      const Role role = problem.variables[variable].role;
      const bool modelled = problem.incomplete(variable) || role == Role::kAuxiliary;
      forms_.push_back(first_form(problem, variable, modelled ? Purpose::kDraws : Purpose::kPredictorOnly));
      open_[variable] = modelled && is_open(problem, variable, forms_.back());
    }
  }

  std::unique_ptr<Stage> run(const Policy& policy) {
    const bool tilts = Plan::would_tilt(problem_, forms_, policy);
    Policy trial = policy;
    trial.compatible = policy.compatible && !tilts;
    begin(trial);
    Flags doubtful(open_.size(), false);
    bool changed = false;
    if (tilts || any_open()) {
      sweep(stage_->plan.independent() && !tilts ? 0 : kLeadInSweeps);
      if (!tilts) changed = choose(&doubtful);
    }
    // A variable that is not normal given the outcome is tried given the predictors alone.
    trial = policy;
    trial.force_tilt = doubtful;
    const bool forced = std::count(doubtful.begin(), doubtful.end(), true) > 0;
    if (tilts || forced || changed) begin(trial);
    anchor(kLeadInSweeps);
    const bool more = (stage_->plan.has_factors() || changed) && any_open();
    for (int round = 0; more && round < kMostRounds; ++round) {
      sweep(round == 0 ? kFirstRoundSweeps : kLaterRoundSweeps);
      if (!choose(nullptr)) break;
      begin(trial);
      anchor(kLaterRoundSweeps);
    }
    if (forced) begin(policy);
    stage_->workspace.frame.save(layout_, start_, 0);
    return std::move(stage_);
  }

 private:
  void begin(const Policy& policy) {
    const bool first = stage_ == nullptr;
    if (!first) stage_->workspace.frame.save(layout_, start_, 0);
    stage_.reset();
    stage_ = std::make_unique<Stage>(problem_, layout_, forms_, policy, Random(seed_, --stream_));
    stage_->plan.calibrate();
    if (first) {
      Random random(seed_, --stream_);
      stage_->workspace.fill_at_random(random);
    } else {
      stage_->workspace.load(start_, 0);
    }
    stage_->chain.warm_up(stage_->workspace);
    policy_ = policy;
  }

  void sweep(int count) {
    for (int i = 0; i < count; ++i) stage_->chain.sweep(stage_->workspace);
  }

  // A gap with an extreme outcome has such leverage on a curve that the fit follows its fill, however wrong,
  // and the chain would stay there. So the start is drawn under the curve of the complete rows.
  void anchor(int sweeps) {
    const Plan& plan = stage_->plan;
    const bool curved =
        std::any_of(plan.steps.begin(), plan.steps.end(), [](const Step& step) { return step.degree > 1; });
    if (!curved || !is_least_squares(plan.outcome.form) ||
        layout_.complete_count < 10 + 5 * length(plan.outcome.columns))
      return;
    for (int i = 0; i < sweeps; ++i) stage_->chain.sweep(stage_->workspace, true);
  }

  bool any_open() const {
    const Plan& plan = stage_->plan;
    return std::any_of(plan.steps.begin(), plan.steps.end(),
                       [&](const Step& step) { return open_[step.variable]; }) ||
           std::any_of(plan.auxiliaries.begin(), plan.auxiliaries.end(),
                       [&](const ModelSpec& spec) { return open_[spec.variable]; });
  }

  // Returns whether a form has changed in kind. Unless `doubtful` is null, a predictor that does not suit the
  // classic normal model is flagged there instead.
  bool choose(Flags* doubtful) {
    const Plan& plan = stage_->plan;
    Workspace& workspace = stage_->workspace;
    bool changed = false;
    const auto adopt = [&](const ModelSpec& spec, const Sample& sample) {
      const int variable = spec.variable;
      const Variable& about = problem_.variables[variable];
      const bool may_curve = about.method == "auto" && !about.custom;
      if (doubtful != nullptr && Plan::can_tilt(problem_, variable, spec.form, policy_)) {
        (*doubtful)[variable] =
            !looks_normal(problem_, spec, sample) || !find_squares(problem_, spec, spec.form, sample).empty();
        return;
      }
      Form form = choose_form(problem_, spec, sample, Purpose::kDraws);
      form.squares = may_curve ? find_squares(problem_, spec, form, sample) : Ints();
      form.squares.insert(form.squares.end(), spec.form.squares.begin(), spec.form.squares.end());
      if (alike(form, forms_[variable])) return;
      forms_[variable] = form;
      changed = true;
    };
    for (const Step& step : plan.steps) {
      if (!open_[step.variable]) continue;
      const Ints observed = step.tracked ? layout_.observed(step.variable) : Ints();
      adopt(step.spec, step.tracked ? Sample{workspace.frame, observed} : workspace.sample_for(step));
    }
    for (const ModelSpec& spec : plan.auxiliaries) {
      if (open_[spec.variable] && !problem_.incomplete(spec.variable)) adopt(spec, workspace.all_rows());
    }
    return changed;
  }

  const Problem& problem_;
  const Layout& layout_;
  const Fills& start_;
  std::uint64_t seed_;
  int stream_ = -1;  // the chains have the streams from zero up
  std::vector<Form> forms_;
  Flags open_;
  Policy policy_;
  std::unique_ptr<Stage> stage_;
};

}  // namespace

std::unique_ptr<Stage> run_pilot(Problem& problem, const Layout& layout, const Policy& policy,
                                 const Fills& start, std::uint64_t seed) {
  std::unique_ptr<Stage> stage = Pilot(problem, layout, start, seed).run(policy);
  if (!close_edges(problem, stage->plan.forms)) return stage;
  stage.reset();
  return Pilot(problem, layout, start, seed).run(policy);
}

}  // namespace congenial
