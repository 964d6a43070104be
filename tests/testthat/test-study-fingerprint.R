fingerprint_of <- function(generate) study_fingerprint(new_study_design(generate, identity, c(x = 0), NULL, 0.95))

test_that("comments, layout, compiling and unrelated objects do not count", {
  from_text <- function(text, ...) eval(parse(text = text, keep.source = TRUE), list(...), globalenv())
  plain <- from_text("function() { y <- sapply(k, function(i) i + 1); lm(y ~ x) }", k = 1:3)
  styled <- from_text(
    "function() {\n # Why.\n y <- sapply(k,function(i)  i+1)\n lm(y~x)\n}",
    k = c(1L, 2L, 3L),
    y = 1,
    x = 2,
    other = 3
  )
  expect_identical(fingerprint_of(styled), fingerprint_of(plain))
  expect_identical(fingerprint_of(compiler::cmpfun(plain)), fingerprint_of(plain))
})

test_that("a constant counts however it is captured", {
  factories <- list(
    function(k) function() k,
    function(k) function(a = k) a,
    function(k) eval(bquote(function() .(k))),
    function(...) function() sum(...),
    function(k) function() lm(y ~ I(x > k)),
    function(k, helper = function() k) function() helper(),
    function(k, model = y ~ I(x^k)) function() lm(model),
    function(k, store = list2env(list(a = k), parent = emptyenv())) function() store$a,
    function(k, settings = list(f = function() k)) function() settings$f(),
    function(k, draw = if (k == 1) rnorm else rexp) function() draw(1)
  )
  for (make in factories) {
    expect_identical(fingerprint_of(make(1)), fingerprint_of(make(1)))
    expect_false(identical(fingerprint_of(make(1)), fingerprint_of(make(1 + 2^-52))))
  }
})

test_that("the search ends on functions and environments that refer to themselves", {
  store <- new.env()
  store$self <- store
  depth <- 3
  store$countdown <- function(n) if (n > depth) store$countdown(n - 1) else n
  expect_true("depth" %in% vapply(reachable_bindings(store), `[[`, "", "name"))
  expect_type(stable_hash(store), "character")
})
