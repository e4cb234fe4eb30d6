"""One tab each. They share the document and know nothing of one another."""
