"""Workers that share one node's streams over NATS JetStream. A single daemon imports none of this.

Two things keep it right. The roster decides who should do each duty, and may be wrong for a while.
The duty's journal takes writes from one owner only, and nothing is announced before it is in there.
"""
