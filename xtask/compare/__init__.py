"""The jobs of `cargo xtask compare`, which sets up the environments that they run in."""
