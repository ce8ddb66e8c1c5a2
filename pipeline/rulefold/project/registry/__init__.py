"""The client side of the team registry. The server is `rulefold.servers.registry`."""
