#' A table of odds, rate or hazard ratios for a paper
#'
#' One row for each coefficient but the intercept, as text. A factor's reference level has a row too, and a column's
#' `label` attribute replaces its name, also inside a term such as `log(x)`. A spline or polynomial has one row, with
#' the p-value of its joint [Wald test][anova.congenial_pool], so write `poly(x, 2)` rather than `x + I(x^2)`. A name in
#' `labels` that the model lacks gives a warning. A coefficient that is aliased or has no finite estimate reads
#' "not estimable". For the numbers, use [`tidy()`][congenial_pool].
#'
#' @param fit The result of [fit_analysis()] or [pool_fits()].
#' @param exponentiate `TRUE` for ratios, `FALSE` for coefficients. The default is ratios wherever the model is known
#'   to have them.
#' @param level Number between 0 and 1, the coverage of the intervals.
#' @param digits Whole number of decimals. A row gets more where it needs them to tell its limits from its estimate.
#' @param labels A character vector of labels, named by variable or term.
#' @return A data frame of text, of class `congenial_table`, for `knitr::kable()` or [write.csv()].
#' @seealso [descriptive_table()], [methods_paragraph()]
#' @examples
#' imp <- impute_stochastic(Surv(time, status == 2) ~ age + log(chol) + factor(stage),
#'   survival::pbc, m = 5, seed = 1)
#' results_table(fit_analysis(imp), labels = c(age = "Age, per year", stage = "Stage"))
#' @export
results_table <- function(fit, exponentiate = NULL, level = 0.95, digits = 2, labels = NULL) {
  ratio <- ratio_name(check_pool(fit))
  exponentiate <- check_flag(exponentiate %||% !is.null(ratio), "exponentiate")
  digits <- check_whole(digits, min = 0L, max = 10L)
  check_labels_argument(labels)
  if (length(coef(fit)) == 0L) {
    refuse("argument", "{.arg fit} has no coefficients to show.", argument = "fit")
  }
  warn_of_unused_labels(labels, fit$terms$labels)
  table <- pooled_table(fit, check_fraction(level), exponentiate)
  warn_of_doubts(fit)
  unbounded <- table$term %in% fit$unbounded
  table$estimate[unbounded] <- table$p.value[unbounded] <- NA
  intervals <- format_intervals(table$estimate, table$conf.low, table$conf.high, digits)
  p_values <- format_p_values(table$p.value)

  assign <- fit$terms$assign[seq_along(table$term)]
  causes <- if (isTRUE(fit$blueprint$analysis$causes > 1L)) fit$blueprint$outcome$causes
  cause <- rep(causes %||% "", each = length(assign) / max(1L, length(causes)))
  names <- substr(table$term, 1L, nchar(table$term) - if (is.null(causes)) 0L else nchar(cause) + 1L)
  shown <- which(assign > 0L | all(assign == 0L))
  data <- if (!is.null(fit$imputation)) analysed_data(fit, 1L)
  block <- paste(cause, assign)[shown]
  rows <- lapply(split(shown, factor(block, unique(block))), function(own) {
    term <- c(fit$terms$labels[assign[own[1L]]], names[own[1L]])[1L]
    if (length(own) > 1L && any(all.names(quietly(str2lang(term))) %in% curve_makers)) {
      test <- wald_test(fit, own[!is.na(fit$estimate[own])])
      return(new_table(list(
        Cause = cause[own[1L]],
        Variable = label_of(term, labels, fit$imputation$data),
        Level = sprintf("joint test, %d df", test[2L]),
        interval = if (any(unbounded[own])) "not estimable" else "",
        p = format_p_values(stats::pf(test[1L], test[2L], test[3L], lower.tail = FALSE))
      )))
    }
    levels <- term_levels(fit, term, names[own], data)
    first <- function(text) c(text, character(length(c(levels$reference, own)) - 1L))
    reference <- function(text) rep(text, length(levels$reference))
    new_table(list(
      Cause = first(cause[own[1L]]),
      Variable = first(label_of(term, labels, fit$imputation$data)),
      Level = c(levels$reference, levels$others),
      interval = c(reference(paste(1 * exponentiate, "(reference)")), intervals[own]),
      p = c(reference(""), p_values[own])
    ))
  })
  rows <- do.call(rbind, unname(rows))
  estimate <- if (exponentiate) ratio %||% "exp(estimate)" else "estimate"
  names(rows)[4L] <- sprintf("%s (%s%% CI)", capitalise(estimate), 100 * level)
  new_table(Filter(function(column) any(nzchar(column)), c(rows)), "congenial_table")
}

curve_makers <- c("ns", "bs", "poly", "rcs", "nsk", "pspline")

#' @param terms Character vector, the labels of the model's terms.
#' @noRd
warn_of_unused_labels <- function(labels, terms) {
  variables <- unique(unlist(lapply(terms, term_variables)))
  unused <- setdiff(names(labels), c(terms, variables, "(Intercept)"))
  if (length(unused) > 0L) {
    caution(
      "labels",
      c("{.arg labels} names {.var {unused}}, which the model lacks.", i = "Its variables are {.var {variables}}."),
      column = unused
    )
  }
}

#' What each of a term's coefficients stands for
#' @param term String, the term's label.
#' @param names Character vector, its coefficients.
#' @param data The first completed data set of a `congenial_fit`.
#' @return A list: the `reference` level, if the term is a factor that is compared with one; and the `others`.
#' @noRd
term_levels <- function(fit, term, names, data) {
  if (rlang::is_call(quietly(str2lang(term)), ":")) {
    return(list(others = product_levels(term, names)))
  }
  if (!all(startsWith(names, term))) {
    return(list(others = names))
  }
  others <- substring(names, nchar(term) + 1L)
  if (!all(nzchar(others))) {
    return(list(others = others))
  }
  values <- if (is.null(fit$fits)) quietly(observed_factor(fit, str2lang(term), data))
  levels <- if (identical(others, "TRUE")) c("FALSE", "TRUE") else levels(values)
  levels <- levels %||% quietly(fit$fits[[1L]]$xlevels[[term]])
  reference <- setdiff(levels, others)
  if (length(reference) != 1L || !all(others %in% levels)) {
    return(list(others = others))
  }
  # Sum contrasts are numbered, and their numbers can be taken for levels.
  design <- if (is.null(fit$fits)) {
    analysis <- fit$blueprint$analysis
    rows <- if (is.null(values)) TRUE else !duplicated(values)
    nodes_at(fit$blueprint, take_rows(data, rows), analysis$design[match(names, analysis$names)])
  } else {
    quietly(stats::model.matrix(fit$fits[[1L]])[, names])
  }
  list(reference = if (all(design %in% 0:1)) reference, others = others)
}

#' The levels in the names of a product's coefficients: "f" for `sexf:age`, and "f, 2" for `sexf:stage2`
#' @inheritParams term_levels
#' @noRd
product_levels <- function(term, names) {
  parts <- rownames(attr(stats::terms(stats::reformulate(term)), "factors"))
  pattern <- paste0("^", paste0(gsub("([[:punct:]])", "\\\\\\1", parts), "(.*)", collapse = ":"), "$")
  found <- regmatches(names, regexec(pattern, names, perl = TRUE))
  ifelse(lengths(found) > 0L, vapply(found, function(levels) toString(Filter(nzchar, levels[-1L])), ""), names)
}

observed_factor <- function(fit, expr, data) {
  expr <- Find(function(pair) identical(pair$written, expr), fit$blueprint$frozen)$frozen %||% expr
  value <- eval(expr, data, environment(analysis_terms(fit)))
  if (is.character(value)) {
    factor(value)
  } else if (is.factor(value)) {
    used_levels(value)
  }
}

#' @param estimate,low,high Numeric vectors.
#' @noRd
format_intervals <- function(estimate, low, high, digits) {
  digits <- pmax(digits, telling_decimals(estimate, low, high))
  # A limit just below zero would read -0.00.
  hidden <- pmax(ifelse(low < 0, low, -Inf), ifelse(high < 0, high, -Inf))
  digits <- as.integer(pmax(digits, pmin(ceiling(-log10(-1.99 * hidden)), digits + 2L), na.rm = TRUE))
  number <- function(x) ifelse(abs(x) < 1e7, sprintf("%.*f", digits, x), sprintf("%.1e", x))
  text <- sprintf("%s (%s to %s)", number(estimate), number(low), number(high))
  replace(text, is.na(estimate), "not estimable")
}
