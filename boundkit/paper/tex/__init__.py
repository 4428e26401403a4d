"""A paper's files as TeX reads them: macros, inputs, words and mathematics."""
