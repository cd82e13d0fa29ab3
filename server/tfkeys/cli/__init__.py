"""The `tfkeys` command line.

Start with `main.py`, which lists the commands. Each command has a module of its name, with `add_arguments` to declare
its flags and `run` to carry it out and return the exit code. The work is done in `features`, and `formats/` prints the
results.
"""
