"""The commands, with their help and their errors. A command's module is imported only when it runs."""

from cyclopts import App, Parameter

from vigild.cli.client import Target

app = App(name="vigild", help="Streaming anomaly detection and state diagnosis.")
Parameter(name="*")(Target)  # Its fields are options of each command that takes one.

COMMANDS = {
    "run": ("run", "Run the daemon."),
    "check": ("check", "Check the settings, and show what each source would learn from."),
    "replay": ("replay", "Run recorded samples through the detector."),
    "demo": ("demo", "Play a recorded fault through the daemon, in under a minute."),
    "status": ("status", "Show the streams, the collectors and the broker."),
    "situations": ("operate", "List the open situations, each with its likely cause."),
    "states": ("states", "List the states that have been learned."),
    "label": ("labels", "Name or rename a category or an incident. With no arguments, list the labels."),
    "signature": ("labels", "Print a label as a .toml file for the signatures folder of another host."),
    "explain": ("explain", "Describe a state as a short rule."),
    "silence": ("operate", "Pause alerts and learning for maintenance, now or as planned."),
    "notify": ("notify", "Check where notifications go, or send one with --test."),
    "backup": ("operate", "Copy the state to one file, also while the daemon runs."),
    "relearn": ("operate", "Archive what a stream has learned, and start again."),
    "retire": ("operate", "Archive a stream, and clear its series and retained topics."),
}
for command, (module, summary) in COMMANDS.items():
    flags = Parameter() if command in ("check", "demo") else Parameter(negative=())  # No --no- forms.
    app.command(f"vigild.cli.{module}:{command}", name=command, help=summary, default_parameter=flags)
