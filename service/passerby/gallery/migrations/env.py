"""Alembic's entry point. `Database` passes its own connection, inside one transaction."""

from alembic import context

from passerby.gallery.schema import metadata

context.configure(context.config.attributes["connection"], target_metadata=metadata, render_as_batch=True)
context.run_migrations()
