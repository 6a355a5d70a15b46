"""The servers and service processes that `emlin up` runs on one machine."""
