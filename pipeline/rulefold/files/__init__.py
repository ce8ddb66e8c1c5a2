"""Reading and writing files. Every change to a user's project goes through `writer`."""
