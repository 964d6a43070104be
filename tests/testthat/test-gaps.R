test_that("NA and NaN are gaps, and infinite values are not", {
  expect_identical(is_gap(c(1, NA, NaN, Inf)), c(FALSE, TRUE, TRUE, FALSE))
  expect_identical(is_gap(c(a = 1L, b = NA)), c(FALSE, TRUE))
  expect_identical(is_gap(c(TRUE, NA)), c(FALSE, TRUE))
  expect_identical(is_gap(as.Date(c("2020-01-01", NA))), c(FALSE, TRUE))
  expect_identical(is_gap(as.POSIXlt(c("2020-01-01", NA), "UTC")), c(FALSE, TRUE))
  expect_identical(is_gap(list(1:2, NA)), c(FALSE, TRUE))
  for (empty in list(double(), character(), factor())) {
    expect_identical(is_gap(empty), logical())
  }
})

test_that("blank text is a gap in any encoding", {
  blank <- c(NA, "", " ", "\t\r\n", "\u00a0", " \u3000\u2009", iconv("\u00a0", "UTF-8", "latin1"))
  filled <- c("NA", " a ", "0", "\u00e0", "caf\xe9", "\u2020")
  expect_identical(is_gap(c(blank, filled)), rep(c(TRUE, FALSE), c(7, 6)))
  expect_identical(is_gap(I(c("a", ""))), c(FALSE, TRUE))
})

test_that("blank and NA levels of a factor are gaps", {
  column <- factor(c("a", " ", NA, "", "NA"))
  expect_identical(is_gap(column), c(FALSE, TRUE, TRUE, TRUE, FALSE))
  expect_identical(is_gap(addNA(column)), is_gap(column))
})

test_that("a row of a matrix or data frame column is a gap if any cell is", {
  expect_identical(is_gap(scale(c(1, NA, 3))), c(FALSE, TRUE, FALSE))
  expect_identical(is_gap(matrix(c("a", ""))), c(FALSE, TRUE))
  expect_identical(is_gap(cbind(c(1, NA, 3), c(1, 2, NA))), c(FALSE, TRUE, TRUE))
  expect_identical(is_gap(data.frame(a = c(1, NA, 3), b = c("x", "y", ""))), c(FALSE, TRUE, TRUE))
})

test_that("declared missing codes are gaps, as haven says", {
  skip_if_not_installed("haven")
  columns <- list(
    haven::labelled_spss(c(1, 9, NA, 97, 99, 100), na_values = 9, na_range = c(97, 99)),
    haven::labelled_spss(c(-5L, 0L, 1L), na_range = c(-Inf, 0)),
    haven::labelled_spss(c("a", "refused"), na_values = "refused"),
    haven::labelled(c(1, 9, haven::tagged_na("a")), c(refused = 9))
  )
  for (column in columns) {
    expect_identical(is_gap(column), is.na(column))
  }
})
