# How soon each long-running function gives the prompt back, and whether it leaves a thread behind.
#
#   Rscript interrupts.R              # all jobs; or name some
#
# Each job runs in a child Rscript, which gets a real SIGINT once it is under way. Threads are counted in /proc, so
# this needs Linux. The delay is given as time on the clock, and as the child's CPU time, which a busy machine
# does not stretch.

library(congenial)

make_data <- function(n, p, gaps = 0.2) {
  x <- matrix(rnorm(n * p), n) + rnorm(n)
  y <- rbinom(n, 1L, plogis(x[, 1L] - x[, 2L]))
  x[runif(n * p) < gaps] <- NA
  data.frame(y = y, x)
}

add_levels <- function(data, count) {
  transform(data, a = factor(sample(c(seq_len(count), NA), nrow(data), TRUE)), b = gl(count, 1L, nrow(data)))
}

# Each prepares its input, and returns the work to interrupt.
jobs <- list(
  impute_stochastic = function(threads) {
    data <- make_data(2e4, 10L)
    function() impute_stochastic(y ~ ., data, iterations = 1000L, threads = threads)
  },
  fit_analysis = function(threads) {
    imp <- impute_stochastic(y ~ ., make_data(2e4, 60L, 1e-4), m = 200L, iterations = 1L, compatible = FALSE)
    function() fit_analysis(imp, robust = TRUE, threads = threads)
  },
  impute_deterministic = function(threads) {
    data <- add_levels(make_data(2e4, 5L), 60L)
    function() impute_deterministic(y ~ ., data, threads = threads)
  },
  imp_model = function(threads) {
    data <- add_levels(make_data(3e4, 5L, 0), 100L)
    function() imp_model(a ~ ., data)
  },
  predict = function(threads) {
    fit <- fit_analysis(impute_stochastic(y ~ . + I(X1^2) + exp(X2), make_data(500L, 6L), m = 2L, iterations = 2L))
    new <- make_data(5e5, 6L, 0.4)
    function() predict(fit, new, type = "response")
  },
  validate_model = function(threads) {
    fit <- fit_analysis(impute_stochastic(y ~ ., make_data(2000L, 6L), m = 5L, iterations = 5L))
    function() validate_model(fit, repeats = 100L)
  },
  deterministic_fit = function(threads) {
    imp <- impute_deterministic(y ~ ., make_data(3e4, 70L, 0.1))
    function() fit_analysis(imp, threads = threads)
  },
  tipping_point = function(threads) {
    imp <- impute_stochastic(y ~ ., make_data(5e4, 6L), iterations = 2L)
    function() tipping_point(imp, list(X1 = -50:50 / 10), analysis = function(imp) fit_analysis(imp, threads = threads))
  },
  mask_check = function(threads) {
    imp <- impute_stochastic(y ~ ., make_data(5e4, 6L), m = 2L, iterations = 30L)
    function() mask_check(imp, threads = threads)
  },
  compare_imputations = function(threads) {
    data <- make_data(1e5, 8L)
    function() compare_imputations(y ~ ., data, m = 100L, threads = threads)
  },
  run_study = function(threads) function() run_study(function() rnorm(5), mean, c(x = 0), replicates = 1e6)
)
threaded <- c("impute_stochastic", "impute_deterministic", "fit_analysis")

count_threads <- function(pid = "self") length(dir(file.path("/proc", pid, "task")))
cpu_seconds <- function(pid = "self") {
  sum(as.double(scan(file.path("/proc", pid, "stat"), "", quiet = TRUE)[14:15])) / 100
}

run_child <- function(name, threads, folder) {
  set.seed(1)
  work <- jobs[[name]](threads)
  before <- count_threads()
  saveRDS(list(pid = Sys.getpid(), cpu = cpu_seconds(), threads = before), file.path(folder, "writing"))
  ended <- tryCatch(
    {
      file.rename(file.path(folder, "writing"), file.path(folder, "started"))
      work()
      "finished"
    },
    interrupt = function(condition) "interrupted",
    error = conditionMessage
  )
  state <- list(ended = ended, at = Sys.time(), cpu = cpu_seconds(), left = count_threads() - before)
  saveRDS(state, file.path(folder, "writing"))
  file.rename(file.path(folder, "writing"), file.path(folder, "ended"))
}

await <- function(is_ready, seconds = 180) {
  due <- Sys.time() + seconds
  while (!is_ready() && Sys.time() < due) {
    Sys.sleep(0.02)
  }
}

interrupt_job <- function(name, threads, script) {
  folder <- tempfile()
  dir.create(folder)
  has <- function(file) file.exists(file.path(folder, file))
  # A shell starts a background job with SIGINT ignored.
  rscript <- c("--default-signal=INT", shQuote(file.path(R.home("bin"), "Rscript")))
  system2("env", c(rscript, shQuote(script), "--child", name, threads, folder), wait = FALSE)
  await(function() has("started"))
  child <- readRDS(file.path(folder, "started"))
  workers <- function() count_threads(child$pid) - child$threads
  await(function() has("ended") || (cpu_seconds(child$pid) > child$cpu + 0.7 && (threads == 1L || workers() > 0L)))
  sent <- list(at = Sys.time(), cpu = cpu_seconds(child$pid), workers = workers())
  tools::pskill(child$pid, tools::SIGINT)
  await(function() has("ended"), 30)
  if (!has("ended")) {
    tools::pskill(child$pid, tools::SIGKILL)
    stop(name, " did not return within 30 seconds")
  }
  state <- readRDS(file.path(folder, "ended"))
  data.frame(
    job = name,
    workers = sent$workers,
    ended = state$ended,
    seconds = as.double(state$at - sent$at, units = "secs"),
    cpu_seconds = state$cpu - sent$cpu,
    threads_left = state$left
  )
}

arguments <- commandArgs(trailingOnly = TRUE)
if (identical(arguments[1L], "--child")) {
  invisible(run_child(arguments[2L], as.integer(arguments[3L]), arguments[4L]))
} else {
  script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
  names <- if (length(arguments) > 0L) arguments else names(jobs)
  runs <- c(names, intersect(names, threaded))
  results <- do.call(rbind, Map(interrupt_job, runs, rep(1:2, c(length(names), length(runs) - length(names))), script))
  print(results, digits = 2L, row.names = FALSE)
  quit(status = as.integer(any(results$ended != "interrupted" | results$seconds > 1 | results$threads_left > 0L)))
}
