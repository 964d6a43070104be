# marginaleffects works on the fit to one completed data set at a time.

# It pools a list of fits itself, and lets a method turn a model into such a list. It does not export that generic,
# so the method is registered only where the generic is found.
.onLoad <- function(...) {
  register <- function(...) {
    namespace <- asNamespace("marginaleffects")
    if (exists("sanitize_model_specific", namespace, inherits = FALSE)) {
      registerS3method("sanitize_model_specific", "congenial_pool", as_single_fits, namespace)
    }
  }
  setHook(packageEvent("marginaleffects", "onLoad"), register)
  if (isNamespaceLoaded("marginaleffects")) register()
}

#' @param model A pooled fit.
#' @param by What the user gave marginaleffects.
#' @param calling_function String, the function of marginaleffects.
#' @return A `mira` of mice.
#' @noRd
as_single_fits <- function(model, by = NULL, calling_function = NULL, ...) {
  check_has_effects(check_version(model))
  # For hypotheses(), mice would not find the degrees of freedom of the complete data.
  if (identical(calling_function, "hypotheses") || model$m == 1L || !requireNamespace("mice", quietly = TRUE)) {
    refuse(
      "unsupported",
      c(
        "marginaleffects pools only slopes, comparisons and predictions, of several imputations, and needs mice.",
        i = "Use {.fn pool_effects}, as in {.code pool_effects(fit, hypotheses, hypothesis = \"b2 = b3\")}."
      ),
      argument = "model"
    )
  }
  warn_of_doubts(model)
  cli::cli_inform(
    c(
      "marginaleffects pools this table, but {.fn vcov} and {.fn hypotheses} of it have the first data set's errors.",
      i = "Give any {.arg hypothesis} in the same call, or use {.fn pool_effects}."
    ),
    class = "congenial_message_effects",
    .frequency = "once",
    .frequency_id = "congenial_effects"
  )
  # The fits are used after this returns, but before the function that the user called does.
  local_single_class(Find(function(frame) identical(topenv(frame), asNamespace("marginaleffects")), sys.frames()))
  fits <- lapply(seq_len(model$m), single_fit, model)
  # marginaleffects matches the rows of its results by their places.
  if (is.character(by)) {
    groups <- lapply(fits, function(fit) {
      data <- insight::get_data(fit, verbose = FALSE)
      sort(unique(do.call(paste, unname(data[intersect(by, names(data))]))))
    })
    if (length(unique(groups)) > 1L) {
      refuse("pool", "The groups of {.arg by} are not the same in every completed data set.", argument = "by")
    }
  }
  mice::as.mira(fits)
}

#' Have marginaleffects accept the result of `single_fit()` until `frame` ends
#' @noRd
local_single_class <- function(frame = parent.frame()) {
  classes <- c(getOption("marginaleffects_model_classes"), "congenial_single")
  withr::local_options(marginaleffects_model_classes = classes, .local_envir = frame)
}

check_has_effects <- function(fit) {
  has_mean <- isTRUE(fit$family %in% c("gaussian", "binomial", "poisson", "negbin"))
  if (is.null(fit$fits) && (fit$kind != "stochastic" || !has_mean)) {
    refuse(
      "unsupported",
      c(
        "Effects from {.fn fit_analysis} need a stochastic imputation and a linear, logistic or count model.",
        i = "Fit any other model inside {.fn with}, and pass the result of {.fn pool_fits}."
      ),
      argument = "fit"
    )
  }
}

#' The fit to one completed data set, in the form that marginaleffects can ask about
#' @param number Whole number.
#' @noRd
single_fit <- function(number, fit) {
  if (!is.null(fit$fits)) {
    return(fit$fits[[number]])
  }
  one <- fit$imputation
  one$m <- 1L
  one$fills <- lapply(one$fills, function(fills) fills[, number, drop = FALSE])
  clusters <- if (!is.null(fit$cluster)) cluster_codes(one, fit$cluster)
  own <- estimate_analysis(one, fit$blueprint, fit$robust, fit$cluster, clusters)
  estimable <- own$is_coefficient & !is.na(own$estimate)
  terms <- analysis_terms(fit)
  single <- list(
    coefficients = own$estimate[estimable],
    covariance = own$within[estimable, estimable, drop = FALSE],
    df.residual = own$complete_df,
    estimable = estimable[own$is_coefficient],
    formula = stats::as.formula(call("~", fit$formula[[2L]], terms[[2L]]), environment(terms)),
    blueprint = fit$blueprint,
    data = analysed_data(fit, number)
  )
  structure(single, class = "congenial_single")
}

#' @exportS3Method insight::get_data
get_data.congenial_single <- function(x, ...) x$data

#' @exportS3Method marginaleffects::get_coef
get_coef.congenial_single <- function(model, ...) model$coefficients

#' @exportS3Method marginaleffects::get_vcov
get_vcov.congenial_single <- function(model, ...) model$covariance

#' @exportS3Method marginaleffects::get_predict
get_predict.congenial_single <- function(model, newdata = model$data, type = NULL, ...) {
  analysis <- model$blueprint$analysis
  offset <- analysis$offset[analysis$offset > 0L]
  values <- cbind(
    if (analysis$intercept) 1,
    nodes_at(model$blueprint, as.data.frame(newdata), c(analysis$design, offset))
  )
  linear <- c(values[, c(model$estimable, offset > 0L), drop = FALSE] %*% c(model$coefficients, rep(1, length(offset))))
  on_link <- check_choice(type %||% "response", c("response", "link"), "type") == "link"
  link <- stats::make.link(if (on_link) "identity" else families[[analysis$family]]$link)
  data.frame(rowid = newdata$rowid %||% seq_along(linear), estimate = link$linkinv(linear))
}
