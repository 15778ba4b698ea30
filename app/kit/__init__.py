"""Widgets, the theme, dialogs and background jobs, which know no page."""
