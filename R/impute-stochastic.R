#' Multiple imputation for a stated analysis
#'
#' Draws the missing values `m` times, in a way that agrees with the analysis in `formula`: the outcome is used,
#' and products, curves and a non-normal outcome are respected. Pass the result to [fit_analysis()].
#'
#' A gap is `NA`, `NaN`, blank text, or a code that an SPSS column declares to be missing. An undeclared code, such as
#' -999, 98 or 99.9, is taken as a number. It gets a warning if it is at an end of its column and set apart by its sign
#' or by a wide step, and in new rows if it is well outside the training range. A code among the real values gets none.
#'
#' Observed cells, row order, names, classes, levels and labels come back unchanged. A row with no model variable
#' observed, or with no survival time or status, stays as it is, outside every fit, and is counted in the printout.
#'
#' The results are valid if the values are missing at random given the variables in the imputation, and the
#' models are about right. [diagnose_imputation()] checks what can be checked. `vignette("methods")` gives the
#' equations.
#'
#' @section Methods:
#' | `method` | model | default for |
#' |---|---|---|
#' | `"normal"` | a linear mean and one variance | continuous variables, unless another fits clearly better |
#' | `"unequal_spread"` | the log of the spread is linear too | |
#' | `"skewed"` | a fitted power or logit transform, or skewed or heavy-tailed residuals | |
#' | `"two_part"` | a mass at the lowest (or highest) value, and a skewed rest | variables with such a mass |
#' | `"mixture"` | two clusters of values, whose shares change with the predictors | |
#' | `"count"` | negative binomial | |
#' | `"logistic"` | logistic regression | two values |
#' | `"multinomial"` | multinomial logistic regression | factors and text |
#' | `"ordinal"` | proportional odds | ordered factors; numbers with at most ten values |
#' | `"pmm"` | the value of a donor with a like predicted mean | |
#' | `"mean"` | the observed mean, with no noise: for teaching | constant columns |
#'
#' The printout adds what else was chosen, in brackets:
#'
#' | word | meaning |
#' |---|---|
#' | log, power, logit | the transform on which the variable is modelled; *mirrored* for skew to the left |
#' | shaped residuals | they are skewed, or heavy or light in the tails |
#' | unequal spread | the spread changes with the predictors |
#' | from, to | the limits of a normal variable's draws |
#' | curved | the model has the squares of some complete predictors |
#' | calibrated | a histogram corrects the shape of a non-normal variable in a term such as `log(x)` or `ns(x)` |
#'
#' With `by`, the groups' methods are listed once each, between semicolons.
#'
#' Under the default, whole numbers get whole draws, a variable with 20 or more values and none negative gets no
#' negative draw, and proportions and percentages stay under 1 and 100. Under any method a draw is no declared missing
#' code, and a time of day stays within the day. A missing outcome is drawn from the
#' analysis model, which for a linear model can give any number.
#'
#' @section Limits:
#' A factor may have 500 levels, and the models 5,000 columns. A job that would need more memory than
#' `getOption("congenial.max_bytes")`, 64 GB by default, is refused before it starts. The chains stop at 1,000
#' sweeps, with a warning if they have not settled.
#'
#' @param formula The analysis, as for [lm()], [glm()] or [survival::coxph()]. Any term that is a function of one
#'   row may be used. Knots, centres and summaries such as `mean(x)` are fixed once, from the observed values.
#'   `~ .` imputes every column, with no outcome.
#' @param data A data frame. It is not changed.
#' @param family `gaussian`, `binomial` or `poisson`, as for [glm()], or one of the strings `"negbin"`,
#'   `"ordinal"`, `"weibull"` and `"cox"`. The default is Cox for `Surv()`, binomial for an outcome with two
#'   values, ordinal for an ordered factor, and otherwise gaussian. A status that is a factor, with censoring as
#'   its first level, gives one Cox model for each competing cause.
#' @param auxiliary A one-sided formula of further columns to learn from, or their names. `~ .` is all the rest.
#'   Columns named nowhere pass through untouched.
#' @param m Whole number of imputations.
#' @param use_outcome `TRUE` or `FALSE`. The default is the right one. The other is there to show the bias.
#' @param method One name from the table below for all numeric variables with more than two values, or a vector
#'   or list named by variable. An element may be a function with the arguments `y`, `ry`, `x` and `wy` of mice's
#'   `mice.impute.*` functions; that variable is then imputed as in classic chained equations.
#' @param models A list of formulas that replace single conditional models as written, such as
#'   `list(x ~ y * z)`. The variable is then imputed from that regression alone, and the analysis model plays no
#'   part. So in a stochastic imputation the outcome belongs in the formula, unlike in the `predictorMatrix` of
#'   smcfcs: without it the slopes are biased. Write it as in the analysis, or by the arguments of `Surv()`.
#' @param by A one-sided formula that names a complete column. Each of its groups gets its own models.
#' @param bounds A named list of `c(lower, upper)`. Draws are truncated to them, not clamped.
#' @param weights A one-sided formula that names a complete column of case or sampling weights. They weight the
#'   analysis, and the imputation learns from them.
#' @param skip A named list of formulas `condition ~ value`, for variables that do not apply to every row:
#'   `list(cigarettes = smoker == "no" ~ 0)`. The variable takes the value wherever the condition holds, also
#'   where the condition is itself imputed, and is modelled on the other rows alone. Skipped cells may
#'   hold the value or be blank. Any other value shows that the condition fails, and constrains its draws. The
#'   condition of a predictor is needed in new rows too. A level that a factor lacks is an error in a condition. A
#'   rule comes after those for the variables in its condition, and no rule may involve the outcome.
#' @param compatible `TRUE` for draws that follow the analysis model. `FALSE` for classic chained equations, with
#'   the outcome as a main effect; for `Surv()` that is the event and the Nelson-Aalen cumulative hazard.
#' @param iterations `NULL` to run until the chains have settled, or a whole number of sweeps to run.
#' @param seed `NULL` to draw from R's random stream, so that [set.seed()] governs, or a whole number, which
#'   leaves that stream alone.
#' @param threads Whole number, or `NULL` to use one thread for a small job and `getOption("congenial.threads")`
#'   or all cores for a large one. Results do not depend on it. A job that calls an R function runs on one.
#' @return A list of class `congenial_imputation`, for [completed()], [fit_analysis()],
#'   [`with()`][with.congenial_imputation] and [`predict()`][predict.congenial_imputation].
#'   It stores only the imputed cells beside the data.
#' @seealso [impute_deterministic()] for one fill without the outcome.
#' @examples
#' imp <- impute_stochastic(log(Ozone) ~ Solar.R + Wind * Temp, airquality,
#'   auxiliary = ~Month, seed = 1)
#' imp
#' summary(fit_analysis(imp))
#' head(completed(imp, 1))
#' @export
impute_stochastic <- function(
  formula,
  data,
  family = NULL,
  auxiliary = NULL,
  m = 20,
  use_outcome = TRUE,
  method = NULL,
  models = NULL,
  by = NULL,
  bounds = NULL,
  weights = NULL,
  skip = NULL,
  compatible = TRUE,
  iterations = NULL,
  seed = NULL,
  threads = NULL
) {
  request <- new_request(
    "stochastic",
    formula,
    data,
    family,
    auxiliary,
    use_outcome,
    method,
    models,
    by,
    bounds,
    weights,
    skip
  )
  settings <- list(
    m = check_whole(m, max = 100000L),
    compatible = check_flag(compatible),
    use_outcome = use_outcome,
    iterations = if (is.null(iterations)) 0L else check_whole(iterations, max = 100000L)
  )
  planned <- make_blueprint(request, data)
  blueprint <- planned$blueprint
  problem <- core_problem(blueprint, planned$columns, planned$summaries)
  width <- count_columns(blueprint)
  calls_r <- length(blueprint$program$calls) > 0L || any(blueprint$table$method == "user")
  settings$threads <- count_threads(threads, as.double(problem$rows) * width * m, settings$m, calls_r)
  cells <- sum(problem$rows - planned$summaries$moments[1L, ]) * m
  check_size(problem$rows, length(problem$columns), width, cells, settings$threads)

  imputation <- new_imputation(request, data, planned, m = settings$m, compatible = compatible)
  imputation$iterations_asked <- iterations
  with_optional_seed(seed, {
    imputation <- run_groups(imputation, problem, settings, request$method)
    draw_outcome_column(imputation, environment(formula))
  })
}

#' Run the chains of each group of `by`, and put their fills together
#' @param methods The user's `method`, as a list.
#' @noRd
run_groups <- function(imputation, problem, settings, methods) {
  blueprint <- imputation$blueprint
  groups <- split_by(blueprint, problem$columns)
  fills <- vector("list", length(problem$columns))
  report <- progress_reporter()
  for (g in seq_along(groups)) {
    group <- groups[[g]]
    own <- group_problem(problem, group, blueprint$by)
    if (all(own$summaries$moments[1L, ] == own$rows)) {
      next
    }
    own$impute <- if (any(blueprint$table$method == "user")) user_imputer(methods, blueprint)
    settings$seed <- stats::runif(2L)
    run <- checked(core_run_chains(own, settings, report), blueprint$table$name, group$where)
    fills <- if (is.null(group$rows)) run$fills else merge_fills(fills, run$fills, imputation$gaps, group$rows)
    run$fills <- NULL
    dim(run$trace) <- c(length(run$persistence), run$iterations, settings$m)
    groups[[g]] <- c(group, run, list(seed = settings$seed))
    if (!run$settled && settings$iterations == 0L) {
      caution(
        "unsettled",
        c(
          "The chains had not settled{group$where} after {run$iterations} sweeps.",
          i = "The data say little about some of the models. See {.fn diagnose_imputation}."
        )
      )
    }
  }
  imputation$fills <- fills
  imputation$groups <- groups
  imputation
}

merge_fills <- function(fills, own, gaps, rows) {
  for (k in which(lengths(own) > 0L)) {
    if (is.null(fills[[k]])) {
      fills[[k]] <- matrix(NA_real_, length(gaps[[k]]), ncol(own[[k]]))
    }
    fills[[k]][gaps[[k]] %in% rows, ] <- own[[k]]
  }
  fills
}

draw_outcome_column <- function(imputation, env) {
  outcome <- imputation$blueprint$outcome
  if (is.null(outcome$source)) {
    return(imputation)
  }
  k <- imputation$blueprint$analysis$response
  rows <- data_rows(imputation, imputation$gaps[[k]])
  written <- write_back_outcome(outcome, imputation$fills[[k]], rows, imputation$data, env)
  imputation$fills[[k]] <- written$values
  imputation$outcome_fills <- written$source
  imputation
}

#' A function that the core calls now and then with the sweeps done and planned
#' @param frame The environment whose end closes the bar.
#' @noRd
progress_reporter <- function(frame = parent.frame()) {
  force(frame)
  calls <- 0L
  bar <- NULL
  function(done, planned) {
    calls <<- calls + 1L
    if (calls < 20L || done >= planned || !rlang::is_interactive()) {
      return(invisible())
    }
    bar <<- bar %||% cli::cli_progress_bar("Imputing", total = planned, auto_terminate = FALSE, .envir = frame)
    cli::cli_progress_update(id = bar, set = done, total = planned)
  }
}
