test_that("a diagnosis has a row for each check that applies", {
  set.seed(1)
  data <- planted_data()
  data$g <- hide_some(sample(c("a", "b"), 600, TRUE))
  checks <- diagnose_imputation(quick_draws(data, y ~ x * z + g))
  expect_named(checks, c("variable", "check", "ok", "detail"))
  expect_identical(checks$check[checks$variable == "x"], setdiff(check_names, "separation"))
  expect_identical(checks$check[checks$variable == "g"], setdiff(check_names, c("spread", "normality", "range")))
  expect_identical(checks$ok, rep(TRUE, nrow(checks)))
  expect_identical(
    diagnose_imputation(impute_deterministic(y ~ x + z, data))$check,
    c("linearity", "support", "range", "missingness")
  )
  expect_identical(nrow(diagnose_imputation(quick_draws(data, y ~ z))), 0L)
})

test_that("at most one clean data set in ten gets a flag", {
  set.seed(2)
  flagged <- vapply(
    rep(c(60, 200, 1000), 20),
    function(n) !all(diagnose_imputation(quick_draws(planted_data(gaps = hide_some(x, z / 2), n = n)))$ok),
    NA
  )
  expect_lte(mean(flagged), 0.1)
})

test_that("fills that rightly differ from the observed values get no flag", {
  set.seed(3)
  data <- planted_data(gaps = x, n = 2000)
  data$x <- hide_some(data$x, data$y / 2)
  imputation <- quick_draws(data)
  expect_gt(mean(completed(imputation, 1)$x[is.na(data$x)]) - mean(data$x, na.rm = TRUE), 1)
  expect_true(all(diagnose_imputation(imputation)$ok))
})

test_that("a diagnosis is the same each time and leaves the random stream alone", {
  set.seed(4)
  data <- planted_data()
  data$z <- hide_some(data$z)
  for (imputation in list(quick_draws(data, iterations = 4), impute_deterministic(y ~ x + z, data))) {
    before <- .Random.seed
    expect_identical(diagnose_imputation(imputation), diagnose_imputation(imputation))
    expect_identical(.Random.seed, before)
  }
})

test_that("a fault in one group of `by` is found and the group named", {
  set.seed(5)
  data <- rbind(cbind(planted_data(), g = "a"), cbind(planted_data(z^2 + e), g = "b"))
  expect_flag(quick_draws(data, by = ~g, method = "normal"), "linearity", "where g is b")
})

test_that("thinning keeps a variable with few gaps, and follows no cycle in the rows", {
  column <- replace(rep(1, 1e5), c(2, 77777), NA)
  rows <- sample_rows(list(column), seq_along(column), 1000L)
  expect_true(all(c(2, 77777) %in% rows))
  expect_equal(tabulate(rows %% 4 + 1) / length(rows), rep(0.25, 4), tolerance = 0.1)
})

test_that("the printout counts the failures and gives their details", {
  set.seed(6)
  checks <- diagnose_imputation(quick_draws(planted_data(), y ~ x * z, compatible = FALSE))
  expect_output(
    print(checks[checks$check %in% c("convergence", "interaction"), ]),
    "1 of 2 failed.*x, interaction: The analysis has x:z"
  )
  expect_output(print(checks[1:2, c("check", "ok")]), "convergence TRUE")
})

test_that("what cannot be diagnosed is refused", {
  expect_error(diagnose_imputation(airquality), class = "congenial_error_argument")
  imputation <- quick_draws(airquality, Temp ~ Ozone, seed = 1)
  expect_error(diagnose_imputation(replace(imputation, "imported", TRUE)), class = "congenial_error_unsupported")
  expect_error(mask_check(replace(imputation, "shift", 1)), class = "congenial_error_unsupported")
})

test_that("the table names every variable that failed, within the width", {
  names <- paste0("measurement_", 1:12)
  checks <- new_table(
    list(variable = names, check = rep("range", 12), ok = 1:12 > 9, detail = names),
    "congenial_diagnosis"
  )
  for (width in c(60L, 130L)) {
    withr::local_options(width = width)
    lines <- utils::capture.output(write_verdicts(checks))
    expect_lte(max(nchar(lines)), width)
    expect_true(all(names[1:9] %in% unlist(strsplit(lines, "[ ,]+"))))
  }
})
