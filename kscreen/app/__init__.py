"""The dashboard: a session that holds the state, views that show it, and the server."""
