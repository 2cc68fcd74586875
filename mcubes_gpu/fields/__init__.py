"""Parsers that turn scene files, Shadertoy shaders and formulas into a `GlslField`."""
