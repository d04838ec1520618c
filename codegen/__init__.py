"""The generator: ops.yaml in, the files of generated/ out.

In the order that they run: load, entries (with signature and examples), validate and clashes make
the frozen model; selection narrows it, for a selective build; lower, render and write make files of
it. Imports are relative, because the wheel installs this package under another name.
"""
