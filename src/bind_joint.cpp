#include "bindings.h"
#include "joint/integrate.h"

using namespace congenial;
using Rcpp::Named;

namespace {

int read_threads(SEXP problem) {
  SEXP threads = field(problem, "threads");
  return Rf_isNull(threads) ? 1 : Rf_asInteger(threads);
}

// A fitted joint model, and some rows to apply it to.
struct Applied {
  Applied(SEXP model, SEXP fitted, SEXP columns, SEXP which, SEXP outputs)
      : data(read_columns(columns)),
        program(read_program(field(model, "program"), length(data))),
        joint(program, read_joint(fitted), read_threads(model)),
        rows(read_numbers(which)),
        nodes(read_numbers(outputs)),
        constraints(read_numbers(field(model, "constraints"))) {}
  Columns data;
  Program program;
  Joint joint;
  Ints rows;
  Ints nodes;
  Ints constraints;
};

}  // namespace

// `parts` is 1 for an absent variable, 2 for a given one and 3 for a modelled one. The models are chosen on
// the problem's data, and fitted to `sample`: its columns, rows and weights.
// [[Rcpp::export(rng = false)]]
SEXP core_fit_joint(SEXP from, SEXP parts, SEXP forms, bool for_draws, SEXP sample) {
  return guarded([&] {
    const Problem problem = read_problem(from);
    std::vector<Part> roles;
    std::vector<std::optional<Form>> known(problem.variables.size());
    for (const int part : read_numbers(parts)) roles.push_back(static_cast<Part>(part));
    for (int k = 0; k < Rf_length(forms); ++k) {
      if (!Rf_isNull(VECTOR_ELT(forms, k))) known[k] = read_form(VECTOR_ELT(forms, k));
    }
    Joint joint(problem.program,
                specify_joint(problem, roles, known, for_draws ? Purpose::kDraws : Purpose::kExpectations),
                read_threads(from));
    SEXP weights = field(sample, "weights");
    const bool converged =
        fit_joint(joint, read_columns(field(sample, "columns")), read_numbers(field(sample, "rows")),
                  Rf_isNull(weights) ? nullptr : REAL(weights));
    return Rcpp::List::create(Named("joint") = write_joint(joint.spec()), Named("converged") = converged);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_expect(SEXP model, SEXP joint, SEXP columns, SEXP rows, SEXP nodes) {
  return guarded([&] {
    Applied on(model, joint, columns, rows, nodes);
    Rcpp::NumericMatrix result(Rcpp::no_init(length(on.rows), length(on.nodes)));
    expect_nodes(on.joint, on.data, on.rows, on.nodes, on.constraints,
                 Eigen::Map<Table>(result.begin(), result.nrow(), result.ncol()));
    return result;
  });
}

// `detail` is 1 for moments, 2 for the first node and 3 for all nodes.
// [[Rcpp::export(rng = false)]]
SEXP core_describe(SEXP model, SEXP joint, SEXP columns, SEXP rows, SEXP nodes, int detail) {
  return guarded([&] {
    Applied on(model, joint, columns, rows, nodes);
    const Distribution points =
        describe_nodes(on.joint, on.data, on.rows, on.nodes, on.constraints, static_cast<Detail>(detail - 1));
    return Rcpp::List::create(Named("row") = write_numbers(points.rows), Named("weight") = points.weights,
                              Named("values") = points.values);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_draw(SEXP model, SEXP joint, SEXP columns, SEXP rows, SEXP nodes, SEXP whole, SEXP seed) {
  return guarded([&] {
    Applied on(model, joint, columns, rows, nodes);
    Random random(read_seed(seed), 0);
    return write_table(
        draw_nodes(on.joint, on.data, on.rows, on.nodes, on.constraints, Rcpp::as<Flags>(whole), random));
  });
}
