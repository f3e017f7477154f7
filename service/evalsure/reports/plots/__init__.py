"""Plots as inline SVG. Colour never carries a meaning alone: a shape or a word always goes with it."""
