"""From phrases to the kernel's terms, by the sorts of their letters."""
