"""The designer's report: the page, the Markdown and the summary."""
