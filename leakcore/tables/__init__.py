"""Files to typed tables, and tables to files. Nothing here knows geology."""
