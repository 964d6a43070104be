# A blueprint is what is recorded once from the training data and replayed on any other. It holds no rows.
#
# table:    the variables, one element each: name, codec, role, method, levels, categorical, plain, whole, lower,
#           upper, level_nodes, indicators, custom, applies, effective, and derived (true for what is no column:
#           whatever stands for the outcome, and the evidence of a skip pattern). Then `skips`, a list of rules.
# program:  the expression graph.
# analysis: the design's nodes, and the variables that the family reads.

roles <- c(predictor = 1L, outcome = 2L, auxiliary = 3L, passive = 4L)

#' @param request List of the arguments of an imputer, checked, and `kind`: "stochastic" or "deterministic".
#' @return A list: the `blueprint`; the encoded `columns` and their `summaries`; the `rows` of the data that they
#'   cover, or `NULL` for all; and how many others were `left_out`, by reason.
#' @noRd
make_blueprint <- function(request, data) {
  env <- environment(request$formula) %||% globalenv()
  read <- read_formula(request$formula, data)
  response <- if (length(request$formula) == 3L) read_outcome(request$formula[[2L]], data, request$family, env)
  outcome <- response$outcome
  check_analysis_terms(read, outcome, request$family)
  named <- model_columns(request, read, outcome, data, env)
  names <- names(named)

  codecs <- columns <- vector("list", length(names))
  for (k in seq_along(names)) {
    source <- .subset2(data, names[k])
    codecs[[k]] <- describe_column(source, names[k])
    columns[[k]] <- encode_column(source, codecs[[k]])
  }
  used <- usable_rows(columns, response, request$kind, row_count(data))
  if (!is.null(used$rows)) {
    columns <- lapply(columns, `[`, used$rows)
    response[-1L] <- lapply(response[-1L], `[`, used$rows)
  }
  table <- list(name = names, codec = codecs, role = as.integer(named), derived = logical(length(names)))
  skips <- if (is.null(request$skip)) list(columns = columns) else read_skips(request$skip, table, columns)
  derived <- outcome_variables(response, read, table, skips$columns)
  evidence <- if (length(skips$rules) > 0L) hidden_table(paste("evidence on", names(skips$rules)), roles[["passive"]])
  for (field in names(table)) {
    table[[field]] <- c(table[[field]], derived$table[[field]], evidence[[field]])
  }
  columns <- c(skips$columns, derived$columns, if (!is.null(evidence)) unname(skips$evidence))
  rows <- length(columns[[1L]])
  summaries <- core_summarise(columns, rows)
  check_summaries(summaries, table$name)
  if (anyNA(response$values)) {
    outcome <- plan_outcome_gaps(outcome, response$values, data, request$bounds[[outcome$columns[1L]]], env)
  }

  table <- describe_variables(table, columns, summaries, declared_factors(read), request, outcome)
  check_table_codes(columns, summaries, table, response$time)
  builder <- new_builder(if (is.null(evidence)) table else add_skips(table, skips$rules), columns, env)
  skips <- compile_skips(builder, request$skip)
  analysis <- compile_analysis(builder, read, outcome, derived$analysis)
  analysis$weights <- match(request$weights %||% "", table$name, 0L)
  table <- compile_variables(builder, request, data, outcome, summaries, skips)
  blueprint <- list(
    formula = read$formula,
    table = table,
    program = builder$program,
    analysis = analysis,
    outcome = outcome,
    constraints = unique(builder$constraints),
    frozen = builder$frozen,
    by = request$by,
    cluster = if (length(read$cluster) > 0L) all.vars(read$cluster[[1L]])
  )
  list(blueprint = blueprint, columns = columns, summaries = summaries, rows = used$rows, left_out = used$left_out)
}

check_analysis_terms <- function(read, outcome, family) {
  if (is.null(outcome) && !is.null(family)) {
    refuse("formula", "{.arg family} describes an outcome, and the formula has none.", argument = "family")
  }
  if (length(read$strata) > 0L && !identical(outcome$family, "cox")) {
    refuse("unsupported", c("{.fn strata} belongs to the Cox model.", i = "Use the variable as a factor instead."))
  }
  if (!read$intercept && identical(outcome$family, "ordinal")) {
    refuse("formula", "The thresholds of an ordinal model are its intercepts: leave the intercept in the formula.")
  }
  if (!read$intercept && ncol(read$factors) == 0L) refuse("formula", "The formula has no terms.")
}

#' @return The role of each column that the models use, as a named integer vector.
#' @noRd
model_columns <- function(request, read, outcome, data, env) {
  predictors <- data_columns(read$columns, data, env)
  if (length(predictors) < length(read$columns)) {
    bare <- as.character(Filter(is.symbol, read$variables))
    predictors <- read$columns[read$columns %in% c(bare, predictors)]
  }
  shared <- predictors[match(outcome$columns, predictors, 0L)]
  if (length(shared) > 0L && any(vapply(shared, function(name) any(is_gap(data[[name]])), NA))) {
    refuse(
      "outcome",
      c(
        "{.var {shared}} has gaps, and is part of both the outcome and the predictors.",
        i = "Make the outcome a column of the data first."
      ),
      column = shared
    )
  }
  further <- c(request$by, request$weights, names(request$skip))
  # A predictor cannot be computed without its condition.
  for (name in rev.default(names(request$skip))) {
    inputs <- data_columns(used_names(request$skip[[name]][[2L]]), data, environment(request$skip[[name]]))
    if (any(c(name, inputs) %in% outcome$columns)) {
      refuse_skip(name, "cannot involve the outcome")
    }
    if (name %in% predictors) predictors <- union(predictors, inputs) else further <- c(further, inputs)
  }
  for (formula in c(request$auxiliary, request$models)) {
    own <- data_columns(formula_columns(formula, data), data, environment(formula))
    further <- c(further, own, if (length(formula) == 3L) all.vars(formula[[2L]]))
  }
  further <- unique.default(further[is.na(match(further, c(predictors, outcome$columns)))])
  check_columns_exist(c(predictors, further), data)
  if (length(predictors) + length(further) == 0L && is.null(outcome)) {
    refuse("formula", "The formula names no column.")
  }
  named <- rep.int(roles[c("predictor", "auxiliary")], c(length(predictors), length(further)))
  names(named) <- c(predictors, further)
  named
}

# Rows that say nothing, or that the analysis cannot use, stay as they are.
usable_rows <- function(columns, response, kind, rows) {
  reasons <- list()
  outcome <- response[-1L][lengths(response[-1L]) > 0L]
  if (anyNA(outcome, recursive = TRUE) && (kind == "deterministic" || is.null(response$values))) {
    reason <- if (is.null(response$values)) "no survival time or status" else "no outcome"
    reasons[[reason]] <- is.na(Reduce(`+`, outcome))
  }
  everything <- c(outcome, columns)
  if (anyNA(everything[[1L]]) && all(vapply(everything, anyNA, NA))) {
    empty <- Reduce(function(empty, column) empty & is.na(column), everything, TRUE)
    reasons <- c(list("no model variable observed" = empty), lapply(reasons, function(reason) reason & !empty))
  }
  left_out <- if (length(reasons) > 0L) vapply(reasons, sum, 1L)
  if (sum(left_out) == 0L || sum(left_out) == rows) {
    return(list())
  }
  list(rows = which(!Reduce(`|`, reasons)), left_out = left_out[left_out > 0L])
}

#' @return A list: the outcome's `columns`, their part of the `table`, and their numbers for the `analysis`.
#' @noRd
outcome_variables <- function(response, read, table, columns) {
  outcome <- response$outcome
  first <- length(columns) + 1L
  analysis <- list(response = if (is.null(outcome)) 0L else first, cause = 0L, entry = 0L, causes = 1L)
  added <- list(response$values)
  names <- outcome$label
  role <- roles[["outcome"]]
  if (!is.null(response$time)) {
    stratifying <- columns[match(all.vars(as.call(c(quote(c), read$strata))), table$name, 0L)]
    known <- length(stratifying) > 0L &&
      !anyNA(stratifying, recursive = TRUE) &&
      all(vapply(read$strata, is.symbol, NA))
    added <- survival_columns(response, if (known) as.double(interaction(stratifying, drop = TRUE)))
    role <- unname(roles[c(
      time = "passive",
      status = "passive",
      entry = "predictor",
      event = "outcome",
      hazard = "outcome"
    )[names(added)]])
    names <- paste(names(added), "of", outcome$label)
    if (outcome$family == "cox") {
      analysis[c("cause", "entry", "causes")] <- list(
        first + 1L,
        if (is.null(response$entry)) 0L else first + 2L,
        length(outcome$causes)
      )
    }
  }
  integer <- is.symbol(outcome$expr) && isTRUE(outcome$codec$integer)
  list(columns = unname(added[seq_along(names)]), analysis = analysis, table = hidden_table(names, role, integer))
}

#' The table's entries for variables that are no column of the data
#' @noRd
hidden_table <- function(names, role, integer = FALSE) {
  count <- length(names)
  codec <- list(type = "number", integer = integer)
  list(name = names, codec = rep(list(codec), count), role = rep_len(role, count), derived = rep(TRUE, count))
}

#' @param numbers List of the variables that the family reads.
#' @noRd
compile_analysis <- function(builder, read, outcome, numbers) {
  family <- outcome$family %||% ""
  design <- compile_design(builder, read, intercept = read$intercept || family == "cox")
  design$intercept <- design$intercept && family != "cox"
  c(list(family = family), design, numbers)
}
