# Installs the package and whatever it lacks. Sourced by quickstart.R and test.R, from the top folder.

user_library <- strsplit(Sys.getenv("R_LIBS_USER"), .Platform$path.sep, fixed = TRUE)[[1L]][1L]
dir.create(user_library, recursive = TRUE, showWarnings = FALSE)
.libPaths(c(user_library, .libPaths()))

options(Ncpus = getOption("Ncpus", max(1L, parallel::detectCores(), na.rm = TRUE)))
Sys.setenv(MAKEFLAGS = Sys.getenv("MAKEFLAGS", paste0("-j", getOption("Ncpus"))))
options(repos = sub("@CRAN@", "https://cloud.r-project.org", getOption("repos"), fixed = TRUE))

# The least version of each package that DESCRIPTION names in `fields`, as a named character vector.
declared <- function(fields) {
  entries <- trimws(unlist(strsplit(na.omit(read.dcf("DESCRIPTION", fields)[1L, ]), ",")))
  least <- ifelse(grepl(">=", entries), gsub(".*>=|[[:space:])]", "", entries), "0.0")
  setNames(least, sub("[[:space:](].*", "", entries))
}

lacking <- function(needs) {
  is_met <- function(name) nzchar(system.file(package = name)) && packageVersion(name) >= needs[[name]]
  Filter(Negate(is_met), unique(names(needs)))
}

r_cmd <- function(...) {
  if (system2(file.path(R.home("bin"), "R"), c("CMD", shQuote(c(...)))) != 0L) {
    stop("R CMD ", ..1, " failed: see the output above.", call. = FALSE)
  }
}

# What is there already is never updated for its own sake: current Matrix and MASS need a recent R.
install_needs <- function(needs = declared(c("Imports", "LinkingTo"))) {
  if (length(lacking(needs)) > 0L) {
    install.packages(lacking(needs), lib = user_library)
  }
  if (length(lacking(needs)) > 0L) {
    stop("Could not install ", toString(lacking(needs)), ": see the output above.", call. = FALSE)
  }
}

# testthat needs fs, which from source needs libuv's headers, or else CMake to build its own copy.
install_testthat <- function() {
  if (nzchar(Sys.which("cmake"))) {
    Sys.setenv(USE_BUNDLED_LIBUV = "1")
  }
  install_needs(declared("Suggests")["testthat"])
}

# Goes through a tarball, so that no object left in src/ is used.
install_package <- function(lib = user_library, flags = character()) {
  install_needs()
  # As system headers, Eigen's do not bury the output in warnings.
  includes <- c(system.file("include", package = "RcppEigen"), Sys.getenv("CPLUS_INCLUDE_PATH"))
  Sys.setenv(CPLUS_INCLUDE_PATH = paste(unique(includes[nzchar(includes)]), collapse = .Platform$path.sep))
  top <- setwd(tempdir())
  on.exit(setwd(top))
  r_cmd("build", "--no-build-vignettes", top)
  r_cmd("INSTALL", paste0("--library=", lib), flags, Sys.glob("congenial_*.tar.gz"))
}
