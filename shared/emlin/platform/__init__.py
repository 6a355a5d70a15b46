"""What every game runs on: plug-ins, deciders, the runner, jobs, settings and the bus. It knows no game."""
