#' One gap's distribution, before and after the outcome is used
#'
#' Shows what the outcome does to the draws of one missing value. Before, the distribution follows from the row's
#' other predictors. After, it is that one times the likelihood of the row's outcome, rescaled:
#' f(x | z, y) is proportional to f(x | z) f(y | x, z).
#'
#' The models are fitted to one completed data set and held at their estimates, and the row's other gaps are held at
#' their values in it. The imputations themselves vary a little more, because they draw those too.
#'
#' The density of a calibrated variable is a smooth one times a histogram, so its steps are noise and not modes.
#'
#' Where a variable is regressed on the outcome directly, as under `compatible = FALSE` or `models`, the two
#' distributions are those of its regressions without and with the outcome, and there is no `likelihood`. The
#' distributions of a `"pmm"` variable are tallies of 10,000 draws, made without and with the outcome. A shift from
#' [shift_imputation()] is not included. R's random stream is not used.
#'
#' @param imputation The result of [impute_stochastic()].
#' @param row Whole number, a row of the data.
#' @param variable A column that is missing in that row, as a name or a formula. It may be left out if there is only
#'   one.
#' @param number Whole number, the completed data set to use.
#' @param x,object The result of `gap_distribution()`.
#' @param digits Number of significant digits to print.
#' @param ... Not used.
#' @return A list of class `congenial_gap`. Its `moments` are a data frame with the `mean` and `sd` before and after,
#'   or `NULL` for a factor, text or logical variable. `as.data.frame()` gives a row for each `value`: `before` and
#'   `after`, which are probabilities where `discrete` is true and otherwise densities, and the `likelihood`, scaled
#'   to a maximum of 1. `plot()` draws them, and `autoplot()` returns that ggplot.
#' @examples
#' imp <- impute_stochastic(Temp ~ Ozone + Wind, airquality, m = 2, seed = 1)
#' gap <- gap_distribution(imp, row = 5, "Ozone")
#' gap
#' plot(gap)
#'
#' # Under a square, two values of x explain the outcome equally well.
#' set.seed(1)
#' x <- rnorm(200)
#' curved <- data.frame(x = c(NA, x[-1]), y = c(2, x[-1]^2 + rnorm(199, sd = 0.5)))
#' plot(gap_distribution(impute_stochastic(y ~ x + I(x^2), curved, m = 2), 1))
#' @export
gap_distribution <- function(imputation, row, variable = NULL, number = 1) {
  gap <- locate_gap(check_imputation(imputation), row, variable, number)
  table <- imputation$blueprint$table
  k <- gap$variable
  auxiliary <- setdiff(table$name[table$role == roles[["auxiliary"]]], imputation$blueprint$by)
  # A direct regression has the auxiliary variables on both sides of the comparison, which a likelihood cannot.
  gap$settings$force_tilt <- seq_along(table$name) == k & length(auxiliary) == 0L
  without <- gap
  without$settings$use_outcome <- FALSE
  without$problem$variables$custom[k] <- list(NULL)

  count <- if (gap$form$method == "pmm") 10000L else 2000L
  after <- inspect_gap(gap, draws = count)
  draws <- list(before = inspect_gap(without, draws = count)$draws, after = after$draws)
  log_densities <- function(values) {
    own <- inspect_gap(gap, values)
    before <- if (own$tilted) own$log_prior else inspect_gap(without, values)$log_prior
    cbind(before, after = own$log_prior + own$log_likelihood, likelihood = if (own$tilted) own$log_likelihood else NA)
  }
  grid <- if (gap$form$method == "pmm") tally_draws(draws) else tabulate_gap(gap, unlist(draws), log_densities)

  chances <- as.matrix(grid[c("before", "after")]) * grid$width
  mean <- colSums(chances * grid$value)
  moments <- data.frame(mean, sd = sqrt(colSums(chances * outer(grid$value, mean, `-`)^2)))
  grid$value <- decode_column(grid$value, table$codec[[k]])
  outcome <- imputation$blueprint$outcome
  result <- list(
    variable = table$name[k],
    row = as.integer(row),
    method = describe_form(gap$form),
    outcome = if (imputation$use_outcome) outcome$label,
    auxiliary = if (after$tilted) auxiliary,
    held = setdiff(table$name[gap$missing], table$name[k]),
    number = gap$settings$number,
    moments = if (table$codec[[k]]$type == "number") moments,
    grid = grid
  )
  structure(result, class = "congenial_gap")
}

#' @return A list: the `problem` of the gap's group of `by`, the gap's `variable` and `row` in it, the variable's
#'   `form`, the variables that are `missing` in the row, and the `settings` of the core.
#' @noRd
locate_gap <- function(imputation, row, variable, number) {
  blueprint <- imputation$blueprint
  table <- blueprint$table
  if (imputation$kind != "stochastic" || is.null(blueprint$outcome) || !is.null(imputation$imported)) {
    refuse("unsupported", "{.fn gap_distribution} needs the result of {.fn impute_stochastic}, with an outcome.")
  }
  check_given(row)
  row <- check_whole(row, max = nrow(imputation$data))
  place <- match(row, data_rows(imputation, seq_len(count_rows(imputation))))
  missing <- which(vapply(imputation$gaps, function(gaps) place %in% gaps, NA))
  choices <- table$name[missing[!table$derived[missing]]]
  if (length(choices) == 0L) {
    refuse("argument", "Row {row} has no imputed predictor or auxiliary variable.", argument = "row")
  }
  variable <- check_names_given(variable, "variable")
  if (length(variable) == 0L) {
    variable <- choices
  }
  if (length(variable) != 1L || !variable %in% choices) {
    refuse("argument", "{.arg variable} must name a gap of row {row}: {.val {choices}}.", argument = "variable")
  }
  k <- match(variable, table$name)
  group <- Find(function(group) is.null(group$rows) || place %in% group$rows, imputation$groups)
  if (group$forms[[k]]$method %in% c("mean", "user")) {
    refuse(
      "unsupported",
      "{.var {variable}} is filled with its mean or by your own function, so it has no distribution to show.",
      column = variable
    )
  }
  list(
    problem = group_problem(training_problem(imputation), group, blueprint$by),
    variable = k,
    row = if (is.null(group$rows)) place else match(place, group$rows),
    form = group$forms[[k]],
    missing = missing,
    settings = list(
      compatible = imputation$compatible,
      use_outcome = imputation$use_outcome,
      forms = group$forms,
      fills = group_fills(imputation, group),
      number = check_whole(number, max = imputation$m),
      seed = group$seed
    )
  )
}

#' @param gap What `locate_gap()` returns.
#' @param values Double vector, encoded.
#' @param draws Whole number of draws, each the end of its own run of `updates` steps of the sampler.
#' @return A list: `tilted`; the `log_prior` and `log_likelihood` of each value; the `draws`.
#' @noRd
inspect_gap <- function(gap, values = NULL, draws = 0L, updates = 10L) {
  values <- as.double(values %||% gap$settings$fills[[gap$variable]][1L])
  result <- core_inspect_gap(gap$problem, gap$settings, gap$variable, gap$row, values, draws, updates)
  checked(result, gap$problem$variables$name)
}

tally_draws <- function(draws) {
  value <- sort(unique(unlist(draws)))
  shares <- lapply(draws, function(own) tabulate(match(own, value), length(value)) / length(own))
  data.frame(value, discrete = TRUE, shares, likelihood = NA_real_, width = 1)
}

#' Both distributions on a grid, which is made finer wherever a density changes fast
#' @param draws Double vector from both distributions.
#' @param log_densities Function of values that returns a matrix: `before`, `after` and `likelihood`, unscaled.
#' @return A data frame. A density times its `width` is a probability.
#' @noRd
tabulate_gap <- function(gap, draws, log_densities) {
  form <- gap$form
  variables <- gap$problem$variables
  if (is_categorical_form(form)) {
    return(scale_densities(variables$levels[[gap$variable]], NULL, log_densities))
  }
  whole <- variables$whole[gap$variable] || form$method == "count"
  lowest <- max(form$lower, if (form$method == "count") 0)
  limits <- pmin(pmax(grDevices::extendrange(draws, f = 0.3), lowest), form$upper)
  if (whole && diff(limits) <= 2000) {
    return(scale_densities(seq(floor(limits[1L]), ceiling(limits[2L])), NULL, log_densities))
  }
  mass <- if (form$method == "two_part") form$transform[["origin"]]
  inside <- limits + c(1, -1) * 1e-9 * diff(limits)
  points <- c(seq(inside[1L], inside[2L], length.out = 501L), stats::quantile(draws, 1:99 / 100, names = FALSE))
  for (pass in 1:12) {
    points <- sort(setdiff(if (whole) round(points) else points, mass))
    grid <- scale_densities(mass, points, log_densities)
    change <- abs(diff(as.matrix(grid[!grid$discrete, c("before", "after")])))
    coarse <- which(rowSums(change) * diff(points) > 1e-4)
    if (length(coarse) == 0L) {
      break
    }
    points <- c(points, points[coarse] + outer(diff(points)[coarse], 1:3 / 4))
  }
  grid
}

#' @param masses,points Double vectors: the values that have a probability, and those that have a density.
#' @noRd
scale_densities <- function(masses, points, log_densities) {
  value <- as.double(c(masses, points))
  discrete <- seq_along(value) <= length(masses)
  width <- c(rep(1, length(masses)), if (!is.null(points)) (c(0, diff(points)) + c(diff(points), 0)) / 2)
  heights <- apply(log_densities(value), 2L, simplify = FALSE, function(logs) {
    if (all(is.na(logs))) logs else exp(replace(logs, is.na(logs), -Inf) - max(logs, na.rm = TRUE))
  })
  heights[1:2] <- lapply(heights[1:2], function(height) height / sum(height * width))
  data.frame(value, discrete, heights, width)
}
