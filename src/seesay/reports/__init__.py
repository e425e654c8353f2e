"""From files of results to what a person reads: tables, JSON and an HTML page."""
