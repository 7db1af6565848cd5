"""From a spec, as people type it, to checked configurations."""
