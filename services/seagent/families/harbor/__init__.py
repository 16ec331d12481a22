"""Harbor's tasks: folders whose tests run in the solver's own container, and write rewards."""
