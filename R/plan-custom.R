# A conditional model that the user wrote.

compile_custom_model <- function(builder, formula, data, outcome, use_outcome) {
  target <- as.character(formula[[2L]])
  usable <- builder$table$name[use_outcome | !builder$table$derived]
  read <- read_formula(formula, unclass(data)[intersect(usable, names(data))])
  if (length(c(read$offset, read$strata)) > 0L || !read$intercept || target %in% read$columns) {
    refuse(
      "formula",
      "The model of {.var {target}} must have an intercept, and no offset, strata or term in {.var {target}}.",
      column = target
    )
  }
  of_outcome <- setdiff(intersect(read$columns, outcome$columns), builder$table$name[!builder$table$derived])
  if (length(of_outcome) > 0L && !use_outcome) {
    refuse(
      "formula",
      "The model of {.var {target}} uses the outcome, and {.arg use_outcome} is {.code FALSE}.",
      column = target
    )
  }
  builder$env <- environment(formula)
  compile_design(builder, name_outcome(read, outcome, builder$table$name[builder$table$derived], target))$design
}

# In a user's model the outcome is written as in the analysis, or by the columns of Surv().
name_outcome <- function(read, outcome, names, target) {
  written <- list(outcome$expr)
  if (!is.null(outcome$causes) && is.call(outcome$expr)) {
    written <- as.list(match.call(function(time, time2, event, ...) NULL, outcome$expr))[-1L]
    written <- written[if (length(written) == 3L) c(2L, 3L, 1L) else seq_along(written)]
  }
  rename <- function(expr) {
    k <- Position(function(known) identical(known, expr), written)
    if (!is.na(k)) {
      return(as.symbol(names[k]))
    }
    if (is.symbol(expr) && as.character(expr) %in% setdiff(outcome$columns, names) && is.null(outcome$causes)) {
      refuse(
        "formula",
        "In the model of {.var {target}}, write the outcome as {.code {outcome$label}}.",
        column = target
      )
    }
    if (is.call(expr)) as.call(c(expr[[1L]], lapply(as.list(expr)[-1L], rename))) else expr
  }
  read$variables <- lapply(read$variables, rename)
  read
}
