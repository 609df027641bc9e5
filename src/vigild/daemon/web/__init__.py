"""The state explorer: the page that the daemon serves, and the same views as a report."""
