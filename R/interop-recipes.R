#' A recipes step that fills gaps without the outcome
#'
#' `prep()` runs [impute_deterministic()] on the training rows and keeps [for_deployment()] of the result, so the
#' trained step holds none of them. `bake()` fills each row from that row alone. Neither reads an outcome column, and
#' to select one is an error.
#'
#' Any pattern of gaps works, also in `impute_with` and in columns that were complete in training. A factor gets its
#' likeliest level, and an integer column becomes double. A level not seen in training is an error. Case weights are
#' not used.
#'
#' @param recipe A [recipes::recipe()].
#' @param ... Selectors of the columns to fill, as in [recipes::selections()].
#' @param impute_with A selector of further columns to learn from, such as `c(a, b)`, or `NULL` for none. They must be
#'   known when predictions are made. Their own gaps stay.
#' @param method,bounds As for [impute_deterministic()].
#' @param role Not used, since the step makes no new column.
#' @param trained,skip,id As for any step: see [recipes::step_impute_mean()].
#' @return `recipe` with the step added. `tidy()` of the step gives the `terms` that it fills, and its `id`.
#' @examplesIf rlang::is_installed("recipes")
#' steps <- recipes::recipe(Temp ~ Ozone + Solar.R + Wind, airquality[1:100, ]) |>
#'   step_impute_congenial(recipes::all_predictors())
#' recipes::bake(recipes::prep(steps), airquality[101:104, ])
#' @export
step_impute_congenial <- function(
  recipe,
  ...,
  impute_with = recipes::all_predictors(),
  method = NULL,
  bounds = NULL,
  role = NA,
  trained = FALSE,
  skip = FALSE,
  id = recipes::rand_id("impute_congenial")
) {
  check_installed("recipes")
  if (!inherits(recipe, "recipe")) {
    refuse_argument(recipe, "recipe", "a recipe")
  }
  # The default's own environment would be this frame, which holds the recipe and so the training rows.
  others <- if (missing(impute_with)) quote(recipes::all_predictors()) else rlang::enquo(impute_with)
  step <- recipes::step(
    subclass = "impute_congenial",
    terms = rlang::enquos(...),
    impute_with = rlang::as_quosures(list(others), baseenv()),
    method = method,
    bounds = bounds,
    columns = NULL,
    imputation = NULL,
    role = role,
    trained = trained,
    skip = skip,
    id = id
  )
  recipes::add_step(recipe, step)
}

#' @exportS3Method recipes::prep
prep.step_impute_congenial <- function(x, training, info = NULL, ...) {
  x$columns <- unname(recipes::recipes_eval_select(x$terms, training, info))
  used <- union(x$columns, recipes::recipes_eval_select(x$impute_with, training, info))
  outcomes <- intersect(used, info$variable[info$role %in% "outcome"])
  if (length(outcomes) > 0L) {
    refuse(
      "outcome",
      c("The step selects the outcome {.var {outcomes}}.", i = "Select predictors, as with {.fn all_predictors}."),
      column = outcomes
    )
  }
  if (length(x$columns) > 0L) {
    x$imputation <- for_deployment(impute_deterministic(~., training[used], method = x$method, bounds = x$bounds))
  }
  x$trained <- TRUE
  x
}

#' @exportS3Method recipes::bake
bake.step_impute_congenial <- function(object, new_data, ...) {
  if (length(object$columns) == 0L) {
    return(new_data)
  }
  filled <- .subset(predict.congenial_imputation(object$imputation, new_data), object$columns)
  # Later steps get the same types whether or not these rows have gaps.
  replace_columns(new_data, lapply(filled, function(x) if (is.integer(x) && !is.object(x)) x + 0 else x))
}

#' @export
print.step_impute_congenial <- function(x, width = max(20, getOption("width") - 30), ...) {
  recipes::print_step(x$columns, x$terms, x$trained, "Conditional expectation imputation for ", width)
  invisible(x)
}

#' @export
tidy.step_impute_congenial <- function(x, ...) {
  terms <- as.character(if (x$trained) x$columns else recipes::sel2char(x$terms))
  new_table(list(terms = terms, id = rep(x$id, length(terms))), c("tbl_df", "tbl"))
}

#' @exportS3Method generics::required_pkgs
required_pkgs.step_impute_congenial <- function(x, ...) "congenial"
