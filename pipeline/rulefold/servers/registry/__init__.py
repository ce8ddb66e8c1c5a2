"""The registry's HTTP service. It keeps no state of its own, so several servers can share one database.

`serving` runs `app`, whose routes are in `api` and `pages`. They leave the work to `documents`, `proposing`,
`deciding`, `rollbacks`, `rule_sets` and `usage`, which store it in `tables`. The client is `rulefold.project.registry`.
"""
