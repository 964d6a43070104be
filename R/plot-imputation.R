#' Plot an imputation
#'
#' Imputed values may rightly differ from observed ones, if the rows with gaps differ from the rest. Compare like
#' with like: `by` shows the same plot within groups of the outcome or of a covariate.
#'
#' Large data are thinned to a few thousand points. No plot uses R's random stream.
#'
#' @param x,object The result of [impute_stochastic()] or [impute_deterministic()].
#' @param type What to draw. The default is `"density"`, or `"bars"` if only categories were imputed.
#' * `"density"`: observed and imputed numbers, with a thin line for each of the first ten imputations.
#' * `"bars"`: the shares of observed and imputed categories, with the range over the imputations.
#' * `"scatter"`: observed numbers and those of the first imputation against the outcome, each with its trend.
#' * `"trace"`: the first eight chains, sweep by sweep, which should mingle and not drift. From 50 sweeps on, with
#'   the R-hat of all chains over the second half. Categories are traced by their codes. The slowest come first.
#' * `"residuals"`: each conditional model's residuals against its fitted mean, with their local mean and that plus
#'   or minus two SD, which should follow the dashed lines. They are normal scores, as in [diagnose_imputation()].
#' * `"quantiles"`: the same against normal quantiles, with a band that holds 95% of the points of a right model.
#' * `"overlap"`: the chance that the variable is missing, by logistic regression on the others, in the rows where
#'   it is observed and where it is not. Fills are extrapolated where only the latter are found.
#' @param variables The variables to draw, as names or a one-sided formula. The default is as many as can be read,
#'   those with the most gaps first, and a caption says how many are left out.
#' @param by A one-sided formula that names a column of the data, which may be the outcome. The plot is repeated
#'   within its levels or its thirds. Not for `"trace"`.
#' @param against A one-sided formula that names a column for the horizontal axis of `"scatter"` or `"residuals"`.
#' @param ... For `plot()`, arguments of `autoplot()`.
#' @return `autoplot()` returns a ggplot. `plot()` draws it and returns it invisibly.
#' @examples
#' imp <- impute_stochastic(Temp ~ Ozone + Solar.R + Wind, airquality, m = 5, seed = 1)
#' plot(imp, by = ~Temp)
#' plot(imp, type = "trace")
#' plot(imp, type = "residuals", against = ~Wind)
#' @export
plot.congenial_imputation <- function(x, type = NULL, ...) {
  invisible(print(autoplot.congenial_imputation(x, type, ...)))
}

#' @rdname plot.congenial_imputation
#' @exportS3Method ggplot2::autoplot
autoplot.congenial_imputation <- function(object, type = NULL, variables = NULL, by = NULL, against = NULL, ...) {
  check_dots_unused(...)
  check_not_bare(by)
  check_not_bare(against)
  chosen <- chosen_variables(check_version(object), variables)
  if (length(chosen) == 0L) {
    refuse("plot", "There is nothing to draw: no model variable has a gap.")
  }
  drawers <- list(
    density = plot_densities,
    bars = plot_bars,
    scatter = plot_scatter,
    trace = plot_traces,
    residuals = plot_residuals,
    quantiles = plot_quantiles,
    overlap = plot_overlap
  )
  type <- check_choice(type %||% if (all(is_discrete(object, chosen))) "bars" else "density", names(drawers), "type")
  misplaced <- c(
    by = !is.null(by) && type == "trace",
    against = !is.null(against) && !type %in% c("scatter", "residuals")
  )
  if (any(misplaced)) {
    arg <- names(which(misplaced))[1L]
    refuse("argument", "{.arg {arg}} does not apply to the {.val {type}} plot.", argument = arg)
  }
  drawers[[type]](list(
    imputation = object,
    variables = chosen,
    named = !is.null(variables),
    groups = if (!is.null(by)) panel_groups(named_axis(object, by, "by")),
    against = if (!is.null(against)) named_axis(object, against, "against")
  ))
}

# Each drawer takes one list, the `brief`: the `imputation`; its `variables`, and whether the user `named` them; the
# `groups` of its rows, a factor or NULL; and the axis to draw `against`, or NULL.

is_discrete <- function(imputation, variables) {
  blueprint <- imputation$blueprint
  table <- blueprint$table
  few <- imputation$kind == "stochastic" & lengths(table$levels) > 0L & table$method %in% c("logistic", "ordinal")
  # An outcome such as I(y > 3) has levels, and its column has none.
  few[table$derived] <- few[table$derived] & is.symbol(blueprint$outcome$expr)
  (table$categorical | few)[variables]
}
