#' @rdname congenial_pool
#' @export
print.congenial_pool <- function(x, digits = 4L, ...) {
  write_paragraphs(describe_fit(x))
  cat("\nCoefficients:\n")
  print(coef(x), digits = digits)
  write_paragraphs(fit_notes(x), before = "\n")
  invisible(x)
}

#' @export
print.congenial_summary <- function(x, digits = 3L, ...) {
  write_paragraphs(x$heading)
  cat("\n")
  table <- x$coefficients
  number <- function(values, digits) {
    extreme <- !is.na(values) & values != 0 & abs(log10(abs(values)) - 1) > 6
    fixed <- mapply(formatC, values, digits = digits, MoreArgs = list(format = "fg", flag = "#"))
    ifelse(extreme, sprintf("%.*e", digits - 1L, values), as.character(fixed))
  }
  telling <- telling_digits(table, digits)
  shown <- list(
    table$term,
    number(table$estimate, telling),
    number(table$std.error, rep(digits, nrow(table))),
    number(table$conf.low, telling),
    number(table$conf.high, telling),
    sprintf("%.0f", table$df),
    format_p_values(table$p.value, "NA"),
    sprintf("%.2f", table$fmi)
  )
  names(shown) <- c(" ", x$estimate, "std.error", interval_labels(x$level), "df", "p.value", "fmi")
  if (x$estimate != "estimate") {
    shown$std.error <- NULL
  }
  if (x$kind == "deterministic") {
    shown$fmi <- NULL
  }
  write_columns(lapply(shown, function(text) sub("[.]$", "", replace(text, is.na(text), "NA"))), left = " ")
  logged <- grepl("^log[(].*[)]$", x$ancillary$term)
  further <- paste(
    sub("^log[(](.*)[)]$", "\\1", x$ancillary$term),
    "=",
    signif(ifelse(logged, exp(x$ancillary$estimate), x$ancillary$estimate), digits)
  )
  error <- suppressWarnings(max(table$mc.error / table$std.error, na.rm = TRUE))
  write_paragraphs(
    before = "\n",
    c(
      if (nrow(x$ancillary) > 0L) {
        paste0(if (all(grepl("|", x$ancillary$term, fixed = TRUE))) "Thresholds: ", toString(further))
      },
      if (error > 0) {
        sprintf(
          "fmi is the fraction of missing information. The Monte Carlo error is at most %.0f%% of a standard error.",
          100 * error
        )
      },
      x$notes
    )
  )
  invisible(x)
}

#' @param p Numeric vector.
#' @param unknown String that stands for `NA`.
#' @noRd
format_p_values <- function(p, unknown = "") replace(ifelse(p < 0.001, "<0.001", sprintf("%.3f", p)), is.na(p), unknown)

#' @param text Character vector, one paragraph each.
#' @param before String written first, if there is any text.
#' @noRd
write_paragraphs <- function(text, before = "") {
  if (length(text) > 0L) cat(before, paste0(strwrap(text, width = getOption("width"), exdent = 2L), "\n"), sep = "")
}

describe_fit <- function(fit) {
  model <- if (is.null(fit$family)) {
    "Model"
  } else {
    paste(capitalise(families[[fit$family]]$title), "model")
  }
  source <- if (fit$kind == "deterministic") {
    "one deterministic fill"
  } else {
    paste("pooled over", counted_noun(fit$m, "imputation"))
  }
  sizes <- c(
    if (!is.na(fit$nobs)) counted_noun(fit$nobs, "row"),
    if (!is.null(fit$events)) counted_noun(fit$events, "event"),
    source
  )
  c(
    paste0(model, if (!is.null(fit$formula)) paste(":", deparse1(fit$formula))),
    paste0(toString(sizes), "."),
    describe_causes(fit$imputation),
    sprintf(
      "The fits used %s rows. The rest were dropped, as by a subset or by gaps in a column that was not imputed.",
      describe_rows_used(fit)
    )
  )
}

fit_notes <- function(fit) {
  aliased <- names(which(is.na(coef(fit))))
  outcome <- fit$blueprint$outcome
  c(
    if (identical(outcome$family, "binomial") && !identical(outcome$levels, c(0, 1))) {
      sprintf(
        "The model is of the chance that %s is %s.",
        outcome$label,
        as.character(decode_column(outcome$levels[2L], outcome$codec))
      )
    },
    describe_shift(fit$imputation$shift),
    if (length(aliased) > 0L) {
      sprintf("Not estimable, because the other columns determine it where observed: %s.", toString(aliased))
    },
    sprintf("No finite estimate, so the numbers shown mean nothing: %s.", in_words(fit$unbounded)),
    describe_errors(fit),
    if (length(fit$doubts) > 0L) paste("Caution:", paste(fit$doubts, collapse = " "), doubt_advice(fit))
  )
}

describe_errors <- function(fit) {
  expected <- !is.null(fit$imputation) && uses_expectations(fit$imputation)
  c(
    if (expected && fit$robust) "Standard errors include the imputation step.",
    if (expected && !fit$robust) "The imputation model is too large for standard errors. Use impute_stochastic().",
    if (!is.null(fit$cluster)) sprintf("Standard errors allow for clusters of %s.", fit$cluster),
    if (isTRUE(fit$robust) && !expected && is.null(fit$cluster)) "Standard errors are robust.",
    if (fit$m == 1L && !expected && anyNA(fit$df)) "One imputation gives no standard errors: use a larger m."
  )
}
