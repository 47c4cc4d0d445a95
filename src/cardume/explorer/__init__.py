"""A local web page that draws the engine's steps."""
