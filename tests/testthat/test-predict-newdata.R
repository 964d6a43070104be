test_that("columns are matched by name, and levels by label", {
  imp <- impute_deterministic(y ~ x + g + h, prediction_data(200, 0.2))
  fit <- fit_analysis(imp)
  new <- all_patterns(c("x", "g", "h"))
  other <- transform(rev(new), g = factor(g, c("spare", "mid", "high", "low")), h = factor(h, c("v", "u")))
  expect_identical(predict(fit, other), predict(fit, new))
  expect_identical(predict(fit, transform(new, g = ifelse(is.na(g), " ", as.character(g)))), predict(fit, new))
  expect_identical(as.character(predict(imp, other)$g), as.character(predict(imp, new)$g))
  expect_identical(predict(imp, droplevels(new[c(1, 3, 8), ]))$g, predict(imp, new)$g[c(1, 3, 8)])
})

test_that("a column of nothing but gaps may have any type, and comes back with that of training", {
  train <- transform(prediction_data(100), day = as.Date("2020-01-01") + round(30 * a), flag = p > 0)
  train$wait <- as.difftime(train$s, units = "days")
  imp <- impute_deterministic(y ~ x + g + h + day + flag + wait, train)
  for (gap in list(NA, NA_real_, NA_character_, factor(NA))) {
    new <- data.frame(x = gap, g = NA, h = NA, day = gap, flag = gap, wait = gap)
    expect_identical(lapply(predict(imp, new), class), lapply(train[names(new)], class))
  }
  hours <- transform(train[1:3, ], wait = as.difftime(c(24, NA, 48), units = "hours"), x = NA)
  days <- transform(hours, wait = as.difftime(c(1, NA, 2), units = "days"))
  expect_equal(predict(imp, hours)$x, predict(imp, days)$x)
  expect_equal(as.double(predict(imp, hours)$wait), 24 * as.double(predict(imp, days)$wait))
})

test_that("what cannot be matched is refused by name", {
  train <- transform(prediction_data(100, 0.1), k = rep(1:4, 25))
  levels(train$g) <- c(levels(train$g), "unused")
  fit <- fit_analysis(impute_deterministic(y ~ x + g + log(s) + factor(k), train))
  refused <- function(new, pattern, kind) {
    expect_error(predict(fit, new), pattern, class = paste0("congenial_error_", kind))
  }
  new <- train[1:3, ]
  refused(transform(new, g = "{odd}"), "`g`.*odd", "level")
  refused(transform(new, g = factor("unused")), "`g`.*unused", "level")
  refused(transform(new, k = 7), "`k`.*7", "level")
  refused(new[names(new) != "x"], "`x`", "absent")
  refused(cbind(new, x = 1), "`x`", "column")
  refused(transform(new, x = "1"), "`x` was numeric", "type")
  refused(transform(new, x = TRUE), "`x` was numeric", "type")
  refused(transform(new, x = Sys.Date()), "`x` was numeric", "type")
  refused(transform(new, g = 1), "`g` was text", "type")
  refused(transform(new, x = Inf), "`x`", "infinite")
  refused(transform(new, s = -1), "`s`", "domain")
})

test_that("values unlike any in training still give a prediction", {
  train <- transform(prediction_data(300, 0.2), k = findInterval(a, -1:1), b = as.double(a > 0), same = 1)
  new <- data.frame(
    x = NA,
    z = c(0, NA),
    s = rep(c(-1, 0, 1e3), each = 2),
    p = c(-1, 50),
    k = c(7, 0.5),
    b = c(2, 0.5),
    same = 2
  )
  for (impute in prediction_imputers) {
    fit <- fit_analysis(impute(case ~ x + z + s + p + k + b + same, train, method = c(s = "skewed", p = "two_part")))
    for (rows in list(new, transform(new, z = NA, k = rev(k), b = rev(b)))) {
      expect_warning(values <- predict(fit, rows), "`same`", class = "congenial_warning_inestimable")
      expect_true(all(is.finite(values)))
    }
  }
})
