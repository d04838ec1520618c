"""Whole models in the graph runtime, beside other ways to run them."""
