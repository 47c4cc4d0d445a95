"""The options, each declared once. `--help` reads this folder, so it loads no library."""
