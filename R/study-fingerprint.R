# What makes two studies the same study.

#' @param design Result of `new_study_design()`.
#' @inheritParams canonical_form
#' @return Named character vector of hashes. Each name is a phrase for the part that it stands for.
#' @noRd
study_fingerprint <- function(design, null = NULL) {
  parts <- c(list(design$generate), design$methods, list(as.list(design$conditions)))
  names(parts) <- c("`generate`", sprintf("method `%s`", names(design$methods)), "`conditions`")
  captured <- lapply(names(parts), function(part) {
    bindings <- reachable_bindings(parts[[part]], constants_only = TRUE)
    bindings <- Filter(function(binding) !is_package_scope(binding$home), bindings)
    names <- vapply(bindings, `[[`, "", "name")
    values <- split(lapply(bindings, `[[`, "value"), factor(names, unique(names)))
    stats::setNames(values, sprintf("`%s` (used by %s)", names(values), part))
  })
  settings <- list(
    `the list of methods` = names(design$methods),
    `\`truth\`` = design$truth,
    `\`level\`` = design$level
  )
  vapply(c(parts, do.call(c, captured), settings), stable_hash, "", null = null)
}

#' A hash that is the same in any R process, whatever has been compiled or printed
#' @inheritParams canonical_form
#' @noRd
stable_hash <- function(x, null = NULL) {
  # Version 2 writes compact sequences out in full. Its first 14 bytes name the version of R.
  cli::hash_raw_md5(serialize(canonical_form(x, null), NULL, version = 2L)[-(1:14)])
}

#' `x` with code as text, environments as lists, and no source references or addresses
#' @param x Any object.
#' @param null What stands for `NULL`.
#' @noRd
canonical_form <- function(x, null) {
  visited <- list()
  convert <- function(x) {
    if (is.null(x)) {
      return(list(null, list()))
    }
    if (is.function(x) || is.language(x)) {
      return(deparse(x, width.cutoff = 500L, control = c("keepInteger", "keepNA", "niceNames", "hexNumeric")))
    }
    if (is.environment(x)) {
      if (nzchar(environmentName(x)) || any(vapply(visited, identical, NA, x))) {
        return(environmentName(x))
      }
      visited[[length(visited) + 1L]] <<- x
      return(convert(environment_values(x)))
    }
    traits <- lasting_attributes(x)
    if (is.atomic(x) || is.list(x)) {
      attributes(x) <- NULL
    } else {
      x <- typeof(x)
    }
    list(if (is.list(x)) lapply(x, convert) else x, lapply(traits, convert))
  }
  convert(x)
}

lasting_attributes <- function(x) {
  # A data.table gains an index merely by being searched.
  kept <- setdiff(names(attributes(x)), if (inherits(x, "data.table")) c("index", ".internal.selfref"))
  attributes(x)[sort(as.character(kept), method = "radix")]
}

#' Every binding that `x` reaches through the user's functions, formulas, lists and environments
#' @param x Any object.
#' @param constants_only Flag.
#' @return A list of the elements of `captured_bindings()`, in an order that depends only on the code.
#' @noRd
reachable_bindings <- function(x, constants_only = FALSE) {
  visited <- list()
  visit <- function(x) {
    if (is.list(x)) {
      return(do.call(c, lapply(unname(unclass(x)), visit)))
    }
    is_store <- is.environment(x) && !nzchar(environmentName(x))
    if (!(is_store || is_users_code(x)) || any(vapply(visited, identical, NA, x))) {
      return(NULL)
    }
    visited[[length(visited) + 1L]] <<- x
    if (is_store) {
      return(visit(environment_values(x)))
    }
    bindings <- Filter(function(binding) binding$constant || !constants_only, captured_bindings(x))
    own <- Filter(function(binding) !is_package_scope(binding$home), bindings)
    c(bindings, visit(lapply(own, `[[`, "value")))
  }
  visit(x)
}

environment_values <- function(env) {
  names <- sort(ls(env, all.names = TRUE, sorted = FALSE), method = "radix")
  lapply(stats::setNames(nm = names), function(name) find_binding(name, env, "any")$value)
}
