"""The process that renders Jinja2 for the server, so that no template or filter runs inside it."""
