"""Writing Word files, and reading the comments in those that come back."""

CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
