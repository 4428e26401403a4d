"""Whether audited rows can stand for new ones: copies, and rows that the model was trained on."""
