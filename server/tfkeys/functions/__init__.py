"""The built-in functions, a file per family. `dispatch.call` is the way in."""
