"""Statistics over stored runs. The run is the unit of every interval."""
