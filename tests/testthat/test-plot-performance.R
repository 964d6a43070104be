test_that("coverage is drawn with Wilson's interval", {
  study <- small_study(methods = study_methods[2], conditions = NULL, replicates = 40)
  bar <- drawn_layer(ggplot2::autoplot(study, measures = "coverage"), "GeomLinerange")
  wilson <- prop.test(40 * summary(study)$coverage, 40, correct = FALSE)$conf.int
  expect_equal(c(bar$xmin, bar$xmax), 100 * c(wilson))
})

test_that("any condition can go along the axis, with any number of methods", {
  methods <- setNames(rep(study_methods[1], 9), letters[1:9])
  study <- small_study(
    function(n, ...) study_generator(n),
    methods,
    replicates = 2,
    conditions = list(n = c(10, 20), arm = c("b", "a"), fixed = 1)
  )
  for (along in c("n", "arm")) {
    points <- drawn_layer(ggplot2::autoplot(study, measures = "bias", along = along), "GeomPoint")
    expect_equal(sort(points$y), sort(summary(study)$bias))
    expect_length(unique(points$colour), 9)
  }
})
