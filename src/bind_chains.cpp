#include "bindings.h"
#include "sampler/inspect.h"
#include "sampler/run.h"

using namespace congenial;
using Rcpp::Named;

namespace {

Policy read_policy(SEXP settings) {
  SEXP forced = field(settings, "force_tilt");
  return {Rf_asLogical(field(settings, "compatible")) == 1, Rf_asLogical(field(settings, "use_outcome")) == 1,
          Rf_isNull(forced) ? Flags() : Rcpp::as<Flags>(forced)};
}

// The models of a finished imputation, refitted to its completed data set `settings$number`.
struct Refitted {
  Refitted(SEXP from, SEXP settings)
      : problem(read_problem(from)),
        layout(problem),
        random(read_seed(field(settings, "seed")), 0),
        stage(problem, layout, read_forms(field(settings, "forms")), read_policy(settings), random) {
    refit(stage, read_fills(field(settings, "fills")), Rf_asInteger(field(settings, "number")) - 1);
  }
  int step_of(int variable) const {
    const std::vector<Step>& steps = stage.plan.steps;
    const auto own = [&](const Step& step) { return step.variable == variable - 1; };
    return static_cast<int>(std::find_if(steps.begin(), steps.end(), own) - steps.begin());
  }
  Problem problem;
  Layout layout;
  Random random;
  Stage stage;
};

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP core_run_chains(SEXP from, SEXP settings, SEXP report) {
  return guarded([&] {
    Problem problem = read_problem(from);
    const RunSettings run{read_policy(settings), Rf_asInteger(field(settings, "m")),
                          Rf_asInteger(field(settings, "iterations")),
                          Rf_asInteger(field(settings, "threads")), read_seed(field(settings, "seed"))};
    Rcpp::List fills(problem.variables.size());
    for (int k = 0; k < length(problem.variables); ++k) {
      if (problem.incomplete(k))
        fills[k] = Rcpp::NumericMatrix(
            Rcpp::no_init(problem.rows - problem.variables[k].summary.observed, run.chains));
    }
    Progress progress;
    const Watch watch([&] {
      Rcpp::Function{report}(static_cast<double>(progress.done), static_cast<double>(progress.planned));
    });
    const RunResult result = run_chains(problem, run, read_fills(fills), progress);

    Rcpp::List forms(result.forms.size());
    for (int k = 0; k < length(result.forms); ++k) forms[k] = write_form(result.forms[k]);
    Doubles trace;
    for (const Doubles& own : result.traces) trace.insert(trace.end(), own.begin(), own.end());
    return Rcpp::List::create(Named("fills") = fills, Named("forms") = forms,
                              Named("order") = write_numbers(result.order), Named("tilted") = result.tilted,
                              Named("independent") = result.independent, Named("iterations") = result.sweeps,
                              Named("settled") = result.settled, Named("trace") = trace,
                              Named("persistence") = write_vector(result.persistence));
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_inspect_models(SEXP from, SEXP settings, int most_rows) {
  return guarded([&] {
    Refitted refitted(from, settings);
    const Plan& plan = refitted.stage.plan;
    Rcpp::List result(plan.forms.size());
    for (int step = 0; step < length(plan.steps); ++step) {
      const Step& about = plan.steps[step];
      if (about.by_user()) continue;
      const StepFit fit = inspect_step(refitted.stage, step, most_rows, refitted.random);
      Ints nodes;
      for (const int column : refitted.stage.chain.model(step).spec().columns) {
        if (column != 0) nodes.push_back(plan.set[column].node);
      }
      result[about.variable] = Rcpp::List::create(
          Named("tilted") = about.tilted(), Named("rows") = write_numbers(fit.rows),
          Named("fitted") = fit.fitted, Named("value") = write_vector(fit.value),
          Named("mean") = write_vector(fit.mean), Named("score") = write_vector(fit.score),
          Named("probability") = write_vector(fit.probability),
          Named("predictors") = write_table(fit.predictors), Named("nodes") = write_numbers(nodes),
          Named("estimate") = write_vector(fit.estimate),
          Named("standard_error") = write_vector(fit.standard_error));
    }
    return result;
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_inspect_gap(SEXP from, SEXP settings, int variable, int row, SEXP values, int draws, int updates) {
  return guarded([&] {
    Refitted refitted(from, settings);
    const int step = refitted.step_of(variable);
    const GapDistribution gap =
        inspect_gap(refitted.stage, step, row - 1, ArrayView(REAL(values), Rf_length(values)), draws, updates,
                    refitted.random);
    return Rcpp::List::create(Named("tilted") = refitted.stage.plan.steps[step].tilted(),
                              Named("log_prior") = write_vector(gap.log_prior),
                              Named("log_likelihood") = write_vector(gap.log_likelihood),
                              Named("draws") = write_vector(gap.draws));
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_inspect_levels(SEXP from, SEXP settings, int variable, SEXP levels) {
  return guarded([&] {
    Refitted refitted(from, settings);
    const int step = refitted.step_of(variable);
    return write_table(
        inspect_levels(refitted.stage, step, ArrayView(REAL(levels), Rf_length(levels)), refitted.random));
  });
}
