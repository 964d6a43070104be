# Smaller analyses of the same imputation.

# A sub-model's formula with its outcome and without dots, in its own environment.
whole_formula <- function(formula, blueprint) {
  if (length(formula) == 3L && !"." %in% all.names(formula)) {
    return(formula)
  }
  structure(stats::update.formula(blueprint$formula, formula), .Environment = environment(formula))
}

#' The blueprint of another model of the same outcome and variables
#' @noRd
sub_model <- function(imputation, formula) {
  blueprint <- imputation$blueprint
  env <- environment(formula)
  formula <- whole_formula(formula, blueprint)
  if (!identical(formula[[2L]], blueprint$outcome$expr)) {
    refuse(
      "formula",
      c(
        "The imputation was made for {.code {blueprint$outcome$label}}, not {.code {deparse1(formula[[2L]])}}.",
        i = "Impute again with the new formula."
      )
    )
  }
  read <- read_formula(formula, imputation$data)
  check_analysis_terms(read, blueprint$outcome, NULL)
  table <- blueprint$table
  bare <- as.character(Filter(is.symbol, read$variables))
  unknown <- setdiff(c(bare, data_columns(read$columns, imputation$data, env)), table$name[!table$derived])
  if (length(unknown) > 0L) {
    refuse(
      "formula",
      c(
        "{.var {unknown}} {?was/were} not part of the imputation, so the imputed values know nothing of {?it/them}.",
        i = "Impute again with the larger formula."
      ),
      column = unknown
    )
  }
  builder <- new_builder(table, training_columns(imputation), with_known_functions(env, blueprint), blueprint$program)
  analysis <- compile_analysis(
    builder,
    read,
    blueprint$outcome,
    blueprint$analysis[c("response", "cause", "entry", "causes", "weights")]
  )
  blueprint[c("formula", "program", "analysis")] <- list(read$formula, builder$program, analysis)
  if (length(read$cluster) > 0L) {
    blueprint$cluster <- all.vars(read$cluster[[1L]])
  }
  blueprint$table$role[node_variables(blueprint, analysis$design)] <- roles[["predictor"]]
  blueprint$constraints <- union(blueprint$constraints, builder$constraints)
  if (imputation$kind == "stochastic") {
    check_sub_model_terms(imputation, blueprint)
  }
  blueprint
}

# update() brings back the user's functions of the first formula, which the new one's environment may lack.
with_known_functions <- function(env, blueprint) {
  known <- do.call(c, lapply(blueprint$program$calls, function(call) as.list(call$env)))
  list2env(as.list(known[!vapply(names(known), exists, NA, envir = env)]), parent = env)
}
