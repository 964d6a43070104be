#' A small object that predicts, and holds no training rows
#'
#' Keeps the coefficients, the models that fill new rows and, of the formula's environment, only the functions and
#' constants that the formula names. It makes the same predictions as the original, in any R process that has this
#' package and in every later version of it. Its size does not grow with the number of training rows.
#'
#' It does hold summaries of the training data: levels, knots, limits near the extremes of a skewed variable, and
#' for a Cox model up to 200 event times in each stratum.
#'
#' @param object The result of [fit_analysis()], [impute_stochastic()] or [impute_deterministic()].
#' @param available A one-sided formula of the auxiliary variables that will be known when predictions are made. It
#'   becomes the default of the object's `predict()`. If none is named, `predict()` can be given none or all.
#' @param newdata,... As for [predict.congenial_fit()] or [predict.congenial_imputation()].
#' @return A list of class `congenial_deployed`, to save with [saveRDS()] and use with `predict()`, `coef()` and
#'   [score_model()].
#' @examples
#' fit <- fit_analysis(impute_deterministic(Temp ~ Ozone + Wind, airquality))
#' path <- tempfile(fileext = ".rds")
#' saveRDS(for_deployment(fit), path)
#' predict(readRDS(path), data.frame(Ozone = c(40, NA), Wind = c(NA, 10)))
#' @export
for_deployment <- function(object, available = NULL) {
  is_fit <- inherits(object, "congenial_fit")
  if (!is_fit && !inherits(object, "congenial_imputation")) {
    refuse_argument(object, "object", "the result of fit_analysis(), impute_stochastic() or impute_deterministic()")
  }
  choices <- lapply(list(available, NULL, available %||% ~.), readable_variables, object = check_version(object))
  plans <- lapply(unique(choices), function(readable) {
    plan <- make_plan(object, readable)
    plan$routes <- lapply(plan$routes, function(route) {
      route$joint <- route$joint %||% fit_route(route, imputation_of(object), plan$readable)
      route
    })
    plan
  })
  deployed <- c(list(version = format_version, plans = plans), .subset(object, c("kind", "m", "blueprint")))
  deployed$ranges <- training_ranges(object)
  if (is_fit) {
    deployed <- c(
      deployed,
      .subset(object, c("family", "estimate", "total", "df", "nobs", "is_coefficient", "terms", "centres"))
    )
    deployed$relations <- if (any(aliased_columns(object))) training_relations(object)
    deployed$outcome_reader <- outcome_reader(object)
    deployed$baseline <- if (object$family == "cox") baseline_hazards(object, with_errors = TRUE)
    deployed$residual_variance <- if (object$family == "gaussian") residual_variance(object)
  }
  structure(without_traces(deployed), class = "congenial_deployed")
}

# An attribute of a column may hold a value for each row, and a function written in a formula its whole source file.
without_traces <- function(x) {
  if (is.call(x)) {
    return(`attributes<-`(rlang::zap_srcref(x), attributes(x)))
  }
  if (is.list(x)) {
    if (all(c("type", "attributes") %in% names(x))) {
      x["attributes"] <- list(type_attributes(x))
    }
    x[] <- lapply(x, without_traces)
  }
  x
}

#' Of the attributes in a codec, those that describe the column and none of its rows
#' @noRd
type_attributes <- function(codec) {
  kept <- c("class", "levels", "contrasts", "units", "tzone", "label", "labels", "na_values", "na_range")
  codec$attributes[names(codec$attributes) %in% kept]
}

deployed_plan <- function(object, available) {
  plans <- .subset2(object, "plans")
  if (is.null(available)) {
    return(plans[[1L]])
  }
  readable <- readable_variables(object, available)
  Find(function(plan) identical(plan$readable, readable), plans) %||%
    refuse(
      "argument",
      c(
        "This object was not deployed for those auxiliary variables.",
        i = "Name them in {.code for_deployment(available = )}."
      ),
      argument = "available"
    )
}

#' @rdname for_deployment
#' @export
predict.congenial_deployed <- function(object, newdata, ...) {
  if (missing(newdata) || is.null(newdata)) {
    refuse("argument", "{.arg newdata} is needed.", argument = "newdata")
  }
  if (is.null(.subset2(object, "family"))) {
    predict.congenial_imputation(object, newdata, ...)
  } else {
    predict.congenial_fit(object, newdata, ...)
  }
}

#' @rdname for_deployment
#' @export
coef.congenial_deployed <- function(object, ...) {
  if (is.null(object$family)) {
    refuse("argument", "A deployed imputation has no coefficients. Deploy a fit instead.", argument = "object")
  }
  coef.congenial_pool(object)
}

#' @export
print.congenial_deployed <- function(x, ...) {
  what <- if (is.null(x$family)) paste(x$kind, "imputation") else paste(families[[x$family]]$title, "model")
  read <- check_version(x)$blueprint$table$name[x$plans[[1L]]$readable]
  write_paragraphs(c(
    paste0("Deployed ", what, ": ", deparse1(x$blueprint$formula)),
    if (length(read) > 0L) paste0("Reads ", toString(read), ", with gaps allowed, and never the outcome."),
    sprintf("Holds no training rows. Format version %d.", x$version)
  ))
  invisible(x)
}
