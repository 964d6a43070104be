# From whatever a method returns to estimates, standard errors and intervals. Errors raised here are recorded as
# failed replicates and can come thousands of times, so they are plain strings and not cli messages.

study_quantities <- c("estimate", "std.error", "conf.low", "conf.high")

#' @param result What a method returned.
#' @param design Result of `new_study_design()`.
#' @return Numeric vector: each of `study_quantities` in turn, for all the study's terms.
#'   If an estimate is unusable, the attribute `fault` says why.
#' @noRd
extract_estimates <- function(result, design) {
  table <- result_table(result, design)
  terms <- rownames(design$truth)
  offered <- as.character(table[["term"]])
  if (length(offered) == 0L && length(terms) == 1L && length(table[["estimate"]]) == 1L) {
    offered <- terms
  }
  if (anyDuplicated(offered) && anyDuplicated(offered[offered %in% terms])) {
    stop("The result has more than one estimate of a term.", call. = FALSE)
  }
  rows <- match(terms, offered)
  estimate <- result_column(table, "estimate", rows)
  std_error <- result_column(table, "std.error", rows)
  std_error[std_error < 0] <- NA_real_
  limits <- if (is.null(table[["conf.low"]]) || is.null(table[["conf.high"]])) {
    margin <- std_error * stats::qt((1 + design$level) / 2, result_column(table, "df", rows, absent = Inf))
    c(estimate - margin, estimate + margin)
  } else {
    c(result_column(table, "conf.low", rows), result_column(table, "conf.high", rows))
  }
  values <- c(estimate, std_error, limits)
  if (!all(is.finite(estimate))) {
    attr(values, "fault") <- describe_unusable(terms, offered, estimate)
  }
  values
}

#' @param table List or data frame.
#' @param name String.
#' @param rows Integer vector.
#' @param absent Number to use if there is no such column.
#' @noRd
result_column <- function(table, name, rows, absent = NA_real_) {
  column <- table[[name]]
  if (is.null(column)) {
    return(rep(absent, length(rows)))
  }
  if (!is.numeric(column) && !all(is.na(column))) {
    stop("The result's `", name, "` is not numeric.", call. = FALSE)
  }
  as.double(column)[rows]
}

#' @param terms,offered Character vectors: the terms wanted, and those in the result.
#' @param estimate Numeric vector along `terms`.
#' @noRd
describe_unusable <- function(terms, offered, estimate) {
  quoted <- function(x) toString(paste0("`", x, "`"), width = 200L)
  absent <- setdiff(terms, offered)
  if (length(absent) == 0L) {
    return(sprintf("The estimate of %s is not finite.", quoted(terms[!is.finite(estimate)])))
  }
  sprintf("The result has no term %s. It has %s.", quoted(absent), if (length(offered)) quoted(offered) else "no names")
}

#' @inheritParams extract_estimates
#' @return List with `term`, `estimate`, and perhaps `std.error`, `df`, `conf.low` and `conf.high`.
#' @noRd
result_table <- function(result, design) {
  if (inherits(result, "mipo")) {
    pooled <- unclass(unclass(result)$pooled)
    return(list(term = pooled$term, estimate = pooled$estimate, std.error = sqrt(pooled$t), df = pooled$df))
  }
  if (inherits(result, "mira")) {
    stop("The result is a list of fits: pool it with `mice::pool()`.", call. = FALSE)
  }
  if (is.data.frame(result) || rlang::is_bare_list(result)) {
    if (is.null(result[["estimate"]])) {
      stop("The result has no column `estimate`.", call. = FALSE)
    }
    return(unclass(result))
  }
  if (is.numeric(result) && length(dim(result)) < 2L) {
    return(list(term = names(result), estimate = result))
  }
  # coef() comes before tidy(), so that the answer does not depend on which packages happen to be loaded.
  coefficient_table(result, design$level) %||% tidied_table(result, design)
}

#' @param fit Any object.
#' @param level Number, the confidence level.
#' @return As `result_table()`, or `NULL` if `fit` does not answer `coef()` and `vcov()`.
#' @noRd
coefficient_table <- function(fit, level) {
  if (!has_class_method("vcov", fit)) {
    return(NULL)
  }
  estimate <- fixed_coefficients(fit)
  if (!is.numeric(estimate) || is.null(names(estimate))) {
    return(NULL)
  }
  variance <- diag(as.matrix(if (isS4(fit)) stats4::vcov(fit) else stats::vcov(fit)))
  # vcov() may hold more than coef() does, such as cut points or a scale, or leave out aliased terms.
  if (!is.null(names(variance))) {
    variance <- variance[names(estimate)]
  }
  table <- list(term = names(estimate), estimate = estimate, std.error = sqrt(variance))
  # The confint() methods of the last three profile the likelihood, which can take far longer than the fit.
  if (inherits(fit, c("lm", "lme", "glm", "nls", "polr"))) {
    table$df <- rep_len(wald_degrees_of_freedom(fit), length(estimate))
  } else if (!isS4(fit) && has_class_method("confint", fit)) {
    limits <- as.matrix(stats::confint(fit, level = level))
    rows <- if (is.null(rownames(limits))) seq_along(estimate) else match(names(estimate), rownames(limits))
    if (ncol(limits) == 2L) table[c("conf.low", "conf.high")] <- list(limits[rows, 1L], limits[rows, 2L])
  }
  table
}

#' @param fit Any object that answers `vcov()`. The `coef()` of a mixed model is by group, and not what that describes.
#' @noRd
fixed_coefficients <- function(fit) {
  if (inherits(fit, c("lme", "merMod"))) {
    nlme::fixef(fit)
  } else if (isS4(fit)) {
    stats4::coef(fit)
  } else {
    stats::coef(fit)
  }
}

#' @param fit An `lm`, `lme`, `glm`, `nls` or `polr`.
#' @noRd
wald_degrees_of_freedom <- function(fit) {
  if (inherits(fit, "lme")) {
    return(fit$fixDF$X)
  }
  known_scale <- inherits(fit, c("polr", "negbin")) ||
    (inherits(fit, "glm") && fit$family$family %in% c("binomial", "poisson"))
  df <- if (!known_scale) stats::df.residual(fit)
  if (is_number(df)) df else Inf
}

#' @inheritParams extract_estimates
#' @noRd
tidied_table <- function(result, design) {
  if (!has_class_method("tidy", result)) {
    lapply(design$tidiers, requireNamespace, quietly = TRUE)
  }
  if (!has_class_method("tidy", result)) {
    stop("The result, of class ", class(result)[1L], ", has neither `coef()` and `vcov()` nor `tidy()`.", call. = FALSE)
  }
  result_table(as.data.frame(generics::tidy(result, conf.int = TRUE, conf.level = design$level)), design)
}

#' Does `generic` have a method for `object`, other than its default?
#' @param generic `"vcov"`, `"confint"` or `"tidy"`.
#' @param object Any object.
#' @noRd
has_class_method <- function(generic, object) {
  # utils::getS3method() takes longer than a small fit does.
  registered <- asNamespace(if (generic == "tidy") "generics" else "stats")[[".__S3MethodsTable__."]]
  for (name in paste0(generic, ".", .class2(object))) {
    if (exists(name, registered, inherits = FALSE) || exists(name, globalenv(), mode = "function")) {
      return(TRUE)
    }
  }
  isS4(object) && generic == "vcov" && methods::hasMethod(stats4::vcov, class(object))
}
