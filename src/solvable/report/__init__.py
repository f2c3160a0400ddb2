"""Results for people and for hosted CI: tables, Markdown, JUnit XML and one HTML page."""
