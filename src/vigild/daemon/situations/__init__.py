"""Situations: the incidents that have one cause.

`incident`, `grouping`, `cause` and `report` do no I/O and read no clock, so replay shares them.
`desk` joins them to a daemon's state file and outboxes.
"""
