"""The check of the library crates' public API, which `.ci/api` runs."""
