#' Fit the stated analysis to an imputation
#'
#' For a stochastic imputation, fits the analysis to each completed data set and pools the fits by Rubin's rules.
#' For a deterministic one, fits it once to the expected design, with standard errors that include the imputation
#' step.
#'
#' On complete data the estimates are those of [lm()], [glm()], [MASS::glm.nb()], [MASS::polr()],
#' [survival::survreg()] and [survival::coxph()] with Efron's ties.
#'
#' A factor status gives a Cox model for each cause. Its first level means censored. A coefficient's degrees of freedom
#' come from the events of its own cause, and those of a test across causes from the cause with the fewest.
#'
#' A coefficient has no finite estimate if, in any data set, a predictor separates the outcomes or a level has no
#' events. A warning names it, and [results_table()] shows it as not estimable. `coef()` and `tidy()` keep the value
#' at which the fit stopped, which serves for prediction only.
#'
#' The slopes of a deterministic imputation are right only if the analysis is linear, the gaps do not depend on
#' the outcome, and no auxiliary variable affects the outcome. Where the family or the data show that one of these
#' fails, `summary()`, `confint()` and `tidy()` say so. Predictions need none of them. Its standard errors are
#' computed for imputation models of up to 3,000 parameters, about 75 incomplete numeric variables; beyond that
#' they are `NA`.
#'
#' @param imputation The result of [impute_stochastic()] or [impute_deterministic()].
#' @param formula `NULL` for the imputation's own formula, or a smaller model of the same outcome. A dot works as
#'   in [update()]. A term in an incomplete variable that the imputation lacked, such as `x` after `log(x)`, gives a
#'   warning.
#' @param robust `TRUE` for sandwich standard errors, scaled as by `sandwich::vcovCL()` or, for the Cox model, as
#'   by `coxph()`. It is the default where there are weights or clusters. The negative binomial model uses the observed
#'   information and allows for its estimated dispersion, so its errors differ from those of `vcovCL()` on `glm.nb()`.
#' @param cluster A one-sided formula that names a complete column of cluster identifiers. A `cluster()` term in
#'   the formula does the same.
#' @inheritParams impute_stochastic
#' @return A list of class `congenial_fit`, with the [methods of a pooled fit][congenial_pool] and a
#'   [`predict()`][predict.congenial_fit] method.
#' @examples
#' imp <- impute_stochastic(Temp ~ Ozone + Solar.R + Wind, airquality, seed = 1)
#' fit <- fit_analysis(imp)
#' summary(fit)
#' anova(fit_analysis(imp, . ~ . - Solar.R - Wind), fit)
#'
#' cox <- impute_stochastic(Surv(time, status == 2) ~ age + log(bili) + log(chol),
#'   survival::pbc, seed = 1)
#' tidy(fit_analysis(cox), conf.int = TRUE, exponentiate = TRUE)
#' @export
fit_analysis <- function(imputation, formula = NULL, robust = NULL, cluster = NULL, threads = NULL) {
  blueprint <- check_imputation(imputation)$blueprint
  if (is.null(blueprint$outcome)) {
    refuse(
      "formula",
      c("The imputation has no outcome, and so no analysis.", i = "Use {.fn with} and {.fn pool_fits}.")
    )
  }
  if (!is.null(formula)) {
    formula <- whole_formula(check_formula(formula), blueprint)
    blueprint <- sub_model(imputation, formula)
  }
  cluster <- cluster %||% blueprint$cluster
  clusters <- if (!is.null(cluster)) {
    cluster_codes(imputation, cluster <- complete_column(cluster, imputation$data, "cluster"))
  }
  robust <- check_flag(robust %||% (blueprint$analysis$weights > 0L), "robust") || !is.null(cluster)
  fit <- estimate_analysis(imputation, blueprint, robust, cluster, clusters, threads)
  fit$kept_formula <- if (!is.null(formula)) keep_formula(formula, names(imputation$data))
  fit
}

most_joint_parameters <- 3000L

#' @param blueprint The imputation's, or a sub-model's.
#' @param cluster `NULL` or the name of a column, and `clusters` its codes.
#' @param with_covariance Flag. Whether a deterministic fit needs its standard errors, which take most of the time.
#' @noRd
estimate_analysis <- function(
  imputation,
  blueprint,
  robust = FALSE,
  cluster = NULL,
  clusters = NULL,
  threads = NULL,
  with_covariance = TRUE
) {
  expected <- uses_expectations(imputation)
  parameters <- if (expected) max(vapply(imputation$groups, function(group) length(group$joint$parameters), 1L)) else 0L
  with_covariance <- with_covariance && parameters <= most_joint_parameters
  sandwich <- if (expected) with_covariance else robust
  run <- run_analysis(imputation, blueprint, list(robust = sandwich, clusters = clusters), threads)

  analysis <- blueprint$analysis
  run <- name_parameters(run, blueprint)
  estimable <- !is.na(run$values[run$is_coefficient, 1L])
  rank <- sum(estimable)
  sizes <- sample_sizes(imputation, analysis, estimable, run$is_coefficient)
  if (sandwich) {
    run$within <- run$within * sandwich_scale(analysis$family, sizes$nobs, rank, clusters)
  }
  if (expected && !with_covariance) {
    run$within[] <- NA
  }
  complete_df <- if (is.null(clusters)) sizes$df else pmin(sizes$df, max(clusters) - 1)
  exact <- expected || all(lengths(imputation$gaps) == 0L)
  fit <- c(
    pool_estimates(run$values, run$within, complete_df, exact),
    list(
      version = format_version,
      is_coefficient = run$is_coefficient,
      nobs = sizes$nobs,
      events = sizes$events,
      family = analysis$family,
      formula = blueprint$formula,
      terms = coefficient_terms(analysis, run$is_coefficient),
      kind = imputation$kind,
      m = imputation$m,
      robust = sandwich,
      cluster = cluster,
      centres = run$centres,
      log_likelihood = run$log_likelihood,
      blueprint = blueprint,
      imputation = imputation
    )
  )
  class(fit) <- c("congenial_fit", "congenial_pool")
  fit$doubts <- slope_doubts(fit, expected && with_covariance)
  if (run$converged) fit else mark_unbounded(fit)
}

uses_expectations <- function(imputation) imputation$kind == "deterministic" && any(lengths(imputation$gaps) > 0L)

#' @param settings List of further settings for `core_analyse()`.
#' @noRd
run_analysis <- function(imputation, blueprint, settings, threads = NULL) {
  problem <- training_problem(imputation, blueprint)
  settings$m <- if (any(lengths(imputation$gaps) > 0L)) imputation$m else 1L
  work <- as.double(problem$rows) * length(blueprint$analysis$design) * settings$m
  expected <- uses_expectations(imputation)
  tasks <- if (expected) problem$rows else settings$m
  settings$threads <- count_threads(threads, work / 2, tasks, length(blueprint$program$calls) > 0L)
  settings$fills <- imputation$fills
  if (expected) {
    groups <- Filter(function(group) !is.null(group$joint), imputation$groups)
    settings$groups <- lapply(groups, function(group) {
      list(joint = group$joint, rows = group$rows %||% seq_len(problem$rows))
    })
  }
  result <- core_analyse(problem, settings)
  if (inherits(result, "congenial_failure") && result$kind == "too_few") {
    refuse(
      "too_few",
      "The analysis of {.var {blueprint$outcome$label}} has as many coefficients as rows.",
      column = blueprint$outcome$columns
    )
  }
  checked(result, blueprint$table$name)
}

#' Name the rows of the core's estimates, and flag the coefficients among them
#' @param run What `core_analyse()` returns.
#' @noRd
name_parameters <- function(run, blueprint) {
  analysis <- blueprint$analysis
  outcome <- blueprint$outcome
  names <- c(if (analysis$intercept) "(Intercept)", analysis$names)
  if (analysis$causes > 1L) {
    names <- paste0(names, "_", rep(outcome$causes, each = length(names)), recycle0 = TRUE)
  }
  further <- switch(analysis$family, gaussian = "log(sigma)", negbin = "log(theta)", weibull = "log(scale)")
  if (analysis$family == "negbin") {
    run <- transform_parameters(run, diag(rep(c(1, -1), c(length(names), 1L))))
  }
  if (analysis$family == "ordinal") {
    run <- to_thresholds(run, length(analysis$names))
    labels <- as.character(decode_column(outcome$levels, outcome$codec))
    further <- paste(labels[-length(labels)], labels[-1L], sep = "|")
    names <- analysis$names
  }
  run$is_coefficient <- rep(c(TRUE, FALSE), c(length(names), length(further)))
  dimnames(run$values) <- list(c(names, further), NULL)
  run
}

#' @param jacobian Matrix of the derivatives of the new parameters.
#' @param values Matrix of the new parameters, one column for each fit, or `NULL` if the map is linear.
#' @noRd
transform_parameters <- function(run, jacobian, values = NULL) {
  run$values <- values %||% (diag(jacobian) * run$values)
  run$within <- jacobian %*% run$within %*% t(jacobian)
  run
}

# The core has an intercept, slopes and the logs of the gaps between cuts. polr() has slopes and thresholds.
to_thresholds <- function(run, slopes) {
  gaps <- exp(run$values[-seq_len(slopes + 1L), , drop = FALSE])
  count <- nrow(gaps)
  sums <- 1 * outer(0:count, seq_len(count), `>=`)
  thresholds <- sums %*% gaps - rep(run$values[1L, ], each = count + 1L)
  jacobian <- rbind(
    cbind(matrix(0, slopes, 1L), diag(1, slopes), matrix(0, slopes, count)),
    cbind(-1, matrix(0, count + 1L, slopes), sums * rep(rowMeans(gaps), each = count + 1L))
  )
  transform_parameters(run, jacobian, rbind(run$values[1L + seq_len(slopes), , drop = FALSE], thresholds))
}

#' For each term of the formula, the places of its coefficients
#' @noRd
coefficient_terms <- function(analysis, is_coefficient) {
  assign <- c(if (analysis$intercept && analysis$family != "ordinal") 0L, analysis$assign)
  list(labels = analysis$labels, assign = rep(assign, analysis$causes))
}

# The degrees of freedom are those that mice gives the reference fit. With competing risks there is one number for each
# coefficient, from the events of its own cause.
sample_sizes <- function(imputation, analysis, estimable, is_coefficient) {
  rows <- if (analysis$weights > 0L) {
    sum(training_columns(imputation)[[analysis$weights]] > 0)
  } else {
    count_rows(imputation)
  }
  events <- count_events(imputation)
  ranks <- .colSums(estimable, length(estimable) / analysis$causes, analysis$causes)
  used <- ranks + if (any(analysis$family == c("ordinal", "weibull"))) sum(!is_coefficient) else 0L
  df <- pmax.int(1, (if (analysis$family == "cox") events else rows) - used)
  if (analysis$causes > 1L) {
    df <- rep(df, each = max(1L, length(estimable) / analysis$causes))
  }
  list(nobs = rows, events = if (!is.null(events)) sum(events), df = df)
}

sandwich_scale <- function(family, rows, rank, clusters) {
  count <- if (is.null(clusters)) rows else max(clusters)
  if (family == "cox") 1 else count / (count - 1) * if (family == "gaussian") (rows - 1) / (rows - rank) else 1
}

cluster_codes <- function(imputation, name) {
  values <- imputation$data[[name]][data_rows(imputation, seq_len(count_rows(imputation)))]
  codes <- as.double(match(values, unique(values)))
  if (max(codes) < 2) {
    refuse("argument", "{.var {name}} must have at least two clusters.", column = name)
  }
  codes
}
