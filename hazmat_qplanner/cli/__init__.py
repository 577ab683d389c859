"""The `hazmat-qplanner` command: one module per subcommand, and their plots."""
