"""Authoring checks: what builds, but would serve an agent badly."""
