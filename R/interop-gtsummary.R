# gtsummary takes its numbers from tidy(), and asks broom.helpers for the variables, their levels and the kind of
# coefficient. Those come from the first completed data set.

#' @exportS3Method broom.helpers::model_get_model_frame
model_get_model_frame.congenial_pool <- function(model) {
  if (inherits(model, "congenial_fit")) {
    analysis_frame(model)
  } else {
    broom.helpers::model_get_model_frame(model$fits[[1L]])
  }
}

#' @exportS3Method broom.helpers::model_get_terms
model_get_terms.congenial_pool <- function(model) {
  if (inherits(model, "congenial_fit")) written_terms(model) else broom.helpers::model_get_terms(model$fits[[1L]])
}

#' @exportS3Method broom.helpers::model_get_model_matrix
model_get_model_matrix.congenial_pool <- function(model, ...) {
  design <- if (inherits(model, "congenial_fit")) {
    stats::model.matrix(written_terms(model), analysis_frame(model))
  } else {
    broom.helpers::model_get_model_matrix(model$fits[[1L]], ...)
  }
  # Without a design, each coefficient has a row under its own name, as those of several causes must.
  if (all(names(coef(model)) %in% colnames(design))) design
}

#' @exportS3Method broom.helpers::model_get_coefficients_type
model_get_coefficients_type.congenial_pool <- function(model) {
  if (!inherits(model, "congenial_fit")) {
    return(broom.helpers::model_get_coefficients_type(model$fits[[1L]]))
  }
  types <- list(
    binomial = "logistic",
    ordinal = "logistic",
    poisson = "poisson",
    negbin = "poisson",
    cox = "prop_hazard"
  )
  types[[model$family]] %||% "generic"
}

written_terms <- function(fit) {
  structure(analysis_terms(fit, frozen = FALSE), predvars = attr(analysis_terms(fit), "variables"))
}

#' The model frame of the predictors in the first completed data set
#' @noRd
analysis_frame <- function(fit) {
  frame <- stats::model.frame(written_terms(fit), analysed_data(fit, 1L))
  for (name in intersect(names(frame), names(fit$imputation$data))) {
    attr(frame[[name]], "label") <- attr(fit$imputation$data[[name]], "label", exact = TRUE)
  }
  frame
}
