#' Methods for a conditional model
#'
#' A row in which a predictor is missing gets `NA` from `predict()` and `simulate()`. To fill several incomplete
#' variables at once, use [impute_stochastic()] or [impute_deterministic()].
#'
#' @param object,x The result of [imp_model()].
#' @param newdata A data frame with the predictors, or `NULL` for every row of the original data.
#' @param type For `predict()`, `"response"` for the conditional mean, `"probabilities"` for a matrix with a column
#'   for each level, or `"class"` for the likeliest level. The mean of a factor is the chance of its second level
#'   if it has two, and otherwise that matrix. For `residuals()`, `"response"` for the observed value less its mean,
#'   or `"quantile"` for normal scores, which are standard normal under any model that is right, and random for a
#'   discrete one.
#' @param nsim Whole number of draws for each row.
#' @param seed `NULL`, or a whole number, which leaves R's random stream alone.
#' @param proper `TRUE` to draw the parameters afresh for each column, as multiple imputation needs. `FALSE` adds
#'   noise around the fixed estimates, which understates the uncertainty.
#' @param parm,level As for [confint()].
#' @param ... For `tidy()` and `summary()`, as for a [pooled fit][congenial_pool]. Otherwise not used.
#' @return `simulate()` gives a data frame with a column for each draw, of the type of the response. `fitted()` and
#'   `residuals()` cover the rows that were fitted, as for [lm()], and `model.matrix()` every row. `anova()` gives a
#'   Wald test of each term given all the others. The coefficients of a skewed or two-part model are on its
#'   transformed scale. `plot()` draws the residuals against the fitted values and against normal quantiles,
#'   and `autoplot()` returns that ggplot.
#' @examples
#' fit <- imp_model(Ozone ~ Wind + Temp, airquality)
#' predict(fit, data.frame(Wind = 10, Temp = 80))
#' simulate(fit, nsim = 4, seed = 1, newdata = data.frame(Wind = 10, Temp = 80))
#' plot(fit)
#' @name congenial_model
NULL

#' Apply a core function to the rows whose predictors are complete
#' @param compute Function of the encoded columns and their length, which returns a matrix.
#' @return That matrix for all rows, with row names.
#' @noRd
on_model_rows <- function(model, newdata, compute) {
  blueprint <- check_version(model)$blueprint
  k <- length(model$columns)
  columns <- if (is.null(newdata)) {
    model$columns
  } else {
    encode_newdata(check_data(newdata), blueprint, seq_len(k - 1L), rough_ranges(core_ranges(model$columns)))
  }
  names <- if (is.null(newdata)) model$row_names else attr(newdata, "row.names")
  usable <- which(!is.na(Reduce(`+`, columns[-k], double(length(names)))))
  columns <- c(lapply(columns[-k], `[`, usable), list(rep(NA_real_, length(usable))))
  nodes <- c(blueprint$analysis$design, blueprint$analysis$offset[blueprint$analysis$offset > 0L])
  if (!is.null(newdata)) {
    check_terms_defined(blueprint, columns, length(usable), nodes)
  }
  values <- compute(columns, length(usable))
  result <- matrix(NA_real_, length(names), ncol(values), dimnames = list(names, NULL))
  result[usable, ] <- values
  result
}

#' @rdname congenial_model
#' @export
predict.congenial_model <- function(object, newdata = NULL, type = c("response", "probabilities", "class"), ...) {
  check_dots_unused(...)
  type <- check_choice(type, c("response", "probabilities", "class"))
  k <- length(object$columns)
  table <- object$blueprint$table
  by_level <- object$fitted$form$method %in% c("logistic", "multinomial", "ordinal")
  if (type != "response" && !by_level) {
    refuse_argument(type, "type", "\"response\" for a model without levels")
  }
  what <- if (by_level && (type != "response" || table$categorical[k])) "probabilities" else "mean"
  values <- on_model_rows(object, newdata, function(columns, rows) {
    core_predict_model(model_problem(object), object$fitted, columns, rows, what, c(0, 0))
  })
  if (type == "class") {
    return(stats::setNames(
      decode_column(table$levels[[k]][max.col(values, "first")], table$codec[[k]]),
      rownames(values)
    ))
  }
  if (type == "response" && ncol(values) <= 2L) {
    return(stats::setNames(values[, ncol(values)], rownames(values)))
  }
  colnames(values) <- response_labels(object)
  values
}

#' @rdname congenial_model
#' @export
simulate.congenial_model <- function(object, nsim = 1, seed = NULL, newdata = NULL, proper = TRUE, ...) {
  check_dots_unused(...)
  nsim <- check_whole(nsim)
  check_flag(proper)
  codec <- object$blueprint$table$codec[[length(object$columns)]]
  values <- on_model_rows(object, newdata, function(columns, rows) {
    check_size(0L, 0L, 0L, 3 * rows * nsim)
    stream <- with_optional_seed(seed, stats::runif(2L))
    checked(
      core_simulate_model(model_problem(object), object$fitted, columns, rows, nsim, proper, stream),
      object$blueprint$table$name
    )
  })
  dimnames(values) <- NULL
  is_plain <- codec$type == "number" && is.null(codec$attributes)
  draws <- lapply(seq_len(nsim), function(k) (if (is_plain) decode_storage else decode_column)(values[, k], codec))
  names <- if (is.null(newdata)) object$row_names else attr(newdata, "row.names")
  structure(draws, names = paste0("sim_", seq_len(nsim)), row.names = names, class = "data.frame")
}

#' @rdname congenial_model
#' @export
coef.congenial_model <- function(object, ...) object$estimate[object$is_coefficient]

#' @rdname congenial_model
#' @export
vcov.congenial_model <- function(object, ...) {
  object$covariance[object$is_coefficient, object$is_coefficient, drop = FALSE]
}

#' @rdname congenial_model
#' @export
sigma.congenial_model <- function(object, ...) unname(exp(object$estimate["log(sigma)"]))

#' @rdname congenial_model
#' @export
nobs.congenial_model <- function(object, ...) length(object$rows)

#' @rdname congenial_model
#' @export
df.residual.congenial_model <- function(object, ...) object$df

#' @rdname congenial_model
#' @export
formula.congenial_model <- function(x, ...) x$blueprint$formula

#' @rdname congenial_model
#' @export
model.matrix.congenial_model <- function(object, ...) {
  blueprint <- object$blueprint
  analysis <- blueprint$analysis
  design <- on_model_rows(object, NULL, function(columns, rows) {
    program <- runnable_program(blueprint$program, blueprint$table)
    cbind(if (analysis$intercept) rep(1, rows), core_evaluate(program, columns, rows, analysis$design))
  })
  colnames(design) <- c(if (analysis$intercept) "(Intercept)", analysis$names)
  design
}

#' @rdname congenial_model
#' @export
fitted.congenial_model <- function(object, ...) {
  values <- predict(object)
  if (is.matrix(values)) values[object$rows, , drop = FALSE] else values[object$rows]
}

#' @rdname congenial_model
#' @export
residuals.congenial_model <- function(object, type = c("response", "quantile"), ...) {
  k <- length(object$columns)
  if (check_choice(type, c("response", "quantile")) == "quantile") {
    problem <- model_problem(object)
    scores <- core_predict_model(problem, object$fitted, problem$columns, problem$rows, "score", c(0, 0))
    return(stats::setNames(c(scores), object$row_names[object$rows]))
  }
  table <- object$blueprint$table
  observed <- object$columns[[k]][object$rows]
  fitted <- fitted(object)
  levels <- table$levels[[k]]
  if (table$categorical[k] && object$fitted$form$method != "pmm") {
    observed <- if (is.matrix(fitted)) outer(observed, levels, `==`) else observed == levels[length(levels)]
  }
  -(fitted - observed)
}

# One model is a pool of one exact fit.
as_pool <- function(model) {
  df <- if (model$fitted$form$method %in% c("normal", "pmm", "mean")) model$df else Inf
  pooled <- pool_estimates(as.matrix(model$estimate), model$covariance, df, exact = TRUE)
  analysis <- model$blueprint$analysis
  assign <- c(if (analysis$intercept && model$fitted$form$method != "ordinal") 0L, analysis$assign)
  terms <- list(labels = analysis$labels, assign = rep_len(assign, sum(model$is_coefficient)))
  structure(
    c(pooled, list(is_coefficient = model$is_coefficient, terms = terms, m = 1L, kind = "deterministic")),
    class = "congenial_pool"
  )
}

#' @rdname congenial_model
#' @export
anova.congenial_model <- function(object, ...) {
  check_dots_unused(...)
  anova(as_pool(object))
}

#' @rdname congenial_model
#' @export
tidy.congenial_model <- function(x, ...) {
  table <- tidy(as_pool(x), ...)
  table[setdiff(names(table), c("fmi", "riv", "mc.error"))]
}

#' @rdname congenial_model
#' @export
confint.congenial_model <- function(object, parm = NULL, level = 0.95, ...) confint(as_pool(object), parm, level)

#' @rdname congenial_model
#' @export
summary.congenial_model <- function(object, level = 0.95, ...) {
  pooled <- as_pool(object)
  pooled$nobs <- NA
  summary <- summary(pooled, level, ...)
  summary$heading <- describe_model(object)
  summary
}

#' @export
print.congenial_model <- function(x, digits = 4L, ...) {
  write_paragraphs(describe_model(x))
  cat("\nCoefficients:\n")
  print(coef(x), digits = digits)
  if (!is.na(sigma(x))) {
    cat("\nResidual standard deviation:", format(sigma(x), digits = digits), "\n")
  }
  invisible(x)
}

describe_model <- function(model) {
  k <- length(model$columns)
  unusable <- sum(is.na(Reduce(`+`, model$columns[-k], 0)))
  c(
    paste0("Imputation model, ", describe_form(model$fitted$form), ": ", deparse1(model$blueprint$formula)),
    sprintf(
      "Fitted on %s. %s has %s.",
      counted_noun(length(model$rows), "row"),
      model$response,
      counted_noun(sum(is.na(model$columns[[k]])), "gap")
    ),
    if (unusable > 0L) {
      sprintf("A predictor is missing in %s, which the model neither uses nor fills.", counted_noun(unusable, "row"))
    }
  )
}
