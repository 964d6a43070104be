#include <cstring>

#include "bindings.h"

namespace congenial {
namespace {

using Rcpp::Named;

int read_number(SEXP list, const char* name) { return Rf_asInteger(field(list, name)) - 1; }
bool read_flag(SEXP list, const char* name) { return Rf_asLogical(field(list, name)) == 1; }
Doubles read_doubles(SEXP values) { return Rf_isNull(values) ? Doubles() : Rcpp::as<Doubles>(values); }
Vector read_vector(SEXP values) { return ArrayView(REAL(values), Rf_xlength(values)); }

Transform read_transform(SEXP values) {
  const double* at = REAL(values);
  return {static_cast<Transform::Kind>(static_cast<int>(at[0])),
          at[1],
          at[2],
          at[3],
          at[4],
          at[5],
          at[6],
          at[7],
          at[8]};
}

Rcpp::NumericVector write_transform(const Transform& t) {
  Rcpp::NumericVector values = {
      static_cast<double>(t.kind), t.centre, t.scale, t.origin, t.end, t.unit, t.power, t.lowest, t.highest};
  values.names() =
      Rcpp::CharacterVector{"kind", "centre", "scale", "origin", "end", "unit", "power", "lowest", "highest"};
  return values;
}

Summary read_summary(SEXP summaries, int variable) {
  const double* at = REAL(field(summaries, "moments")) + 6 * static_cast<std::ptrdiff_t>(variable);
  return {static_cast<int>(at[0]),
          at[1],
          at[2],
          at[3],
          at[4],
          at[5] != 0,
          read_doubles(VECTOR_ELT(field(summaries, "values"), variable)),
          0};
}

Analysis read_analysis(SEXP from) {
  if (Rf_isNull(from)) return {};
  return {Rcpp::as<std::string>(field(from, "family")),
          read_numbers(field(from, "design")),
          read_numbers(field(from, "curves")),
          read_flag(from, "intercept"),
          read_number(from, "offset"),
          read_number(from, "strata"),
          read_number(from, "response"),
          read_number(from, "cause"),
          read_number(from, "entry"),
          read_number(from, "weights"),
          Rf_asInteger(field(from, "causes"))};
}

std::vector<ModelSpec> read_models(SEXP models, const std::vector<Feature>& features) {
  std::vector<ModelSpec> specs(Rf_length(models));
  for (int k = 0; k < length(specs); ++k) {
    SEXP from = VECTOR_ELT(models, k);
    ModelSpec& spec = specs[k];
    spec.variable = read_number(from, "variable");
    spec.form = read_form(field(from, "form"));
    spec.levels = read_doubles(field(from, "levels"));
    spec.response_feature = read_number(from, "response");
    spec.columns = read_numbers(field(from, "columns"));
    for (const int column : spec.columns)
      spec.two_valued.push_back(column > 0 && features[column - 1].two_valued);
  }
  return specs;
}

Rcpp::List write_models(const std::vector<ModelSpec>& specs) {
  Rcpp::List models(specs.size());
  for (int k = 0; k < length(specs); ++k) {
    const ModelSpec& spec = specs[k];
    models[k] =
        Rcpp::List::create(Named("variable") = spec.variable + 1, Named("form") = write_form(spec.form),
                           Named("levels") = spec.levels, Named("response") = spec.response_feature + 1,
                           Named("columns") = write_numbers(spec.columns));
  }
  return models;
}

}  // namespace

SEXP field(SEXP list, const char* name) {
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  for (int i = 0, count = Rf_length(names); i < count; ++i) {
    const char* own = CHAR(STRING_ELT(names, i));
    if (own[0] == name[0] && std::strcmp(own, name) == 0) return VECTOR_ELT(list, i);
  }
  return R_NilValue;
}

Ints read_numbers(SEXP numbers) {
  Ints result = Rf_isNull(numbers) ? Ints() : Rcpp::as<Ints>(numbers);
  for (int& number : result) --number;
  return result;
}

Fills read_fills(SEXP fills) {
  Fills result(Rf_length(fills));
  for (int k = 0; k < length(result); ++k)
    result[k] = Rf_length(VECTOR_ELT(fills, k)) == 0 ? nullptr : REAL(VECTOR_ELT(fills, k));
  return result;
}

Columns read_columns(SEXP columns) {
  const Fills pointers = read_fills(columns);
  return {pointers.begin(), pointers.end()};
}

// From two uniform numbers.
std::uint64_t read_seed(SEXP seed) {
  return static_cast<std::uint64_t>(REAL(seed)[0] * 0x1p32) << 32 |
         static_cast<std::uint64_t>(REAL(seed)[1] * 0x1p32);
}

Program read_program(SEXP program, int variables) {
  SEXP names = field(program, "operation");
  std::vector<Node> nodes(Rf_length(names));
  for (int k = 0; k < length(nodes); ++k) {
    nodes[k] = {CHAR(STRING_ELT(names, k)), read_numbers(VECTOR_ELT(field(program, "inputs"), k)),
                read_doubles(VECTOR_ELT(field(program, "constants"), k))};
  }
  SEXP evaluate = field(program, "evaluate");
  const auto callback = [evaluate](int function, const std::vector<Array>& inputs, Table& out) {
    Rcpp::List arguments(inputs.size());
    for (int k = 0; k < length(inputs); ++k) arguments[k] = write_vector(inputs[k]);
    const Rcpp::NumericVector values = Rcpp::Function(evaluate)(function, arguments);
    std::copy_n(values.begin(), out.size(), out.data());
  };
  return {variables, std::move(nodes), callback};
}

Problem read_problem(SEXP from) {
  Problem problem;
  problem.rows = Rf_asInteger(field(from, "rows"));
  if (problem.rows == 0) throw Failure("too_few");
  problem.columns = read_columns(field(from, "columns"));
  SEXP table = field(from, "variables");
  for (int k = 0; k < length(problem.columns); ++k) {
    Variable variable;
    variable.role = static_cast<Role>(INTEGER(field(table, "role"))[k] - 1);
    variable.method = CHAR(STRING_ELT(field(table, "method"), k));
    variable.levels = read_doubles(VECTOR_ELT(field(table, "levels"), k));
    variable.whole = LOGICAL(field(table, "whole"))[k] == 1;
    variable.lower = REAL(field(table, "lower"))[k];
    variable.upper = REAL(field(table, "upper"))[k];
    variable.indicators = read_numbers(VECTOR_ELT(field(table, "indicators"), k));
    SEXP custom = VECTOR_ELT(field(table, "custom"), k);
    if (!Rf_isNull(custom)) variable.custom = read_numbers(custom);
    variable.applies = INTEGER(field(table, "applies"))[k] - 1;
    variable.unidentified = read_numbers(VECTOR_ELT(field(table, "unidentified"), k));
    variable.summary = read_summary(field(from, "summaries"), k);
    problem.variables.push_back(std::move(variable));
  }
  problem.program = read_program(field(from, "program"), length(problem.columns));
  problem.analysis = read_analysis(field(from, "analysis"));
  problem.constraints = read_numbers(field(from, "constraints"));
  SEXP impute = field(from, "impute");
  if (Rf_isNull(impute)) return problem;
  problem.imputer = [impute](int variable, const Array& values, const Ints& gaps,
                             const Matrix& design) -> Array {
    const Rcpp::NumericVector fills =
        Rcpp::Function(impute)(variable + 1, write_vector(values), write_numbers(gaps), write_table(design));
    return read_vector(fills);
  };
  return problem;
}

Form read_form(SEXP form) {
  return {Rcpp::as<std::string>(field(form, "method")),
          read_transform(field(form, "transform")),
          read_flag(form, "spread"),
          read_flag(form, "shape"),
          Rf_asReal(field(form, "lower")),
          Rf_asReal(field(form, "upper")),
          read_numbers(field(form, "squares")),
          read_flag(form, "calibrated")};
}

std::vector<Form> read_forms(SEXP forms) {
  std::vector<Form> result(Rf_length(forms));
  for (int k = 0; k < length(result); ++k) result[k] = read_form(VECTOR_ELT(forms, k));
  return result;
}

JointSpec read_joint(SEXP from) {
  JointSpec joint;
  const Ints nodes = read_numbers(field(from, "nodes"));
  for (int k = 0; k < length(nodes); ++k) {
    joint.features.push_back({nodes[k], read_transform(VECTOR_ELT(field(from, "transforms"), k)),
                              LOGICAL(field(from, "two_valued"))[k] == 1});
  }
  joint.head = read_models(field(from, "head"), joint.features);
  joint.block = read_models(field(from, "block"), joint.features);
  joint.parameters = read_vector(field(from, "parameters"));
  return joint;
}

Rcpp::IntegerVector write_numbers(const Ints& numbers) {
  Rcpp::IntegerVector result(numbers.begin(), numbers.end());
  for (int& number : result) ++number;
  return result;
}

Rcpp::NumericVector write_vector(const Vector& values) {
  return {values.data(), values.data() + values.size()};
}

Rcpp::NumericMatrix write_table(const Table& table) {
  return {static_cast<int>(table.rows()), static_cast<int>(table.cols()), table.data()};
}

Rcpp::List write_form(const Form& form) {
  return Rcpp::List::create(
      Named("method") = form.method, Named("transform") = write_transform(form.transform),
      Named("spread") = form.spread, Named("shape") = form.shape, Named("lower") = form.lower,
      Named("upper") = form.upper, Named("squares") = write_numbers(form.squares),
      Named("calibrated") = form.calibrated);
}

Rcpp::List write_joint(const JointSpec& joint) {
  Ints nodes;
  Flags two_valued;
  Rcpp::List transforms(joint.features.size());
  for (const Feature& feature : joint.features) {
    transforms[length(nodes)] = write_transform(feature.transform);
    nodes.push_back(feature.node);
    two_valued.push_back(feature.two_valued);
  }
  return Rcpp::List::create(Named("nodes") = write_numbers(nodes), Named("transforms") = transforms,
                            Named("two_valued") = two_valued, Named("head") = write_models(joint.head),
                            Named("block") = write_models(joint.block),
                            Named("parameters") = write_vector(joint.parameters));
}

Rcpp::List write_estimates(const Estimates& estimates) {
  return Rcpp::List::create(Named("values") = write_vector(estimates.values),
                            Named("covariance") = write_table(estimates.covariance),
                            Named("log_likelihood") = estimates.log_likelihood,
                            Named("converged") = estimates.converged);
}

Rcpp::List write_failure(const char* kind, int variable) {
  Rcpp::List failure = Rcpp::List::create(Named("kind") = kind, Named("variable") = variable + 1);
  failure.attr("class") = "congenial_failure";
  return failure;
}

}  // namespace congenial
