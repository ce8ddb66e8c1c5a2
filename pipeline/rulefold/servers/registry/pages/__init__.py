"""The pages on which people review proposals and read the rules. They run no script.

Their cookie is good for these alone: the JSON routes never read it.
"""

from fastapi import APIRouter, Depends

from rulefold.servers.registry.pages import browsing, rendering, reviewing, rolling_back, signing_in

# `reviewing` comes last, since it takes any other word after the prefix for the name of a proposal.
ROUTERS: tuple[APIRouter, ...] = (
    rendering.router,
    signing_in.router,
    browsing.router,
    rolling_back.router,
    reviewing.router,
)
GUARDS = [Depends(signing_in.refuse_other_sites)]
