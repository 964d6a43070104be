# Terms for which the core has no operation.

# The core hands R a batch of rows, on the main thread.
compile_callback <- function(builder, expr, used) {
  observed <- observed_values(builder, used, expr)
  value <- describe_result(evaluate_term(expr, observed, builder$env), expr)
  check_row_wise(builder, expr, used)
  env <- needed_environment(stats::as.formula(call("~", call("I", expr)), builder$env), used)
  for (name in setdiff(intersect(spline_makers, all.names(expr)), names(env))) {
    env[[name]] <- spline_functions()[[name]]
  }
  variables <- match(used, builder$table$name)
  width <- max(1L, length(value$names))
  label <- deparse1(expr)
  number <- match(label, vapply(builder$program$calls, `[[`, "", "label"), length(builder$program$calls) + 1L)
  builder$program$calls[[number]] <- list(
    expr = expr,
    env = env,
    label = label,
    variables = variables,
    with_labels = reads_labels(expr),
    width = width,
    levels = value$levels
  )
  builder$partial <- TRUE
  node <- add_node(builder, "call", vapply(variables, variable_node, 1L, builder = builder), c(number, width))
  value$nodes <- if (width == 1L) {
    node
  } else {
    vapply(seq_len(width) - 1L, function(k) add_node(builder, "column", node, k), 1L)
  }
  value
}

# A term such as rank(x) would change in the observed rows whenever a gap was filled.
check_row_wise <- function(builder, expr, used, tabled = FALSE) {
  observed <- lapply(observed_values(builder, used, expr), utils::head, 1000L)
  rows <- length(observed[[1L]])
  if (rows < 3L) {
    return(invisible())
  }
  plain <- function(x) if (is.factor(x)) as.matrix(as.character(x)) else unname(as.matrix(unclass(x)))
  whole <- plain(evaluate_term(expr, observed, builder$env))
  agrees <- function(some) {
    part <- tryCatch(evaluate_term(expr, lapply(observed, `[`, some), builder$env), congenial_error = function(error) {
      NULL
    })
    # A table of the levels is made once, from all of them, so its function may need them all.
    if (is.null(part)) tabled else isTRUE(all.equal(c(whole[some, ]), c(plain(part))))
  }
  sorted <- order(observed[[1L]])
  half <- seq_len(max(2L, rows %/% 2L))
  if (nrow(whole) != rows || !agrees(sorted[half]) || !agrees(rev(sorted)[half])) {
    refuse(
      "term",
      c(
        "The value of {.code {deparse1(expr)}} in one row depends on the other rows.",
        i = "Write any mean, quantile or break in the formula itself, as in {.code I(x - mean(x))}."
      ),
      column = used
    )
  }
}
