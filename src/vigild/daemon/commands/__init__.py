"""The commands. Each public function here takes the Daemon, and is called as `module.function`.

A long answer is yielded in parts, so that it is never held whole.
"""
