"""The API. A handler takes the `Backend` and an `ApiCall`, and returns a response or the JSON for one."""
