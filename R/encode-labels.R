# Labels of categories that would give a wrong result in silence.

#' @param labels Character vector, the labels that occur.
#' @param name String.
#' @param observed Number of observed values.
#' @param is_text Flag. Whether the column is text that the formula does not declare to be a factor.
#' @noRd
check_labels <- function(labels, name, observed, is_text) {
  count <- length(labels)
  labels <- valid_text(labels)
  check_not_dates(labels, name, is_text)
  check_not_numbers(labels, name, is_text)
  if (count > most_levels || (count >= 10L && count > 0.8 * observed)) {
    refuse(
      "levels",
      c(
        "Column {.var {name}} has {count} levels in {observed} observed rows.",
        i = if (count > most_levels) "The limit is {most_levels} levels.",
        i = "If it is an identifier, take it out of the model. Otherwise merge its rare levels."
      ),
      column = name
    )
  }
  plain <- plain_labels(labels)
  if (anyDuplicated(plain) > 0L) {
    alike <- labels[plain == plain[anyDuplicated(plain)]]
    how <- if (anyNA(iconv(alike, "UTF-8", "ASCII"))) ", or by how their letters are encoded" else "" # nolint
    (if (is_text) refuse else caution)(
      "labels",
      c(
        "Column {.var {name}} has levels that differ only by case or spaces{how}: {.val {alike}}.",
        i = if (is_text) "Make them the same or, if they really differ, make the column a factor."
      ),
      column = name,
      labels = alike
    )
  }
  stand_ins <- labels[plain %in% c("na", "n/a", "n.a.", "<na>", "nan", "null", ".", "?", spreadsheet_errors)]
  if (length(stand_ins) > 0L) {
    (if (is_text) refuse else caution)(
      "labels",
      c(
        "Column {.var {name}} has the text {.val {stand_ins}}, which may stand for a missing value.",
        i = if (is_text) "Set it to {.code NA} or, if it is a real level, make the column a factor.",
        i = if (!is_text) "It is used as a level. To have it imputed, set it to {.code NA}."
      ),
      column = name
    )
  }
}

valid_text <- function(text) iconv(enc2utf8(text), "UTF-8", "UTF-8", sub = "byte")

spreadsheet_errors <- c("#n/a", "#div/0!", "#value!", "#null!", "#num!", "#ref!", "#name?")

#' Labels without what a reader does not see: case, spacing, and whether an accent is a character of its own
#' @param labels Character vector.
#' @noRd
plain_labels <- function(labels) {
  labels <- valid_text(labels)
  plain <- tolower(gsub("\\h+", " ", trimws(labels, whitespace = "[\\h\\v]"), perl = TRUE))
  if (!anyNA(iconv(plain, "UTF-8", "ASCII"))) {
    return(plain)
  }
  plain <- gsub("\\p{Cf}", "", plain, perl = TRUE)
  accents <- "[\u0300-\u036f]"
  outline <- gsub(paste0(".", accents, "+|[\u00c0-\u04ff\u1e00-\u1fff]"), "?", plain, perl = TRUE)
  apart <- grepl(accents, plain, perl = TRUE)
  twin <- plain[!apart][match(outline, outline[!apart])]
  ifelse(apart & !is.na(twin), twin, plain)
}

# A few dates may well be categories, such as the waves of a survey.
check_not_dates <- function(labels, name, is_text) {
  if (!is_text || length(labels) <= 10L) {
    return(invisible())
  }
  date <- "^\\h*(\\d{1,4}([-/. ])(\\d\\d?|[A-Za-z]{3,9})\\2\\d{1,4}|[A-Za-z]{3,9}\\.? \\d\\d?,? \\d{4})([ T]\\d.*)?$"
  dated <- grepl(date, labels, perl = TRUE)
  if (mean(dated) > 0.6) {
    refuse(
      "text",
      c(
        "Column {.var {name}} holds dates as text, such as {.val {labels[dated][1L]}}.",
        i = "Convert it with {.fn as.Date} or, if these are categories, make it a factor."
      ),
      column = name
    )
  }
}

# Whole numbers are common as the labels of a factor, so a factor is suspect only for many fractions.
check_not_numbers <- function(labels, name, is_text) {
  number <- "^\\h*[<>]?\\h*[-+(\\x{2212}]?\\p{Sc}?\\h*[.,]?\\d[\\d.,'\\h]*([eE][-+]?\\d+)?\\h*[%)\\p{Sc}-]?\\h*$"
  # Many numbers that all end alike, as in "70 kg", or that are clock times.
  ending <- sub("^\\h*-?[\\d.,]*\\d\\h*", "", labels, perl = TRUE)
  measured <- length(labels) > 10L &&
    !any(grepl("\\d[A-Za-z]$", labels)) &&
    all(ending != labels & (ending == ending[1L] | startsWith(ending, ":")))
  # The last element makes the match run on characters, not bytes.
  numeric <- grepl(number, c(labels, "\u2212"), perl = TRUE)[seq_along(labels)]
  suspect <- if (is_text) sum(numeric) > 2L else sum(numeric & grepl("\\d[.,]\\d", labels)) > 10L
  if (!(is_text && measured) && (!suspect || mean(numeric) <= 0.6)) {
    return(invisible())
  }
  unreadable <- utils::head(labels[is.na(suppressWarnings(as.numeric(labels)))], 3L)
  refuse(
    "text",
    c(
      "Column {.var {name}} holds numbers as text.",
      i = if (length(unreadable) > 0L) "R cannot read {.val {unreadable}} as {?a number/numbers}.",
      i = "Make the column numeric or, if these are categories, write {.code factor()} around it in the formula."
    ),
    column = name
  )
}
