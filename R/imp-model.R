#' One conditional model, used as `lm()` is
#'
#' Fits a model of one incomplete variable on the rows where it is observed. `predict()` then gives the conditional
#' mean of every row, those with the variable missing too, and `simulate()` draws values for every row.
#'
#' A normal model agrees with [lm()]. The others have a weak prior that keeps separation, collinearity and small
#' groups from breaking the fit. Results do not depend on the unit of any column.
#'
#' @param formula A formula with the variable to impute on the left, and any terms on the right.
#' @param data A data frame, or `NULL` to take the variables from the formula's environment.
#' @param method One of the names under "Methods" in [impute_stochastic()], or `"auto"` to choose a continuous
#'   model from the observed rows. The default is `"logistic"` for two values, `"ordinal"` for an ordered factor,
#'   `"multinomial"` for other categories, and otherwise `"normal"`.
#' @param bounds `NULL`, or `c(lower, upper)` to truncate the distribution.
#' @return A list of class `congenial_model`; see its [methods][congenial_model].
#' @examples
#' fit <- imp_model(Ozone ~ Wind + Temp, airquality)
#' summary(fit)
#' predict(fit)[4:6]
#' simulate(fit, nsim = 3, seed = 1)[4:6, ]
#'
#' skewed <- imp_model(Ozone ~ Wind + Temp, airquality, method = "skewed")
#' simulate(skewed, nsim = 3, seed = 1)[4:6, ]
#' @export
imp_model <- function(formula, data = NULL, method = NULL, bounds = NULL) {
  check_formula(formula, sides = 2L)
  if ("$" %in% all.names(formula)) {
    refuse("formula", c("The formula cannot use {.code $}.", i = "Name the columns, and pass {.arg data}."))
  }
  env <- environment(formula) %||% globalenv()
  if (!is.null(method)) {
    check_choice(method, c(all_methods, "auto"))
  }
  if (!is.null(bounds)) {
    bounds <- check_bounds(list(response = bounds))[[1L]]
  }
  data <- gather_variables(formula, data, env)
  read <- read_formula(formula, data)
  if (length(read$cluster) > 0L) {
    refuse("unsupported", "{.fn cluster} belongs to the analysis, not to an imputation model.")
  }
  check_analysis_terms(read, NULL, NULL)
  label <- deparse1(formula[[2L]], backtick = FALSE)
  response <- outcome_value(
    list(expr = formula[[2L]], label = label, columns = data_columns(all.vars(formula[[2L]]), data, env)),
    data,
    env
  )
  names <- names(model_columns(list(), read, list(), data, env))

  sources <- c(unclass(data)[names], list(response))
  k <- length(sources)
  codecs <- Map(describe_column, sources, c(names, label), USE.NAMES = FALSE)
  columns <- Map(encode_column, sources, codecs, USE.NAMES = FALSE)
  summaries <- core_summarise(columns, nrow(data))
  check_summaries(summaries, c(names, label))
  table <- list(name = c(names, label), codec = codecs, role = rep(roles[["predictor"]], k), derived = logical(k))
  request <- list(
    kind = "single",
    method = if (!is.null(method) && method != "auto") stats::setNames(list(method), label)
  )
  table <- describe_variables(table, columns, summaries, declared_factors(read), request, NULL)
  check_table_codes(columns, summaries, table)
  if (is.null(method) && table$method[k] == "auto") {
    table[c("method", "whole")] <- list(
      replace(table$method, k, "normal"),
      replace(table$whole, k, codecs[[k]]$integer)
    )
  }

  # As in lm(), a basis is fixed from all rows, not only from those that are fitted.
  builder <- new_builder(table, columns, env)
  analysis <- compile_analysis(
    builder,
    read,
    NULL,
    list(response = k, cause = 0L, entry = 0L, causes = 1L, weights = 0L)
  )
  table <- compile_variables(builder, list(), data, NULL, summaries, compile_skips(builder, NULL))
  if (!is.null(bounds)) {
    table <- apply_bounds(table, k, bounds, summaries$moments)
  }
  check_model_terms(table$method[k], analysis, label)
  blueprint <- list(formula = read$formula, table = table, program = builder$program, analysis = analysis)
  check_size(nrow(data), k, length(analysis$design))

  model <- list(
    version = format_version,
    call = match.call(),
    blueprint = blueprint,
    columns = columns,
    row_names = attr(data, "row.names"),
    rows = which(!is.na(Reduce(`+`, columns))),
    response = label
  )
  if (length(model$rows) == 0L) {
    refuse("empty", "No row has both {.var {label}} and all its predictors.", column = label)
  }
  model$fitted <- checked(core_fit_model(model_problem(model)), table$name)
  model <- structure(c(model, name_model_parameters(model)), class = "congenial_model")
  if (length(model$rows) < nrow(data)) {
    warn_of_unseen_terms(model)
  }
  model
}

# A column of the design that is aliased only in the fitted rows, such as a level in which the response is never
# observed, is needed for the gaps and cannot be estimated.
warn_of_unseen_terms <- function(model) {
  if (model$fitted$form$method %in% c("normal", "pmm") && !anyNA(model$estimate)) {
    return(invisible())
  }
  design <- model.matrix(model)
  aliased <- function(rows) {
    decomposition <- qr(design[rows, , drop = FALSE])
    decomposition$pivot[seq_len(ncol(design)) > decomposition$rank]
  }
  unseen <- colnames(design)[setdiff(aliased(model$rows), aliased(!is.na(rowSums(design))))]
  if (length(unseen) > 0L) {
    caution(
      "unseen",
      c(
        "The rows in which {.var {model$response}} is observed say nothing of {.code {unseen}}, which some gaps need.",
        i = "Merge levels or drop the term."
      ),
      terms = unseen
    )
  }
}

# A variable that is not in `data` comes from the formula's environment, as in lm().
gather_variables <- function(formula, data, env) {
  names <- setdiff(all.vars(formula), c(".", names(data)))
  found <- mget(names, env, inherits = TRUE, ifnotfound = list(NULL))
  if (is.list(data) && !is.data.frame(data)) {
    found <- c(data, found)
    data <- NULL
  }
  rows <- if (is.null(data)) {
    max(0L, vapply(found[intersect(all.vars(formula[[2L]]), names(found))], NROW, 1L))
  } else {
    nrow(check_data(data))
  }
  found <- Filter(function(value) is.atomic(value) && NROW(value) == rows && rows > 0L, found)
  if (length(found) > 0L || is.null(data)) {
    data <- structure(
      c(as.list(data), found),
      row.names = attr(data, "row.names") %||% .set_row_names(rows),
      class = "data.frame"
    )
  }
  check_columns_exist(data_columns(all.vars(formula[[2L]]), data, env), data)
  data
}

check_model_terms <- function(method, analysis, name) {
  if (!analysis$intercept && !method %in% c("normal", "pmm", "logistic", "count")) {
    refuse("formula", "The {.val {method}} model of {.var {name}} needs an intercept.", column = name)
  }
  if (analysis$offset > 0L && !method %in% c("normal", "pmm", "logistic", "count", "ordinal")) {
    refuse("formula", "The {.val {method}} model of {.var {name}} cannot have an offset.", column = name)
  }
}

model_problem <- function(model) core_problem(model$blueprint, lapply(model$columns, `[`, model$rows))

#' @return A list: the named `estimate`, its `covariance`, `is_coefficient`, and the residual `df`.
#' @noRd
name_model_parameters <- function(model) {
  fitted <- model$fitted
  form <- fitted$form
  analysis <- model$blueprint$analysis
  run <- list(values = as.matrix(fitted$estimates$values), within = fitted$estimates$covariance)
  names <- c(if (analysis$intercept) "(Intercept)", analysis$names)[seq_len(fitted$predictors)]
  levels <- response_labels(model)
  further <- c(
    if (form$method %in% c(continuous_methods, "pmm", "mean") && !form$spread) "log(sigma)",
    if (form$method == "mixture") {
      c("distance", "log(spread ratio)")
    } else if (form$shape) {
      c("skew", "log(tail)")
    },
    if (form$transform[["kind"]] == 1) "power",
    if (form$method == "count") "log(dispersion)"
  )
  gate <- switch(form$method, two_part = "logit(off the mass):", mixture = "logit(second cluster):")
  prefixes <- c("", if (form$spread) "log(sigma):", gate)
  if (form$method == "multinomial") {
    prefixes <- paste0(levels[-1L], ":")
    if (fitted$indices == length(levels)) {
      against_first <- cbind(-1, diag(length(levels) - 1L)) %x% diag(length(names))
      run <- transform_parameters(run, against_first, against_first %*% run$values)
    }
  }
  if (form$method == "ordinal") {
    names <- names[-1L]
    run <- to_thresholds(run, length(names))
    further <- paste(levels[-length(levels)], levels[-1L], sep = "|")
  }
  names <- paste0(rep(prefixes, each = length(names)), names)
  estimate <- stats::setNames(c(run$values), c(names, further))
  estimate[is.na(estimate)] <- run$within[is.na(estimate), ] <- run$within[, is.na(estimate)] <- NA
  list(
    estimate = estimate,
    covariance = structure(run$within, dimnames = list(names(estimate), names(estimate))),
    is_coefficient = seq_along(estimate) <= length(names),
    df = length(model$rows) - sum(!is.na(estimate[seq_along(names)]))
  )
}

response_labels <- function(model) {
  k <- length(model$columns)
  table <- model$blueprint$table
  as.character(decode_column(table$levels[[k]], table$codec[[k]]))
}
