"""Find, read and validate tasks, and assemble them into Harbor task folders."""
