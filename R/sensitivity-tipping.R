#' How large a shift would change the conclusion?
#'
#' Repeats the analysis over a grid of [shifts][shift_imputation] of the imputed values. The conclusion is whether
#' the interval lies above `null`, lies below it, or covers it. Every shift uses the same random numbers.
#'
#' @inheritParams shift_imputation
#' @param shift As for [shift_imputation()], but with a vector of shifts in place of a number: `list(y = -5:5)`, or
#'   with `by`, `list(y = list(treated = -5:0, control = 0:5))`. Every combination is tried.
#' @param term The name of a coefficient. The default is the first after the intercept.
#' @param null The value of no effect, on the scale of the coefficient, or with `exponentiate` of the ratio.
#' @param level Number between 0 and 1, the coverage of the intervals.
#' @param analysis A function from an imputation to a pooled fit, such as
#'   `function(imp) fit_analysis(imp, robust = TRUE)`.
#' @param exponentiate `TRUE` to report, print and plot odds, rate or hazard ratios. The standard errors stay those of
#'   the logs.
#' @return A data frame of class `congenial_tipping`: a column for each shift, then `estimate`, `std.error`,
#'   `conf.low`, `conf.high`, `p.value`, and `tipped`, true where the conclusion is not that of the unshifted data.
#'   Where one shift varies, the attribute `tipping` has the nearest shift on each side of zero at which the
#'   conclusion changes. It is found by further analyses between the two shifts of the grid that enclose it.
#'
#'   `autoplot()` returns a ggplot, for one or two shifts that vary. `plot()` draws it and returns it invisibly.
#' @examples
#' imp <- impute_stochastic(Ozone ~ Wind + I(Month > 6), airquality, seed = 1)
#' tipping <- tipping_point(imp, list(Ozone = seq(0, 60, 10)), term = "I(Month > 6)TRUE",
#'   seed = 1)
#' tipping
#' plot(tipping)
#'
#' cox <- impute_stochastic(Surv(time, status == 2) ~ age + log(copper), survival::pbc,
#'   m = 5, seed = 1)
#' tipping_point(cox, list(`log(copper)` = -1:1), term = "log(copper)", seed = 1,
#'   exponentiate = TRUE)
#' @export
tipping_point <- function(
  imputation,
  shift,
  term = NULL,
  by = NULL,
  null = if (exponentiate) 1 else 0,
  level = 0.95,
  analysis = fit_analysis,
  seed = NULL,
  exponentiate = FALSE
) {
  check_fraction(level)
  check_flag(exponentiate)
  if (!is_number(null) || exponentiate && null <= 0) {
    refuse_argument(null, "null", if (exponentiate) "a positive ratio" else "a number")
  }
  null <- if (exponentiate) log(null) else null
  if (!is.function(analysis)) {
    refuse_argument(analysis, "analysis", "a function")
  }
  plan <- plan_shift(imputation, shift, by, seed, parent.frame())
  if (prod(lengths(plan$deltas)) > 1e5) {
    refuse("limit", "{.arg shift} has over 100,000 combinations.", argument = "shift")
  }
  fit <- check_pool(analysis(imputation), "analysis(imputation)")
  check_shifts_reach(imputation, plan, analysis, fit)
  warn_of_doubts(fit)
  terms <- estimable_names(fit)
  term <- check_choice(term %||% c(setdiff(terms, "(Intercept)"), terms)[1L], terms, "term")
  result_of <- function(fit) {
    row <- pooled_table(fit, level, which = names(fit$estimate) == term)
    row$p.value <- 2 * stats::pt(-abs(row$estimate - null) / row$std.error, row$df)
    new_table(row[c("estimate", "std.error", "conf.low", "conf.high", "p.value")])
  }
  unshifted <- result_of(fit)
  if (is.na(conclusion(unshifted, null))) {
    refuse(
      "unsupported",
      c("The coefficient of {.var {term}} has no interval, and so no conclusion.", i = "That needs {.code m > 1}."),
      argument = "imputation"
    )
  }

  grid <- expand.grid(lapply(plan$deltas, function(deltas) sort(unique(deltas))), KEEP.OUT.ATTRS = FALSE)
  names(grid) <- paste0("shift_", plan$variable, ifelse(is.na(plan$group), "", paste0("_", plan$group)))
  runs <- lapply(seq_len(nrow(grid)), function(i) {
    shifted <- apply_shift(imputation, plan, unlist(grid[i, ]))
    list(shift = shifted$shift$table, result = result_of(analysis(shifted)))
  })
  warn_of_stops(do.call(rbind, lapply(runs, `[[`, "shift")), plan)
  table <- cbind(grid, do.call(rbind, lapply(runs, `[[`, "result")))
  if (any(grid != 0) && all(table$estimate == unshifted$estimate, na.rm = TRUE)) {
    caution(
      "inert",
      c("No shift moved the estimate of {.var {term}}.", i = "Check that {.arg analysis} uses the shifted values.")
    )
  }
  table$tipped <- conclusion(table, null) != conclusion(unshifted, null)
  labels <- paste0(
    ifelse(runs[[1L]]$shift$scale == "value", "", "log odds of "),
    plan$variable,
    ifelse(is.na(plan$group), "", paste0(" where ", plan$by, " is ", plan$group))
  )
  varying <- vapply(grid, function(deltas) any(deltas != deltas[1L]), NA)
  result_at <- function(delta) {
    shifted <- apply_shift(imputation, plan, replace(unlist(grid[1L, ]), varying, delta))
    result_of(suppressWarnings(analysis(shifted), "congenial_warning"))
  }
  scale <- if (exponentiate) exp else identity
  reported <- function(table) {
    columns <- c("estimate", "conf.low", "conf.high")
    replace(table, columns, lapply(table[columns], scale))
  }
  structure(
    reported(table),
    about = list(
      term = term,
      null = scale(null),
      level = level,
      unshifted = reported(unshifted),
      axes = labels,
      varying = varying,
      ratio = if (exponentiate) ratio_name(fit) %||% "exponentiated coefficient"
    ),
    tipping = if (sum(varying) == 1L) find_tipping(grid[[which(varying)]], table, unshifted, null, result_at),
    class = c("congenial_tipping", "data.frame")
  )
}

#' Refuse a shift that cannot move the analysis, which would pass for a robust conclusion
#' @param plan What `plan_shift()` returns.
#' @param fit The `analysis` with no shift. It may reach a column that its formula does not name.
#' @noRd
check_shifts_reach <- function(imputation, plan, analysis, fit) {
  columns <- shifted_columns(plan)
  largest <- vapply(plan$deltas, function(deltas) deltas[which.max(abs(deltas))], 1)
  for (name in names(columns)[!columns %in% all.vars(fit$formula)]) {
    deltas <- largest * (plan$variable == name)
    if (any(deltas != 0) && identical(analysis(apply_shift(imputation, plan, deltas))$estimate, fit$estimate)) {
      refuse(
        "shift",
        c("The analysis does not depend on the imputed {.var {columns[[name]]}}.", i = inert_shift_cause),
        column = columns[[name]]
      )
    }
  }
}

#' @param table A data frame with intervals.
#' @return 1 for an interval above `null`, -1 for one below, and 0 for one that covers it.
#' @noRd
conclusion <- function(table, null) (table$conf.low > null) - (table$conf.high < null)

#' @param deltas Increasing numeric vector, the shift in each row of `table`.
#' @param unshifted The same columns at no shift.
#' @param result_at Function from a shift to those columns.
#' @noRd
find_tipping <- function(deltas, table, unshifted, null, result_at) {
  start <- conclusion(unshifted, null)
  crossings <- vapply(
    which(diff(table$tipped) != 0),
    function(i) {
      pair <- c(i, i + 1L)
      side <- if (start != 0) start else sum(conclusion(table[pair, ], null))
      margin <- function(result) result[[if (side > 0) "conf.low" else "conf.high"]] - null
      ends <- margin(table[pair, ])
      stats::uniroot(
        function(delta) margin(result_at(delta)),
        deltas[pair],
        f.lower = ends[1L],
        f.upper = ends[2L],
        tol = 1e-5 * diff(deltas[pair])
      )$root
    },
    1
  )
  c(utils::tail(crossings[crossings < 0], 1L), utils::head(crossings[crossings >= 0], 1L))
}
