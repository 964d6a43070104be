# Skip patterns: a variable that takes a set value wherever a condition holds.
#
# The variable that is imputed is the value that a row would have if the question applied to it. The terms see
# ifelse(condition, set value, that variable), so a draw of the condition moves both at once. What an observed
# cell shows about a missing condition is kept in a hidden variable, the evidence, which constrains the draws.
#
# A rule is a list: its `variable`, the `inputs` of the condition, the encoded `value`, and `ambiguous`, a flag that
# rows which are not skipped have that value too. Compiling adds the `program` and the node of the condition,
# `skipped`, and the number of the `evidence`.

evidence_codes <- c(none = 0, applies = 1, skipped = 2)

#' @param skip Named list of formulas `condition ~ value`, or `NULL`.
#' @param columns List of encoded columns.
#' @return A list: the `rules`; the `columns`, blank where they do not apply; and each rule's `evidence`.
#' @noRd
read_skips <- function(skip, table, columns) {
  read <- list(rules = list(), columns = columns, evidence = list())
  for (name in names(skip)) {
    formula <- skip[[name]]
    rule <- list(variable = match(name, table$name), inputs = match(used_names(formula[[2L]]), table$name, 0L))
    rule$inputs <- rule$inputs[rule$inputs > 0L]
    later <- setdiff(names(skip), names(read$rules))
    if (is.na(rule$variable) || length(rule$inputs) == 0L || rule$variable %in% rule$inputs) {
      refuse_skip(name, "must have a condition in other predictors or auxiliary variables")
    }
    if (length(later <- intersect(later, table$name[rule$inputs])) > 0L) {
      refuse_skip(name, paste("must come after the rule for", in_words(later)))
    }
    inputs <- columns[rule$inputs]
    values <- term_inputs(inputs, table, rule$inputs, reads_labels(formula[[2L]]))
    skipped <- evaluate_term(formula[[2L]], values, environment(formula))
    if (!is.logical(skipped) || length(skipped) != length(inputs[[1L]])) {
      refuse_skip(name, "must have a condition that is true or false in each row")
    }
    skipped[is.na(Reduce(`+`, inputs))] <- NA
    if (check_compared_values(formula[[2L]], values, environment(formula), name) && !any(skipped, na.rm = TRUE)) {
      caution("skip", "The condition that skips {.var {name}} holds in no row: check it.", column = name)
    }
    x <- columns[[rule$variable]]
    rule$value <- skip_value(formula, table$codec[[rule$variable]], name)
    rule$ambiguous <- any(!skipped & x == rule$value, na.rm = TRUE)
    split <- split_skipped(rule, x, skipped, table)
    # Where skipped cells were left blank, a blank makes it likelier that a missing condition holds.
    silent <- split$evidence == evidence_codes[["none"]]
    rule$telling <- any(silent & is.na(skipped)) && isTRUE(mean(silent[which(skipped)]) > 0.5)
    columns[[rule$variable]][which(skipped)] <- rule$value
    if (rule$value %in% missing_codes) {
      check_skip_code(rule$value, split$values, table$codec[[rule$variable]], name)
    }
    read$columns[[rule$variable]] <- split$values
    read$evidence[[name]] <- split$evidence
    read$rules[[name]] <- rule
  }
  read
}

refuse_skip <- function(name, cause) refuse("skip", "The rule that skips {.var {name}} {cause}.", column = name)

#' Find the values that a condition compares with a column that lacks them
#'
#' A mistyped level would have the skipped cells imputed. Plain text or numbers may lack a value by chance.
#' @param values Named list of the condition's columns.
#' @return `TRUE` if there is none.
#' @noRd
check_compared_values <- function(expr, values, env, name) {
  parts <- as.list(expr)[-1L]
  passed <- all(vapply(Filter(is.call, parts), check_compared_values, NA, values, env, name))
  varies <- vapply(parts, function(part) any(all.vars(part) %in% names(values)), NA)
  if (!rlang::is_call(expr, c("==", "!=", "%in%")) || sum(varies) != 1L || !is.symbol(parts[varies][[1L]])) {
    return(passed)
  }
  input <- as.character(parts[varies][[1L]])
  known <- levels(values[[input]]) %||% sort(unique(values[[input]]))
  given <- evaluate_term(parts[!varies][[1L]], list(), env)
  absent <- if (!is.object(known)) setdiff(given, c(known, NA))
  # Of a range of numbers, some may well be absent.
  if (length(absent) > 0L && (is.character(known) || all(given %in% absent))) {
    mistyped <- is.character(absent) && (!is.character(known) || any(plain_labels(absent) %in% plain_labels(known)))
    signal <- if (is.factor(values[[input]]) || mistyped) refuse else caution
    signal(
      "skip",
      c(
        "The rule that skips {.var {name}} compares {.var {input}} with {.val {absent}}, which it never is.",
        i = "{.var {input}} has the values {.val {known}}."
      ),
      column = name
    )
    return(FALSE)
  }
  passed
}

#' @param value A number that may be a code, such as 888.
#' @param applicable Double vector, the variable where it applies.
#' @noRd
check_skip_code <- function(value, applicable, codec, name) {
  range <- c(core_ranges(list(applicable)))
  if (is.null(codec$labels) && isTRUE(max(range[1L] - value, value - range[2L]) > diff(range))) {
    warn_of_codes(name, value, "the values that apply", range)
  }
}

skip_value <- function(formula, codec, name) {
  value <- evaluate_term(formula[[3L]], list(), environment(formula))
  encoded <- if (is.null(codec$labels)) suppressWarnings(as.double(value)) else match(as.character(value), codec$labels)
  storable <- length(encoded) == 1L && is.finite(encoded)
  if (!storable || (codec$type %in% c("number", "logical") && decode_storage(encoded, codec) != encoded)) {
    held <- if (is.null(codec$labels)) "a number" else paste("one of its levels,", toString(codec$labels, width = 200L))
    refuse_skip(name, paste("must give one value that the column can hold:", held))
  }
  as.double(encoded)
}

#' @param x Double vector, the rule's variable.
#' @param skipped Logical vector, `NA` where the condition is not observed.
#' @return A list: the `values` that apply, and the `evidence`.
#' @noRd
split_skipped <- function(rule, x, skipped, table) {
  differs <- which(x != rule$value)
  if (any(clash <- skipped[differs] %in% TRUE)) {
    shown <- as.character(decode_column(c(rule$value, x[differs][clash][1L]), table$codec[[rule$variable]]))
    inputs <- in_words(table$name[rule$inputs])
    cause <- sprintf("the condition on %s holds, but the value is %s and not %s", inputs, shown[2L], shown[1L])
    advice <- ". If that is a code for a skipped cell, set it to NA"
    refuse_skip(
      table$name[rule$variable],
      paste0("is broken in ", counted_noun(sum(clash), "row"), ": ", cause, advice)
    )
  }
  shows_skip <- if (!rule$ambiguous) which(x == rule$value)
  evidence <- rep(evidence_codes[["none"]], length(x))
  evidence[differs] <- evidence_codes[["applies"]]
  evidence[shows_skip] <- evidence_codes[["skipped"]]
  list(values = replace(x, c(which(skipped), shows_skip), NA), evidence = evidence)
}

#' Add the rules and their evidence to the table
#' @param rules The `rules` of `read_skips()`.
#' @noRd
add_skips <- function(table, rules) {
  hidden <- length(table$name) - length(rules)
  for (rule in rules) {
    k <- rule$variable
    rule$evidence <- hidden <- hidden + 1L
    table$method[hidden] <- "mean"
    # The skipped value is a level of the terms, and not of the variable's own model.
    rule$levels <- table$levels[[k]]
    if (table$categorical[k]) {
      table$levels[[k]] <- sort(union(rule$levels, rule$value))
    }
    table$skips[[table$name[k]]] <- rule
  }
  table
}

#' Make the nodes of the rules, before those of any term
#' @param skip Named list of formulas, or `NULL`.
#' @return A list with an element for each variable: the node that says where it `applies`, or zero; and the
#'   node of its `effective` value.
#' @noRd
compile_skips <- function(builder, skip) {
  builder$table$applies <- integer(length(builder$columns))
  builder$table$effective <- seq_along(builder$columns)
  env <- builder$env
  for (name in names(skip)) {
    rule <- builder$table$skips[[name]]
    k <- rule$variable
    builder$env <- environment(skip[[name]])
    rule$skipped <- compile_formula_variable(builder, skip[[name]][[2L]])$nodes
    builder$table$applies[k] <- add_node(builder, "!", rule$skipped)
    builder$table$effective[k] <- add_node(builder, "ifelse", c(rule$skipped, constant_node(builder, rule$value), k))
    rule$silent <- equals_node(builder, rule$evidence, evidence_codes[["none"]])
    pair <- add_node(builder, "combination", c(rule$evidence, rule$skipped), c(2, 1, 1))
    builder$constraints <- c(builder$constraints, add_node(builder, "lookup", pair, c(0, 0, 0, NaN, NaN, 0)))
    rule$program <- builder$program
    builder$table$skips[[name]] <- rule
    builder$columns[[k]] <- effective_column(rule, builder$table, builder$columns)
  }
  builder$env <- env
  builder$table[c("applies", "effective")]
}

#' The predictors that stand for a rule's condition and that the rows where it applies say nothing about
#'
#' A coefficient drawn for them would be noise, and would decide the value that a skipped row would have had.
#' @param table The variables, with their `indicators`.
#' @param columns List of encoded columns.
#' @return An integer vector of nodes.
#' @noRd
unidentified_nodes <- function(rule, table, columns) {
  applies <- which(!is_skipped(rule, table, columns))
  nodes <- lapply(rule$inputs, function(k) {
    seen <- unique(columns[[k]][applies])
    if (length(seen) <= 1L) {
      return(table$indicators[[k]] %||% k)
    }
    among <- table$levels[[k]] %in% seen
    table$level_nodes[[k]][!among | cumsum(among) == 1L]
  })
  c(integer(), unlist(nodes))
}

#' @param columns List of encoded columns.
#' @return Where the rule's condition holds: a logical vector, `NA` where an input is missing.
#' @noRd
is_skipped <- function(rule, table, columns) {
  rows <- length(columns[[rule$variable]])
  c(core_evaluate(runnable_program(rule$program, table), columns, rows, rule$skipped)) != 0
}

effective_column <- function(rule, table, columns) {
  replace(columns[[rule$variable]], which(is_skipped(rule, table, columns)), rule$value)
}

evidence_variables <- function(table) vapply(table$skips, `[[`, 1L, "evidence")

#' The table as the core's models are to see it
#' @noRd
modelled_table <- function(table) {
  for (rule in table$skips) {
    table$levels[rule$variable] <- list(rule$levels)
    # The condition is drawn freely only where the evidence is silent, so it is learnt from those rows.
    if (rule$telling) {
      table$applies[rule$inputs[table$applies[rule$inputs] == 0L]] <- rule$silent
    }
  }
  table
}
