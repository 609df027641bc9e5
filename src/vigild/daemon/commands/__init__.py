"""The commands. Each public function here takes the Daemon, and is called as `module.function`.

One that yields lists has each sent at once, so a long answer is never held whole.
"""
