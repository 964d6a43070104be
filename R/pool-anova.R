#' Test terms or compare pooled fits
#'
#' With one fit, tests each term given all the others. With several, tests each fit against the next smaller.
#'
#' `"D1"` is the Wald test of Li, Raghunathan and Rubin (1991), with the small-sample degrees of freedom of Reiter
#' (2007). `"D3"` is the likelihood ratio test of Meng and Rubin (1992). As in mice, the intercept and any scale are
#' estimated again in each data set while the slopes are held at their pooled values. D3 needs stochastic
#' imputations, an intercept and model-based standard errors; from [pool_fits()] it takes two or more `lm`, `glm`
#' or `coxph` fits that have a likelihood and no robust variance. In D3 a negative estimate of `riv` is set to zero,
#' and `df2` is then infinite.
#'
#' D1 is `NA` for a term with a coefficient that has no finite estimate, as when a level has no events. D3 can still
#' test it.
#'
#' @param object,... Results of [fit_analysis()] or [pool_fits()], from one imputation, in any order.
#' @param method `"D1"` or `"D3"`.
#' @return A data frame of class `anova`, with the F `statistic`, its degrees of freedom `df1` and `df2`, `riv`, the
#'   mean relative increase in variance, and the `p.value`.
#' @examples
#' imp <- impute_stochastic(Temp ~ Ozone + Solar.R + factor(Month), airquality, seed = 1)
#' fit <- fit_analysis(imp)
#' anova(fit)
#' anova(fit_analysis(imp, Temp ~ Ozone), fit, method = "D3")
#' @export
anova.congenial_pool <- function(object, ..., method = c("D1", "D3")) {
  method <- check_choice(method, c("D1", "D3"))
  fits <- list(object, ...)
  if (!all(vapply(fits, inherits, NA, "congenial_pool"))) {
    refuse("argument", "{.fn anova} takes pooled fits, and {.arg method}.", argument = "...")
  }
  if (method == "D3") {
    lapply(fits, check_has_likelihood, alone = length(fits) == 1L)
  }
  warn_of_doubts(object)
  if (length(fits) == 1L) {
    terms <- unique(object$terms$assign[object$terms$assign > 0L])
    whole <- if (method == "D3") log_likelihoods(object)
    tests <- lapply(terms, function(term) {
      tested <- which(object$terms$assign == term & !is.na(object$estimate[seq_along(object$terms$assign)]))
      if (method == "D1" || length(tested) == 0L) {
        return(wald_test(object, tested))
      }
      compare_likelihoods(log_likelihoods(without_term(object, term)), whole, length(tested))
    })
    names <- object$terms$labels[terms]
    heading <- "each term given all the others"
  } else {
    fits <- fits[order(vapply(fits, count_coefficients, 1L))]
    tests <- Map(compare_fits, fits[-length(fits)], fits[-1L], method)
    names <- paste(seq_along(fits)[-1L], "against", seq_along(tests))
    heading <- c(
      "nested models",
      paste0("Model ", seq_along(fits), ": ", vapply(fits, function(fit) deparse1(fit$formula), ""))
    )
  }
  tests <- matrix(
    as.double(unlist(tests)),
    ncol = 4L,
    byrow = TRUE,
    dimnames = list(names, c("statistic", "df1", "df2", "riv"))
  )
  table <- as.data.frame(tests)
  table$p.value <- stats::pf(table$statistic, table$df1, table$df2, lower.tail = FALSE)
  heading[1L] <- paste(if (method == "D1") "Wald tests (D1) of" else "Likelihood ratio tests (D3) of", heading[1L])
  unbounded <- if (method == "D1" && anyNA(table$statistic)) unique(unlist(lapply(fits, `[[`, "unbounded")))
  note <- sprintf(
    paste(
      "The Wald test is NA where a coefficient has no finite estimate: %s.",
      "The likelihood ratio test needs none: use method = \"D3\"."
    ),
    in_words(unbounded)
  )
  structure(
    table,
    heading = c(heading, ""),
    note = if (length(note) > 0L) note,
    class = c("congenial_anova", "anova", "data.frame")
  )
}

#' @export
print.congenial_anova <- function(x, digits = 3L, ...) {
  writeLines(attr(x, "heading") %||% character())
  shown <- lapply(x, function(values) vapply(values, format, "", digits = digits))
  if (!is.null(x$p.value)) {
    shown$p.value <- format.pval(x$p.value, digits = 2L, eps = 1e-4)
  }
  write_columns(c(list(" " = row.names(x)), shown), left = " ")
  write_paragraphs(attr(x, "note"), before = "\n")
  invisible(x)
}

estimable_names <- function(fit) names(which(!is.na(coef(fit))))

count_coefficients <- function(fit) length(estimable_names(fit))

compare_fits <- function(small, large, method) {
  k <- count_coefficients(large) - count_coefficients(small)
  same_data <- identical(small[c("m", "nobs", "family")], large[c("m", "nobs", "family")]) &&
    identical(small$formula[[2L]], large$formula[[2L]]) &&
    identical(fixed_terms(small$formula), fixed_terms(large$formula)) &&
    is.null(small$fits) == is.null(large$fits) &&
    identical(small$imputation$fills, large$imputation$fills)
  if (!same_data || k == 0L) {
    refuse("nesting", "The fits must share their outcome, imputation, offsets and strata, and differ in size.")
  }
  tested <- setdiff(estimable_names(large), estimable_names(small))
  if (method == "D3") {
    if (length(tested) != k || !is.null(large$fits)) {
      check_nested(small, large)
    }
    return(compare_likelihoods(log_likelihoods(small), log_likelihoods(large), k))
  }
  if (length(tested) != k) {
    refuse(
      "nesting",
      c(
        "The Wald test needs every coefficient of the smaller fit to be in the larger.",
        i = "If the models are nested in another way, use {.code method = \"D3\"}."
      )
    )
  }
  wald_test(large, match(tested, names(large$estimate)))
}

# The terms that have no coefficient to test.
fixed_terms <- function(formula) {
  terms <- quietly(as.list(attr(stats::terms(formula), "variables"))[-1L])
  sort(vapply(Filter(function(term) rlang::is_call(term, c("offset", "strata")), terms), deparse1, ""))
}
