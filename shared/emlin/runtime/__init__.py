"""What runs a service: settings, logging, the generic runner, job workers and the local servers."""
