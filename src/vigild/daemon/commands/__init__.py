"""The commands. Each public function here takes the Daemon, and is called as `module.function`."""
