# What goes to the core, and the faults that come back from it.

#' The problem as the core takes it
#' @param columns List of encoded columns.
#' @noRd
core_problem <- function(blueprint, columns, summaries = core_summarise(columns, length(columns[[1L]]))) {
  list(
    rows = length(columns[[1L]]),
    columns = columns,
    summaries = summaries,
    variables = modelled_table(blueprint$table),
    program = runnable_program(blueprint$program, blueprint$table),
    analysis = blueprint$analysis,
    constraints = blueprint$constraints
  )
}

#' Turn a fault that the core found into an error
#' @param result What a `core_*()` function returned.
#' @param names Character vector, the variables.
#' @param where String that ends the message, to name a group.
#' @noRd
checked <- function(result, names, where = "") {
  if (inherits(result, "congenial_failure")) {
    refuse_failure(result$kind, names[result$variable], where)
  }
  result
}

refuse_failure <- function(kind, name, where = "") {
  refuse(
    kind,
    switch(
      kind,
      too_few = c(
        "Column {.var {name}} has too few observed values{where} for the number of coefficients in its model.",
        i = "Use fewer predictors, auxiliary variables or levels."
      ),
      diverged = c(
        "The model of {.var {name}} did not give finite values{where}.",
        i = "Look for extreme values, use fewer predictors, or try {.code method = \"pmm\"}."
      ),
      domain = c(
        "For some gaps in {.var {name}}{where}, no value was found under which every term can be computed.",
        i = "Check the terms that use it, and its {.arg bounds}."
      ),
      analysis_domain = "A term of the analysis cannot be computed from some of the imputed values.",
      unbounded = c(
        "A term in {.var {name}} has no stable expectation: its tail is too long, or its denominator comes near zero.",
        i = "Give the variable {.arg bounds}, make the term a column of the data, or use {.fn impute_stochastic}."
      ),
      custom_model = c(
        "Deterministic imputation cannot use this model of {.var {name}}.",
        i = "Its terms may be any function of complete variables, but incomplete ones only as main effects."
      ),
      memory = c("There is not enough memory.", i = "Lower {.arg m} or {.arg threads}, or use fewer variables.")
    ),
    column = name
  )
}
