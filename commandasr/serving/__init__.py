"""The Wyoming server. `server` takes connections, a `connection` reads events, and `service` says what they mean.

`reloading` keeps the service in step with its files, and `lookalikes` keeps rejected speech from being acted on.
"""
