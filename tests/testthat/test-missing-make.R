test_that("every mechanism hits the rate exactly, and changes nothing else", {
  for (arguments in list(list(), list(given = "Species"), list(mechanism = "MNAR"), list(given = ~.))) {
    result <- do.call(make_missing, c(list(iris, ~ Sepal.Length + Petal.Width, c(0.1, 0.5), seed = 1), arguments))
    expect_equal(unname(colSums(is.na(result))), c(15, 0, 0, 75, 0))
    result[is.na(result)] <- iris[is.na(result)]
    expect_equal(lapply(result[1:4], as.double), as.list(iris[1:4]))
  }
})

test_that("columns and rates are matched as documented", {
  gaps <- function(...) colSums(is.na(make_missing(mtcars[1:3], ..., seed = 1)))
  expect_equal(gaps(rate = 0.25), c(mpg = 8, cyl = 8, disp = 8))
  expect_equal(gaps(~., 0.25, given = "cyl"), c(mpg = 8, cyl = 0, disp = 8))
  expect_equal(gaps(c("mpg", "cyl"), c(cyl = 1, mpg = 0), exact = FALSE), c(mpg = 0, cyl = 32, disp = 0))
  expect_identical(make_missing(iris[0, ], given = "Species", exact = FALSE), iris[0, ])
})

test_that("gaps that are already there stay and are not counted", {
  expect_identical(sum(is.na(make_missing(airquality, "Ozone", 0.5, mechanism = "mnar", seed = 1))), 44L + 58L)
  result <- make_missing(data.frame(a = c("", "", "x", "y")), rate = 1, seed = 1)
  expect_identical(result$a, c("", "", NA, NA))
})

test_that("columns lose the same rows only if asked", {
  same <- function(...) with(make_missing(iris, seed = 1, ...), identical(is.na(Species), is.na(Sepal.Width)))
  expect_true(same(together = TRUE, mechanism = "mnar"))
  expect_false(same())
})

test_that("classes and attributes are kept", {
  data <- data.frame(
    whole = structure(1:8, label = "Count"),
    grade = ordered(rep(c("low", "high"), 4), c("low", "high", "none")),
    day = structure(as.Date("2020-01-01") + 1:8, label = "Seen"),
    time = .POSIXct(1:8, "UTC"),
    flag = c(TRUE, FALSE),
    wait = as.difftime(1:8, units = "days"),
    `odd {name}` = letters[1:8],
    row.names = LETTERS[1:8],
    check.names = FALSE
  )
  data$scaled <- scale(1:8)
  data$with_na_level <- addNA(factor(c("a", "b")))
  attr(data, "source") <- "survey"
  result <- make_missing(data, rate = 0.5, mechanism = "mnar", seed = 1)
  expect_mapequal(attributes(result), attributes(data))
  expect_identical(lapply(result, attributes), lapply(data, attributes))
  expect_identical(lapply(result, typeof), lapply(data, typeof))
  expect_true(all(colSums(is.na(result)) == 4))
})

test_that("tibbles and labelled columns are kept", {
  skip_if_not_installed("tibble")
  skip_if_not_installed("haven")
  data <- tibble::tibble(a = haven::labelled_spss(c(1, 2, 9, 3, 4), c(refused = 9), na_values = 9, label = "A"))
  result <- make_missing(data, rate = 0.5, mechanism = "mnar", seed = 1)
  expect_s3_class(result, "tbl_df")
  expect_identical(attributes(result$a), attributes(data$a))
  expect_identical(sum(is.na(unclass(result$a))), 2L)
  expect_identical(unclass(result$a)[3], 9)
})

test_that("a data.table is neither changed nor shared", {
  skip_if_not_installed("data.table")
  data <- data.table::data.table(a = 1:10, b = 11:20, key = "a")
  before <- data.table::copy(data)
  result <- make_missing(data, "a", seed = 1)
  expect_null(data.table::key(result))
  data.table::set(result, 1L, "b", 0L)
  expect_silent(data.table::set(result, j = "c", value = 1))
  expect_identical(data, before)
  expect_identical(data.table::key(make_missing(data, "b", seed = 1)), "a")
})

test_that("set.seed() governs, and a seed leaves the stream alone", {
  expect_identical(withr::with_seed(1, make_missing(iris)), make_missing(iris, seed = 1))
  withr::local_seed(2)
  before <- .Random.seed
  make_missing(iris, seed = 1)
  expect_identical(.Random.seed, before)
  expect_false(identical(make_missing(iris), make_missing(iris)))
})

test_that("contradictory or unusable requests are refused by name", {
  refused <- function(name, ..., data = airquality) {
    expect_error(make_missing(data, ...), name, fixed = TRUE, class = "congenial_error")
  }
  refused("data", data = as.matrix(airquality))
  refused("{stop()}", "{stop()}")
  refused("columns", ~ log(Wind))
  refused("columns", character())
  refused("rate", "Wind", 30)
  refused("rate", "Wind", c(0.1, 0.2))
  refused("rate", ~ Wind + Temp, c(Wind = 0.1))
  refused("rate", ~ Wind + Temp, c(0.1, 0.2), together = TRUE)
  refused("Ozone", "Wind", given = "Ozone")
  refused("mnar", "Wind", given = "Wind")
  refused("given", "Wind", mechanism = "mar")
  refused("given", "Wind", mechanism = "mcar", given = "Temp")
  refused("strength", "Wind", strength = 2)
  refused("visits", data = data.frame(visits = I(list(1, 2))))
  refused("more than one", data = data.frame(a = 1, a = 2, check.names = FALSE))
  grouped <- structure(iris, groups = data.frame(Species = 1), class = c("grouped_df", "data.frame"))
  refused("ungroup", "Species", data = grouped)
})
