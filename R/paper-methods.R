#' A methods paragraph, written from what was run
#'
#' States how much was missing, how it was imputed, any shift, and how the analysis was fitted and pooled. Why values
#' were missing, and why the assumption about them is plausible, are for you to add.
#'
#' @param x The result of [fit_analysis()], or an imputation.
#' @param pooled With an imputation as `x`, the result of [pool_fits()] on fits to it, or `NULL`.
#' @return A string of class `congenial_paragraph`, which prints wrapped.
#' @seealso [results_table()], [descriptive_table()]
#' @examples
#' imp <- impute_stochastic(Temp ~ Ozone * Wind + Solar.R, airquality, auxiliary = ~Month,
#'   seed = 1)
#' methods_paragraph(fit_analysis(imp))
#' @export
methods_paragraph <- function(x, pooled = NULL) {
  imputation <- if (inherits(x, "congenial_fit")) x$imputation else x
  if (!inherits(imputation, "congenial_imputation")) {
    refuse_argument(x, "x", "the result of fit_analysis(), or an imputation with any result of pool_fits() as `pooled`")
  }
  if (!is.null(pooled) && (inherits(x, "congenial_fit") || check_pool(pooled)$m != imputation$m)) {
    refuse("argument", "{.arg pooled} must be fitted to the imputation {.arg x}.", argument = "pooled")
  }
  fit <- if (inherits(x, "congenial_fit")) x else pooled
  variables <- summary(check_version(imputation))
  imputed <- any(variables$gaps > 0L)
  used <- describe_rows_used(fit, count_rows(imputation))
  sentences <- c(
    report_gaps(imputation, variables, if (is.null(used)) " analysed" else ""),
    if (imputed) {
      c(report_approach(imputation, fit), report_models(imputation, variables), describe_shift(imputation$shift))
    },
    if (!is.null(fit)) report_analysis(fit, imputed),
    sprintf("The analysis used %s records; the others were excluded from it.", used),
    sprintf("We used the R package congenial %s in R %s.", getNamespaceVersion("congenial"), getRversion())
  )
  structure(paste(unique(sentences), collapse = " "), class = "congenial_paragraph")
}

#' @export
print.congenial_paragraph <- function(x, ...) {
  writeLines(strwrap(x))
  invisible(x)
}

#' @param words Character vector.
#' @noRd
in_words <- function(words) {
  last <- length(words)
  if (last > 1L) paste(toString(words[-last]), "and", words[last]) else words
}

#' @param variables The imputation's `summary()`.
#' @param analysed String that follows "records".
#' @noRd
report_gaps <- function(imputation, variables, analysed) {
  rows <- count_rows(imputation)
  records <- paste0(counted_noun(rows, "record"), analysed)
  incomplete <- variables[variables$gaps > 0L, ]
  open <- lapply(match(incomplete$variable, imputation$blueprint$table$name), missing_rows, imputation = imputation)
  skips <- imputation$arguments$skip
  count <- length(unique(unlist(open)))
  counts <- sprintf("%s in %s (%s)", incomplete$variable, format_tally(incomplete$gaps), format_share(incomplete$share))
  c(
    sprintf(
      "We excluded %s with %s.",
      vapply(imputation$left_out, counted_noun, "", "record"),
      names(imputation$left_out)
    ),
    sprintf(
      "Where %s, %s was set to %s.",
      vapply(skips, function(rule) deparse1(rule[[2L]]), ""),
      names(skips),
      vapply(skips, function(rule) deparse1(rule[[3L]]), "")
    ),
    if (count == 0L) {
      sprintf("No value was missing in the %s, so none was imputed.", records)
    } else {
      sprintf(
        "Of the %s, %s (%s) had at least one missing value: %s.",
        records,
        format_tally(count),
        format_share(count / rows),
        in_words(counts)
      )
    }
  )
}

report_approach <- function(imputation, fit) {
  blueprint <- imputation$blueprint
  assuming <- "Assuming that values were missing at random, we"
  if (imputation$kind == "deterministic") {
    used <- if (imputation$use_outcome) {
      "including"
    } else if (!is.null(blueprint$outcome)) {
      "without"
    }
    return(paste0(
      assuming,
      " replaced each by its expectation given the record's observed values",
      sprintf(", %s the outcome", used),
      "."
    ))
  }
  created <- paste(assuming, "created", counted_noun(imputation$m, "imputed data set"))
  if (!is.null(imputation$imported)) {
    return(c(paste0(created, "."), describe_import(imputation)))
  }
  draws <- if (imputation$use_outcome && !is.null(blueprint$outcome)) sort_draws(imputation)
  exceptions <- if (!is.null(draws)) unlist(describe_departures(draws, imputation), use.names = FALSE)
  how <- if (is.null(blueprint$outcome)) {
    "by chained equations, with each variable imputed from the others"
  } else if (!imputation$use_outcome) {
    "by chained equations, without the outcome as a predictor"
  } else if (length(exceptions) > 0L && length(draws$rest) == 0L) {
    "by chained equations"
  } else if (imputation$compatible && is_same_model(fit, blueprint)) {
    "by substantive-model-compatible chained equations, for the analysis model given below"
  } else if (imputation$compatible) {
    paste(
      "by substantive-model-compatible chained equations, for the",
      families[[blueprint$outcome$family]]$title,
      "model",
      deparse1(blueprint$formula)
    )
  } else if (is.null(blueprint$outcome$causes)) {
    "by chained equations, with the outcome as a predictor"
  } else {
    "by chained equations, with the event indicator and the Nelson-Aalen cumulative hazard as predictors"
  }
  if (length(exceptions) > 0L && length(draws$rest) > 0L) {
    how <- paste0(how, ", except for ", in_words(unlist(draws[names(draws) != "rest"])))
  }
  c(sprintf("%s %s.", created, how), exceptions, report_chains(imputation))
}

is_same_model <- function(fit, blueprint) {
  identical(fit$family, blueprint$outcome$family) && deparse1(fit$formula) == deparse1(blueprint$formula)
}

report_chains <- function(imputation) {
  runs <- Filter(function(group) !is.null(group$iterations) && !group$independent, imputation$groups)
  if (length(runs) > 0L) {
    sprintf(
      "The algorithm ran for %s, %s.",
      counted_noun(max(vapply(runs, `[[`, 1L, "iterations")), "iteration"),
      if (all(vapply(runs, `[[`, NA, "settled"))) "and met its convergence criterion" else "too few to show convergence"
    )
  }
}

# A journal's words for the details in `describe_form()`, by regular expression.
detail_titles <- c(
  "(?<=\\()mirrored (log|power)" = "after reflection and a \\1 transformation",
  "(?<=\\()(logit|log|power)(?=[,)])" = "after a \\1 transformation",
  "shaped residuals" = "with non-normal errors",
  "curved" = "with quadratic terms",
  "unequal spread" = "with non-constant variance",
  "calibrated" = "with a non-parametric correction of its distribution",
  "(?<=\\(|, )from (\\S+) to " = "restricted to between \\1 and ",
  "(?<=\\(|, )from " = "with a lower limit of ",
  "(?<=\\(|, )to " = "with an upper limit of ",
  ", own formula" = " with predictors that we specified",
  ", where it applies" = ", where applicable"
)

method_titles <- c(
  normal = "linear regression",
  unequal_spread = "linear regression with unequal variance",
  skewed = "regression for skewed data",
  two_part = "a two-part model",
  mixture = "a mixture of two regressions",
  count = "negative binomial regression",
  poisson = "Poisson regression",
  logistic = "logistic regression",
  multinomial = "multinomial logistic regression",
  ordinal = "proportional odds regression",
  pmm = "predictive mean matching",
  mean = "the observed mean",
  constant = "its only observed value",
  "own function" = "a function of our own"
)

report_models <- function(imputation, variables) {
  incomplete <- variables[variables$gaps > 0L, ]
  methods <- incomplete$method
  if (is.null(imputation$imported)) {
    heads <- gregexpr(paste0("(^|(?<=; ))(", paste(names(method_titles), collapse = "|"), ")"), methods, perl = TRUE)
    regmatches(methods, heads) <- lapply(regmatches(methods, heads), function(names) method_titles[names])
    methods <- gsub("; ", " or ", methods, fixed = TRUE)
    for (detail in names(detail_titles)) {
      methods <- gsub(detail, detail_titles[[detail]], methods, perl = TRUE)
    }
  } else {
    methods <- sprintf("the method \"%s\"", methods)
  }
  by_method <- vapply(split(incomplete$variable, factor(methods, unique(methods))), in_words, "")
  auxiliary <- variables$variable[variables$role == "auxiliary"]
  weights <- imputation$arguments$weights
  c(
    if (!identical(imputation$imported$iterations > 0, FALSE)) {
      paste0("We imputed ", paste(by_method, "by", names(by_method), collapse = "; "), ".")
    },
    sprintf("The imputation also used %s.", in_words(setdiff(auxiliary, weights))),
    sprintf("The imputation allowed for the weights in %s.", weights),
    sprintf("The models were fitted separately in each group of %s.", imputation$blueprint$by),
    report_bounds(imputation$arguments$bounds, incomplete$variable[!grepl("limit of|restricted to", methods)])
  )
}

#' @param bounds `NULL`, or a named list of limits.
#' @param variables Character vector, the imputed variables whose limits have not been stated with their method.
#' @noRd
report_bounds <- function(bounds, variables) {
  bounds <- bounds[intersect(names(bounds), variables)]
  limits <- vapply(bounds, FUN.VALUE = "", function(limits) {
    words <- if (all(is.finite(limits))) c("from", "to") else c("at or above", "at or below")
    paste(paste(words, vapply(limits, format, ""))[is.finite(limits)], collapse = " ")
  })
  sprintf("Imputed values of %s were kept %s.", names(bounds), limits)[nzchar(limits)]
}

#' @param imputed Flag. Whether any value was imputed.
#' @noRd
report_analysis <- function(fit, imputed) {
  analysis <- fit$blueprint$analysis
  model <- if (isTRUE(analysis$causes > 1L)) {
    "cause-specific Cox"
  } else if (!is.null(fit$family)) {
    families[[fit$family]]$title
  } else if (!is.null(fit$fits)) {
    paste0(class(fit$fits[[1L]])[1L], "()")
  }
  weights <- fit$blueprint$table$name[analysis$weights]
  pooled <- imputed && fit$kind == "stochastic"
  fmi <- fit$fmi[fit$is_coefficient & !is.na(fit$fmi)]
  c(
    paste0(
      paste(c("We fitted the", model, "model", if (!is.null(fit$formula)) deparse1(fit$formula)), collapse = " "),
      if (pooled) " to each data set",
      if (length(weights) > 0L) paste(", weighted by", weights),
      if (!is.null(fit$cluster)) paste(", with standard errors that allow for clusters of", fit$cluster),
      if (is_robust(fit) && is.null(fit$cluster)) ", with robust standard errors",
      "."
    ),
    if (pooled && fit$m > 1L) {
      sprintf(
        paste(
          "Estimates were combined by Rubin's rules, with the degrees of freedom of Barnard and Rubin (1999).",
          "The largest fraction of missing information was %.2f."
        ),
        max(0, fmi)
      )
    },
    if (imputed && !pooled && isTRUE(fit$robust)) "The standard errors include the imputation step.",
    fit$doubts
  )
}
