clean <- withr::with_seed(1, {
  data.frame(
    y = rnorm(120),
    x = replace(rnorm(120), 100:120, NA),
    lab = round(120 + rlnorm(120, 5)),
    smoker = 0:1,
    age = 40:99,
    visits = 0:9,
    item = 1:5,
    month = c(0, 3, 6, 9),
    dose = c(1, 3, 9),
    change = -9:2
  )
})

test_that("legitimate nines pass in silence", {
  expect_no_warning(fit <- fit_analysis(impute_stochastic(y ~ ., clean, m = 2)))
  expect_no_warning(predict(fit, clean[c(9:10, 60L), ]))
  expect_no_warning(missing_patterns(clean))
})

test_that("codes that stand apart from a column's other values get a warning that names them", {
  cases <- list(x = -999, y = 9999, smoker = 9, item = 9, age = c(998, 999), lab = -9, lab = c(-99, -1), x = 99.9)
  for (i in seq_along(cases)) {
    coded <- clean
    coded[2:5, names(cases)[i]] <- cases[[i]]
    named <- paste0("`", names(cases)[i], "` holds ", in_words(cases[[i]]), ",")
    expect_warning(impute_stochastic(y ~ ., coded, m = 2), named, class = "congenial_warning_code")
    expect_warning(impute_deterministic(y ~ ., coded), named, class = "congenial_warning_code")
    expect_warning(imp_model(x ~ ., coded), named, class = "congenial_warning_code")
    expect_warning(missing_patterns(coded), named, class = "congenial_warning_code")
  }
})

test_that("so does a code in a new row, also after deployment", {
  fit <- fit_analysis(impute_deterministic(y ~ x + lab + item, clean))
  for (object in list(fit, for_deployment(fit), fit$imputation, imp_model(y ~ x + lab + item, clean))) {
    for (new in list(list(x = 99), list(lab = -9), list(item = 9))) {
      row <- replace(clean[1L, ], names(new), new)
      expect_warning(predict(object, row), names(new), class = "congenial_warning_code")
    }
    expect_no_warning(predict(object, transform(clean[1L, ], lab = 999)))
  }
})

test_that("a survival time is judged as it was given", {
  data <- transform(clean, time = pmin(99, rep_len(seq(3, 120, 3), 120L)))
  expect_no_warning(impute_stochastic(Surv(time, time < 99) ~ x, data, m = 2))
  data$time[1:4] <- 9999
  expect_warning(
    impute_stochastic(Surv(time, smoker) ~ x, data, m = 2),
    "holds 9999,",
    class = "congenial_warning_code"
  )
})
