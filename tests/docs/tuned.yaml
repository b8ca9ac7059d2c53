version: 1
backoff: 7.25
