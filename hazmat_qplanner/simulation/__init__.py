"""The built-in robot and plant."""
