"""From TeX's tokens to phrases."""
