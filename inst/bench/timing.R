#' The median elapsed time of `job(input)`
#' @param budget Number of seconds to spend on repeats.
seconds <- function(job, input, budget = 3) {
  once <- function(run) {
    start <- Sys.time()
    job(input)
    as.double(Sys.time() - start, units = "secs")
  }
  force(input)
  gc()
  first <- once()
  if (first < budget) {
    first <- once()
    first <- median(c(first, vapply(seq_len(min(2000, budget %/% first)), once, 1)))
  }
  signif(first, 3)
}

#' The same for a list of jobs, which take turns so that drift in the machine meets them alike
in_turns <- function(jobs, input) {
  due <- Sys.time() + 30
  times <- NULL
  while (NROW(times) < 7 && Sys.time() < due) {
    times <- rbind(times, vapply(jobs, seconds, 1, input, budget = 1))
  }
  apply(times, 2, median)
}

machine <- function() {
  session <- sessionInfo()
  c(
    session$R.version$version.string,
    paste("congenial", packageVersion("congenial"), "with", congenial:::core_kernels(), "kernels"),
    paste("BLAS:", basename(dirname(session$BLAS)), basename(session$BLAS), Sys.getenv("OPENBLAS_CORETYPE")),
    paste("Cores:", parallel::detectCores())
  )
}
