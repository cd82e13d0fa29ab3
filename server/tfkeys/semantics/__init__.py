"""What Terraform code means, whatever its inputs. Rewrites ask here, and never compare source text.

Start with `forms.py`, the normal form in which `x.a`, `x["a"]` and `lookup(x, "a")` are one expression. Then:

- `lower.py` turns syntax into that form, and `values.py` gives its values with today's inputs.
- `references.py` and `mentions.py` are the index of definitions and uses.
- `origins.py` follows a value back to where it is made, and `demands.py` follows it on to what reads it.
- `facts.py`, `identity.py` and `presence.py` say what holds for every input. Their default answer is "not known".
- `claims.py` has the statements that a rewrite may rely on, each of which is checked with the above.
"""
