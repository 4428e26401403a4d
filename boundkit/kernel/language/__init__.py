"""The language of claims: terms, the table of operators, claim text, and sympy in and out."""
