"""All that the command line and the language server may import. Only plain data goes in and out.

`analysis.Analysis` holds the model. Each other module is one feature: functions that take an Analysis.
"""
