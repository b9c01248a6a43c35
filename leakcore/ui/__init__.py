"""The dashboard's widgets and page parts, and the figures and reports that work without it."""
