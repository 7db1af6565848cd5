"""The way in from a script or a notebook. It prints nothing."""
