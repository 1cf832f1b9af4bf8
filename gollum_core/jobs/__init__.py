"""The order of work after a request, and the worker processes that do it for the app.

Workers never write a campaign. What they return carries the digest of its snapshot.
"""
