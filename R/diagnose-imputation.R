#' Check an imputation
#'
#' Looks for the faults that can be seen in the data, and says for each what is wrong and which argument addresses
#' it. Whether values are missing at random cannot be seen in the data, so no check speaks to that.
#'
#' Imputed values may rightly differ from observed ones, so the two are not simply compared. Each variable's
#' model is refitted to a completed data set and judged by its residuals. Those are *normal scores*: standard
#' normal if the model is right, whatever its form. A normal predictor of a linear analysis is judged both with
#' and without the outcome among its predictors, since the outcome hides much of a fault. Where an auxiliary
#' variable enters through a model of its own, the fills must follow it as the observed values do.
#'
#' A check fails only if a departure is both unlikely by chance and large enough to matter. The chance allowed is
#' at most about 1% for each kind of check, shared among all the variables and predictors. Of larger data, about
#' 10,000 rows of each group of `by` are examined. The result is the same each time, and R's random stream is left
#' alone.
#'
#' @section Checks:
#' A check that does not apply has no row.
#'
#' | `check` | fails when |
#' |---|---|
#' | `convergence` | the chains keep over a tenth of their starting values, or moved together in the last sweep |
#' | `linearity` | a curve in one predictor, which the model lacks, is over an eighth of the residuals' SD |
#' | `spread` | the size of the residuals changes by over 15% for one SD of a predictor, or of the fitted mean |
#' | `normality` | the residuals have skewness over 0.5, excess kurtosis over 1, two modes, or gross outliers |
#' | `support` | a tenth of the gaps lie beyond the observed rows in a predictor, or fewer lie far beyond them |
#' | `separation` | a category is perfectly predicted, or never seen in a large group, so that the prior decides |
#' | `range` | fills cross a natural limit (0, 1 or 100), or far more leave the observed range than is expected |
#' | `interaction` | the analysis has a product or a curve that the variable's model lacks |
#' | `missingness` | a column that is left out predicts both the gaps and the values, given those that are used |
#'
#' A predictor of the analysis whose formula in `models` lacks the outcome always fails `linearity`, if the imputation
#' is stochastic and uses the outcome. `missingness` does not advise adding a column that would then fail `support`.
#'
#' Chains that ran until they settled pass `convergence`. A few short chains cannot show how fast they
#' forget, so that is measured on a longer trial chain. From 50 sweeps on, the detail also gives the largest
#' rank-normalised split R-hat of their second half. That does not decide the check: only the last sweep of each
#' chain is used, so a chain need only forget its start, not explore the whole distribution.
#'
#' Matching (`"pmm"`) assumes no shape of residuals, and is judged among rows with a like predicted mean. A
#' deterministic fill is a mean, so under the default `method` its `spread` and `normality` apply only where the
#' analysis has a curve or product in the variable. The residuals of a user's own imputer are not known.
#'
#' @param imputation The result of [impute_stochastic()] or [impute_deterministic()].
#' @return A data frame of class `congenial_diagnosis`, with a row for each check of each incomplete variable:
#'   `variable`, `check`, `ok`, which is never `NA`, and `detail`, the evidence and any remedy. It prints as a
#'   table of verdicts, followed by the details of the failures.
#' @seealso [plot.congenial_imputation()] to see the evidence, [mask_check()], [imputations_needed()].
#' @examples
#' imp <- impute_stochastic(Temp ~ Ozone + Solar.R + Wind, airquality, method = "normal",
#'   seed = 1)
#' diagnose_imputation(imp)
#'
#' # The default method finds a better model.
#' imp <- impute_stochastic(Temp ~ Ozone + Solar.R + Wind, airquality, seed = 1)
#' checks <- diagnose_imputation(imp)
#' checks[checks$variable == "Ozone", c("check", "ok")]
#' @export
diagnose_imputation <- function(imputation) {
  views <- imputation_views(check_imputation(imputation))
  # The chance of a false alarm that each model may spend on each kind of check.
  alpha <- 0.01 / max(1L, sum(vapply(views, function(view) length(view$models), 1L)))
  found <- unlist(lapply(views, diagnose_view, imputation = imputation, alpha = alpha), recursive = FALSE)
  field <- function(name, type) vapply(found, `[[`, type, name, USE.NAMES = FALSE)
  variable <- field("variable", 1L)
  check <- field("check", "")
  ok <- field("ok", NA)
  # Of the groups of `by`, the first that fails speaks for all.
  kept <- order(variable, match(check, check_names), ok)
  kept <- kept[!duplicated(paste(variable, check)[kept])]
  new_table(
    list(
      variable = vapply(variable[kept], column_name, "", imputation = imputation),
      check = check[kept],
      ok = ok[kept],
      detail = field("detail", "")[kept]
    ),
    "congenial_diagnosis"
  )
}

check_names <- c(
  "convergence",
  "linearity",
  "spread",
  "normality",
  "support",
  "separation",
  "range",
  "interaction",
  "missingness"
)

#' A check's result
#' @param template,... For `sprintf()`. The user's text goes in through `...` only.
#' @noRd
passed <- function(template, ...) list(ok = TRUE, detail = sprintf(template, ...))

failed <- function(template, ...) list(ok = FALSE, detail = sprintf(template, ...))

#' @return A list of results, each with its `variable` and `check`.
#' @noRd
diagnose_view <- function(view, imputation, alpha) {
  view$edges <- edge_rows(view)
  view$unused <- unused_columns(view, imputation)
  convergence <- diagnose_convergence(view, imputation, alpha)
  found <- lapply(view$models, function(model) {
    model$name <- column_name(imputation, model$variable)
    results <- c(
      list(convergence = convergence[[model$variable]]),
      diagnose_residuals(model, view, imputation, alpha),
      list(
        support = diagnose_support(model, view, alpha),
        separation = diagnose_separation(model, view, alpha),
        range = diagnose_range(model, view, imputation),
        interaction = diagnose_interaction(model, view, imputation),
        missingness = diagnose_missingness(model, view, alpha)
      )
    )
    lapply(names(results)[lengths(results) > 0L], function(check) {
      result <- results[[check]]
      if (nzchar(view$group$where)) {
        result$detail <- paste0("In the rows", view$group$where, ": ", result$detail)
      }
      c(result, list(variable = model$variable, check = check))
    })
  })
  unlist(found, recursive = FALSE)
}

#' @export
print.congenial_diagnosis <- function(x, ...) {
  if (!identical(names(x), c("variable", "check", "ok", "detail")) || anyNA(x$ok)) {
    return(NextMethod())
  }
  if (nrow(x) == 0L) {
    cat("No checks to show.\n")
    return(invisible(x))
  }
  faults <- which(!x$ok)
  cat(sprintf("Checks of an imputation: %s of %s failed\n\n", format_tally(length(faults)), format_tally(nrow(x))))
  write_verdicts(x)
  shown <- utils::head(faults, 20L)
  for (i in shown) {
    cat("\n")
    writeLines(strwrap(encodeString(sprintf("%s, %s: %s", x$variable[i], x$check[i], x$detail[i])), exdent = 2L))
  }
  if (length(faults) > length(shown)) {
    cat("\n... and", format_tally(length(faults) - length(shown)), "more, which as.data.frame() shows.\n")
  }
  invisible(x)
}

#' Every variable that failed is named, on further lines if need be. Those that passed get the room that is left.
#' @param x A `congenial_diagnosis`.
#' @noRd
write_verdicts <- function(x) {
  checks <- unique(x$check[order(match(x$check, check_names))])
  listed <- function(ok) lapply(checks, function(check) x$variable[x$check == check & x$ok == ok])
  room <- getOption("width") - max(nchar(checks)) - 6L
  failures <- lapply(listed(FALSE), function(names) strwrap(toString(names), 0.6 * room))
  passes <- vapply(listed(TRUE), toString, "", width = max(10L, room - max(6L, nchar(unlist(failures), "width"))))
  on_first_lines <- function(text) replace(rep(text, lengths(failures)), sequence(lengths(failures)) > 1L, "")
  columns <- list(check = on_first_lines(checks), failed = unlist(failures), passed = on_first_lines(passes))
  write_columns(columns, names(columns))
}
