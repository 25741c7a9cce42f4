"""Results as terminal text, Markdown, JSON, HTML and JUnit. Nothing here is public."""
