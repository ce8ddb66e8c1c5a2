"""The registry's HTTP service. It keeps no state of its own, so several servers can share one database."""
